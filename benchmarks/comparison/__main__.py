import json
import statistics
import sys
from pathlib import Path

from benchmarks.comparison.bugs import check, read_lines
from benchmarks.comparison.trials import judge, prepare, trials
from benchmarks.harness import figure

RESULTS = Path(__file__).with_name("results.jsonl")


def score(folder):
    """Each trial that has a `claim` is judged once, and its result is kept beside that."""
    results = []
    for bug, arm, trial in trials(folder):
        if (trial / "claim").exists():
            if not (trial / "result").exists():
                (trial / "result").write_text(json.dumps(judge(bug, arm, trial)) + "\n")
            results.append((trial / "result").read_text())
    RESULTS.write_text("".join(results))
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
