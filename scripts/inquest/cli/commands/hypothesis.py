"""`inquest hypothesis add|test|confirm|refute`"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from inquest.case.events import HypothesisStatus, Proposed
from inquest.cli import flags
from inquest.cli.case_replies import case_of, case_reply
from inquest.cli.reply import Reply
from inquest.system.text import listed
from inquest.workflow import notes

_MOVES = {
    "test": (HypothesisStatus.TESTING, "Put a hypothesis under test. Only one can be at a time."),
    "confirm": (HypothesisStatus.CONFIRMED, "Record that a hypothesis held."),
    "refute": (HypothesisStatus.REFUTED, "Rule a hypothesis out."),
}


def configure(parser: ArgumentParser) -> None:
    moves = parser.add_subparsers(dest="move", required=True)
    adding = moves.add_parser("add", description="Add a cause that an experiment could refute.")
    add = adding.add_argument
    flags.add_text(adding, "text", "TEXT", "the cause")
    add("--score", type=flags.number(float, 0, 1), default=0.5, help="its likelihood, 0 to 1 (default: 0.5)")
    add(
        "--cost",
        type=flags.number(float, 1, 5),
        default=3,
        help="the cost of testing it, 1 to 5 (default: 3)",
    )
    add("--test", type=str.strip, default="", metavar="TEXT", help="the experiment")
    add(
        "--expecting",
        type=str.strip,
        default="",
        metavar="TEXT",
        help="what it shows if the hypothesis is true",
    )
    flags.add_case(adding)
    for name, (status, description) in _MOVES.items():
        move = moves.add_parser(name, description=description)
        flags.add_text(move, "id", "H", "the hypothesis, such as H1")
        if status is not HypothesisStatus.TESTING:
            flags.add_text(move, "--evidence", "TEXT", "what showed it", required=True)
        flags.add_case(move)


def run(args: Namespace) -> Reply:
    open_case = case_of(args)
    if args.move == "add":
        one = notes.propose(
            open_case, Proposed("", args.text, args.score, args.cost, args.test, args.expecting)
        )
    else:
        one = notes.judge(open_case, args.id, _MOVES[args.move][0], getattr(args, "evidence", ""))
    ranking = [other.id for other in open_case.case.ranking]
    state = {HypothesisStatus.OPEN: "added", HypothesisStatus.TESTING: "under test"}.get(
        one.status, one.status.value
    )
    text = f"{one.id} is {state}."
    if ranking:
        text += f" Open, best first: {listed(ranking, 10)}."
    return case_reply(open_case, text, {"hypothesis_id": one.id, "status": one.status, "ranking": ranking})
