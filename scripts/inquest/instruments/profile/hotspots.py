"""Charging the samplers' amounts to the project's functions."""

from __future__ import annotations

import ast
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from itertools import groupby
from pathlib import Path

from inquest.instruments.profile.growth import growth
from inquest.instruments.profile.rows import SampledStack, SamplerRow
from inquest.instruments.stacks.model import RawStack
from inquest.instruments.stacks.places import placed
from inquest.readers.traces import Frame
from inquest.system.stacks import StackFrame

_CALLERS = 4
_LEAST_SHARE = 0.01
_UNNAMED = ("<listcomp>", "<dictcomp>", "<setcomp>", "<genexpr>", "<lambda>", "<anonymous>")
_LOADERS = ("<frozen importlib", "node:internal/modules/")


@dataclass(frozen=True)
class Hotspot:
    """A function of the project's, with what it and the libraries that it calls took: seconds or bytes.

    Most of that was seen at `line`, in the library call `inside`, and on the way through `callers`.
    """

    file: str
    line: int | None
    function: str
    share: float
    amount: float
    inside: str = ""
    callers: tuple[StackFrame, ...] = ()


@dataclass(frozen=True)
class _Charge:
    """A stack as the project sees it. `is_loading` if the project's frame only loads a module."""

    frame: StackFrame
    inside: str
    callers: tuple[StackFrame, ...]
    is_loading: bool


_Totals = dict[_Charge, float]


def by_time(processes: Sequence[Sequence[SamplerRow]], root: Path, seconds: float) -> tuple[Hotspot, ...]:
    """The shares are of all the time sampled.

    One process may wait for another's work, so waiting counts only for what work leaves of the `seconds`.
    """
    rows = [row for process in processes for row in process]
    charges = _charges(rows, root)
    sampled = (sum(n for row in one for _, n in (*row.amounts, *row.waiting, *row.idle)) for one in processes)
    elapsed = min(seconds, max(sampled, default=0.0))
    counted = [one for row in rows for one in row.amounts]
    for waits in ([one for row in rows for one in row.waiting], [one for row in rows for one in row.idle]):
        left, waited = elapsed - sum(n for _, n in counted), sum(n for _, n in waits)
        if left > 0 and waited:
            counted += [(stack, n * min(left / waited, 1)) for stack, n in waits]
    totals: _Totals = {}
    for stack, amount in counted:
        if charge := charges[stack]:
            totals[charge] = totals.get(charge, 0.0) + amount
    return _ranked(totals, sum(n for _, n in counted))


def by_memory(processes: Sequence[Sequence[SamplerRow]], root: Path) -> tuple[tuple[Hotspot, ...], ...]:
    """What kept growing since each process's first row, and what only became big."""
    charges = _charges([row for process in processes for row in process], root)
    growing: _Totals = {}
    settled: _Totals = {}
    for rows in filter(None, processes):
        clocks, sizes, largest = _series(rows, charges)
        for line, found in growth(clocks, sizes).items():
            totals = growing if found.is_growing else settled
            totals[largest[line]] = totals.get(largest[line], 0.0) + found.size
    return _ranked(growing, sum(growing.values())), _ranked(settled, sum(settled.values()))


def _series(
    rows: Sequence[SamplerRow], charges: dict[SampledStack, _Charge | None]
) -> tuple[list[float], dict[StackFrame, list[float]], dict[StackFrame, _Charge]]:
    """The clocks, the bytes that each line held at each, and the way to each line that held the most."""
    clocks: list[float] = []
    held: list[Counter[StackFrame]] = []
    most: _Totals = {}
    for row in rows:
        kept = [(at, one) for at, (stack, _) in enumerate(row.amounts) if (one := charges[stack])]
        kept = [(at, charge) for at, charge in kept if not charge.is_loading]
        for clock, sizes in (*(row.earlier if held else ()), (row.clock, [size for _, size in row.amounts])):
            clocks.append(clock)
            held.append(Counter())
            for at, charge in kept:
                held[-1][charge.frame] += int(sizes[at])
        most.update({charge: max(most.get(charge, 0.0), row.amounts[at][1]) for at, charge in kept})
    largest = {charge.frame: charge for charge in sorted(most, key=most.__getitem__)}
    return clocks, {line: [one[line] for one in held] for line in largest}, largest


