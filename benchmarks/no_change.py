"""How often `--slow` and `--memory` find a clear gain in a change that does nothing, on a loaded machine.

Each trial is a proof's own paired runs, in a copy, between two trees that differ in a comment. The commands
are short, where noise is greatest, and take turns: Python and Node that compute, Python that waits, and
Python under `--memory`. One process for each core spins in bursts meanwhile.
"""

import os
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import ExitStack
from itertools import cycle, islice
from pathlib import Path

from benchmarks.harness import figure
from inquest.execution.costs import Cost, metrics_for, run_pairs
from inquest.execution.workspace import RunSpec, Workspace
from inquest.system.commands import Command

TRIALS = 300
PROGRAMS = {
    "compute.py": "sum(n * n for n in range(400_000))\n",
    "compute.js": "let sum = 0; for (let n = 0; n < 3e6; n++) sum += n % 7;\n",
    "wait.py": "import time\ntime.sleep(0.03)\n",
    "hold.py": "rows = [str(n) for n in range(200_000)]\n",
}
BURSTS = """
import random, time
while True:
    end = time.time() + random.random()
    while time.time() < end: pass
    time.sleep(random.random())
"""


def main():
    with ExitStack() as stack:
        root = Path(stack.enter_context(tempfile.TemporaryDirectory())).resolve()
        for name, text in PROGRAMS.items():
            (root / name).write_text(text)
        subprocess.run(["git", "init", "-q"], cwd=root, check=True)
        workspace = stack.enter_context(Workspace(root))
        before = workspace.snapshots.take()
        for name, text in PROGRAMS.items():
            (root / name).write_text(f"{text}{'#' if name.endswith('.py') else '//'} faster\n")
        trees = before, workspace.snapshots.take()
        for _ in range(os.cpu_count()):
            stack.callback(stack.enter_context(subprocess.Popen([sys.executable, "-c", BURSTS])).kill)
        measures = [_trial(workspace, trees, name) for name in islice(cycle(PROGRAMS), TRIALS)]
        print(f"load average {os.getloadavg()[1]:.1f} on {os.cpu_count()} cores")
    print(
        "trials by the pair that decided them:", dict(sorted(Counter(one.pairs for one in measures).items()))
    )
    figure(f"clear gains in {len(measures)} trials", sum(one.is_clear for one in measures), at_most=0)


def _trial(workspace, trees, name):
    cost = Cost.MEMORY if name == "hold.py" else Cost.TIME
    words = (sys.executable, "-S", name) if name.endswith(".py") else ("node", name)
    spec = RunSpec(Command(words, workspace.root), measure=cost)
    return run_pairs(
        metrics_for(cost, has_server=False),
        lambda is_after, _: workspace.run(spec, trees[is_after]),
        lambda run: not run.outcome.ok,
    ).measure


if __name__ == "__main__":
    main()
