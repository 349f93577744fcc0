"""`inquest import PATH`"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path

from inquest.cli import flags
from inquest.cli.case_replies import line_of, row_of
from inquest.cli.reply import Reply
from inquest.lessons.recall import summarise
from inquest.system.text import counted
from inquest.workflow.imports import import_path


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "path", type=Path, metavar="PATH", help="a file of GSD's or IJFW's, or a folder of them"
    )
    flags.add_workdir(parser)


def run(args: Namespace) -> Reply:
    root = flags.root(args)
    done = import_path(root, args.path)
    cases = [open_case.case for open_case in done.cases]
    fields = {
        "cases": [row_of(case) for case in cases],
        "lessons": [summarise(root, lesson, follow=False) for lesson in done.lessons],
        "already_imported": [open_case.case.debug_id for open_case in done.known],
    }
    text = f"Imported {counted(len(cases), 'case')} and {counted(len(done.lessons), 'lesson')}."
    if done.known:
        text += f" Already here, and not read again: {counted(len(done.known), 'case')}."
    following = (
        "`inquest resume --debug-id ID` takes an open one up. `inquest lessons list` shows the lessons."
    )
    return Reply(
        fields, "\n".join([text, *map(line_of, cases)]), following, [one.message for one in done.refused]
    )
