"""Time and peak memory of one command at a usual size and at ten times that: cases, steps, files, output.

Each figure is the larger size's over the smaller's, from medians of three turns. Linear growth gives at
most 10.
"""

import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.harness import INQUEST, figure, seconds
from inquest.case import events, journal, store

START = ["start", "--title", "Total", "--symptom", "The total is short"]


def case(root, steps=0):
    record = [events.Started("Total", "The total is short", "total")]
    record += [events.Step("The slice " * 8, "Read it " * 8, "It drops one " * 8)] * steps
    store.create(root, [journal.JournalEntry(event, journal.now()) for event in record])


def cases(root, size):
    for _ in range(size):
        case(root, steps=10)
    return ["list", "--all"]


def steps(root, size):
    case(root, size)
    return ["step", "--hypothesis", "x", "--action", "y"]


def files(root, size):
    for number in range(size):
        (root / f"{number % 50}").mkdir(exist_ok=True)
        (root / f"{number % 50}" / f"{number}.py").write_text(f"value = {number}\n" * 50)
    return START


def output(root, size):
    case(root)
    return [
        "run",
        "--",
        sys.executable,
        "-c",
        f"for _ in range({size}): print('an ordinary line\\n' * 60000)",
    ]


def measured(words, root):
    process = subprocess.Popen([*INQUEST, *words], cwd=root, stdout=subprocess.DEVNULL)
    ended = []
    took = seconds(lambda: ended.extend(os.wait4(process.pid, 0)))
    assert ended[1] == 0, words
    return took, ended[2].ru_maxrss


def main():
    for build, usual, unit in (
        (cases, 50, "cases"),
        (steps, 500, "steps"),
        (files, 2000, "files"),
        (output, 5, "MB of output"),
    ):
        results = []
        for size in (usual, 10 * usual):
            with tempfile.TemporaryDirectory() as folder:
                words = build(Path(folder), size)
                results.append(
                    [
                        statistics.median(column)
                        for column in zip(*(measured(words, folder) for _ in range(3)))
                    ]
                )
        for name, small, large in zip(("time", "memory"), *results):
            figure(
                f"{words[0]}: {name} at {10 * usual} over {usual} {unit}", large / small, at_most=10, unit="x"
            )


if __name__ == "__main__":
    main()
