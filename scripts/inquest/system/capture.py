"""Keeping a command's output in bounded memory: its head, its tail, the error, and a masked log."""

from __future__ import annotations

import codecs
import re
import sys
from collections.abc import Callable
from typing import IO

from inquest.system import patterns
from inquest.system.records import has_masked_part
from inquest.system.redaction import Masker, mask
from inquest.system.text import plain

HEAD = 4_000
ERROR = 4_000
TAIL = 16_000
# Masking text that is thick with credentials takes a second for every few megabytes.
LOG_LIMIT = 8 * 2**20
ERROR_REACH = 64 * 2**20

_LONGEST_LINE = 2**18
_OVERLAP = 4_000
_ERROR_WORDS = r"Traceback \(most|Error\b|Exception\b|panic|FAIL|error(?:\[\w+\])?:|not ok "
# One of these is in every match of that, and far cheaper to look for.
_ERROR_HINTS = ("Traceback", "Error", "Exception", "panic", "FAIL", "error:", "error[", "not ok ")

# On Windows such bytes are kept, to be read again in the code page once their line is whole.
_NOT_UTF_8 = "surrogateescape" if sys.platform == "win32" else "replace"


class Capture:
    """A collector of one command's output.

    It takes bytes as they come, and works on blocks of whole lines.
    """

    def __init__(
        self, log: IO[bytes] | None, match: str | None, on_text: Callable[[str], None] | None
    ) -> None:
        self.matched: str | None = None
        self._log, self._match, self._on_text = log, match, on_text
        self._decoder = codecs.getincrementaldecoder("utf-8")(_NOT_UTF_8)
        self._masker = Masker()
        self._pending = self._head = self._error = self._tail = self._searched = ""
        self._size = 0

    def feed(self, data: bytes) -> None:
        text = self._pending + self._decoder.decode(data)
        cut = text.rfind("\n") + 1
        if not cut and len(text) > _LONGEST_LINE:
            cut = text.rfind(" ") + 1 or len(text)
        self._pending = text[cut:]
        if cut:
            self._take(text[:cut])

    def finish(self) -> str:
        """The output, masked and plain, with the middle left out when it is long."""
        self._take(self._pending + self._decoder.decode(b"", final=True))
        # The tail is masked with room before it, so that the cut can't halve a credential.
        tail = mask(plain(self._tail))
        if self._size <= HEAD + TAIL:
            return tail
        tail = tail[-TAIL:]
        tail = tail[tail.find("\n", 0, 500) + 1 :]
        if self._log and self._size > LOG_LIMIT:
            self._log.write(
                f"\n[… the log stops at {LOG_LIMIT:,} characters; its end follows …]\n{tail}".encode()
            )
        gap = "\n[… output left out …]\n"
        error = self._error + gap if self._error and self._error[:200] not in tail else ""
        return self._head + gap + error + tail

    def _take(self, block: str) -> None:
        if sys.platform == "win32" and not block.isascii():
            block = "\n".join(map(_in_its_encoding, block.split("\n")))
        if self._on_text:
            self._on_text(block)
        if self._match and self.matched is None:
            self._search(self._match, block)
        if self._size < LOG_LIMIT and (self._log or len(self._head) < HEAD):
            self._keep(self._masker(plain(block)))
        elif self._size < ERROR_REACH and len(self._error) < ERROR:
            self._skim(plain(block))
        self._tail = (self._tail + block)[-3 * TAIL :]
        self._size += len(block)

    def _search(self, pattern: str, block: str) -> None:
        """Look for the pattern.

        The previous block's last lines are included, for a pattern that spans lines.
        """
        text = self._searched + plain(block)
        found = patterns.search(pattern, text)
        if found is None and has_masked_part(pattern):
            found = patterns.search(pattern, mask(text))
        self.matched = None if found is None else mask(found)
        self._searched = text if len(text) <= _OVERLAP else text[-_OVERLAP:].partition("\n")[2]

    def _keep(self, masked: str) -> None:
        if self._log:
            self._log.write(masked.encode())
        room = HEAD - len(self._head)
        self._head += masked[:room]
        self._note_error(masked, room)

    def _skim(self, text: str) -> None:
        """Look for the error alone, once the log is full. Other text isn't kept, so it needs no masking."""
        if self._error or _error_in(text, 0):
            self._note_error(self._masker(text), 0)
        else:
            self._masker.pass_over(text)

    def _note_error(self, masked: str, position: int) -> None:
        if self._error:
            self._error += masked[: ERROR - len(self._error)]
        elif found := _error_in(masked, position):
            start = max(masked.rfind("\n", 0, found.start()) + 1, found.start() - 200)
            self._error = masked[start : start + ERROR]


def _in_its_encoding(line: str) -> str:
    """The line as UTF-8 or else in the ANSI code page, which Python and C programs write to a pipe."""
    data = line.encode(errors="surrogateescape")
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode("mbcs", "replace")


def _error_in(text: str, position: int) -> re.Match[str] | None:
    is_likely = any(hint in text for hint in _ERROR_HINTS)
    return re.compile(_ERROR_WORDS).search(text, position) if is_likely else None
