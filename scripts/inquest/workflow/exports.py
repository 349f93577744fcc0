"""Writing cases where another tool looks for them, over nothing but Inquest's own earlier exports."""

from __future__ import annotations

import hashlib
import json
from contextlib import suppress
from itertools import count
from pathlib import Path

from inquest.interop.formats import WRITERS
from inquest.system.files import write_atomic
from inquest.system.folders import STORE
from inquest.workflow.cases import OpenCase


def export(open_cases: list[OpenCase], form: str, output: Path | None) -> tuple[list[Path], list[str]]:
    """The files written, and a sentence for each that had to take another name."""
    root, writer = open_cases[0].root, WRITERS[form]
    folder = (output or root / writer.folder).resolve()
    ledger_path = root / STORE / "exports.json"
    ledger: dict[str, list[str]] = {}
    with suppress(OSError, ValueError):
        ledger = json.loads(ledger_path.read_bytes())
    written: list[Path] = []
    warnings = []
    for open_case in open_cases:
        slug, owner = open_case.case.started.slug, f"{open_case.case.debug_id} {form} {folder}"
        ours = {
            Path(path)
            for path, (by, digest) in ledger.items()
            if by == owner and _digest(Path(path)) == digest
        }
        names = (f"{slug}-{number}" if number > 1 else slug for number in count(1))
        choices = (writer.files(open_case.layout, open_case.case, folder, name) for name in names)
        for files in choices:
            if not (taken := [path for path in files if path.exists() and path not in ours]):
                break
            warnings.append(f"{taken[0]} is not an untouched export of this case, so it was left as it is.")
        for path, text in files.items():
            write_atomic(path, text)
            ledger[str(path)] = [owner, _digest(path)]
        for path in ours - files.keys():  # GSD moves a finished case to another folder.
            path.unlink()
        written += files
    write_atomic(ledger_path, json.dumps(ledger))
    return written, warnings


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest() if path.is_file() else ""
