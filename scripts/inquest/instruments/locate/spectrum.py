"""How many failing and passing tests reached each function, line and branch.

An observer writes two kinds of record: `{"file", "functions": [[name, first line, last line]]}`, and
`{"test", "marks": {file: [[line, branch]]}}`, where branch 0 stands for the line itself.
"""

from __future__ import annotations

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from inquest.execution.roles import Role, role_of
from inquest.execution.runners import Status, TestResult
from inquest.execution.runners.reading import without_repeat_number

MODULE = "<module>"

_Place = tuple[str, int, int]
_Span = tuple[str, int, int]


@dataclass(frozen=True)
class Coverage:
    line: int
    is_branch: bool
    failed: int
    passed: int


@dataclass(frozen=True)
class Function:
    """A function, by its qualified name, with the lines and branches that a failing test reached."""

    file: str
    name: str
    marks: tuple[Coverage, ...]


@dataclass(frozen=True)
class Spectrum:
    failing: tuple[str, ...]
    passing: int
    functions: tuple[Function, ...]
    measured: bool = True  # Whether any test's coverage was recorded at all.

    def ochiai(self, mark: Coverage) -> float:
        return mark.failed / math.sqrt(len(self.failing) * (mark.failed + mark.passed))


def spectrum_of(records: Iterable[Mapping[str, Any]], results: Sequence[TestResult]) -> Spectrum:
    failed, passed = _verdicts(results)
    spans: defaultdict[str, set[_Span]] = defaultdict(set)
    failing: defaultdict[str, set[_Place]] = defaultdict(set)
    passing: set[str] = set()
    passes: Counter[_Place] = Counter()
    measured = False
    for record in records:
        measured = True
        if "functions" in record:
            spans[record["file"]].update(map(tuple, record["functions"]))
        elif record["test"] in failed:
            failing[record["test"]].update(_places(record))
        elif record["test"] in passed:
            passing.add(record["test"])
            passes.update(_places(record))
    failures = Counter(place for places in failing.values() for place in places)
    marks: defaultdict[tuple[str, _Span], list[Coverage]] = defaultdict(list)
    for place, count in sorted(failures.items()):
        file, line, branch = place
        mark = Coverage(line, branch != 0, count, min(passes[place], len(passing)))
        marks[file, _owner(spans[file], line)].append(mark)
    functions = tuple(Function(file, span[0], tuple(found)) for (file, span), found in marks.items())
    return Spectrum(
        tuple(test for test, places in failing.items() if places), len(passing), functions, measured
    )


def _verdicts(results: Sequence[TestResult]) -> tuple[set[str], set[str]]:
    """The ids that failed, without parents of failed subtests, and those that never failed."""
    named = [(without_repeat_number(result.id), result.status) for result in results]
    failed = {name for name, status in named if status.is_failure}
    passed = {name for name, status in named if status is Status.PASSED}
    return failed - {name.rpartition(" > ")[0] for name in failed}, passed - failed


def _places(record: Mapping[str, Any]) -> Iterable[_Place]:
    files = (file for file in record["marks"] if is_source(file))
    return ((file, line, branch) for file in files for line, branch in record["marks"][file])


@cache
def is_source(file: str) -> bool:
    return role_of(file) is Role.SOURCE and not re.search(r"(?:^|/)(?:node_modules|site-packages)/", file)


def _owner(spans: set[_Span], line: int) -> _Span:
    around = (span for span in spans if span[1] <= line <= span[2])
    return min(around, key=lambda span: (span[2] - span[1], span), default=(MODULE, 0, 0))
