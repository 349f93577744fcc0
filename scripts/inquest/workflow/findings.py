"""Recording an instrument's result: in the open case if there is one, and in a file if it is long."""

from __future__ import annotations

import os
import tempfile
from dataclasses import dataclass
from pathlib import Path

from inquest.case import rules
from inquest.case.events import Captured
from inquest.system.errors import InquestError
from inquest.system.files import write_atomic
from inquest.system.redaction import mask
from inquest.system.text import clip
from inquest.workflow import selection
from inquest.workflow.cases import OpenCase

LINES = 40

# Room for the line that names the file, two warnings and `Next:`.
_SHOWN = LINES - 4


@dataclass(frozen=True)
class RecordedText:
    """An instrument's result. `text` is masked and fits the reply; `path` has all of it if that was cut."""

    text: str
    path: Path | None


def case_for(root: Path, name: str | None) -> OpenCase | None:
    """The case to record in, or None. Call it before the work, so that a wrong `--debug-id` costs no run."""
    if name:
        open_case = selection.find(root, name)
        rules.require_open(open_case.case)
        return open_case
    try:
        return selection.find(root) if selection.open_cases(root) else None
    except InquestError:
        return None


def output_path(open_case: OpenCase | None, name: str, suffix: str = ".txt") -> Path:
    """A new path for a file that outlives the command: among the case's logs, else outside the project."""
    if open_case:
        return open_case.new_log(name, suffix)
    descriptor, path = tempfile.mkstemp(suffix, f"inquest-{name}-")
    os.close(descriptor)
    return Path(path)


def keep(
    open_case: OpenCase | None, instrument: str, checked: str, text: str, whole: str = ""
) -> RecordedText:
    """Record `text`. `whole` is its longer form, which goes to a file if it says more."""
    lines = mask(text).splitlines()
    shown = [clip(line, 300) for line in lines[:_SHOWN]]
    path = None
    if whole not in ("", text) or shown != lines:
        path = output_path(open_case, instrument)
        write_atomic(path, mask(whole or text), mode=0o600)
    if open_case:
        open_case.record(Captured(instrument, checked, "\n".join(shown), open_case.short(path)))
    return RecordedText("\n".join([*shown, f"All of it: {path}"] if path else shown), path)
