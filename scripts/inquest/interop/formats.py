"""The other tools' formats. A new one is a reader in `READERS`, or a writer in `WRITERS`."""

from __future__ import annotations

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from inquest.case.layout import Layout
from inquest.case.state import Case
from inquest.case.views.debug_file import debug_file, hypotheses_file
from inquest.case.views.state_file import state_of
from inquest.interop import gsd, ijfw
from inquest.interop.markdown import with_plain_spaces
from inquest.interop.model import FileContents, read_document
from inquest.system.errors import BadInput
from inquest.system.libraries import require
from inquest.system.text import plain

READERS: tuple[Callable[[Path, str], FileContents | None], ...] = (
    ijfw.read,
    gsd.read_knowledge_base,
    gsd.read_debug_file,
)


def read(path: Path) -> FileContents:
    """The cases and lessons in a file, whose format is detected from its content."""
    try:
        text = read_document(path)
        if "\0" in text:
            raise ValueError("it is not text")
        for reader in READERS:
            if found := reader(path, with_plain_spaces(plain(text))):
                return found
        raise ValueError("it is empty" if not text.strip() else "it has none of their sections or keys")
    except ValueError as error:
        message = f"{path} is not a GSD debug file, a knowledge base or an IJFW state: {error}."
        raise BadInput(
            "unknown_format", message, "Give `.planning/debug`, or `.ijfw/debug-session`."
        ) from error


@dataclass(frozen=True)
class ExportFormat:
    """An export format: its default folder, and a function that gives the text of each of a case's files."""

    folder: str
    files: Callable[[Layout, Case, Path, str], dict[Path, str]]


def _gsd(layout: Layout, case: Case, folder: Path, name: str) -> dict[Path, str]:
    finished = case.closed and not case.is_diagnosed
    return {folder / ("resolved" if finished else "") / f"{name}.md": debug_file(case)}


def _ijfw(layout: Layout, case: Case, folder: Path, name: str) -> dict[Path, str]:
    table = folder / f"{name}.{ijfw.TABLE_SUFFIX}"
    state = {**state_of(layout, case), "session_id": name, "hypotheses_file": str(table)}
    return {
        folder / f"{name}.state.json": json.dumps(state, ensure_ascii=False, indent=2) + "\n",
        table: hypotheses_file(case),
    }


def _yaml(layout: Layout, case: Case, folder: Path, name: str) -> dict[Path, str]:
    text = require("yaml").safe_dump(state_of(layout, case), allow_unicode=True, sort_keys=False)
    return {folder / f"{name.replace(case.started.slug, case.debug_id, 1)}.yaml": text}


WRITERS = {
    "gsd": ExportFormat(".planning/debug", _gsd),
    "ijfw": ExportFormat(".ijfw/debug-session", _ijfw),
    "yaml": ExportFormat(".tkt/debug", _yaml),
}