def _charges(rows: Iterable[SamplerRow], root: Path) -> dict[SampledStack, _Charge | None]:
    stacks = list({stack for row in rows for stack, _ in (*row.amounts, *row.waiting, *row.idle)})
    functions = cache(lambda file: _python_functions(root / file))

    def named(frame: StackFrame) -> StackFrame:
        """tracemalloc knows no functions, and a comprehension is a part of the function that it is in."""
        is_unnamed = not frame.function or (frame.function in _UNNAMED and frame.file.endswith(".py"))
        if not (frame.in_project and is_unnamed):
            return frame
        around = [name for first, last, name in functions(frame.file) if first <= (frame.line or 0) <= last]
        return replace(frame, function=around[-1] if around else "<module>")

    frames = list({frame for stack in stacks for frame in stack})
    found = placed([RawStack("", (Frame(*frame),)) for frame in frames], root)
    places = {frame: named(one.frames[0]) for frame, one in zip(frames, found) if one.frames}
    return {stack: _charge([places[frame] for frame in stack if frame in places]) for stack in stacks}


def _charge(frames: Sequence[StackFrame]) -> _Charge | None:
    first = next((at for at, frame in enumerate(frames) if frame.in_project), None)
    if first is None:
        return None
    own, *callers = (frame for frame in frames if frame.in_project)
    # A callback such as that of `some` is a part of the function that passes it.
    while own.function in _UNNAMED and callers and _encloses(callers[0], own):
        own = replace(own, function=callers.pop(0).function)
    distinct = [next(alike) for key, alike in groupby(callers, _function) if key != _function(own)]
    is_loading = any(frame.file.startswith(_LOADERS) for frame in frames[:first])
    inside = "an import" if is_loading else frames[first - 1].function if first else ""
    return _Charge(own, inside, tuple(distinct[:_CALLERS]), is_loading)


def _encloses(caller: StackFrame, callback: StackFrame) -> bool:
    is_above = caller.file == callback.file and (caller.line or 0) <= (callback.line or 0)
    return is_above and caller.function != "<module>"


def _function(frame: StackFrame) -> tuple[str, str]:
    return frame.file, frame.function


def _python_functions(path: Path) -> list[tuple[int, int, str]]:
    """Each function's first line, last line and name. An inner one comes after the one that it is in."""
    with suppress(OSError, SyntaxError, ValueError, RecursionError):
        nodes = ast.walk(ast.parse(path.read_bytes()))
        functions = (node for node in nodes if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)))
        return [(node.lineno, node.end_lineno or node.lineno, node.name) for node in functions]
    return []


def _ranked(totals: _Totals, whole: float) -> tuple[Hotspot, ...]:
    functions: dict[tuple[str, str], _Totals] = {}
    for charge, amount in totals.items():
        functions.setdefault(_function(charge.frame), {})[charge] = amount
    hotspots = [_hotspot(charges, whole) for charges in functions.values() if whole]
    return tuple(sorted((one for one in hotspots if one.share >= _LEAST_SHARE), key=lambda one: -one.amount))


def _hotspot(charges: _Totals, whole: float) -> Hotspot:
    lines: dict[StackFrame, float] = {}
    for charge, amount in charges.items():
        lines[charge.frame] = lines.get(charge.frame, 0.0) + amount
    line = max(lines, key=lines.__getitem__)
    usual = max((one for one in charges if one.frame == line), key=charges.__getitem__)
    amount = sum(charges.values())
    share = round(amount / whole, 3)
    return Hotspot(line.file, line.line, line.function, share, round(amount, 3), usual.inside, usual.callers)
