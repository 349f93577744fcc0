"""Doing several things at once. `concurrent.futures` would cost every command the import of `logging`."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Sequence
from typing import TypeVar

Answer = TypeVar("Answer")

# More than this only queue up at the disk.
LANES = min(os.cpu_count() or 1, 4)


def together(calls: Sequence[Callable[[], Answer]]) -> list[Answer]:
    """Run the calls in threads, and return their results. All have ended before anything is raised."""
    answers: dict[int, Answer] = {}
    errors: list[Exception] = []

    def make(number: int) -> None:
        try:
            answers[number] = calls[number]()
        except Exception as error:
            errors.append(error)

    others = [threading.Thread(target=make, args=(number,)) for number in range(1, len(calls))]
    for thread in others:
        thread.start()
    try:
        if calls:
            make(0)
    finally:
        for thread in others:
            thread.join()
    if errors:
        raise errors[0]
    return [answers[number] for number in range(len(calls))]
