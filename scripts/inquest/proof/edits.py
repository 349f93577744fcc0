"""One file's change between two trees, and the role that the file has in a proof."""

from __future__ import annotations

import difflib
import re
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from pathlib import PurePosixPath

from inquest.execution.roles import Role, role_of
from inquest.system.files import decode

# Matching lines is quadratic at worst. Past this many pairs, a line is new when its text is.
_MATCHING_LIMIT = 4_000_000

TEST_SIDE = (Role.TEST, Role.SUPPORT, Role.SNAPSHOT, Role.SETTINGS)

_DEFINES_TEST = re.compile(
    r"\b(?:def|func|fn|function|void) [tT]est|\bTestCase\b|#\[(?:\w+::)?test|@[Tt]est\b|\bTEST(?:_\w+)?\("
    r"|^\s*(?:it|test|describe)\b[.\w]*[( ]\s*['\"`\[]",
    re.MULTILINE,
)
_ASSERTION = (
    r"(?:[\w.]{0,40}(?:assert|expect\b|should\b|raises\b)"
    r"|t\.(?:Error|Fatal|Fail|is|ok|\w*equal)|raise\b|throw\b)"
)
_ASSERTS = re.compile(rf"\b{_ASSERTION}", re.IGNORECASE)
_ASSERTS_AT_TOP_LEVEL = re.compile(rf"^{_ASSERTION}", re.MULTILINE)


@dataclass(frozen=True)
class Edit:
    """A file's content on both sides: `before` is None for a new file, and `after` for a deleted one."""

    path: str
    before: bytes | None
    after: bytes | None
    overruled_role: Role | None = None

    @property
    def role(self) -> Role:
        return self.overruled_role or role_of(self.path)

    @property
    def is_test_side(self) -> bool:
        """Whether it is a test, a fixture, a snapshot or a runner's settings."""
        return self.role in TEST_SIDE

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


@dataclass(frozen=True)
class RoleOverrides:
    """The user's word on files whose names mislead.

    `patterns` is the `[roles]` table of the settings, from each pattern to a role. `sources` are the paths
    given with `--only`. `scripts` are the files that the reproduction runs by name.
    """

    patterns: dict[str, Role] = field(default_factory=dict)
    sources: tuple[str, ...] = ()
    scripts: tuple[str, ...] = ()

    def role_of(self, path: str) -> Role:
        """The role by the `[roles]` table, whose last match wins, and else by the file's name."""
        matching = [role for pattern, role in self.patterns.items() if _matches(path, pattern)]
        return matching[-1] if matching else role_of(path)

    def applied_to(self, edit: Edit) -> Edit:
        """The edit with its role overruled. A file that holds tests can't be moved out of the test side."""
        role = self.role_of(edit.path)
        # A runner's settings and snapshots are named by their tools, so such a name doesn't mislead.
        if edit.path in self.sources and role in (Role.TEST, Role.SUPPORT):
            role = Role.SOURCE
        if role is edit.role or (edit.is_test_side and role not in TEST_SIDE and self._holds_tests(edit)):
            return edit
        return replace(edit, overruled_role=role)

    def _holds_tests(self, edit: Edit) -> bool:
        if edit.path in self.scripts or PurePosixPath(edit.path).name == "conftest.py":
            return True
        return any(
            _ASSERTS_AT_TOP_LEVEL.search(text) or (_DEFINES_TEST.search(text) and _ASSERTS.search(text))
            for text in (edit.old_text, edit.new_text)
        )


def _matches(path: str, pattern: str) -> bool:
    """Whether the pattern names this file or a folder above it. `*` also matches across folders."""
    pattern = pattern.removeprefix("./").strip("/")
    spellings = {pattern, pattern.replace("**/", "")}
    return any(fnmatchcase(path, one) or fnmatchcase(path, f"{one}/*") for one in spellings)
