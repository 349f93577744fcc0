"""`inquest answer TEXT`"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from inquest.case import events
from inquest.case.events import CheckpointType
from inquest.cli import flags
from inquest.cli.case_replies import case_of, case_reply
from inquest.cli.reply import Reply
from inquest.workflow import cycles, freshness
from inquest.workflow.cases import OpenCase


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("text", type=flags.text, metavar="TEXT", help="the user's own words")
    verdict = parser.add_mutually_exclusive_group()
    verdict.add_argument("--confirmed", action="store_true", help="the user saw that the bug is gone")
    verdict.add_argument("--rejected", action="store_true", help="the user still sees it: back to fixing")
    flags.add_case(parser)


def run(args: Namespace) -> Reply:
    open_case = case_of(args)
    _record_answer(open_case, args.text, args.confirmed if args.confirmed or args.rejected else None)
    managed = open_case.case.cycle and not open_case.case.in_cycle and not open_case.case.out_of_cycles
    return case_reply(
        open_case, "The answer is recorded.", following=cycles.instruction(open_case) if managed else ""
    )


def _record_answer(open_case: OpenCase, text: str, confirmed: bool | None) -> None:
    """Record the answer. A confirmation takes a snapshot, so that `close` can tell if the code changed."""
    asked = open_case.case.checkpoint
    verifying = asked is not None and asked.type is CheckpointType.VERIFY
    if verifying and confirmed and open_case.snapshots.has(open_case.case.baseline):
        freshness.baseline_of(open_case)  # A move of git's must be recorded before the snapshot is.
    open_case.record(
        events.Answered(text, confirmed, open_case.snapshots.take() if verifying and confirmed else "")
    )
    if verifying and confirmed is None:
        open_case.warnings.append("With no --confirmed, this answer doesn't count as confirming the fix.")
    elif confirmed and not verifying:
        open_case.warnings.append("Only the answer to a human-verify checkpoint can confirm a fix.")
