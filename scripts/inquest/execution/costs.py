"""Whether one tree is clearly faster or smaller than another: paired runs, and the rule that reads them."""

from __future__ import annotations

import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum

from inquest.execution.runners import TestRun
from inquest.system.processes import Usage


class Cost(str, Enum):
    """What a bug wastes. The values are the flags' names."""

    TIME = "slow"
    MEMORY = "memory"


class Metric(str, Enum):
    CPU_TIME = "cpu_time"
    WALL_TIME = "wall_time"
    PEAK_MEMORY = "peak_memory"

    @property
    def words(self) -> str:
        return {"cpu_time": "processor time", "wall_time": "elapsed time"}.get(self.value, "peak memory")

    def of(self, usage: Usage) -> float:
        if self is Metric.PEAK_MEMORY:
            return usage.peak_bytes
        return usage.cpu_seconds if self is Metric.CPU_TIME else usage.seconds

    def shown(self, amount: float) -> str:
        return f"{amount / 1e6:,.0f} MB" if self is Metric.PEAK_MEMORY else f"{amount:.3g} s"


@dataclass(frozen=True)
class GainRule:
    """A gain is clear if each of `pairs` pairs is better by `factor`, and by at least `difference`."""

    pairs: int
    factor: float
    difference: float

    def is_better(self, before: float, after: float) -> bool:
        return before >= self.factor * after and before - after >= self.difference


# Medians would be fooled by a busy machine, where single pairs differ by 2x in processor time, and 7x in all.
RULES = {
    Metric.CPU_TIME: GainRule(5, 1.1, 0.01),
    Metric.WALL_TIME: GainRule(7, 1.2, 0.01),
    Metric.PEAK_MEMORY: GainRule(5, 1.1, 1e6),
}

# Other programs delay a run by less than this so often that it can happen to one side seven times running.
_SMALL_DELAY = 0.5

Pair = tuple[Usage, Usage]


@dataclass(frozen=True)
class Measure:
    """The medians of `pairs` pairs of runs, in seconds or bytes, and whether the gain is clear."""

    kind: Metric
    before: float
    after: float
    pairs: int
    is_clear: bool

    @property
    def text(self) -> str:
        return f"{self.kind.words} goes from {self.kind.shown(self.before)} to {self.kind.shown(self.after)}"


@dataclass(frozen=True)
class PairedRuns:
    """The runs of each side, in pairs. There is no `measure` if a run failed: it is the last of its side."""

    before: tuple[TestRun, ...]
    after: tuple[TestRun, ...]
    measure: Measure | None


def metrics_for(cost: Cost, has_server: bool) -> tuple[Metric, ...]:
    """The metrics that can show a gain, the steadiest first. A server's work shows only as waiting."""
    if cost is Cost.MEMORY:
        return (Metric.PEAK_MEMORY,)
    return (Metric.WALL_TIME,) if has_server else (Metric.CPU_TIME, Metric.WALL_TIME)


def judge(metrics: Sequence[Metric], pairs: Sequence[Pair]) -> Measure | None:
    """The result, or None while it takes more pairs."""
    unbeaten = _unbeaten(metrics, pairs)
    complete = [one for one in unbeaten if len(pairs) >= _pairs_needed(one, pairs)]
    if clear := [one for one in complete if one is not Metric.CPU_TIME or _ends_sooner(pairs)]:
        return _measure(clear[0], pairs, True)
    if unbeaten != complete or not pairs:
        return None
    return _measure(
        Metric.WALL_TIME if complete else [*_unbeaten(metrics, pairs[:-1]), *metrics][0], pairs, False
    )


def run_pairs(
    metrics: Sequence[Metric],
    attempt: Callable[[bool, int], TestRun],
    has_failed: Callable[[TestRun], object],
) -> PairedRuns:
    """Run pairs until they decide. `attempt` is told whether to run the after side, and the pair's number.

    The sides take turns to go first, so that a warm cache favours neither.
    """
    sides: tuple[list[TestRun], list[TestRun]] = [], []
    pairs: list[Pair] = []
    while (measure := judge(metrics, pairs)) is None:
        used = {}
        for is_after in (True, False) if len(pairs) % 2 else (False, True):
            run = attempt(is_after, len(pairs) + 1)
            sides[is_after].append(run)
            if has_failed(run) or run.outcome.usage is None:
                return PairedRuns(tuple(sides[0]), tuple(sides[1]), None)
            used[is_after] = run.outcome.usage
        pairs.append((used[False], used[True]))
    return PairedRuns(tuple(sides[0]), tuple(sides[1]), measure)


def _pairs_needed(metric: Metric, pairs: Sequence[Pair]) -> int:
    is_small = any(before.seconds - after.seconds < _SMALL_DELAY for before, after in pairs)
    return RULES[metric].pairs * (2 if metric is Metric.WALL_TIME and is_small else 1)


def _unbeaten(metrics: Sequence[Metric], pairs: Sequence[Pair]) -> list[Metric]:
    return [one for one in metrics if all(RULES[one].is_better(*map(one.of, pair)) for pair in pairs)]


def _ends_sooner(pairs: Sequence[Pair]) -> bool:
    """Whether the quickest run is quicker too. Less work is no gain if waiting takes its place."""
    before, after = (min(usage.seconds for usage in side) for side in zip(*pairs))
    return RULES[Metric.CPU_TIME].is_better(before, after)


def _measure(metric: Metric, pairs: Sequence[Pair], is_clear: bool) -> Measure:
    before, after = (round(statistics.median(map(metric.of, side)), 4) for side in zip(*pairs))
    return Measure(metric, before, after, len(pairs), is_clear)
