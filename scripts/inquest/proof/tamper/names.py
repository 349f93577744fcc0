"""Matches a test's id, as any runner or person writes it, with the test."""

from __future__ import annotations

import re
from collections.abc import Sequence

_FILE = re.compile(r"[^\s:>]*\.(py|[cm]?[jt]sx?|go|rs|java|kt|rb|php|sh|bats|md|rst|txt)(?=$|::| > |:\d)")
_SEPARATORS = re.compile(r"::|[\s>›./#'\"]+")
_PLACEHOLDER = re.compile(r"%[sdifjop#]|\$\{[^{}]{0,200}\}|\$\w+")


def is_named(test_id: str, names: Sequence[str]) -> bool:
    """Whether one of the names, as a person wrote it, means the test that a runner reports by this id."""
    head, _, title = test_id.replace("::", " > ").partition(" > ")
    file, title = (head, title.partition("[")[0]) if title else ("", head.replace(".", " > "))
    return any(name == test_id or names_test(name, file, title) for name in names)


def file_in(test: str) -> str:
    """The file that an id starts with, or ""."""
    named = _FILE.match(test.strip().replace("\\", "/"))
    return named.group() if named else ""


def group_of(test: str) -> str:
    """A name for the test and those beside it: its file, or the class in a dotted id, or else the id."""
    dotted = re.fullmatch(r"(\w+(?:\.\w+)+)\.test\w*", test)
    return file_in(test) or (dotted[1] if dotted else test)


def names_test(test: str, file: str, title: str) -> bool:
    """Whether an id, as any runner or person writes it, means this test, its suite or its file."""
    test = test.strip()
    if test and is_same_file(test, file):
        return True
    if named := _FILE.match(test.replace("\\", "/")):
        if not is_same_file(named.group(), file):
            return False
        test = re.sub(r"^:\d+", "", test[named.end() :])
        if not test:
            return True
    # unittest prints "test_add (tests.test_sums.Sums)".
    test = re.sub(r"^(\w+) \(([\w.]+?)(?:\.\1)?\)$", r"\2.\1", test)
    spellings = {test, test.partition("[")[0], re.sub(r"\b(Test\w+)/.*", r"\1", test)}
    return any(_is_title(_words(given), title, file) for given in spellings)


def is_same_file(given: str, path: str) -> bool:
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
