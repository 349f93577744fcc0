"""Kills the writing commands with SIGKILL at 1,000 random moments in the second half of their run.

After each kill: an event that was acknowledged is in the journal, the next command works, and the views
match. The rounds go start, step, hypothesis, run, repro, checkpoint, answer, verify, close. A failure
stops the benchmark. `python -m benchmarks.kills N` kills N times.
"""

import sys
import tempfile

from benchmarks.harness import figure
from tests.support.kills import kill_many
from tests.support.projects import Project

KILLS_A_PROJECT = 50


def main(kills=1000):
    died = written = 0
    while died < kills:
        with tempfile.TemporaryDirectory() as folder:
            more, landed = kill_many(Project(folder), min(KILLS_A_PROJECT, kills - died), seed=died)
        died, written = died + more, written + landed
        print(f"{died} kills so far", file=sys.stderr)
    figure("kills with nothing lost and the next command working", died, at_least=kills)
    figure("of those, kills after the event was written", written)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
