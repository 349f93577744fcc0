"""Telling memory that grows from memory that is only big."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

Site = TypeVar("Site", bound=Hashable)

LEAST_BYTES = 64 * 1024
# Beside the largest growth, and the longest: less than this is noise, or a single step.
_LEAST_SHARE = 0.01
_LEAST_DURATION = 0.03


@dataclass(frozen=True)
class Growth:
    """How many bytes a site gained at most, and whether it was still gaining when the others had stopped."""

    size: float
    is_growing: bool


@dataclass(frozen=True)
class _Rise:
    """When a site had gained a twentieth of `size`, half, and nearly all. A steady one never fell back."""

    size: float
    begin: float
    middle: float
    end: float
    is_steady: bool


def growth(clocks: Sequence[float], sizes: Mapping[Site, Sequence[float]]) -> dict[Site, Growth]:
    """Each site's growth, from the bytes that it held at each of the clocks.

    A table is filled and then left alone while the work goes on. So a site is growing if it rose steadily,
    for a while, and had not stopped before the last such site was halfway.
    """
    largest = max((max(series) - series[0] for series in sizes.values()), default=0.0)
    least = max(LEAST_BYTES, _LEAST_SHARE * largest)
    rises = {
        site: _rise(clocks, series) for site, series in sizes.items() if max(series) - series[0] >= least
    }
    longest = max((one.end - one.begin for one in rises.values()), default=0.0)
    lasting = [
        one for one in rises.values() if one.is_steady and one.end - one.begin >= _LEAST_DURATION * longest
    ]
    halfway = max((one.middle for one in lasting), default=0.0)
    return {site: Growth(one.size, one in lasting and one.end >= halfway) for site, one in rises.items()}


def _rise(clocks: Sequence[float], series: Sequence[float]) -> _Rise:
    gains = [size - series[0] for size in series]
    most = max(gains)

    def reaches(share: float) -> float:
        at = next(at for at, gain in enumerate(gains) if gain >= share * most)
        part = (share * most - gains[at - 1]) / (gains[at] - gains[at - 1])
        return clocks[at - 1] + part * (clocks[at] - clocks[at - 1])

    # What is freed at the end may still have leaked, as into a local cache. What comes back again has not.
    high = [at for at, gain in enumerate(gains) if gain >= most / 4]
    is_steady = min(gains[high[0] : high[-1] + 1]) >= most / 8 and (
        len(high) > 1 or high[0] == len(gains) - 1
    )
    return _Rise(most, reaches(0.05), reaches(0.5), reaches(0.99), is_steady)
