"""Delta debugging: the fewest items of a sequence that still have some property."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeVar

Item = TypeVar("Item")


def minimise(items: Sequence[Item], holds: Callable[[list[Item]], bool]) -> list[Item]:
    """A part of `items`, in order, from which no one item can go. `holds` must be true of the whole.

    One culprit among n items takes at most about 2 log n questions, and none is asked twice.
    """
    refuted: set[int] = set()

    def still_holds(places: list[int]) -> bool:
        key = hash(tuple(places))
        if key not in refuted and holds([items[place] for place in places]):
            return True
        refuted.add(key)
        return False

    kept, size = list(range(len(items))), len(items)
    while kept:
        size, before = max(1, min(size + 1, len(kept) + 1) // 2), len(kept)
        # From the end, since what comes later tends to depend on what came before.
        for start in reversed(range(0, len(kept), size)):
            if still_holds(rest := kept[:start] + kept[start + size :]):
                kept = rest
        if size == 1 and len(kept) == before:
            break
    return [items[place] for place in kept]
