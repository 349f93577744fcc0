"""`inquest review TEXT`"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from inquest.case.events import Reviewed
from inquest.cli import flags
from inquest.cli.case_replies import case_of, case_reply
from inquest.cli.reply import Reply


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("text", type=flags.text, metavar="TEXT", help="the review")
    flags.add_case(parser)


def run(args: Namespace) -> Reply:
    open_case = case_of(args, or_ended=True)
    open_case.record(Reviewed(args.text))
    return case_reply(open_case, "The review is stored.", following="Return it to whoever asked for it.")
