"""One file's change between two trees."""

from __future__ import annotations

import difflib
from dataclasses import dataclass

from inquest.system.files import decode

# Matching lines is quadratic at worst. Past this many pairs, a line is new when its text is.
_MATCHING_LIMIT = 4_000_000


@dataclass(frozen=True)
class Edit:
    """`before` is None for a new file, and `after` for a deleted one."""

    path: str
    before: bytes | None
    after: bytes | None

    @property
    def old_text(self) -> str:
        return decode(self.before or b"")

    @property
    def new_text(self) -> str:
        return decode(self.after or b"")

    def added_lines(self) -> dict[int, str]:
        """The new file's added lines by number. A line that was only indented is not added."""
        lines = self.new_text.split("\n")
        old, new = [line.strip() for line in self.old_text.split("\n")], [line.strip() for line in lines]
        if len(old) * len(new) > _MATCHING_LIMIT:
            known = set(old)
            return {index + 1: lines[index] for index, line in enumerate(new) if line not in known}
        blocks = difflib.SequenceMatcher(None, old, new).get_opcodes()
        return {
            index + 1: lines[index]
            for tag, _, _, start, end in blocks
            if tag != "equal"
            for index in range(start, end)
        }
