"""`inquest report`"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path

from inquest.case.views.page import page
from inquest.case.views.reports import kind_of, report
from inquest.cli import flags
from inquest.cli.case_replies import case_of, case_reply
from inquest.cli.reply import Reply
from inquest.workflow.cases import Handle


def configure(parser: ArgumentParser) -> None:
    meaning = "the report (the default), a self-contained page, or the last verified fix"
    parser.add_argument("--format", choices=("markdown", "html", "diff"), default="markdown", help=meaning)
    parser.add_argument("--output", type=Path, metavar="FILE", help="write it there")
    flags.add_case(parser)


def run(args: Namespace) -> Reply:
    handle = case_of(args, or_ended=True)
    text = _rendered(handle, args.format)
    fields = {"debug_id": handle.case.debug_id, "kind": kind_of(handle.case), "text": text}
    if args.output:
        args.output.parent.mkdir(parents=True, exist_ok=True)
        args.output.write_bytes(text.encode())
        return case_reply(
            handle, f"Wrote {args.output}.", {**fields, "path": args.output.resolve()}, "Open it."
        )
    if args.format == "markdown":
        return case_reply(handle, text, fields, "Pass the report on as it is.")
    return Reply(fields, text, "", handle.warnings)


def _rendered(handle: Handle, form: str) -> str:
    case = handle.case
    if form == "diff":
        return (
            case.proof.diff if case.proof else "No fix has been verified. `git diff` shows the working tree."
        )
    return page(case, handle.root) if form == "html" else report(handle.layout, case)
