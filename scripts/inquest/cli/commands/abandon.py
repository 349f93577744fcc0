"""`inquest abandon`"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from inquest.case.events import Abandoned
from inquest.cli import flags
from inquest.cli.case_replies import case_of, case_reply
from inquest.cli.reply import Reply
from inquest.workflow.close import abandon


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--why", required=True, type=flags.text, metavar="TEXT", help="why it stops here")
    add(
        "--remaining",
        action="append",
        default=[],
        metavar="TEXT",
        help="a cause that is still possible (repeats)",
    )
    add("--recommend", default="", metavar="TEXT", help="what to try next")
    flags.add_case(parser)


def run(args: Namespace) -> Reply:
    handle = case_of(args)
    abandon(handle, Abandoned(args.why, "; ".join(args.remaining), args.recommend))
    return case_reply(
        handle, f"Abandoned. What was learned stays in {handle.short(handle.layout.debug_file)}."
    )
