"""Every reader, with its markers: a text that holds none of them has nothing for that reader."""

from __future__ import annotations

import importlib
from typing import cast

from inquest.readers.traces.model import Reader

READERS = {
    "pytest": (".py:", "\nE  ", "FAILED "),
    "python": ("Traceback", "File ", "Cell In", "Fatal Python"),
    "javascript": ("at ", "--trace-uncaught", "❯ ", ".js", ".ts", ".mjs", ".cjs", ".vue", "@http"),
    "jvm": (".java:", ".kt:", ".kts:", ".scala:", ".groovy:", ".clj:", "Unknown Source", "Native Method"),
    "go": (".go:", "panic: ", "fatal error: "),
    "rust": (".rs:", "panicked at", "overflowed its"),
    "native": ("Sanitizer", "runtime error: ", "#0 ", "frame #", " at 0x", "SIG", "Assertion", "terminat"),
    "csharp": (".cs:", ".fs:", ".vb:", ".cshtml:", ".razor:", "System.", "Unhandled exception"),
    "ruby": (".rb:", ".erb:", ":in "),
    "php": (".php", ".phtml"),
    "compilers": ("error", "ERROR", "e: ", "warning", "undefined reference", ".go:", ".java:[", "Failure"),
    "mentions": ("Error", "Exception", "ERROR", "fault", "Warning", "error"),
}


def readers_for(text: str) -> list[Reader]:
    """Only these are imported, so that a text with no error costs next to nothing."""
    names = [name for name, markers in READERS.items() if any(marker in text for marker in markers)]
    return [cast(Reader, importlib.import_module(f"inquest.readers.traces.{name}")) for name in names]
