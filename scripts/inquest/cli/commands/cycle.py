"""`inquest cycle begin|end|next`"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from inquest.case.cycles import action_of
from inquest.cli import flags
from inquest.cli.case_replies import case_of, case_reply
from inquest.cli.reply import Reply
from inquest.workflow import cycles


def configure(parser: ArgumentParser) -> None:
    moves = parser.add_subparsers(dest="move", required=True)
    flags.add_case(moves.add_parser("begin", description="Count a debugger that is about to be sent out."))
    ending = moves.add_parser("end", description="Take a debugger's return.")
    meaning = "its report's heading, such as DEBUG_COMPLETE, or NO_REPORT"
    ending.add_argument(
        "--return", dest="returned", required=True, type=flags.text, metavar="KIND", help=meaning
    )
    flags.add_case(ending)
    flags.add_case(moves.add_parser("next", description="Say what the manager does next. Records nothing."))


def run(args: Namespace) -> Reply:
    open_case = case_of(args, or_ended=args.move != "begin")
    if args.move == "begin":
        cycles.begin(open_case)
    elif args.move == "end":
        cycles.end(open_case, args.returned)
    case = open_case.case
    fields = {"cycle": case.cycle, "max_cycles": case.max_cycles, "action": action_of(case)}
    text = f"Cycle {case.cycle} of {case.max_cycles}. The case is {case.status.value}."
    return case_reply(open_case, text, fields, cycles.instruction(open_case, just_begun=args.move == "begin"))
