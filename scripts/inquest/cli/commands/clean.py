"""`inquest clean`"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from inquest.cli import flags
from inquest.cli.reply import Reply
from inquest.system.text import counted
from inquest.workflow.clean import clean


def configure(parser: ArgumentParser) -> None:
    meaning = "cases that ended at least this long ago (default: 30)"
    parser.add_argument("--older-than", type=flags.number(float, 0), default=30, metavar="DAYS", help=meaning)
    flags.add_workdir(parser)


def run(args: Namespace) -> Reply:
    removed, warnings = clean(flags.root(args), args.older_than)
    text = f"Removed {counted(len(removed), 'folder')} of working files. Journals and lessons are kept."
    return Reply({"removed": removed}, text, "`inquest list --all` still shows every case.", warnings)
