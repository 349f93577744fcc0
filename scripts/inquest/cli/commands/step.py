"""`inquest step`"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from inquest.case.events import Step
from inquest.cli import flags
from inquest.cli.case_replies import case_of, case_reply, over_budget
from inquest.cli.reply import Reply
from inquest.workflow import notes

_CATEGORIES = ("type", "logic", "environment", "concurrency")
_DETAILS = {
    "evidence": "what it showed",
    "counter_evidence": "what speaks against the idea",
    "implication": "what follows from it",
    "next": "what you will do next",
    "spec": "the spec check: is the code wrong, or the test, or did the spec move?",
}


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--hypothesis", required=True, type=flags.text, metavar="TEXT", help="the idea that the step bears on"
    )
    add("--action", required=True, type=flags.text, metavar="TEXT", help="what you did, or are about to do")
    for name, meaning in _DETAILS.items():
        add(f"--{name.replace('_', '-')}", type=str.strip, default="", metavar="TEXT", help=meaning)
    add("--category", type=str.lower, choices=_CATEGORIES, help="the error's class")
    add("--tool-unfriendly", action="store_true", help="a tool got in the way: leave a friction note")
    add("--friction-note", type=str.strip, default="", metavar="TEXT", help="what got in the way")
    flags.add_case(parser)


def run(args: Namespace) -> Reply:
    open_case = case_of(args)
    step = Step(
        args.hypothesis,
        args.action,
        category=args.category or "",
        friction=args.tool_unfriendly or bool(args.friction_note),
        **{name: getattr(args, name) for name in _DETAILS},
    )
    logged = notes.step(open_case, step, args.friction_note)
    index = len(open_case.case.all(Step))
    late = over_budget(open_case, "Tell the user where it stands at a `checkpoint`, or narrow the search.")
    fields = {"step_index": index, "budget_warning": late, "friction_logged": logged}
    friction_note = ", with a friction note" if logged else ""
    return case_reply(open_case, f"Step {index} is recorded{friction_note}.", fields)
