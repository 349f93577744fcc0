"""`inquest start`"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path

from inquest.case.duplicates import is_same_bug
from inquest.case.events import Goal, Started
from inquest.cli import flags
from inquest.cli.case_replies import case_reply
from inquest.cli.reply import Reply
from inquest.system.folders import project_root
from inquest.workflow import selection, suggestions
from inquest.workflow.cases import OpenCase
from inquest.workflow.start import start

_DETAILS = {
    "slug": "a short name for the case (default: from the title)",
    "issue_id": "its id in a tracker",
    "expected": "what should happen",
    "actual": "what happens instead",
    "errors": "the error's text, as it was printed",
    "reproduction": "how a person makes it happen (never run)",
    "timeline": "when it began",
}


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--title", required=True, type=flags.text, help="the bug in a few words")
    add("--symptom", required=True, type=flags.text, help="what goes wrong, as the user told it")
    flags.add_workdir(parser)
    add(
        "--time-budget-minutes",
        type=flags.number(float, 0),
        default=30,
        metavar="N",
        help="warn after this long (default: 30)",
    )
    add(
        "--goal",
        choices=[goal.value for goal in Goal],
        default=Goal.FIX.value,
        help="fix it, or only diagnose it",
    )
    add("--tdd", action="store_true", help="allow no source edit until a failing test is recorded")
    add(
        "--max-cycles",
        type=flags.number(int, 1),
        default=6,
        metavar="N",
        help="debuggers to send at most (default: 6)",
    )
    add("--no-specialist", action="store_true", help="send no specialist to challenge the fix")
    add(
        "--base",
        type=flags.text,
        metavar="REV",
        help="take the baseline from this commit, as when the fix is already in",
    )
    for name, meaning in _DETAILS.items():
        add(f"--{name.replace('_', '-')}", type=str.strip, default="", metavar="TEXT", help=meaning)


def run(args: Namespace) -> Reply:
    budget = int(args.time_budget_minutes) if args.time_budget_minutes % 1 == 0 else args.time_budget_minutes
    wanted = Started(
        args.title,
        args.symptom,
        goal=Goal(args.goal),
        tdd=args.tdd,
        max_cycles=args.max_cycles,
        specialist=not args.no_specialist,
        time_budget_minutes=budget,
        **{name: getattr(args, name) for name in _DETAILS},
    )
    open_case = start(flags.workdir(args), wanted, args.base)
    if (origin := project_root(Path.cwd())) != open_case.root:
        selection.leave_pointer(open_case, origin)
    found = suggestions.gather(open_case, f"{args.symptom}\n{args.errors}")
    layout, slug = open_case.layout, open_case.case.started.slug
    fields = {
        "slug": slug,
        "state_path": layout.state_file,
        "debug_file": layout.debug_file,
        "scratch_dir": layout.scratch,
        "time_budget_minutes": budget,
        "related_lessons": found.lessons,
    }
    scratch = f"Scratch folder, for throwaway scripts: {layout.scratch}"
    lines = (f"Opened {layout.debug_id} ({slug}).", scratch, found.text, suggestions.hint_for(args.symptom))
    return case_reply(open_case, "\n".join(filter(None, (*lines, _twin_notice(open_case)))), fields)


def _twin_notice(new: OpenCase) -> str:
    """A pointer to an earlier open case that seems to be about the same bug."""
    others = [one.case for one in selection.open_cases(new.root) if one.case.debug_id != new.case.debug_id]
    twins = [case for case in others if is_same_bug(case.started, new.case.started)]
    if not twins:
        return ""
    twin = max(twins, key=lambda case: case.updated_at)
    return (
        f"{twin.debug_id} ({twin.started.slug}) is open too, and reads like the same bug. If it is, and "
        "nobody else is at work on it, keep what it found: "
        f"`inquest abandon --debug-id {new.case.debug_id} --why 'a duplicate' && "
        f"inquest resume --debug-id {twin.debug_id} --take`."
    )
