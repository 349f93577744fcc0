"""Flags of the commands that look at Claude Code itself."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path

from inquest.cli import flags
from inquest.system.errors import BadInput
from inquest.system.folders import typed_path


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
    parser.add_argument(
        "--claude", type=flags.text, metavar="PATH", help="the executable (default: `claude` on the PATH)"
    )


def add_timeout(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--timeout",
        type=flags.number(float, 0.001),
        default=20.0,
        metavar="SECONDS",
        help="how long to wait for Claude Code's first request (default: 20)",
    )


def cwd(args: Namespace) -> Path:
    folder = typed_path(args.cwd or ".")
    if not folder.is_dir():
        raise BadInput("no_folder", f"--cwd {folder} is not a folder.", "Give the project's folder.")
    return folder.resolve()
