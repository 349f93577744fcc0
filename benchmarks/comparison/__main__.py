import json
import statistics
import sys
from pathlib import Path

from benchmarks.comparison.bugs import check, read_lines
from benchmarks.comparison.trials import RESULTS, judge, pending, prepare
from benchmarks.harness import figure


def score(folder):
    """Judge and record each trial that has a `claim`: a file with the last line of the agent's answer."""
    for bug, arm, trial in pending(folder):
        if (trial / "claim").exists():
            row = judge(bug, arm, trial)
            with RESULTS.open("a") as results:
                print(json.dumps(row), file=results)
    summarise()


def summarise():
    print("Recorded trials, which need a model to run again:")
    groups = {}
    for row in read_lines(RESULTS):
        groups.setdefault(("easy" if row["kind"] == "easy" else "hard", row["arm"]), []).append(row)
    for (difficulty, arm), rows in sorted(groups.items()):
        name = f"{len(rows)} {difficulty} bugs, {arm}"
        figure(f"{name}: fixed", sum(row["fixed"] for row in rows))
        figure(f"{name}: false claims of a fix", sum(row["claimed"] and not row["fixed"] for row in rows))
        figure(f"{name}: left with a regression test", sum(row["left_a_test"] for row in rows))
        figure(f"{name}: shell calls", statistics.mean(row["calls"] for row in rows))
        figure(f"{name}: the challenger's calls", statistics.mean(row["challenger_calls"] for row in rows))


if __name__ == "__main__":
    if sys.argv[1:]:
        {"check": check, "prepare": prepare, "score": score}[sys.argv[1]](Path(sys.argv[2]).resolve())
    else:
        summarise()
