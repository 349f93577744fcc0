"""How often `diagnose` finds the origin, and how it scales.

Accuracy: the origin's file and line, with none of the trace's files present, on the outside set, on real runs
made now, and on those runs under each kind of paste. The outside set was all right at its first scoring.
The readers have since been developed with all three in view, and mended against the last two, so a run today
only guards against regressions and is no estimate for unseen traces.

Scale: the command on logs of 10 and 100 MB with a traceback in the middle, and its peak memory.
"""

import json
import os
import resource
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.harness import INQUEST, REPOSITORY, figure, medians, shared_data
from inquest.instruments.diagnose import diagnose
from tests.traces.pastes import PASTES, same_place
from tests.traces.programs import OTHERS, PYTHON

NOISE = "2025-03-01T10:00:00Z INFO GET /orders/17 200 in 12 ms\n"
TRACE = 'Traceback (most recent call last):\n  File "/app/a.py", line 2, in f\nKeyError: 1\n'


def score(name, cases, empty):
    right = sum(same_place(diagnose(text, empty), *origin) for text, origin in cases)
    figure(f"origin, {name} ({right} of {len(cases)})", 100 * right / len(cases), at_least=95, unit="%")


def accuracy(folder):
    empty = folder / "empty"
    empty.mkdir()
    if path := shared_data("traces/traces.jsonl"):
        rows = map(json.loads, path.read_text().splitlines())
        score(
            "outside set",
            [(row["text"], (row["origin"]["file"], row["origin"]["line"])) for row in rows],
            empty,
        )
    runs = [
        (program.run(folder / name), program.origin)
        for name, program in {**PYTHON, **OTHERS}.items()
        if all(map(shutil.which, program.tools.split()))
    ]
    score("real runs", runs, empty)
    score(
        "real runs, pasted",
        [(paste(text), origin) for text, origin in runs for paste in PASTES.values()],
        empty,
    )


def scale(folder):
    def reader(megabytes):
        path = folder / f"{megabytes}.log"
        with path.open("w") as log:
            for written in range(megabytes):
                log.write(NOISE * (10**6 // len(NOISE)) + TRACE * (written == megabytes // 2))
        return lambda: subprocess.run(
            [*INQUEST, "diagnose", path], cwd=folder, check=True, capture_output=True
        )

    times = medians({size: reader(size) for size in (10, 100)}, rounds=3)
    figure("100 MB log", times[100], unit=" s")
    figure("time for 100 MB over time for 10 MB", times[100] / times[10], at_most=12, unit="x")
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / (
        2**20 if sys.platform == "darwin" else 2**10
    )
    figure("peak memory", peak, at_most=100, unit=" MB")


def main():
    tools = [
        Path(sys.executable).parent,
        REPOSITORY / "tests/node/node_modules/.bin",
        REPOSITORY / ".tools/go/bin",
    ]
    os.environ["PATH"] = os.pathsep.join([*map(str, tools), os.environ["PATH"]])
    with tempfile.TemporaryDirectory() as folder:
        scale(Path(folder))  # First, since the peak is that of every child so far.
        accuracy(Path(folder))


if __name__ == "__main__":
    main()
