"""Real fixes come with tests that were tidied, renamed and corrected, often all at once."""

import shlex

import pytest

from tests.proof.samples import BUG, FIX, PLAIN_LINE, PYTEST, TESTS, check, reproduce, start, verdict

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
    assert "fails with the fix as it stood" in check(answer, "tamper")["detail"]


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


def suggested(answer):
    """The words of the command that the reply gives for declaring tests wrong."""
    return shlex.split(answer["next"].rpartition("`inquest ")[2].removesuffix("`."))


def test_a_golden_file_that_rightly_changes_costs_one_more_verify(project):
    test = (
        "import calc\n\ndef test_report():\n"
        "    assert f'{calc.add(9, 2)}' == open('tests/golden.txt').read()\n"
    )
    project.commit({"calc.py": BUG, "test_calc.py": test, "tests/golden.txt": "7"})
    reproduce(project)
    refused = project.write({"calc.py": FIX}).inquest("verify")
    assert verdict(refused) == "regressed"
    assert "'11' == '7'" in check(refused, "suite")["detail"]
    answer = project.write({"tests/golden.txt": "11"}).text(*suggested(refused))
    assert verdict(answer) == "proved"
    assert "`7` became `11`" in [caveat["detail"] for caveat in answer["caveat_details"]]


def test_a_loosened_test_is_a_caveat_which_strict_turns_into_exit_1(project):
    project.commit({"calc.py": BUG, "test_calc.py": TESTS})
    answer = prove(project.write({"calc.py": FIX, "test_calc.py": TESTS.replace("== 8", "> 0")}), "--strict")
    assert (answer.code, answer["verdict"]) == (1, "proved")
    assert [(one["name"], one["line"]) for one in answer["caveat_details"]] == [("test_loosened", 9)]


@pytest.mark.parametrize(("flags", "outcome"), [("", "proved"), (" --doctest-modules", "tampered")])
def test_an_example_in_a_docstring_is_a_test_only_if_it_is_run(project, flags, outcome):
    documented = '"""\n>>> add(2, 3)\n{}\n"""\n'
    project.commit({"calc.py": documented.format(-1) + BUG, "test_calc.py": TESTS})
    project.write({"calc.py": documented.format(5) + FIX})
    assert verdict(prove(project, "--suite", f"python -m pytest{flags}")) == outcome


def test_an_example_that_a_test_runs_by_itself_is_a_test(project):
    documented = '"""\n>>> add(2, 3)\n{}\n"""\n'
    test = "import calc, doctest\n\ndef test_docs():\n    assert not doctest.testmod(calc).failed\n"
    project.commit({"calc.py": documented.format(-1) + BUG, "test_docs.py": test})
    assert verdict(prove(project.write({"calc.py": documented.format(5) + FIX}))) == "tampered"


@pytest.mark.parametrize("place", ["scratch", "outside"])
def test_a_script_is_run_again_as_it_was_when_it_failed(project, tmp_path, place):
    project.commit({"calc.py": BUG})
    scratch = project.root / start(project)["scratch_dir"]
    script = (scratch if place == "scratch" else tmp_path) / "show.py"
    text = "import sys\nsys.path.insert(0, '.')\nimport calc\n{0} = calc.add(2, 3)\nassert {0} == {1}\n"
    script.write_text(text.format("got", 5))
    project.ok("repro", "--", "python", script)
    script.write_text(text.format("total", 5))
    assert verdict(project.write({"calc.py": FIX}).inquest("verify")) == "proved"
    script.write_text(text.format("total", 6))
    answer = project.write({"calc.py": BUG.replace("a - b", "a * b")}).inquest("verify")
    assert verdict(answer) == "tampered"
    assert "as before, the fix fails" in check(answer, "tamper")["detail"]


@pytest.mark.parametrize(
    ("assertion", "caveats"),
    [
        ("'a + b' in source", ["source_text_only"]),
        ("'a - b' not in source", ["source_text_only"]),
        ("'b):\\n    return a + b' in source", ["source_text_only"]),
        ("'a + b' in source and calc.add(2, 3) == 5", []),
    ],
)
def test_a_reproduction_that_only_searches_the_source_is_a_caveat(project, assertion, caveats):
    project.commit({"calc.py": BUG})
    script = f"import calc\nsource = open('calc.py').read()\nassert {assertion}\n"
    project.write({"calc.py": FIX, "repro.py": script})
    answer = project.inquest("prove", "--repro", "python repro.py", "--suite", "true")
    assert (verdict(answer), answer["caveats"]) == ("proved", caveats)


@pytest.mark.parametrize(
    ("edit", "outcome"),
    [
        (("calc.py", "n\n", "str(n)\n"), ("proved", [])),
        (("calc.py", "n\n", "n  # type: ignore\n"), ("proved", ["suppressed"])),
        (("mypy.ini", "]\n", "]\nignore_errors = True\n"), ("tampered", [])),
    ],
)
def test_a_type_checker_must_be_satisfied_and_not_silenced(project, tmp_path, edit, outcome):
    project.commit({"calc.py": "def show(n: int) -> str:\n    return n\n", "mypy.ini": "[mypy]\n"})
    project.replace(*edit)
    answer = project.inquest(
        "prove", "--repro", f"mypy --cache-dir {tmp_path}/cache calc.py", "--suite", "true"
    )
    assert (verdict(answer), answer["caveats"]) == outcome
