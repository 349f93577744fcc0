"""How much a line probe slows a CPU-bound Python program.

The program measures the processor time of its own work, so Inquest's start-up is left out. The probe is on a
line that runs once, or on the inner loop's line (where it takes itself off at the hit limit); both are in the
function that does the work. Plain and probed runs take turns, and each figure is a ratio of the least times.
"""

import subprocess
import tempfile
from pathlib import Path

from benchmarks.harness import INQUEST, figure
from tests.support.tools import python

PROGRAM = """\
import pathlib, time
def step(n):
    return n * n % 7
def work(count):
    total = 0
    for n in range(count):
        total += step(n)
    return total
started = time.process_time()
work(6_000_000)
pathlib.Path("seconds").write_text(str(time.process_time() - started))
"""
LINES = {"a line that runs once": 8, "the inner loop's line": 7}
ROUNDS = 3


def work_time(words, folder):
    subprocess.run(words, cwd=folder, check=True, capture_output=True)
    return float((folder / "seconds").read_text())


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "busy.py").write_text(PROGRAM)
        for version, target in (("3.12", 1.2), ("newest", 1.2), ("3.9", None)):
            plain = [python(version), "busy.py"]
            runs = [
                plain,
                *([*INQUEST, "trace", "--at", f"busy.py:{n}", "--", *plain] for n in LINES.values()),
            ]
            rounds = [[work_time(words, folder) for words in runs] for _ in range(ROUNDS if target else 1)]
            base, *probed = map(min, zip(*rounds))
            for place, seconds in zip(LINES, probed):
                figure(f"Python {version}, probe on {place}", seconds / base, at_most=target, unit="x")


if __name__ == "__main__":
    main()
