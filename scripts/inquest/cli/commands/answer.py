"""`inquest answer TEXT`"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from inquest.cli import flags
from inquest.cli.case_replies import case_of, case_reply
from inquest.cli.reply import Reply
from inquest.workflow import checkpoints, cycles


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("text", type=flags.text, metavar="TEXT", help="the user's own words")
    verdict = parser.add_mutually_exclusive_group()
    verdict.add_argument("--confirmed", action="store_true", help="the user saw that the bug is gone")
    verdict.add_argument("--rejected", action="store_true", help="the user still sees it: back to fixing")
    flags.add_case(parser)


def run(args: Namespace) -> Reply:
    handle = case_of(args)
    checkpoints.answer(handle, args.text, args.confirmed if args.confirmed or args.rejected else None)
    managed = handle.case.cycle and not handle.case.in_cycle and not handle.case.out_of_cycles
    return case_reply(
        handle, "The answer is recorded.", following=cycles.instruction(handle) if managed else ""
    )
