"""`inquest resume`"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path

from inquest.case.events import Goal
from inquest.cli import flags
from inquest.cli.case_replies import brief_reply
from inquest.cli.reply import Reply
from inquest.workflow import resume


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--take", action="store_true", help="even if another conversation used it in the last ten minutes")
    add(
        "--goal",
        choices=[goal.value for goal in Goal],
        help="find_and_fix reopens a diagnosed case to fix it",
    )
    add(
        "--from", dest="source", type=Path, metavar="STATE_FILE", help="the case's state file, ours or IJFW's"
    )
    add("--max-cycles", type=flags.number(int, 1), default=0, metavar="N", help="a new cap on its cycles")
    flags.add_case(parser)


def run(args: Namespace) -> Reply:
    root, goal = flags.root(args), Goal(args.goal) if args.goal else None
    if args.source:
        open_case = resume.of_state_file(root, args.source)
    else:
        open_case = resume.choose(root, args.debug_id, reopening=goal is Goal.FIX)
    resume.resume(open_case, take=args.take, goal=goal, max_cycles=args.max_cycles)
    return brief_reply(open_case)
