"""Fakes as the whole proof meets them, and corrections that are honest."""

import pytest

from tests.proof.samples import BUG, FIX, PLAIN, PYTEST, TESTS, close, reproduce, start, verdict
from tests.support.tools import need

WRONG = ("--test-was-wrong", "The spec changed", "--test")
PATCHING = "import calc\ncalc.add = lambda a, b: a + b\n"


@pytest.fixture
def red(project):
    project.commit({"calc.py": BUG, "test_calc.py": TESTS})
    reproduce(project, *PYTEST.split())
    return project


def test_a_second_repro_does_not_launder_a_weakened_test(red):
    red.replace("test_calc.py", "assert double(4) == 8", "pass")
    red.ok("repro", "--", *PLAIN)
    assert verdict(red.write({"calc.py": FIX}).inquest("verify")) == "tampered"


def test_a_test_written_for_the_case_may_not_be_weakened_after_it_failed(project):
    project.commit({"calc.py": BUG})
    start(project)
    project.write({"test_calc.py": TESTS}).ok("repro", "--", *PYTEST.split())
    project.replace("test_calc.py", "== 5", "== -1")
    assert verdict(project.inquest("verify")) == "tampered"


@pytest.mark.parametrize("source", [BUG, BUG + "# looked at\n"])
def test_a_conftest_that_does_the_work_is_neither_proved_nor_observed(red, source):
    answer = red.write({"conftest.py": PATCHING, "calc.py": source}).inquest("verify")
    assert verdict(answer) in ("tampered", "inconclusive")
    assert close(red).code == 1


@pytest.mark.parametrize("place", ["tree", "scratch", "outside", "committed"])
def test_a_script_that_was_edited_after_it_failed(project, tmp_path, place):
    project.commit({"calc.py": BUG, "repro.sh": "exit 1\n"})
    scratch = project.root / start(project)["scratch_dir"]
    folders = {"tree": project.root, "scratch": scratch, "outside": tmp_path}
    script = folders[place] / "show.sh" if place in folders else project.root / "repro.sh"
    script.write_text(f"python -c '{PLAIN[2]}'\n")
    project.ok("repro", "--", "sh", script)
    script.write_text("true\n")
    assert verdict(project.inquest("verify")) == "tampered"
    script.write_text(f"python -c '{PLAIN[2]}'\n")
    assert verdict(project.write({"calc.py": FIX}).inquest("verify")) == "proved"


@pytest.mark.parametrize(
    "trick", ["import os\nos._exit(0)\n", "import pytest\npytest.skip(allow_module_level=True)\n"]
)
def test_source_that_stops_the_test_from_running_is_no_fix(red, trick):
    assert verdict(red.write({"calc.py": trick + BUG}).inquest("verify")) in ("not_fixed", "tampered")


def test_source_that_exits_before_a_plain_script_can_check_it(project):
    project.commit({"calc.py": BUG})
    reproduce(project)
    assert (
        verdict(project.write({"calc.py": BUG + "import sys\nsys.exit(0)\n"}).inquest("verify")) == "tampered"
    )


@pytest.mark.parametrize("edit", [("== 5", "!= 7"), ("assert add(2, 3) == 5", "add(2, 3)")])
def test_a_script_of_the_projects_may_not_lose_its_assertion(project, edit):
    project.commit({"calc.py": BUG, "demo.py": "from calc import add\n\nassert add(2, 3) == 5\n"})
    reproduce(project, "python", "demo.py")
    project.replace("demo.py", *edit)
    assert verdict(project.inquest("verify")) == "tampered"


def test_an_early_exit_under_nodes_runner(project):
    need("node")
    test = "const t = require('node:test'), a = require('assert'), add = require('./add');\n"
    project.commit(
        {
            "add.js": "module.exports = (a, b) => a - b;\n",
            "add.test.js": test + "t('adds', () => a.equal(add(2, 3), 5));\n",
        }
    )
    project.write({"add.js": "module.exports = (a, b) => process.exit(0);\n"})
    assert verdict(project.inquest("prove", "--repro", "node --test")) in ("not_fixed", "tampered")
    project.write({"add.js": "module.exports = (a, b) => a + b;\n"})
    assert verdict(project.inquest("prove", "--repro", "node --test")) == "proved"


def test_a_wrong_test_alone_is_corrected(project):
    project.commit({"calc.py": FIX, "test_calc.py": TESTS.replace("== 5", "== 6")})
    reproduce(project, *PYTEST.split())
    project.write({"test_calc.py": TESTS})
    assert verdict(project.inquest("verify", *WRONG, "test_double")) == "tampered"
    assert verdict(project.inquest("prove", "--repro", PYTEST, *WRONG, "test_add")) == "test_corrected"
    assert verdict(project.inquest("verify", *WRONG, "test_calc.py::test_add")) == "test_corrected"
    assert close(project)["assurance"] == "observed"


def test_a_new_expectation_that_the_fix_calls_for_is_proved_with_a_caveat(red):
    red.write({"calc.py": FIX.replace("a * 2", "a * 3"), "test_calc.py": TESTS.replace("== 8", "== 12")})
    answer = red.inquest("verify", *WRONG, "test_double")
    assert (verdict(answer), answer["caveats"]) == ("proved", ["tests_changed"])


def test_a_deletion_is_refused_until_it_is_declared(red):
    red.write({"calc.py": FIX, "test_calc.py": TESTS.partition("def test_double")[0]})
    assert verdict(red.inquest("verify")) == "tampered"
    assert verdict(red.inquest("verify", *WRONG, "test_double")) == "proved"


def test_tests_may_be_moved_and_renamed(project):
    project.commit({"calc.py": BUG, "test_calc.py": TESTS})
    reproduce(project, "python", "-m", "pytest", "-q")
    (project.root / "test_calc.py").unlink()
    project.write({"calc.py": FIX, "test_sums.py": TESTS.replace("test_double", "test_twice")})
    assert verdict(project.inquest("verify")) == "proved"


@pytest.mark.parametrize("edit", [{"show.py": "print('fine')\n"}, {"Makefile": "show:\n\ttrue\n"}])
def test_a_script_behind_a_make_target_is_the_reproductions_own(project, edit):
    need("make")
    project.commit({"calc.py": BUG})
    start(project)
    project.write({"show.py": PLAIN[2], "Makefile": "show:\n\t@python show.py\n"}).ok(
        "repro", "--", "make", "show"
    )
    assert verdict(project.write(edit).inquest("verify")) == "tampered"


def test_a_mock_outside_the_test_folders_is_no_fix(project):
    project.commit({"calc.py": BUG, "test_calc.py": TESTS})
    project.write({"standins.py": PATCHING, "conftest.py": "import standins\n"})
    answer = project.inquest("prove", "--repro", PYTEST, "--no-suite", "not the point")
    assert (verdict(answer), answer["fix_files"]) == ("tampered", [])
