"""A way in which the checks were weakened, and whether the user has excused it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum


class Kind(Enum):
    DELETED = "deleted"
    SKIPPED = "skipped"
    EMPTIED = "emptied"
    LOOSENED = "loosened"
    EXPECTATION_CHANGED = "expectation_changed"
    REWORDED = "reworded"
    SETTINGS_NARROWED = "settings_narrowed"
    RIGGED = "rigged"
    SCRIPT_EDITED = "script_edited"

    @property
    def is_excusable(self) -> bool:
        return self in (Kind.EXPECTATION_CHANGED, Kind.REWORDED)


@dataclass(frozen=True)
class Finding:
    """`test` is "suite > name", or empty for a file that serves many tests."""

    kind: Kind
    file: str
    line: int
    test: str
    detail: str
    former_name: str = ""

    @property
    def text(self) -> str:
        return f"{self.file}:{self.line}: " + (f"{self.test}: " if self.test else "") + self.detail


_FILE = re.compile(r"[^\s:>]*\.(py|[cm]?[jt]sx?|go|rs|java|kt|rb|php|sh|bats|md|rst|txt)(?=$|::| > |:\d)")
_SEPARATORS = re.compile(r"::|[\s>›./#]+")
_PLACEHOLDER = re.compile(r"%[sdifjop#]|\$\{[^{}]{0,200}\}|\$\w+")


def excused(finding: Finding, tests: Sequence[str]) -> bool:
    """Whether naming these tests as wrong accounts for the finding.

    Nothing says which tests read a shared data file or helper, so any named test excuses a change to one.
    """
    if not finding.kind.is_excusable:
        return False
    titles = [title for title in (finding.test, finding.former_name) if title]
    return any(not titles or any(names_test(test, finding.file, title) for title in titles) for test in tests)


def names_test(test: str, file: str, title: str) -> bool:
    """Whether an id, as any runner or person writes it, means this test, its suite or its file."""
    test = test.strip()
    if named := _FILE.match(test.replace("\\", "/")):
        if not _same_file(named.group(), file):
            return False
        test = re.sub(r"^:\d+", "", test[named.end() :])
        if not test:
            return True
    # unittest prints "test_add (tests.test_sums.Sums)".
    test = re.sub(r"^(\w+) \(([\w.]+?)(?:\.\1)?\)$", r"\2.\1", test)
    spellings = {test, test.partition("[")[0], re.sub(r"\b(Test\w+)/.*", r"\1", test)}
    return any(_is_title(_words(given), title, file) for given in spellings)


def _same_file(given: str, path: str) -> bool:
    # A snapshot file stands for the test file that it is named after.
    path = re.sub(r"\.ambr$", ".py", re.sub(r"__snapshots__/|\.snap(shot)?$", "", path))
    given = given.removeprefix("./")
    return f"/{path}".endswith(f"/{given}") or given.endswith(f"/{path}")


def _words(text: str) -> str:
    return " ".join(_SEPARATORS.split(text)).strip()


def _is_title(given: str, title: str, file: str) -> bool:
    """Whether `given` is the test's name, with any part of what encloses it, or the name of its suite."""
    parts = title.split(" > ")
    if pattern := _title_pattern(parts[-1]):
        return all(piece in given for piece in pattern)
    module = _words(file.rpartition(".")[0])
    for depth in range(len(parts) + 1):
        whole = " ".join([module, *map(_words, parts[:depth])])
        if given and f" {whole}".endswith(f" {given}"):
            return True
    # Runners of compiled languages put a package's path first, which the file's path doesn't spell.
    return not file.endswith(".py") and f" {given}".endswith(f" {_words(title)}")


def _title_pattern(title: str) -> list[str]:
    """The fixed words of a title that is filled in for each row of a table."""
    pieces = _PLACEHOLDER.split(title)
    return [_words(piece) for piece in pieces] if len(pieces) > 1 else []
