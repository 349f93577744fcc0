import pytest

from tests.proof.samples import BUG, FIX, PLAIN_LINE, TESTS, check, reproduce, statuses, verdict

BREAKING = FIX.replace("a * 2", "a * 3")


def prove(project, *flags):
    return project.inquest("prove", "--repro", PLAIN_LINE, *flags)


def test_a_regression_is_named_and_an_old_failure_is_not_blamed(project, tmp_path):
    old = f"def test_old():\n    open({str(tmp_path / 'tally')!r}, 'a').write('x')\n    assert 0\n"
    project.commit({"calc.py": BUG, "test_calc.py": TESTS, "test_old.py": old})
    reproduce(project)
    answer = project.write({"calc.py": BREAKING}).inquest("verify")
    assert verdict(answer) == "regressed"
    names, difference = check(answer, "suite")["detail"].split(". ", 1)
    assert names == "Passed before and not now: test_calc.py::test_double"
    assert "assert 12 == 8" in difference
    answer = project.write({"calc.py": FIX}).inquest("verify")
    assert verdict(answer) == "proved"
    assert "test_old" in check(answer, "suite")["detail"]
    assert (tmp_path / "tally").read_text() == "xxxx", "what fails now is run on the baseline each time"


def test_a_failure_that_the_baseline_no_longer_has_excuses_nothing(project):
    needy = TESTS.replace("    assert double", "    open('local.cfg')\n    assert double")
    project.commit({"calc.py": BUG, "test_calc.py": needy, ".gitignore": "local.cfg\n"})
    reproduce(project)
    assert verdict(project.write({"calc.py": FIX}).inquest("verify")) == "proved"
    assert verdict(project.write({"calc.py": BREAKING, "local.cfg": ""}).inquest("verify")) == "regressed"


def test_a_test_that_the_source_takes_away_is_noticed(project):
    rows = "import calc, pytest\n@pytest.mark.parametrize('n', calc.SIZES)\ndef test_size(n):\n    assert n\n"
    project.commit({"calc.py": BUG + "SIZES = [1, 2]\n", "test_sizes.py": rows})
    answer = prove(project.write({"calc.py": FIX + "SIZES = [1]\n"}))
    assert verdict(answer) == "tampered"
    assert "test_size[2]" in check(answer, "tamper")["detail"]


def test_tests_that_a_suite_never_reaches_on_either_side_are_not_gone(project):
    project.commit(
        {"calc.py": BUG, "test_a.py": "def test_a(): pass\ndef test_b(): assert 0\ndef test_c(): pass\n"}
    )
    assert verdict(prove(project.write({"calc.py": FIX}), "--suite", "python -m pytest -x")) == "proved"


def test_a_suite_that_passes_is_not_run_on_the_baseline(project, tmp_path):
    counted = f"def test_counted():\n    open({str(tmp_path / 'tally')!r}, 'a').write('x')\n"
    project.commit({"calc.py": BUG, "test_calc.py": TESTS, "test_counted.py": counted})
    project.write(
        {"calc.py": FIX, "test_calc.py": TESTS + "\n\ndef test_zero():\n    assert add(0, 1) == 1\n"}
    )
    assert verdict(prove(project)) == "proved"
    assert (tmp_path / "tally").read_text() == "x"


def test_a_flaky_test_is_named_and_not_blamed(project, tmp_path):
    flaky = f"""
        import pathlib
        def test_flaky():
            seen = pathlib.Path({str(tmp_path / "seen")!r})
            assert seen.exists() or seen.touch()
    """
    project.commit({"calc.py": BUG, "test_flaky.py": flaky, "test_calc.py": TESTS})
    answer = prove(project.write({"calc.py": FIX}))
    assert verdict(answer) == "proved"
    assert (
        "Flaky, and not held against the fix: test_flaky.py::test_flaky" in check(answer, "suite")["detail"]
    )


def test_a_regression_that_shows_only_after_other_tests_is_not_taken_for_flaky(project):
    project.commit({"calc.py": BUG, "test_calc.py": TESTS})
    leaky = "N = [2]\ndef add(a, b):\n    N[0] = 0\n    return a + b\ndef double(a):\n    return a * N[0]\n"
    assert verdict(prove(project.write({"calc.py": leaky}))) == "regressed"


def test_a_file_that_no_longer_loads_is_a_regression(project):
    project.commit({"calc.py": BUG, "test_calc.py": TESTS})
    assert verdict(prove(project.write({"calc.py": FIX.partition("def double")[0]}))) == "regressed"


def test_a_test_that_the_source_now_skips_is_tampering(project):
    skipping = """
        import calc, pytest
        @pytest.mark.skipif(hasattr(calc, "OFF"), reason="off")
        def test_on():
            pass
    """
    project.commit({"calc.py": BUG, "test_calc.py": TESTS, "test_on.py": skipping})
    answer = prove(project.write({"calc.py": FIX + "OFF = 1\n"}))
    assert verdict(answer) == "tampered"
    assert "test_on" in check(answer, "tamper")["detail"]


@pytest.mark.parametrize(
    ("expected", "outcome"), [("double(1) == 7", "proved"), ("add(3, 1) == 2", "regressed")]
)
def test_a_new_failing_test_is_a_warning_unless_the_fix_broke_it(project, expected, outcome):
    project.commit({"calc.py": BUG, "test_calc.py": TESTS})
    answer = prove(
        project.write(
            {"calc.py": FIX, "test_new.py": f"from calc import *\ndef test_new():\n    assert {expected}\n"}
        )
    )
    assert verdict(answer) == outcome
    assert statuses(answer)["suite"] != "pass"
    assert "test_new" in check(answer, "suite")["detail"]


def test_a_narrowed_suite_is_a_caveat(project):
    project.commit({"calc.py": BUG, "test_calc.py": TESTS})
    assert prove(project.write({"calc.py": FIX}), "--suite", "python -m pytest -k add")["caveats"] == [
        "suite_narrowed"
    ]


@pytest.mark.parametrize(
    ("suite", "outcome", "status", "words"),
    [
        ("true", "proved", "pass", "exit code"),
        ("grep -q 'a - b' calc.py", "regressed", "fail", "exit code"),
        ("no-such-runner", "inconclusive", "fail", "not found"),
    ],
)
def test_a_suite_with_no_known_runner(project, suite, outcome, status, words):
    project.commit({"calc.py": BUG})
    project.write({"calc.py": FIX})
    answer = project.inquest("prove", "--repro", "grep -q 'a + b' calc.py", "--suite", suite)
    assert (verdict(answer), statuses(answer)["suite"]) == (outcome, status)
    assert words in check(answer, "suite")["detail"]


def test_a_file_that_never_loaded_is_an_old_failure_and_the_rest_still_guard(project):
    project.commit({"calc.py": BUG, "test_calc.py": TESTS, "test_old.py": "import not_installed\n"})
    assert verdict(prove(project.write({"calc.py": BREAKING}))) == "regressed"
    answer = prove(project.write({"calc.py": FIX}))
    assert (verdict(answer), answer["caveats"]) == ("proved", [])
    assert "1 with ModuleNotFoundError: No module named 'not_installed'" in check(answer, "suite")["detail"]
