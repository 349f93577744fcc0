import json
import shutil

import pytest

from inquest.execution import injection
from inquest.execution.runners.registry import expected_runner
from inquest.system.commands import Command
from tests.runners.statuses import statuses
from tests.runners.test_python import CASES, KINDS
from tests.support.tools import need

CASE = "import unittest, lib\nclass A(unittest.TestCase):\n    def test_a(self): ...\n"
NODE_CASE = "require('node:test').test('a', () => {});"


@pytest.mark.parametrize(
    "command",
    [
        ["sh", "-c", "cd . && PYTHONPATH=src python -m unittest"],
        ["env", "PYTHONPATH=src", "python", "-m", "unittest"],
        'export PYTHONPATH="$PWD/src"; python -m unittest',
        "sh reset.sh",
        "make -s test",
    ],
)
def test_results_arrive_whatever_resets_the_python_path(project, run, command):
    need("make")
    project.write({"test_a.py": CASE, "src/lib.py": "", "reset.sh": "PYTHONPATH=src python -m unittest"})
    if "make" in command:
        project.write({"Makefile": "export PYTHONPATH := src\ntest:\n\tpython -m unittest\n"})
    assert statuses(run(command)) == {"test_a.A.test_a": "passed"}


@pytest.mark.parametrize("command", ["NODE_OPTIONS= node --test", "npm test"])
def test_results_arrive_whatever_resets_the_node_options(project, run, command):
    need("npm")
    scripts = {"test": "NODE_OPTIONS=--no-warnings node --test"}
    project.write({"a.test.js": NODE_CASE, "package.json": json.dumps({"scripts": scripts})})
    assert statuses(run(command)) == {"a.test.js > a": "passed"}


def test_results_and_the_probe_pass_through_tox_that_sets_the_python_path(project, run):
    need("tox")
    settings = "[tox]\nskipsdist = true\n[testenv]\nsetenv = PYTHONPATH = src\ncommands = python -m unittest"
    project.commit(
        {"tox.ini": settings, "test_a.py": CASE, "src/lib.py": "x = 1\ny = 2", ".gitignore": ".tox"}
    )
    assert statuses(run("tox -q")) == {"test_a.A.test_a": "passed"}
    answer = project.ok("trace", "--at", "src/lib.py:2", "--", "tox", "-q", changes_files=True)
    assert answer["hits"][0]["values"] == {"x": "1"}


def test_a_program_that_refuses_the_injection_is_run_without_it(project, run):
    need("node")
    project.write({"a.js": "console.log('ran')"})
    done = run("node --experimental-permission --allow-fs-read=$PWD/a.js --no-warnings a.js")
    if "bad option" in done.outcome.output:
        pytest.skip("this Node has no --experimental-permission")
    assert (done.outcome.ok, done.outcome.output) == (True, "ran\n")


def test_a_command_that_just_fails_runs_once(project, run):
    project.write(
        {"a.py": "import os\nopen('runs', 'a').write('x')\nprint(os.environ['PYTHONPATH'])\nimport gone"}
    )
    assert not run("python a.py").outcome.ok
    assert (project.root / "runs").read_text() == "x"


@pytest.mark.parametrize(
    ("file", "old", "line"),
    [
        ("inquest_unittest.py", "def _file(", "python -m unittest"),
        ("inquest_pytest.py", "def _status_of(", "pytest"),
        ("inquest_unittest.py", "def install(", "python -m unittest"),
    ],
)
def test_an_error_in_a_plugin_leaves_the_run_alone(project, run, monkeypatch, tmp_path, file, old, line):
    sources = shutil.copytree(injection._SOURCES, tmp_path / "inject")
    (sources / file).write_text((sources / file).read_text().replace(old, "def renamed("))
    monkeypatch.setattr(injection, "_SOURCES", sources)
    project.write({"test_a.py": CASE, "lib.py": ""})
    done = run(line)
    assert (done.outcome.ok, done.results, done.expected_runner) == (True, (), line.split()[-1])


@pytest.mark.parametrize(
    ("files", "line", "errors"),
    [
        ({"test_a.py": KINDS}, "pytest -x -p xdist.plugin -n 2", ["test_b.py"]),
        ({"test_a.py": CASES.partition("    class B")[0]}, "python -m unittest", ["test_b"]),
    ],
)
def test_collecting_lists_the_ids_of_a_full_run_and_runs_nothing(project, run, files, line, errors):
    project.write({**files, "test_b.py": "import nothing_here"})
    listed, ran = run(line, collect=True), run(line.replace(" -x", "").replace("-n 2", ""))
    assert [result.id for result in listed.results] == errors
    assert sorted([*listed.collected, *errors]) == sorted(statuses(ran))
    assert (listed.missing, listed.complete, listed.expected_runner) == (False, True, "")


@pytest.mark.parametrize(
    ("line", "runner"),
    [
        ("env -i python -m unittest", "unittest"),
        ("docker compose run web python manage.py test", "unittest"),
        ("npm test", "jest"),
        ("make check", "pytest"),
        ("sh all.sh", "go test"),
        ("pip install pytest && python app.py", ""),
        ("echo pytest; pytest --version", ""),
        ("cargo run; node app.js; python manage.py migrate; bats", ""),
    ],
)
def test_the_runner_that_a_command_names(project, line, runner):
    project.write({"package.json": '{"scripts": {"test": "jest"}}', "all.sh": "go test ./..."})
    project.write({"Makefile": "check:\n\t$(PYTHON) -m pytest\n"})
    assert expected_runner(Command.of_line(line, project.root)) == runner
