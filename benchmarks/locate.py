"""Where `locate` ranks the faulty function of real bugs, beside plain Ochiai on the same coverage.

`locate_bugs.jsonl` was fixed before any ranking was run. Its PyPI bugs come from pairs of consecutive
patch releases: each changed function was taken back alone, and the tests that then failed (and also fail
on the buggy release, and pass on the fixed one) are that bug's. Functions that share a test are one bug,
kept if there are at most three. The npm bug is model-labelled from its release's diff.

A run is the fixed release's suite on the buggy release's source, less the tests that fail for other
reasons. The environment has no coverage.py, and there is no history, so recent changes play no part.
Ochiai scores a function by its best line. A tie counts at its average rank; a bug that isn't ranked misses.
"""

import json
import math
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.harness import figure
from benchmarks.releases import CACHE, release
from inquest.execution.workspace import RunSpec, Workspace
from inquest.instruments.locate import locate
from inquest.instruments.locate.spectrum import MODULE
from inquest.system.commands import Command

BUGS = Path(__file__).with_name("locate_bugs.jsonl")
LIBRARIES = ["pytest==7.4.4", "markupsafe", "pyyaml", "pytz", "simplejson", "packaging"]
# pytest's --deselect goes by prefix, and would take a bug's own test with a namesake.
PLUGIN = """
def pytest_collection_modifyitems(items):
    items[:] = [item for item in items if item.nodeid not in {others!r}]
"""


def main():
    bugs = [json.loads(line) for line in BUGS.read_text().splitlines()]
    os.environ["PYTHONPATH"] = "src"
    ranks = []
    for bug in bugs:
        with tempfile.TemporaryDirectory() as scratch:
            root = _buggy_tree(bug, Path(scratch).resolve() / "project")
            command = (_node_suite if bug["registry"] == "npm" else _python_suite)(bug, root)
            ranks.append(_ranks(bug, locate(command, root)))
        name = f"{bug['package']} {bug['buggy']} {bug['faulty'][0].partition(':')[2]}"
        print(f"{name:<62} locate {ranks[-1][0]:>5g}   Ochiai {ranks[-1][1]:>5g}", flush=True)
    for most, label, target in ((5, "in the top five", 80), (1, "first", 50)):
        ours, plain = (100 * sum(rank <= most for rank in column) / len(bugs) for column in zip(*ranks))
        figure(f"locate: {label}, of {len(bugs)} bugs", ours, at_least=target, unit="%")
        figure(f"plain Ochiai: {label}", plain, unit="%")


def _buggy_tree(bug, root):
    shutil.copytree(release(bug["registry"], bug["package"], bug["fixed"]), root)
    source = release(bug["registry"], bug["package"], bug["buggy"]) / bug["source"]
    if source.is_dir():
        shutil.rmtree(root / bug["source"])
    (shutil.copytree if source.is_dir() else shutil.copy)(source, root / bug["source"])
    return root


def _python_suite(bug, root):
    folder = bug["tests"][0].partition("/")[0]
    words = (_python(), "-B", "-m", "pytest", "-o", "addopts=", "-W", "ignore", folder)
    run = Workspace(root).run(RunSpec(Command((*words, "--continue-on-collection-errors"), root)))
    others = {failure.id for failure in run.failures} - set(bug["tests"])
    (root / "one_bug.py").write_text(PLUGIN.format(others=others or ()))
    return Command(
        (*words, "-p", "one_bug", *(f"--ignore={name}" for name in others if "::" not in name)), root
    )


def _node_suite(bug, root):
    subprocess.run(
        ["npm", "install", "--omit=dev", "--ignore-scripts"], cwd=root, check=True, capture_output=True
    )
    files = sorted(path.relative_to(root).as_posix() for path in root.glob("test/*.test.js"))
    run = Workspace(root).run(RunSpec(Command(("node", "--test", *files), root)))
    others = {failure.file for failure in run.failures} - set(bug["tests"])
    return Command(("node", "--test", *(file for file in files if file not in others)), root)


def _python():
    python = CACHE / "locate-environment" / "bin" / "python"
    if not python.with_name("pytest").exists():
        subprocess.run([sys.executable, "-m", "venv", python.parents[1]], check=True)
        subprocess.run([python, "-m", "pip", "install", *LIBRARIES], check=True, capture_output=True)
    return str(python)


def _ranks(bug, location):
    spectrum = location.spectrum
    ours = [(f"{suspect.file}:{suspect.qualified_name}", suspect.score) for suspect in location.suspects]
    plain = [
        (
            f"{function.file}:{function.name}",
            max(spectrum.ochiai(m) for m in function.marks if not m.is_branch),
        )
        for function in spectrum.functions
        if function.name != MODULE and not all(mark.is_branch for mark in function.marks)
    ]
    return _rank(bug, ours), _rank(bug, plain)


def _rank(bug, scores):
    """A function nested in a faulty one counts as that one."""
    hits = [score for name, score in scores if any(f"{name}.".startswith(f"{f}.") for f in bug["faulty"])]
    if not hits:
        return math.inf
    above = sum(score > max(hits) for _, score in scores)
    return above + (sum(score == max(hits) for _, score in scores) + 1) / 2


if __name__ == "__main__":
    main()
