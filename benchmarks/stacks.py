"""What it costs to be ready to show stacks, which `repro`, `run` and `trace` are on every run.

The suite is that of a real release, sqlparse's, under pytest. Runs with the stacks plugin and without it take
turns, both with Inquest's result reader. The figure is the median of the pairs' ratios in processor time.
"""

import shutil
import statistics
import sys
import tempfile
from pathlib import Path

from benchmarks.harness import figure
from benchmarks.releases import release
from inquest.execution.costs import Cost
from inquest.execution.workspace import RunSpec, Workspace
from inquest.instruments.stacks import run_with_stacks
from inquest.system.commands import Command

PAIRS = 7


def main():
    with tempfile.TemporaryDirectory() as scratch:
        root = shutil.copytree(release("pypi", "sqlparse", "0.5.1"), Path(scratch).resolve() / "sqlparse")
        _compare("pytest", Command((sys.executable, "-m", "pytest", "-q", "tests"), root))


def _compare(name, command):
    workspace, spec = Workspace(command.cwd), RunSpec(command, measure=Cost.TIME)
    warm = workspace.run(spec)
    ratios = []
    for number in range(PAIRS):
        ways = [workspace.run, lambda spec: run_with_stacks(workspace, spec)]
        seconds = {way: way(spec).outcome.usage.cpu_seconds for way in (ways[::-1] if number % 2 else ways)}
        ratios.append(seconds[ways[1]] / seconds[ways[0]])
    print(f"{len(warm.results)} tests; the pairs range from {min(ratios):.2f}x to {max(ratios):.2f}x")
    figure(f"{name}, ready to show stacks", statistics.median(ratios), at_most=1.05, unit="x")


if __name__ == "__main__":
    main()
