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
    open_case = case_of(args)
    abandon(open_case, Abandoned(args.why, "; ".join(args.remaining), args.recommend))
    return case_reply(
        open_case, f"Abandoned. What was learned stays in {open_case.short(open_case.layout.debug_file)}."
    )
