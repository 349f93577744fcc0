"""A slow suite: the tests nearest the fix go first, and a budget can cut it short."""

import subprocess
import sys

import pytest

from inquest.proof.control import is_part_of_suite
from inquest.proof.nearest_tests import MANY_FILES, nearest_files
from inquest.system.commands import Command
from inquest.system.locks import locked
from inquest.workflow.preparation import FEWEST_FILES
from tests.proof.samples import check
from tests.support.limits import with_enough_time

PYTEST = [sys.executable, "-m", "pytest"]
CART = "def total(items):\n    return sum(items[1:])\n\n\ndef label():\n    return 'cart'\n"
TESTS = """\
from cart import label, total

def test_total():
    assert total([1, 2]) == 3

def test_label():
    assert label() == 'cart'
"""


def far_test(action):
    return f"import time\n\ndef test_far():\n    {action}\n"


def open_case(project, files):
    project.commit({"cart.py": CART, "test_cart.py": TESTS, ".gitignore": "__pycache__/\n", **files})
    project.ok("start", "--title", "Low total", "--symptom", "The first item is left out")
    project.ok("repro", "--suite", " ".join(PYTEST), "--", *PYTEST, "test_cart.py::test_total")
    project.replace("cart.py", "items[1:]", "items")


@pytest.mark.parametrize(
    ("edited", "mentioning", "expected"),
    [
        ([], [], ["t/test_cart.py"]),
        (["t/test_b.py"], ["t/test_a.py"], ["t/test_b.py", "t/test_cart.py", "t/test_a.py"]),
    ],
)
def test_edited_files_come_before_namesakes_and_those_before_mentions(edited, mentioning, expected):
    tests = ["t/test_a.py", "t/test_b.py", "t/test_c.py", "t/test_cart.py"]
    assert nearest_files(tests, edited, ["cart"], mentioning) == expected


def test_a_regression_near_the_fix_ends_the_proof_and_a_mended_fix_gets_the_whole_suite(project, tmp_path):
    ran = tmp_path / "ran"
    far = far_test(f"open({str(ran)!r}, 'a').close()")
    open_case(project, {f"test_far{number}.py": far for number in range(MANY_FILES)})
    project.replace("cart.py", "'cart'", "'basket'")
    for _ in range(2):
        answer = project.inquest("verify")
        assert (answer["verdict"], ran.exists()) == ("regressed", False)
        assert "test_cart.py::test_label" in check(answer, "suite")["detail"]
    project.replace("cart.py", "'basket'", "'cart'")
    answer = project.ok("verify")
    assert (answer["verdict"], answer["caveats"], ran.exists()) == ("proved", [], True)
    assert f"{MANY_FILES + 2} tests pass" in check(answer, "suite")["detail"]


def test_a_budget_stops_the_suite_and_the_proof_says_so(project):
    open_case(project, {"test_a_far.py": far_test("time.sleep(600)")})

    def verify(seconds):
        project.write({".inquest/config.toml": f"[suite]\nbudget_seconds = {seconds * 2}\n"})
        return project.inquest("verify")

    answer = with_enough_time(verify, lambda answer: "2 tests pass" in check(answer, "suite")["detail"])
    assert (answer["verdict"], answer["caveats"]) == ("proved", ["suite_weak"])
    assert "2 tests in 1 file ran" in answer.out


def test_no_further_tests_are_run_once_a_suite_has_timed_out(project):
    project.commit({"cart.py": CART, "test_cart.py": TESTS, "test_a_far.py": far_test("time.sleep(600)")})
    project.ok("start", "--title", "Low total", "--symptom", "The first item is left out")
    project.ok("repro", "--", *PYTEST, "--tb=line", "test_cart.py::test_total")
    project.replace("cart.py", "items[1:]", "items")
    project.replace("test_cart.py", "label() == 'cart'", "label()")
    answer = with_enough_time(
        lambda seconds: project.inquest("verify", "--timeout", str(seconds * 2)),
        lambda answer: "stopped after" in check(answer, "suite")["detail"],
    )
    assert answer["verdict"] == "inconclusive"
    assert check(answer, "suite")["detail"].count("stopped after") == 1
    assert check(answer, "tamper")["status"] == "skipped"


