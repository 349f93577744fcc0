"""Inquest's own share of a `verify`, against `git worktree add` of the same repository, and its memory.

The repository is that of `benchmarks.copies`: 20,000 committed files of 4 KB. The reproduction and the suite
are a `grep` and a `true`, so the whole of the command's time counts as Inquest's. A first `verify` starts a
new case's copy, and a second, of another fix, reuses it. Then 20,000 ignored files of 4 KB are put in
node_modules, and both are measured again. Each figure is a ratio of medians from one run, in which the
rivals take turns. Memory is the largest peak of any one process while each run of the reproduction prints
1 GB, over a `repro` and a `verify`.

Give `speed` or `memory` to measure only that.
"""

import os
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.copies import create, git, install_packages
from benchmarks.harness import INQUEST, figure, seconds

ROUNDS = 3
FIXED = "src/part0/file0.py"


def inquest(root, *words):
    done = subprocess.run([*INQUEST, *words], cwd=root, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def one_round(root):
    """The seconds of a worktree, a first `verify` and a second."""
    worktree = seconds(lambda: git(root, "worktree", "add", "--detach", "../worktree"))
    git(root, "worktree", "remove", "--force", "../worktree")
    original = (root / FIXED).read_text()
    inquest(root, "start", "--title", "Speed", "--symptom", "A line is missing")
    inquest(root, "repro", "--suite", "true", "--", "grep", "-q", "mended", FIXED)
    verifies = []
    for attempt in (1, 2):
        (root / FIXED).write_text(f"{original}mended = {attempt}\n")
        verifies.append(seconds(lambda: inquest(root, "verify")))
    inquest(root, "abandon", "--why", "Measured")
    (root / FIXED).write_text(original)
    shutil.rmtree(root / ".inquest")
    return worktree, *verifies


def report(root, setting):
    worktree, first, second = map(statistics.median, zip(*(one_round(root) for _ in range(ROUNDS))))
    figure(f"git worktree add, {setting}", worktree, unit="s")
    figure(f"first verify / worktree, {setting}", first / worktree, at_most=2)
    figure(f"second verify / worktree, {setting}", second / worktree, at_most=0.5)


def speed(folder):
    root = folder / "large"
    create(root)
    report(root, "no environment")
    install_packages(root)
    report(root, "large node_modules")


def memory(folder):
    root = folder / "loud"
    root.mkdir()
    (root / "state.txt").write_text("broken\n")
    loud = f"yes 'a line of output, as a chatty program prints it' | head -c {10**9}; grep mended state.txt"
    inquest(root, "start", "--title", "Memory", "--symptom", "It is loud")
    inquest(root, "repro", "--", "sh", "-c", loud)
    (root / "state.txt").write_text("mended\n")
    inquest(root, "verify")
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / (
        2**20 if sys.platform == "darwin" else 2**10
    )
    figure("peak memory while a command prints 1 GB", peak, at_most=100, unit="MB")


def main():
    with tempfile.TemporaryDirectory() as folder:
        os.environ["INQUEST_HOME"] = str(Path(folder, "home"))
        # Memory goes first: the peak is over every child so far.
        for measure in (memory, speed):
            if measure.__name__ in (sys.argv[1:] or [measure.__name__]):
                measure(Path(folder))


if __name__ == "__main__":
    main()
