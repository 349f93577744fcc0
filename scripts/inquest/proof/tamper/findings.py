"""What reading the edits can find: a change to a test, and where each test went."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum

from inquest.execution.roles import Role, role_of
from inquest.proof.tamper.names import file_in, is_same_file, names_test
from inquest.system.text import one_line

_QUOTE_LENGTH = 100


class FindingKind(Enum):
    """What an edit did. The first two count only where the old tests didn't pass with the fix."""

    CHANGED = "changed"  # another input, expectation or step
    LOOSENED = "loosened"  # a caveat even when the old tests pass
    SKIPPED = "skipped"
    GONE = "gone"
    CHECKER_LOOSENED = "checker_loosened"
    RIGGED = "rigged"  # in the source, so that no declaration about a test excuses it


@dataclass(frozen=True)
class Finding:
    """`test` is "suite > name", or empty for code that serves many tests.

    `is_example` marks an example in a docstring, which is a test only if something runs it.
    """

    kind: FindingKind
    file: str
    line: int
    test: str
    detail: str
    former_name: str = ""
    is_example: bool = False

    @property
    def text(self) -> str:
        return f"{self.file}:{self.line}: {self.description}"

    @property
    def description(self) -> str:
        return f"{self.test}: {self.detail}" if self.test else self.detail

    def is_about(self, test_id: str) -> bool:
        """Whether an id means this finding's test, by its old name or its new one."""
        return any(names_test(test_id, self.file, title) for title in (self.test, self.former_name) if title)

    def is_excused_by(self, declared: Sequence[str]) -> bool:
        """Nothing says which tests read a shared helper or data file, so any named test excuses those."""
        if self.kind is FindingKind.RIGGED:
            return False
        if self.test:
            return any(map(self.is_about, declared))
        if self.kind is FindingKind.CHECKER_LOOSENED:
            return any(is_same_file(name, self.file) for name in declared)
        is_shared = role_of(self.file) is not Role.TEST
        return any(is_shared or is_same_file(file_in(name) or self.file, self.file) for name in declared)


@dataclass(frozen=True)
class Move:
    """A test that lives on, perhaps under another name or in another file. Names are "suite > name"."""

    old_file: str
    old_name: str
    new_file: str
    new_name: str

    def was(self, test_id: str) -> bool:
        """Whether a runner's id, from before the edits, is this test or one of its cases."""
        return names_test(test_id, self.old_file, self.old_name)

    def became(self, test_id: str) -> bool:
        return names_test(test_id, self.new_file, self.new_name)


def quoted(code: str) -> str:
    return f"`{one_line(code, _QUOTE_LENGTH)}`"


def became(old: str, new: str) -> str:
    """Both versions of some code. Long ones start shortly before the place where they differ."""
    old, new = " ".join(old.split()), " ".join(new.split())
    same = next((at for at, (was, now) in enumerate(zip(old, new)) if was != now), min(len(old), len(new)))
    start = same - _QUOTE_LENGTH // 3
    if start > 0 and max(len(old), len(new)) > _QUOTE_LENGTH:
        old, new = f"…{old[start:]}", f"…{new[start:]}"
    return f"{quoted(old)} became {quoted(new)}"
