"""What the benchmarks share: timing rivals in one run, and printing a figure beside its target."""

import statistics
import sys
import time
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[1]
DATA = REPOSITORY.parent / "shared" / "data"
INQUEST = [sys.executable, str(REPOSITORY / "scripts" / "launch.py")]


def shared_data(name):
    """An outside data set, or None (with a line that says so) where it is absent."""
    if (DATA / name).exists():
        return DATA / name
    print(f"skipped: the outside data set {name} is absent")
    return None


def seconds(action):
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def medians(actions, rounds):
    """Each action's median time. They take turns, so that a busy spell slows them all alike."""
    times = [[seconds(action) for action in actions.values()] for _ in range(rounds)]
    return {name: statistics.median(column) for name, column in zip(actions, zip(*times))}


def figure(name, value, *, at_most=None, at_least=None, unit=""):
    target = ""
    if at_most is not None:
        target = f"target <= {at_most:g}{unit}: {'met' if value <= at_most else 'MISSED'}"
    if at_least is not None:
        target = f"target >= {at_least:g}{unit}: {'met' if value >= at_least else 'MISSED'}"
    print(f"{name:<62} {value:>9.2f}{unit:<3} {target}".rstrip(), flush=True)
