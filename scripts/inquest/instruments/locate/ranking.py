"""Weighing the spectrum with the other clues.

Coverage alone leaves ties: all that only the failing test runs looks alike. The clues break them.
"""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from inquest.instruments.locate.clues import RecentEdit, Stack
from inquest.instruments.locate.spectrum import MODULE, Coverage, Function, Spectrum

# Each clue is worth 0 to 1 before its weight.
_WEIGHTS = {"spectrum": 1.0, "stack": 0.4, "change": 0.4, "name": 0.3, "size": 0.25}
_LARGE = 30
# A module's own lines run once, in whichever test imports it first.
_MODULE_FACTOR = 0.4
_FILLER_TEXT = "test tests py js ts spec should the with and for get init index"
_FILLER = frozenset(_FILLER_TEXT.split())


@dataclass(frozen=True)
class Suspect:
    """A function that may hold the bug, at its likeliest `line`. `score`, 0 to 1, is no probability."""

    file: str
    line: int
    function: str
    score: float
    qualified_name: str
    reasons: tuple[str, ...]


def rank(spectrum: Spectrum, stacks: Sequence[Stack], changes: Sequence[RecentEdit]) -> tuple[Suspect, ...]:
    top = max(spectrum.ochiai(mark) for function in spectrum.functions for mark in function.marks)
    name_similarity = _name_similarity(spectrum)
    suspects = (
        _suspect(spectrum, function, top, similarity, stacks, changes)
        for function, similarity in zip(spectrum.functions, name_similarity)
    )
    return tuple(sorted(suspects, key=lambda suspect: -suspect.score))


def from_stacks(stacks: Sequence[Stack]) -> tuple[Suspect, ...]:
    found: dict[tuple[str, str], Suspect] = {}
    for depth, frame in sorted(
        (pair for stack in stacks for pair in enumerate(stack)), key=lambda pair: pair[0]
    ):
        name = frame.function or MODULE
        score = round(_WEIGHTS["stack"] / (depth + 1), 4)
        suspect = Suspect(frame.file, frame.line or 0, name, score, name, ("in the stack trace",))
        found.setdefault((frame.file, name), suspect)
    return tuple(found.values())


def _suspect(
    spectrum: Spectrum,
    function: Function,
    top: float,
    name_similarity: float,
    stacks: Sequence[Stack],
    changes: Sequence[RecentEdit],
) -> Suspect:
    lines = {mark.line for mark in function.marks}
    on_stack = _stack_weights(function.file, lines, stacks)
    changed = {line: change for line in lines if (change := _latest(function.file, line, changes))}

    def clues_at(mark: Coverage) -> dict[str, float]:
        return {
            "spectrum": spectrum.ochiai(mark) / top,
            "stack": on_stack.get(mark.line, 0),
            "change": changed[mark.line].weight if mark.line in changed else 0,
        }

    # Of lines that look alike, the last is nearest to the wrong result.
    best = max(function.marks, key=lambda mark: (_weighed(clues_at(mark)), mark.line))
    latest = max(changed.values(), key=lambda change: change.weight, default=None)
    clues = {
        "spectrum": max(map(spectrum.ochiai, function.marks)) / top,
        "stack": max(on_stack.values(), default=0),
        "change": latest.weight if latest else 0,
        "name": name_similarity,
        "size": min(1, math.log(len(lines)) / math.log(_LARGE)),
    }
    # One bug is behind all the failures, so a function that only some of them run is less likely.
    share = max(mark.failed for mark in function.marks) / len(spectrum.failing)
    score = _weighed(clues) * math.sqrt(share) * (_MODULE_FACTOR if function.name == MODULE else 1)
    reasons = (
        f"{best.failed} failing, {best.passed} passing",
        "in the stack trace" if on_stack else "",
        latest.label if latest else "",
    )
    name = function.name.rpartition(".")[2]
    return Suspect(
        function.file, best.line, name, round(score, 4), function.name, tuple(filter(None, reasons))
    )


def _weighed(clues: dict[str, float]) -> float:
    return sum(_WEIGHTS[clue] * worth for clue, worth in clues.items()) / sum(_WEIGHTS.values())


def _stack_weights(file: str, lines: set[int], stacks: Sequence[Stack]) -> dict[int, float]:
    """Each line's weight, averaged over the traces: 1 for the innermost frame, then 1/2, 1/3 and on."""
    weights: dict[int, float] = {}
    for stack in stacks:
        depths = {f.line: depth for depth, f in reversed(list(enumerate(stack))) if f.file == file}
        for line in lines.intersection(depths):
            weights[line] = weights.get(line, 0) + 1 / (depths[line] + 1) / len(stacks)
    return weights


def _latest(file: str, line: int, changes: Sequence[RecentEdit]) -> RecentEdit | None:
    found = (change for change in changes if change.file == file and change.first <= line <= change.last)
    return max(found, key=lambda change: change.weight, default=None)


def _name_similarity(spectrum: Spectrum) -> list[float]:
    """How far each function is named like the failing tests. A common word counts little."""
    tested = Counter(word for test in spectrum.failing for word in _words(test))
    names = [_words(f"{PurePosixPath(f.file).stem} {f.name}") for f in spectrum.functions]
    spread = Counter(word for words in names for word in words)
    scores = [
        sum(tested[word] * math.log(1 + len(names) / spread[word]) for word in words) for words in names
    ]
    top = max(scores) or 1
    return [score / top for score in scores]


def _words(name: str) -> set[str]:
    """The words of a name, cut to six letters so that "parser" matches "parsers"."""
    words = {word.lower() for word in re.findall(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z])", name[:300])}
    return {word.rstrip("s")[:6] for word in words - _FILLER}
