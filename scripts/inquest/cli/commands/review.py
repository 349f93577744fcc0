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
    standing = [
        f"Counterexample: {one.text}: {one.latest.failure}" for one in open_case.case.challenges.standing
    ]
    text = "\n".join(["The review is stored.", *(standing or ["No counterexample stands."])])
    return case_reply(open_case, text, following="Return that to whoever asked for it.")
