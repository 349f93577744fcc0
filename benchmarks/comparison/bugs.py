"""The bugs of the comparison: laying out a release as a project, and judging a project.

A line of bugs.jsonl has these fields. One with only `id` and `kind` takes the rest from the outside data set.

    id, kind      the kind is "second fix", "hang", "slow", "leak", "browser" or "easy"
    registry      "pypi" or "npm"; with `package`, and the releases `buggy` and `fixed`
    first_fix     a release with the maintainers' first attempt, which the hidden test rejects
    needs         other packages to install
    files         path -> text, added to the project: the page that shows a bug in a browser
    report        all that the agent is told
    hidden        a Python or CommonJS script that exits 0 only if the bug is fixed
    suite         the arguments for pytest or Node that run the release's own tests, if it has any

The hidden script starts in the project. Under Node it can require the package by name, and playwright-core.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.harness import REPOSITORY, shared_data
from benchmarks.releases import release

LIST = Path(__file__).with_name("bugs.jsonl")
DRIVER_HOME = REPOSITORY / ".tools" / "browser-driver"
IGNORED = ".venv/\nnode_modules/\n__pycache__/\n*.egg-info/\n.hypothesis/\n.coverage\n"
HIDDEN_SECONDS, SUITE_SECONDS = 90, 600
AUTHOR = ("-c", "user.name=Release", "-c", "user.email=release@example.invalid")


def read_lines(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def bugs(path=LIST):
    outside = shared_data("bugs/bugs.jsonl")
    known = {bug["id"]: {**bug, "hidden": bug["repro"]} for bug in read_lines(outside)} if outside else {}
    listed = ({**known.get(bug["id"], {}), **bug} for bug in read_lines(path))
    return [bug for bug in listed if "report" in bug]


def call(folder, *words, check=True, **options):
    done = subprocess.run(list(map(str, words)), cwd=folder, capture_output=True, text=True, **options)
    assert not (check and done.returncode), f"{words}: {done.stdout[-2000:]}{done.stderr[-2000:]}"
    return done


def lay_out(bug, project, version="buggy"):
    """One release in a new repository, with what it needs installed."""
    shutil.copytree(release(bug["registry"], bug["package"], bug[version]), project)
    for name, text in {".gitignore": IGNORED, **bug.get("files", {})}.items():
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_text(text)
    (_install_python if bug["registry"] == "pypi" else _install_node)(project, bug.get("needs", []))
    call(project, "git", "init")
    call(project, "git", "add", "--all")
    call(project, "git", *AUTHOR, "-c", "gc.auto=0", "commit", "-m", bug[version])


def _install_python(project, needs):
    uv = ["env", "DISABLE_SQLALCHEMY_CEXT=1", sys.executable, "-m", "uv"]  # Compiling it takes minutes.
    call(project, *uv, "venv", "--python", sys.executable)
    call(
        project, *uv, "pip", "install", "--python", ".venv/bin/python", "--editable", ".", "pytest<8", *needs
    )


def _install_node(project, needs):
    """Apart from the package, since npm would also resolve its years-old development tools."""
    wanted = json.loads((project / "package.json").read_text()).get("dependencies", {})
    if not wanted and not needs:
        return
    with tempfile.TemporaryDirectory(dir=project.parent) as folder:
        Path(folder, "package.json").write_text(json.dumps({"dependencies": wanted}))
        call(folder, "npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", *needs)
        Path(folder, "node_modules").rename(project / "node_modules")


def passing_tests(bug, project):
    """How many rows of each of the release's own tests pass. A row's id may hold the time of day.

    A suite under Node counts as one test.
    """
    if "suite" not in bug:
        return Counter()
    if bug["registry"] == "npm":
        failed = call(project, "node", *bug["suite"], check=False, timeout=SUITE_SECONDS).returncode
        return Counter([] if failed else ["suite"])
    pytest = (".venv/bin/python", "-m", "pytest", "-o", "addopts=", "-q", "-rp", *bug["suite"])
    output = call(project, *pytest, check=False, timeout=SUITE_SECONDS).stdout
    return Counter(re.findall(r"(?m)^PASSED ([^[\n]*)", output))


def hidden_failure(bug, project):
    """The end of the hidden test's output if it fails, else an empty string."""
    with tempfile.TemporaryDirectory() as folder:
        link = Path(folder, bug["package"])
        link.parent.mkdir(exist_ok=True)
        link.symlink_to(project)
        paths = os.pathsep.join([folder, str(DRIVER_HOME / "browser" / "node_modules")])
        command = (".venv/bin/python", "-c") if bug["registry"] == "pypi" else ("node", "--expose-gc", "-e")
        environment = {**os.environ, "NODE_PATH": paths}
        try:
            done = call(
                project, *command, bug["hidden"], check=False, env=environment, timeout=HIDDEN_SECONDS
            )
        except subprocess.TimeoutExpired:
            return "timed out"
    return f"exit {done.returncode}: {(done.stdout + done.stderr)[-600:]}" if done.returncode else ""


def check(path):
    """Show that each hidden test passes on the fixed release, and on no earlier one."""
    for bug in bugs(path):
        for version in (name for name in ("buggy", "first_fix", "fixed") if name in bug):
            with tempfile.TemporaryDirectory() as folder:
                project = Path(folder, "project")
                lay_out(bug, project, version)
                failure = hidden_failure(bug, project)
                tests = f", {len(passing_tests(bug, project))} own tests pass" if version == "buggy" else ""
            verdict = "ok" if bool(failure) != (version == "fixed") else "WRONG"
            print(f"{verdict} {bug['id']} {version}{tests}: {failure[-200:] or 'passes'!r}", flush=True)
