"""The flags that `repro`, `verify` and `prove` share."""

from __future__ import annotations

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

from inquest.cli import flags, progress, server_flags
from inquest.proof.model import Options, Reproduction
from inquest.system import patterns
from inquest.system.commands import TIMEOUT, Command
from inquest.system.errors import BadInput
from inquest.system.folders import relative
from inquest.workflow.proving import WaitOptions

# Claude Code gives up on a shell call after two minutes.
WAIT_IN_HOST = 100.0
MOST_RUNS = 10_000


def add_reproduction(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--match", type=str, metavar="REGEX", help="the bug is this output, whatever the exit code"
    )
    parser.add_argument("--hang", action="store_true", help="running past --timeout is the bug")
    flags.add_costs(parser, "it exits 0, and the bug is its {}")
    server_flags.add(parser, "a server to start for each tree, on {port}: one shell line")
    parser.add_argument(
        "--build", type=flags.text, metavar="CMD", help="runs on each tree before the tests: one shell line"
    )


def add_runs(parser: ArgumentParser, purpose: str) -> None:
    parser.add_argument("--runs", type=flags.number(int, 1, MOST_RUNS), default=1, metavar="N", help=purpose)


def add_proof(parser: ArgumentParser) -> None:
    suite = parser.add_mutually_exclusive_group()
    suite.add_argument("--suite", type=flags.text, metavar="CMD", help="the project's tests: one shell line")
    suite.add_argument("--no-suite", type=flags.text, metavar="REASON", help="run no suite, and say why")
    add_runs(parser, "run the reproduction at least this often, for a bug that comes and goes")
    parser.add_argument(
        "--only",
        type=flags.text,
        action="append",
        metavar="PATH",
        help="the fix, among other edits (repeats)",
    )
    parser.add_argument(
        "--test-was-wrong",
        type=flags.text,
        metavar="REASON",
        help="why the tests in --test expected the wrong thing",
    )
    parser.add_argument(
        "--test",
        type=flags.text,
        action="append",
        metavar="ID",
        help="a test, or a file of tests, that was changed or deleted (repeats)",
    )
    parser.add_argument("--strict", action="store_true", help="exit 1 if the proof has any caveat")
    parser.add_argument(
        "--wait",
        type=flags.number(float, 0),
        metavar="SECONDS",
        help=f"answer `running` after this long (default: {WAIT_IN_HOST:g} in Claude Code, else no limit)",
    )
    parser.add_argument(
        "--timeout",
        type=flags.number(float, 0.001),
        metavar="SECONDS",
        help=f"the time limit of each run (default: the reproduction's own, or {TIMEOUT:g})",
    )


def reproduction(args: Namespace, command: Command, once: bool = False) -> Reproduction:
    if args.match is not None:
        if not args.match.strip():
            raise BadInput("usage", "--match is blank.", "Give a pattern that only the bug's output has.")
        patterns.check(args.match)
    measure = flags.cost(args, match=args.match, hang=args.hang, once=once)
    serve = server_flags.server(args, command)
    build = Command.of_line(args.build, command.cwd) if args.build else None
    return Reproduction(
        command, args.timeout or TIMEOUT, args.match, serve, args.ready, build, measure, args.hang, once
    )


def options(args: Namespace, root: Path, here: Path) -> Options:
    if bool(args.test_was_wrong) != bool(args.test):
        message = "--test-was-wrong and --test go together."
        raise BadInput("usage", message, "Give both: --test-was-wrong 'why' --test ID.")
    return Options(
        suite=Command.of_line(args.suite, here) if args.suite else None,
        no_suite=args.no_suite or "",
        runs=args.runs,
        only=tuple(in_project(path, root, here) for path in args.only or ()),
        test_was_wrong=args.test_was_wrong or "",
        tests=tuple(args.test or ()),
        timeout=args.timeout,
    )


def in_project(given: str, root: Path, here: Path) -> str:
    """A path from the root. It is read from `here`, unless only the root has it."""
    start = root if os.path.lexists(root / given) and not os.path.lexists(here / given) else here
    path = Path(os.path.normpath(start / given))
    path = path.resolve() if path.is_dir() and not path.is_symlink() else path.parent.resolve() / path.name
    if not path.is_relative_to(root):
        raise BadInput(
            "outside_project", f"{given} is outside the project, {root}.", "Give a path inside it."
        )
    return relative(path, root)


def wait_options(args: Namespace) -> WaitOptions:
    return WaitOptions(WAIT_IN_HOST if args.wait is None and progress.in_host() else args.wait, progress.say)
