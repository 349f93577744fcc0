"""`inquest report`"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path

from inquest.case.views.page import page
from inquest.case.views.reports import kind_of, report
from inquest.cli import flags
from inquest.cli.case_replies import case_of, case_reply
from inquest.cli.reply import Reply
from inquest.workflow.cases import OpenCase


def configure(parser: ArgumentParser) -> None:
    meaning = "the report (the default), a self-contained page, or the last verified fix"
    parser.add_argument("--format", choices=("markdown", "html", "diff"), default="markdown", help=meaning)
    parser.add_argument("--output", type=Path, metavar="FILE", help="write it there")
    flags.add_case(parser)


def run(args: Namespace) -> Reply:
    open_case = case_of(args, or_ended=True)
    text = _rendered(open_case, args.format)
    fields = {"debug_id": open_case.case.debug_id, "kind": kind_of(open_case.case), "text": text}
    if args.output:
        args.output.parent.mkdir(parents=True, exist_ok=True)
        args.output.write_bytes(text.encode())
        return case_reply(
            open_case, f"Wrote {args.output}.", {**fields, "path": args.output.resolve()}, "Open it."
        )
    if args.format == "markdown":
        return case_reply(open_case, text, fields, "Pass the report on as it is.")
    return Reply(fields, text, "", open_case.warnings)


def _rendered(open_case: OpenCase, form: str) -> str:
    case = open_case.case
    if form == "diff":
        return (
            case.proof.diff if case.proof else "No fix has been verified. `git diff` shows the working tree."
        )
    return page(case, open_case.root) if form == "html" else report(open_case.layout, case)
