"""`diagnose`: read an error from a file or a pipe, and record where it starts."""

from __future__ import annotations

import sys
from pathlib import Path

from inquest.instruments.diagnose import Diagnosis, diagnose
from inquest.instruments.diagnose.report import report
from inquest.readers.traces.excerpts import read_excerpt
from inquest.system.errors import BadInput, Refused
from inquest.system.text import one_line
from inquest.workflow import findings
from inquest.workflow.findings import Finding

_HOW = "Give a file, or pipe the output in: `pytest 2>&1 | inquest diagnose`."


def diagnose_log(root: Path, log: Path | None, case: str | None) -> tuple[Diagnosis, Finding]:
    """With no `log`, standard input is read."""
    open_case = findings.case_for(root, case)
    name = str(log or "standard input")
    text = _read(log)
    if not text.strip():
        raise BadInput("empty_input", f"There is no text in {name}.", _HOW)
    diagnosis = diagnose(text, root)
    if diagnosis is None:
        advice = (
            "Give the whole output, standard error included. For a wrong result, use `inquest trace --at`."
        )
        raise Refused("no_error", f"No error or stack trace was found in {name}.", advice)
    return diagnosis, findings.keep(open_case, "diagnose", f"the error in {name}", report(diagnosis))


def _read(log: Path | None) -> str:
    if log is None:
        if sys.stdin is None or sys.stdin.isatty():
            raise BadInput("usage", "No error text was given.", _HOW)
        return read_excerpt(sys.stdin.buffer)
    try:
        with log.open("rb") as stream:
            return read_excerpt(stream)
    except OSError as error:
        raise BadInput("unreadable", f"Can't read {one_line(str(log))}: {error.strerror}.", _HOW) from error
