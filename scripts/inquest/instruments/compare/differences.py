"""Comparing two observations, most useful difference first."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from functools import cache
from itertools import zip_longest
from pathlib import Path

from inquest.execution.signature import normalise
from inquest.instruments.compare.execution import first_divergence
from inquest.instruments.compare.model import Difference, DifferenceKind, ObservedRun
from inquest.system.redaction import MASK, is_secret_name, mask
from inquest.system.text import clip

# The shell and the package managers set these by themselves.
_INCIDENTAL = re.compile(r"_|SHLVL|OLDPWD|INQUEST_.*|npm_.*|UV_RUN_RECURSION_DEPTH")
# Matching is quadratic at worst, so only this many lines from the first difference on are matched.
_MOST_LINES = 2_000
_PIECE = re.compile(r".{1,300}(?:[,;] ?| |$)|.{300}")


def differences(good: ObservedRun, bad: ObservedRun, root: Path) -> list[Difference]:
    found = (
        [Difference(DifferenceKind.EXIT_CODE, good.ending, bad.ending)] if good.ending != bad.ending else []
    )
    if place := first_divergence(good.execution, bad.execution):
        found.append(replace(place, good=mask(place.good), bad=mask(place.bad), name=mask(place.name)))
    found += _by_name(DifferenceKind.TOOL, good.tools, bad.tools, " ")
    found += _by_name(DifferenceKind.PACKAGE, good.packages, bad.packages, " ")
    found += _by_name(DifferenceKind.ENVIRONMENT, _relevant(good.variables), _relevant(bad.variables), "=")
    return found + list(_in_output(good.output, bad.output, root))


def _relevant(variables: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in variables.items() if not _INCIDENTAL.fullmatch(name)}


def _by_name(
    kind: DifferenceKind, good: Mapping[str, str], bad: Mapping[str, str], joint: str
) -> Iterator[Difference]:
    # A changed value comes first: a launcher such as tox adds and drops dozens of variables.
    for name in (*sorted(good.keys() & bad.keys()), *sorted(good.keys() ^ bad.keys())):
        if good.get(name) != bad.get(name):
            is_secret = kind is DifferenceKind.ENVIRONMENT and is_secret_name(name)
            ours, theirs = (
                clip(mask(f"{name}{joint}{MASK if is_secret else side[name]}"), 500) if name in side else ""
                for side in (good, bad)
            )
            yield Difference(kind, ours, theirs, name)


def _in_output(good: Sequence[str], bad: Sequence[str], root: Path) -> Iterator[Difference]:
    @cache
    def normal(line: str) -> str:
        return normalise(line, root)

    good, bad = _pieces(good), _pieces(bad)
    unequal = (at for at, (a, b) in enumerate(zip(good, bad)) if a != b and normal(a) != normal(b))
    start = next(unequal, min(len(good), len(bad)))
    good, bad = good[start : start + _MOST_LINES], bad[start : start + _MOST_LINES]
    matcher = SequenceMatcher(None, list(map(normal, good)), list(map(normal, bad)))
    for tag, good_from, good_to, bad_from, bad_to in matcher.get_opcodes():
        for ours, theirs in zip_longest(good[good_from:good_to], bad[bad_from:bad_to], fillvalue=""):
            if tag != "equal" and normal(ours) != normal(theirs):
                yield Difference(DifferenceKind.OUTPUT, ours, theirs)


def _pieces(lines: Sequence[str]) -> list[str]:
    """The lines with long ones cut up, so that a difference far along in one is found and shown."""
    return [piece for line in lines for piece in _PIECE.findall(line)]
