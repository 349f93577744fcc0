"""`inquest brief`"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from inquest.cli import flags
from inquest.cli.case_replies import brief_reply, case_of
from inquest.cli.reply import Reply


def configure(parser: ArgumentParser) -> None:
    flags.add_case(parser)


def run(args: Namespace) -> Reply:
    return brief_reply(case_of(args, or_ended=True))
