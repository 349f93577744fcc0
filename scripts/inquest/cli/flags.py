"""Flags and value types that several commands share."""

from __future__ import annotations

import math
import os
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from inquest.system.commands import TIMEOUT, Command
from inquest.system.errors import BadInput
from inquest.system.folders import project_root, typed_path

if TYPE_CHECKING:
    from inquest.execution.costs import Cost

Number = TypeVar("Number", int, float)


def text(value: str) -> str:
    if not value.strip():
        raise ArgumentTypeError("it is blank")
    return value.strip()


def number(kind: type[Number], least: float, most: float = math.inf) -> Callable[[str], Number]:
    def read(value: str) -> Number:
        try:
            parsed = kind(value)
            if least <= parsed <= most and math.isfinite(parsed):
                return parsed
        except (ValueError, OverflowError):
            pass
        span = f"from {least:g} to {most:g}" if most < math.inf else f"of {least:g} or more"
        raise ArgumentTypeError(f"{value!r} is not a {'whole ' if kind is int else ''}number {span}")

    read.__name__ = kind.__name__  # The manifest and the reference name a flag's type after its reader.
    return read


def add_text(parser: ArgumentParser, name: str, metavar: str, meaning: str, **options: Any) -> None:
    """Add an argument whose value is text that isn't blank."""
    parser.add_argument(name, type=text, metavar=metavar, help=meaning, **options)


def add_count(parser: ArgumentParser, name: str, default: int, meaning: str, most: float = math.inf) -> None:
    """Add a flag whose value is a whole number of 1 or more."""
    parser.add_argument(name, type=number(int, 1, most), default=default, metavar="N", help=meaning)


def add_workdir(parser: ArgumentParser) -> None:
    parser.add_argument("--workdir", metavar="DIR", help="the project, or a package in it (default: here)")


def add_case(parser: ArgumentParser) -> None:
    add_text(parser, "--debug-id", "ID", "the case's id or slug (default: the open one)")
    add_workdir(parser)


def add_timeout(parser: ArgumentParser, default: float, meaning: str) -> None:
    meaning += f" (default: {default:g})"
    parser.add_argument(
        "--timeout", type=number(float, 0.001), default=default, metavar="SECONDS", help=meaning
    )


def add_command(parser: ArgumentParser) -> None:
    """The command takes an argument list after `--`, and `--timeout`. Read it with `command(args)`."""
    add_timeout(parser, TIMEOUT, "the time limit of each run")
    parser.set_defaults(takes_command=True)
    parser.epilog = "The command to run goes last, after `--`, as an argument list."


def add_costs(parser: ArgumentParser, meaning: str) -> None:
    """Add `--slow` and `--memory`. `meaning` has a place for what each one measures."""
    costs = parser.add_mutually_exclusive_group()
    costs.add_argument("--slow", action="store_true", help=meaning.format("time"))
    costs.add_argument("--memory", action="store_true", help=meaning.format("peak memory"))


def cost(args: Namespace, **excluded: object) -> Cost | None:
    """What to measure. Raises BadInput if that comes with one of the `excluded` flags."""
    from inquest.execution.costs import Cost  # Slow to import, and most commands don't need it.

    measured = Cost.TIME if args.slow else Cost.MEMORY if args.memory else None
    if measured and (other := next((name for name, value in excluded.items() if value), "")):
        message = f"--{measured.value} compares repeated runs that exit 0, so it can't go with --{other}."
        raise BadInput("usage", message, "Give one of them.")
    if measured is Cost.MEMORY and os.name == "nt":
        raise BadInput(
            "usage", "--memory needs Linux or macOS.", "Assert on the memory in the command itself."
        )
    return measured


def workdir(args: Namespace) -> Path:
    return _folder("--workdir", args.workdir)


def root(args: Namespace) -> Path:
    return project_root(workdir(args))


def command(args: Namespace) -> Command:
    if not args.words or not args.words[0].strip():
        raise BadInput("usage", "No command was given.", "Put it last, after `--`: `-- pytest -x`.")
    return Command(tuple(args.words), workdir(args))


def add_scope(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--scope",
        choices=("user", "project", "both"),
        default="user",
        help="whose agents to look at; plugins' count as the user's (default: user)",
    )


def add_cwd(parser: ArgumentParser) -> None:
    parser.add_argument("--cwd", metavar="DIR", help="the folder that Claude Code starts in (default: here)")


def add_claude(parser: ArgumentParser) -> None:
    add_text(parser, "--claude", "PATH", "the executable (default: `claude` on the PATH)")


def add_host_timeout(parser: ArgumentParser) -> None:
    add_timeout(parser, 20.0, "how long to wait for Claude Code's first request")


def cwd(args: Namespace) -> Path:
    return _folder("--cwd", args.cwd)


def _folder(flag: str, given: str | None) -> Path:
    folder = typed_path(given or ".")
    if not folder.is_dir():
        raise BadInput("no_folder", f"{flag} {folder} is not a folder.", "Give the project's folder.")
    return folder.resolve()