def test_the_copy_of_a_larger_project_is_made_and_its_tests_listed_before_verify(project, tmp_path):
    log = tmp_path / "runs"
    note = f"open({str(log)!r}, 'a').write(f'{{config.option.collectonly}}\\n')"
    files = {f"data/{number}.txt": "" for number in range(FEWEST_FILES)}
    open_case(project, {**files, "conftest.py": f"def pytest_configure(config):\n    {note}\n"})
    assert project.ok("verify")["verdict"] == "proved"
    listings = [line.startswith("True") for line in log.read_text().splitlines()]
    # The listing comes right after `repro`'s run, and is not made again.
    assert listings.count(True) == 1
    assert listings.index(True) == 1


def test_modules_with_bytecode_in_the_project_have_it_in_the_copy(project, tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    probe = """\
import glob
def test_bytecode():
    assert glob.glob('__pycache__/used.*.pyc') and not glob.glob('__pycache__/unused.*')
"""
    project.commit({".gitignore": "__pycache__/\n", "used.py": "", "unused.py": ""})
    subprocess.run([sys.executable, "-m", "py_compile", "used.py"], cwd=project.root, check=True)
    open_case(project, {f"data/{number}.txt": "" for number in range(FEWEST_FILES)})
    project.write({"test_bytecode.py": probe})
    [lock] = project.root.glob(".inquest/cases/*/preparation/lock")
    with locked(lock, 600):
        pass
    assert "3 tests pass" in check(project.ok("verify"), "suite")["detail"]


@pytest.mark.parametrize(
    ("reproduction", "suite", "expected"),
    [
        ("npm test", "npm test", True),
        ("make && ./check", "make && ./check", True),
        ("python -m pytest -q test_a.py::test_b", "python -m pytest", True),
        ("python -m pytest -k total", "python -m pytest -v", True),
        ("python -m pytest -W error test_a.py::test_b", "python -m pytest", False),
        ("TZ=Asia/Tokyo python -m pytest test_a.py::test_b", "python -m pytest", False),
        ("pytest test_a.py::test_b", "python -m pytest", False),
        ("make; pytest test_a.py::test_b", "make && pytest", False),
    ],
)
def test_a_reproduction_is_part_of_a_suite_only_if_it_runs_the_same_way(
    tmp_path, reproduction, suite, expected
):
    given = Command.of_line(reproduction, tmp_path)
    assert is_part_of_suite(given, Command.of_line(suite, tmp_path)) is expected
    assert not is_part_of_suite(given, Command.of_line(suite, tmp_path / "other"))


def test_a_suite_that_holds_the_reproduction_is_its_run_in_the_copy(project, tmp_path):
    (runs := tmp_path / "runs").mkdir()
    note = f"def test_total():\n    tempfile.mkdtemp(dir={str(runs)!r})"
    open_case(project, {"test_cart.py": "import tempfile\n" + TESTS.replace("def test_total():", note)})
    assert project.ok("verify")["verdict"] == "proved"
    assert len(list(runs.iterdir())) == 4  # In `repro`, in the project, in the suite, and without the fix.


def test_a_test_that_passes_only_in_the_project_is_not_proved_by_the_suite(project):
    only_here = f"    assert str(pathlib.Path.cwd())[::-1] == {str(project.root)[::-1]!r}\n\ndef test_label"
    open_case(project, {"test_cart.py": "import pathlib\n" + TESTS.replace("\ndef test_label", only_here)})
    answer = project.inquest("verify")
    assert answer["verdict"] == "inconclusive"
    assert "not in a copy" in check(answer, "revert")["detail"]
