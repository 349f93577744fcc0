"""An error's last line, pasted with no stack. Its name and its wording tell the language."""

from __future__ import annotations

import builtins
import re
from collections.abc import Iterator, Sequence

from inquest.readers.traces.model import Raised, Trace, Weight
from inquest.readers.traces.python import frame

_NAMED = re.compile(
    r"(?<![\w.$\\:])(?P<type>(?:\w{1,40}(?:\.|::|\\)){0,8}(?:[A-Z]\w{0,60}(?:Error|Exception)))"
    r"(?: \[\w+\])?: (?P<message>.+)"
    r"|^(?:Uncaught )?(?P<bare>Error|ERROR)(?: \[\w+\]| \d+ \(\w+\))?: +(?P<said>.+)"
    r"|\b(?P<signal>Segmentation fault|Bus error)(?: \(core dumped\)|: \d+|$)"
)
_WARNING = re.compile(r"(?P<file>\S+\.py):(?P<line>\d{1,9}): (?P<type>\w*Warning): (?P<message>.*)")
_LANGUAGES = (
    ("java", r"^(?:javax?|org|com)\.|^NullPointerException"),
    ("kotlin", r"^kotlinx?\."),
    ("csharp", r"^(?:System|Microsoft)\.|^NullReferenceException"),
    ("ruby", r"^\w+::|^NoMethodError|for nil"),
    ("php", r"^\w+\\|SQLSTATE"),
    ("sql", r"^ERROR: .*(?:relation|column|constraint|at or near|SQL|deadlock detected|Table )"),
    (
        "javascript",
        r"^(?:Reference|Range)Error|Cannot (?:read|set|find module|access)|is not a (?:function|constructor)"
        r"|undefined|Unexpected token|\bE[A-Z]{4,}\b",
    ),
)


def read(lines: Sequence[str]) -> Iterator[Trace]:
    for index, line in enumerate(lines):
        if found := _WARNING.match(line.strip()):
            error = Raised(found["type"], found["message"], (frame(found["file"], int(found["line"])),))
            yield Trace("python", error, weight=Weight.WARNING, at=index)
        elif found := _NAMED.search(line.strip()):
            error = Raised(
                found["type"] or found["bare"] or "SIGSEGV", found["message"] or found["said"] or found[0]
            )
            if found["signal"] == "Bus error":
                error = Raised("SIGBUS", found[0])
            language = _language(error)
            if language or found["bare"] != "ERROR":
                yield Trace(language or "unknown", error, weight=Weight.MENTION, at=index)


def _language(error: Raised) -> str:
    text = f"{error.type}: {error.message}"
    known = next((language for language, pattern in _LANGUAGES if re.search(pattern, text)), "")
    return known or ("python" if hasattr(builtins, error.type) or re.match(r"[a-z]\w*\.", error.type) else "")
