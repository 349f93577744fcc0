"""`inquest export`"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path

from inquest.cli import flags
from inquest.cli.reply import Reply
from inquest.interop.formats import WRITERS
from inquest.system.errors import Refused
from inquest.workflow import selection
from inquest.workflow.exports import export


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--format", required=True, choices=list(WRITERS), help="the other tool's format")
    parser.add_argument(
        "--output", type=Path, metavar="DIR", help="default: the folder where that tool looks"
    )
    parser.add_argument("--debug-id", type=flags.text, metavar="ID", help="one case (default: all of them)")
    flags.add_workdir(parser)


def run(args: Namespace) -> Reply:
    root = flags.root(args)
    open_cases, problems = (
        ([selection.find(root, args.debug_id)], []) if args.debug_id else selection.all_cases(root)
    )
    if not open_cases:
        raise Refused("no_case", f"There is no case in {root} to export.", "`inquest start` opens one.")
    paths, warnings = export(open_cases, args.format, args.output)
    return Reply({"paths": paths}, "\n".join(map(str, paths)), "Open them in that tool.", problems + warnings)
