"""How many clean runs it takes to believe that a bug which comes and goes is gone."""

from __future__ import annotations

import math

LUCK = 0.01

# The normal quantile of a one-sided 90% bound.
_Z = 1.2816


def least_rate(failures: int, runs: int) -> float:
    """A cautious failure rate: Wilson's lower bound. A bug that never once passed is taken as certain."""
    if failures >= runs:
        return 1.0
    seen, spread = failures / runs, _Z * _Z / runs
    margin = _Z * math.sqrt(seen * (1 - seen) / runs + spread / (4 * runs))
    return (seen + spread / 2 - margin) / (1 + spread)


def runs_needed(failures: int, runs: int) -> int:
    """The fewest runs that a bug seen at least once would all pass less than `LUCK` of the time."""
    rate = least_rate(failures, runs)
    return 1 if rate == 1 else math.floor(math.log(LUCK) / math.log1p(-rate)) + 1
