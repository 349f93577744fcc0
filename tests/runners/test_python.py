import sys

import pytest

from inquest.system import processes
from inquest.system.commands import Command
from tests.runners.statuses import errors, statuses
from tests.support.tools import need, python

KINDS = """
    import pytest, unittest

    @pytest.fixture
    def broken():
        raise OSError("no disk")

    def test_ok():
        print("FAILED tests/test_a.py::test_ok - fake\\nok 1 - fake\\n1..1")

    @pytest.mark.parametrize("x", [1, "a b::c", __file__])
    def test_each(x):
        assert x != 1

    def test_setup(broken): ...

    @pytest.mark.skip
    def test_skip(): ...

    @pytest.mark.xfail
    def test_xfail():
        assert False

    class TestSub(unittest.TestCase):
        def test_sub(self):
            for number in (0, 1):
                with self.subTest(number):
                    1 / number
"""
EXPECTED = {
    "tests/test_a.py::test_ok": "passed",
    "tests/test_a.py::test_each[1]": "failed",
    "tests/test_a.py::test_each[a b::c]": "passed",
    "tests/test_a.py::test_each[./tests/test_a.py]": "passed",
    "tests/test_a.py::test_setup": "error",
    "tests/test_a.py::test_skip": "skipped",
    "tests/test_a.py::test_xfail": "xfailed",
    "tests/test_a.py::TestSub::test_sub": "failed",
}
CASES = """
    import unittest

    class A(unittest.TestCase):
        def test_ok(self): ...
        def test_bad(self): self.assertEqual(1, 2)
        def test_sub(self):
            for number in (0, 1):
                with self.subTest(number):
                    1 / number
        @unittest.skip("later")
        def test_skip(self): ...
        @unittest.expectedFailure
        def test_xfail(self): self.fail()

    class B(unittest.TestCase):
        @classmethod
        def setUpClass(cls): raise OSError
        def test_never(self): ...
"""


@pytest.mark.parametrize(
    "line",
    [
        "pytest -qq -s -p no:cacheprovider",
        "PYTHONPATH=src python -m pytest",
        "true && make -s test",
        "pytest -p xdist.plugin -n 1",
        "python -I -m pytest",
    ],
)
def test_pytest_is_read_however_it_is_started(project, run, line):
    need("make")
    project.write({"tests/test_a.py": KINDS, "Makefile": "test:\n\tPYTHONPATH=src pytest\n"})
    done = run(line)
    assert (done.runner, done.complete, done.missing) == ("pytest", True, False)
    assert statuses(done) == EXPECTED
    assert errors(done)["tests/test_a.py::test_each[1]"] == "AssertionError"
    assert errors(done)["tests/test_a.py::TestSub::test_sub"] == "ZeroDivisionError"
    assert {result.file for result in done.results} == {"tests/test_a.py"}


def test_the_output_and_the_project_are_as_without_inquest(project, run):
    project.write({"tests/test_a.py": KINDS})
    before, line = project.state(), "pytest --tb=line | sed '$d'"
    assert run(line).outcome.output == processes.run(Command.of_line(line, project.root)).output
    assert project.state() == before


def test_only_runs_those_tests_in_that_order_despite_other_broken_files(project, run):
    project.write({"tests/test_a.py": KINDS, "tests/test_b.py": "import nothing_here"})
    wanted = [
        "tests/test_a.py::test_each[./tests/test_a.py]",
        "tests/test_a.py::test_setup",
        *list(EXPECTED)[:1],
    ]
    done = run("pytest -x -p xdist.plugin -n 2", only=wanted)
    assert (list(statuses(done)), done.narrowed) == (wanted, True)
    assert errors(run("pytest", only=["tests/test_b.py"])) == {"tests/test_b.py": "ModuleNotFoundError"}
    assert run("pytest", only=["tests/test_a.py::test_gone"]).missing


def test_a_runner_inside_a_test_is_not_heard_and_two_in_a_row_are(project, run):
    outer = """
        import subprocess, pytest
        def test_outer():
            assert subprocess.run(["pytest", "inner.py"]).returncode == pytest.main(["inner.py"]) == 1
    """
    project.write({"test_a.py": outer, "inner.py": "def test_inner(): assert False"})
    expected = {"test_a.py::test_outer": "passed", "test_a.py::test_outer (#2)": "passed"}
    assert statuses(run("pytest && pytest")) == expected


@pytest.mark.parametrize("way_out", ["os._exit(0)", "pytest.exit('bye', returncode=0)"])
def test_an_early_exit_is_incomplete(project, run, way_out):
    project.write({"test_a.py": f"import os, pytest\ndef test_a(): {way_out}"})
    done = run("pytest")
    assert (done.outcome.ok, done.complete, done.missing) == (True, False, False)


@pytest.mark.parametrize(
    ("line", "missing"),
    [
        ("pytest test_a.py::test_gone", True),
        ("pytest gone.py", True),
        ("pytest test_a.py -k gone", True),
        ("python -m gone", True),
        ("python gone.py", True),
        ("python -m unittest gone", True),
        ("python -m unittest test_a.Gone", True),
        ("gone", True),
        ("make gone", True),
        ("pytest test_b.py", False),
        ("pytest test_b.py::test_b", False),
        ("pytest deep", False),
        ("python -m unittest test_b", False),
        ("python test_b.py", False),
    ],
)
def test_a_missing_test_is_told_from_a_broken_import(project, run, line, missing):
    broken = "import nothing_here"
    project.write({"test_a.py": "def test_a(): ...", "test_b.py": broken, "deep/conftest.py": broken})
    done = run(line)
    assert (done.outcome.ok, done.missing) == (False, missing)


@pytest.mark.parametrize("version", ["3.9", "3.12", "newest"])
def test_unittest(project, run, version):
    project.write({"test_a.py": CASES, "test_b.py": "import nothing_here"})
    done = run([python(version), "-m", "unittest"])
    assert statuses(done) == {
        "test_a.A.test_ok": "passed",
        "test_a.A.test_bad": "failed",
        "test_a.A.test_sub": "failed",
        "test_a.A.test_skip": "skipped",
        "test_a.A.test_xfail": "xfailed",
        "setUpClass (test_a.B)": "error",
        "test_b": "error",
    }
    assert errors(done)["test_b"] == "ModuleNotFoundError"
    wanted = ["test_a.A.test_sub", "test_a.A.test_ok"]
    assert list(statuses(run([python(version), "-m", "unittest"], only=wanted))) == wanted


def test_a_plain_script_has_no_runner_and_keeps_its_own_sitecustomize(project, run):
    project.write({"own/sitecustomize.py": "print('mine')", "a.py": "import sys; print(sys.path)"})
    done = run([sys.executable, "a.py"], env={"PYTHONPATH": "own"}, only=["x"])
    assert (done.runner, done.results, done.narrowed, done.complete) == (None, (), False, True)
    assert done.outcome.output.startswith("mine\n")
    assert "inquest-run" not in done.outcome.output


def test_messages_are_masked(project, run):
    project.write({"test_a.py": "def test_a(): raise ValueError('password=' + 'hunter22')"})
    assert run("pytest").results[0].message == "password=[masked]"
