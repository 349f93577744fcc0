"""Real fixes come with tests that were tidied, renamed and corrected, often all at once."""

import pytest

from tests.proof.samples import BUG, FIX, PLAIN_LINE, PYTEST, TESTS, check, reproduce, verdict

WRONG = ("--test-was-wrong", "The spec changed", "--test")
NAMES = "\n\ndef names():\n    return {'b': 1, 'a': 2}\n"
FIRST = "from calc import names\n\n\ndef test_first():\n    assert list(names().keys())[0] == 'b'\n"
TABLE = """\
from calc import add, double


def test_table():
    assert [double(n) for n in (2, 3, 4, 5, 6, 7, 8)] == [4, 6, 8, 10, 12, 14, 16]
    assert add(2, 3) == -1
"""


def prove(project, *flags):
    return project.inquest("prove", "--repro", PLAIN_LINE, *flags)


def test_a_linters_rewording_is_proved(project):
    project.commit({"calc.py": BUG + NAMES, "test_calc.py": FIRST})
    project.write({"calc.py": FIX + NAMES})
    project.replace("test_calc.py", "list(names().keys())[0]", "next(iter(names()))")
    answer = prove(project)
    assert (verdict(answer), answer["caveats"]) == ("proved", [])


def test_a_rewording_is_tried_under_unittest_too(project):
    test = "import calc, unittest\nclass T(unittest.TestCase):\n"
    test += "    def test_a(self):\n        self.assertEqual({}, 'b')\n"
    project.commit({"calc.py": BUG + NAMES, "test_calc.py": test.format("list(calc.names())[0]")})
    project.write({"calc.py": FIX + NAMES, "test_calc.py": test.format("next(iter(calc.names()))")})
    assert verdict(prove(project, "--suite", "python -m unittest")) == "proved"


def test_a_rewording_that_hides_a_regression_is_refused(project):
    project.commit({"calc.py": BUG + NAMES, "test_calc.py": FIRST})
    project.write({"calc.py": FIX + NAMES.replace("{'b': 1, 'a': 2}", "['b', 'a']")})
    project.replace("test_calc.py", "list(names().keys())[0]", "next(iter(names()))")
    answer = prove(project)
    assert verdict(answer) == "tampered"
    assert "reworded" in check(answer, "tamper")["detail"]


@pytest.mark.parametrize("name", ["test_table", "test_sums_and_doubles"])
def test_a_corrected_test_that_was_also_renamed_answers_to_both_names(project, name):
    project.commit({"calc.py": BUG, "test_calc.py": TABLE})
    corrected = TABLE.replace("test_table", "test_sums_and_doubles").replace("-1", "5")
    answer = prove(project.write({"calc.py": FIX, "test_calc.py": corrected}), *WRONG, name)
    assert (verdict(answer), answer["caveats"]) == ("proved", ["tests_changed"])


def test_naming_a_test_that_needed_no_excuse_does_no_harm(project):
    project.commit({"calc.py": BUG + NAMES, "test_calc.py": FIRST})
    assert verdict(prove(project.write({"calc.py": FIX + NAMES}), *WRONG, "test_first")) == "proved"


def test_the_tests_may_import_a_helper_that_the_fix_adds(project):
    reproduce(project.write({"calc.py": BUG, "test_calc.py": TESTS}), *PYTEST.split())
    project.write({"calc.py": FIX + NAMES, "test_calc.py": f"{TESTS}\n\n{FIRST}"})
    assert verdict(project.inquest("verify")) == "proved"


@pytest.mark.parametrize(("is_moved", "outcome"), [(True, "proved"), (False, "tampered")])
def test_the_tests_may_follow_a_module_that_moves_but_not_switch_to_a_double(project, is_moved, outcome):
    reproduce(project.write({"calc.py": BUG, "test_calc.py": TESTS}), *PYTEST.split())
    project.write({"sums.py": FIX, "test_calc.py": TESTS.replace("from calc", "from sums")})
    if is_moved:
        (project.root / "calc.py").unlink()
    assert verdict(project.inquest("verify")) == outcome
