"""`inquest review TEXT`"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from inquest.case.events import Reviewed
from inquest.cli import flags
from inquest.cli.case_replies import case_of, case_reply
from inquest.cli.reply import Reply
from inquest.system.redaction import mask
from inquest.system.text import one_line


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("text", type=flags.text, metavar="TEXT", help="the review")
    flags.add_case(parser)


def run(args: Namespace) -> Reply:
    open_case = case_of(args, or_ended=True)
    open_case.record(Reviewed(args.text))
    standing = [
        f"Counterexample: {one.text}: {one.latest.failure}" for one in open_case.case.challenges.standing
    ]
    # The author reads this reply, and should learn of doubts that no script could show.
    text = "\n".join(
        [
            f"The review is stored: {one_line(mask(args.text), 1000)}",
            *(standing or ["No counterexample stands."]),
        ]
    )
    return case_reply(open_case, text, following="Return that to whoever asked for it.")
