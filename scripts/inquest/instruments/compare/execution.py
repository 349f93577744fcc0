"""The first place where two Python executions diverge."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from inquest.instruments.compare.model import Difference, DifferenceKind, Execution
from inquest.system.errors import BadInput
from inquest.system.files import read_text
from inquest.system.text import clip

_CUT = "cut\n"


class _Step(NamedTuple):
    file: str
    function: str
    text: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line} in {self.function}: {clip(self.text, 120)}"


def execution_in(folder: Path, root: Path) -> Execution:
    """The execution recorded in `folder`. Call it while `root` still holds the tree that ran."""
    logs = tuple(sorted(folder.glob("*.lines")))
    rows = set(_rows(logs))
    sources = {}
    for file in {row[:-1].split("\t", 2)[-1] for row in rows - {_CUT}}:
        with suppress(BadInput):
            sources[file] = tuple(line.strip() for line in read_text(root / file).split("\n"))
    return Execution(logs, sources, _CUT in rows)


def first_divergence(good: Execution, bad: Execution) -> Difference | None:
    """Where the two take different ways through the code that they share.

    Lines are known by their text, since an edit above moves their numbers. If the ways are the same,
    the answer is the first edited line that ran.
    """
    ours, theirs = _shared_steps(good, bad), _shared_steps(bad, good)
    last, first_edit = "", None
    for (good_next, good_shared), (bad_next, bad_shared) in zip(ours, theirs):
        if (good_shared and good_shared[:3]) != (bad_shared and bad_shared[:3]):
            if (good.cut_short and not good_shared) or (bad.cut_short and not bad_shared):
                break
            return _difference(good_next, bad_next, last) if last else None
        if first_edit is None and good_next != good_shared and bad_next != bad_shared:
            first_edit = _difference(good_next, bad_next, last)
        last = str(bad_shared)
    return first_edit if good.sources.keys() & bad.sources.keys() else None


def _difference(good: _Step | None, bad: _Step | None, last: str) -> Difference:
    return Difference(DifferenceKind.EXECUTION, str(good or "(it ends)"), str(bad or "(it ends)"), last)


def _shared_steps(execution: Execution, other: Execution) -> Iterator[tuple[_Step | None, _Step | None]]:
    """Each line that the other side's code has too, with the first line run since the one before."""
    shared = {(file, text) for file, lines in other.sources.items() for text in lines}
    first = None
    for step in _steps(execution):
        first = first or step
        if (step.file, step.text) in shared:
            yield first, step
            first = None
    yield first, None


def _steps(execution: Execution) -> Iterator[_Step]:
    for row in _rows(execution.logs):
        if row == _CUT:
            return
        with suppress(ValueError, LookupError):  # A torn row, or a file that the run has changed.
            line, function, file = row[:-1].split("\t", 2)
            yield _Step(file.replace("\\", "/"), function, execution.sources[file][int(line) - 1], int(line))


def _rows(logs: Iterable[Path]) -> Iterator[str]:
    for log in logs:
        with log.open(encoding="utf-8", errors="surrogateescape") as rows:
            yield from rows
