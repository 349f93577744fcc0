"""`inquest checkpoint`"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from inquest.case.events import Asked, CheckpointType
from inquest.cli import flags
from inquest.cli.case_replies import case_of, case_reply
from inquest.cli.reply import Reply


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    types = [kind.value for kind in CheckpointType]
    add("--type", required=True, choices=types, help="the user checks a fix, does something, or decides")
    add("--ask", required=True, type=flags.text, metavar="TEXT", help="the question, whole in itself")
    add(
        "--option",
        action="append",
        default=[],
        type=flags.text,
        metavar="TEXT",
        help="a choice and what follows from it, or a step to take (repeats)",
    )
    flags.add_case(parser)


def run(args: Namespace) -> Reply:
    open_case = case_of(args)
    open_case.record(Asked(CheckpointType(args.type), args.ask, tuple(args.option)))
    return case_reply(open_case, "The case waits for the user.")
