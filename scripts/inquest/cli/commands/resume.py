"""`inquest resume`"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path

from inquest.case import events, journal, rules
from inquest.case.cycles import NO_REPORT
from inquest.case.events import Goal
from inquest.case.state import Case
from inquest.cli import flags
from inquest.cli.case_replies import brief_reply
from inquest.cli.reply import Reply
from inquest.system.errors import Refused
from inquest.system.folders import STORE, project_root
from inquest.workflow import selection
from inquest.workflow.cases import OpenCase
from inquest.workflow.imports import import_case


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
        open_case = of_state_file(root, args.source)
    else:
        open_case = choose(root, args.debug_id, reopening=goal is Goal.FIX)
    resume(open_case, take=args.take, goal=goal, max_cycles=args.max_cycles)
    return brief_reply(open_case)


def choose(root: Path, name: str | None, *, reopening: bool) -> OpenCase:
    """The case to resume.

    Unlike other commands, this may mean the only open case when another conversation has it.
    """
    opened = [] if name else selection.open_cases(root)
    if len(opened) == 1 and not reopening:
        return opened[0]
    return selection.find(root, name, or_ended=reopening)


def of_state_file(root: Path, path: Path) -> OpenCase:
    """The case that the file is a view of. Another tool's state is imported first."""
    folder = path.resolve().parent
    if path.exists() and folder.parent.parent.name == STORE:
        return selection.find(project_root(folder.parents[2]), folder.name)
    return import_case(root, path)


def resume(open_case: OpenCase, *, take: bool = False, goal: Goal | None = None, max_cycles: int = 0) -> None:
    """Move the case to this conversation.

    One that came from elsewhere has no baseline here, so it gets one.
    """
    case = open_case.case
    rules.require_allowed(case, events.Resumed(goal))
    lacks_baseline = not (case.baseline and open_case.snapshots.has(case.baseline))
    baseline = open_case.snapshots.take() if lacks_baseline else ""

    def bind(case: Case) -> list[events.Event]:
        if case.is_open and not take and rules.used_elsewhere(case, open_case.session, journal.now()):
            raise Refused(
                "case_in_use",
                f"Another conversation used {case.debug_id} in the last ten minutes.",
                f"If that one has stopped: `inquest resume --debug-id {case.debug_id} --take`.",
            )
        # Whoever resumes is not waiting for a debugger, so one that is still out has been lost.
        lost = [events.CycleEnded(NO_REPORT)] if case.in_cycle else []
        return [*lost, events.Resumed(goal, max_cycles, baseline)]

    open_case.decide(bind)
    open_case.layout.scratch.mkdir(exist_ok=True)
