"""`inquest diagnose [FILE]`"""

from __future__ import annotations

import shlex
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from inquest.cli import flags
from inquest.cli.reply import Reply
from inquest.instruments.diagnose import Category, Diagnosis, diagnose
from inquest.instruments.diagnose.report import report
from inquest.readers.traces.excerpts import read_excerpt, require_within_limit
from inquest.system.errors import BadInput, Refused
from inquest.system.folders import typed_path
from inquest.system.records import to_json
from inquest.system.text import one_line
from inquest.workflow import findings
from inquest.workflow.findings import RecordedText

_TRACEABLE = ("python", "javascript", "typescript")

_HOW = "Give a file, or pipe the output in: `pytest 2>&1 | inquest diagnose`."


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "file",
        nargs="?",
        default="-",
        metavar="FILE",
        help="a log or a pasted error (default: standard input)",
    )
    flags.add_case(parser)


def run(args: Namespace) -> Reply:
    log = None if args.file == "-" else typed_path(args.file)
    diagnosis, finding = _diagnose_log(flags.root(args), log, args.debug_id)
    return Reply(to_json(diagnosis), finding.text, _next(diagnosis))


def _next(diagnosis: Diagnosis) -> str:
    origin = diagnosis.origin
    if diagnosis.category is Category.ENVIRONMENT:
        return "Check the set-up first. If it once worked, `inquest compare --good REV -- CMD` shows why."
    if diagnosis.category is Category.CONCURRENCY:
        return "Find what they share. `inquest repro --runs 20 -- CMD` measures how often it fails."
    if origin is None:
        return "Get the whole stack, or search the project for the error's text."
    if not origin.found:
        return "Run this in the project that the error came from, or name it with --workdir."
    if diagnosis.language in _TRACEABLE and origin.line and len(diagnosis.frames) > 1:
        place = shlex.quote(f"{origin.file}:{origin.line}")
        return f"Read {origin.file}. `inquest trace --at {place} -- CMD` shows the values there."
    return f"Read {origin.file}, and work back from that line."


def _diagnose_log(root: Path, log: Path | None, case: str | None) -> tuple[Diagnosis, RecordedText]:
    """Diagnose the error in `log`, or on standard input if there is none, and record the result."""
    open_case = findings.case_for(root, case)
    name = str(log or "standard input")
    text = _read(log)
    if not text.strip():
        raise BadInput("empty_input", f"There is no text in {name}.", _HOW)
    diagnosis = diagnose(text, root)
    if diagnosis is None:
        advice = (
            "Give the whole output, standard error included. "
            "For a wrong result, use `inquest trace --at FILE:LINE -- CMD`."
        )
        raise Refused("no_error", f"No error or stack trace was found in {name}.", advice)
    return diagnosis, findings.keep(open_case, "diagnose", f"the error in {name}", report(diagnosis))


def _read(log: Path | None) -> str:
    if log is None:
        if sys.stdin is None or sys.stdin.isatty():
            raise BadInput("usage", "No error text was given.", _HOW)
        return read_excerpt(sys.stdin.buffer)
    try:
        require_within_limit(log.stat().st_size)
        with log.open("rb") as stream:
            return read_excerpt(stream)
    except OSError as error:
        raise BadInput("unreadable", f"Can't read {one_line(str(log))}: {error.strerror}.", _HOW) from error
