"""Each rule of the verdict, decided from observations alone."""

from dataclasses import replace
from pathlib import Path

import pytest

from inquest.cli.proof_replies import suite_advice
from inquest.execution import runners
from inquest.execution.runners import Status
from inquest.execution.signature import signature_of
from inquest.execution.workspace import RunSpec
from inquest.proof import checks
from inquest.proof.changes import Changes
from inquest.proof.edits import Edit
from inquest.proof.leftovers import Leftover
from inquest.proof.model import Claim, Options, Red, Reproduction
from inquest.proof.observations import NumberedRun, Observations, SuiteRuns
from inquest.proof.other_code import OtherCode
from inquest.proof.runs import RedRuns
from inquest.proof.tamper.names import group_of, is_named
from inquest.system.commands import Command
from inquest.system.processes import Outcome

ROOT = Path("/project")
SUITE = RunSpec(Command(("pytest",), ROOT))


def results(**statuses):
    """Tests of one file. A status may be followed by an error's type, as in "failed KeyError"."""
    parts = {name: said.partition(" ") for name, said in statuses.items()}
    return tuple(
        runners.TestResult(f"test_t.py::{name}", Status(status), "test_t.py", error)
        for name, (status, _, error) in parts.items()
    )


def ran(**statuses):
    found = results(**statuses)
    code = int(any(result.status.is_failure for result in found))
    return runners.TestRun(Outcome(code, "", 0.1), "pytest", found)


def exited(code, output="", timed_out=False, matched=None, **facts):
    return runners.TestRun(Outcome(code, output, 0.1, timed_out, matched), **facts)


def suite(now, before=None, **facts):
    known = {result.id: result for result in results(**before or {})}
    return SuiteRuns(SUITE, now, tuple(known), known, **facts)


def ending(run):
    return signature_of(run, ROOT)


PASS, FAIL, OTHER = ran(bug="passed"), ran(bug="failed AssertionError"), ran(bug="failed KeyError")
HANG, MISSING = exited(137, timed_out=True), exited(4, "not found", missing=True)
COMMAND = Reproduction(Command(("pytest",), ROOT))
OPTIONS = Options(suite=Command(("pytest",), ROOT))
FIX = Changes(fix=("calc.py",))
WITH_TESTS = replace(FIX, tests=("test_t.py",))
STALE_BUILD = OtherCode("a stale build in dist/", "Use --build.")

# A true fix as `verify` sees it, and as `prove` does.
VERIFY = Observations(
    ROOT,
    Claim(COMMAND, "old", "new", OPTIONS, Red("old", ending(FAIL))),
    FIX,
    green=NumberedRun(PASS),
    control=PASS,
    revert=NumberedRun(FAIL),
    suite=suite(ran(bug="passed", other="passed")),
)
PROVE = replace(VERIFY, claim=replace(VERIFY.claim, red=None), red_runs=RedRuns(FAIL))
NEVER_RED = replace(PROVE, red_runs=RedRuns(PASS, 0), control=None, revert=None)


def claiming(seen, **fields):
    return replace(seen, claim=replace(seen.claim, **fields))


def assert_decides(seen, verdict, name, words):
    proof = checks.decide(seen)
    assert proof.verdict.value == verdict
    assert words in next(check.detail for check in proof.checks if check.name == name)


@pytest.mark.parametrize("seen", [VERIFY, PROVE])
def test_a_true_fix_is_a_clean_proof(seen):
    proof = checks.decide(seen)
    assert (proof.verdict.value, proof.caveats, proof.observed) == ("proved", (), True)
    assert {check.status.value for check in proof.checks} == {"pass"}


@pytest.mark.parametrize("run", ["green", "revert", "suite"])
@pytest.mark.parametrize("seen", [VERIFY, PROVE])
def test_a_run_that_was_not_made_prevents_a_proof(seen, run):
    assert checks.decide(replace(seen, **{run: None})).verdict.value == "inconclusive"


@pytest.mark.parametrize(
    ("seen", "verdict", "words"),
    [
        (replace(PROVE, red_runs=RedRuns(FAIL, 3, 10)), "proved", "in 3 of 10 runs"),
        (replace(NEVER_RED, canary=FAIL), "not_reproduced", "It passes without the fix"),
        (
            replace(NEVER_RED, canary=FAIL, changes=Changes(fix=("calc.py", "cases/sums.txt"))),
            "not_reproduced",
            "without the changes to cases/sums.txt,",
        ),
        (replace(NEVER_RED, canary=PASS), "inconclusive", "the copy may be why"),
        (replace(NEVER_RED, changes=Changes()), "not_reproduced", "no source file differs"),
        (replace(NEVER_RED, red_runs=None), "inconclusive", "no commit"),
        (replace(NEVER_RED, red_runs=RedRuns(HANG, 0)), "inconclusive", "stopped after"),
        (replace(NEVER_RED, red_runs=RedRuns(MISSING, 0)), "inconclusive", "missing"),
        (
            replace(NEVER_RED, red_runs=RedRuns(MISSING, 0), green=NumberedRun(MISSING)),
            "not_reproduced",
            "never ran",
        ),
    ],
)
def test_red(seen, verdict, words):
    assert_decides(seen, verdict, "red", words)


@pytest.mark.parametrize(
    ("run", "words"),
    [
        (FAIL, "It still fails"),
        (HANG, "stopped after"),
        (MISSING, "missing"),
        (exited(127), "could not start"),
        (exited(0, matched="oops"), "the output has 'oops'"),
        (exited(0), "test_t.py::bug is not run"),
        (ran(bug="skipped"), "test_t.py::bug is skipped"),
        (ran(other="passed"), "test_t.py::bug is not run"),
        (replace(PASS, complete=False), "stopped before its end"),
    ],
)
@pytest.mark.parametrize("seen", [VERIFY, PROVE])
def test_what_is_not_green(seen, run, words):
    seen = replace(seen, green=NumberedRun(run))
    assert_decides(seen, "not_fixed", "green", words)
    assert checks.is_decided(seen)


@pytest.mark.parametrize(
    ("seen", "verdict", "words", "observed"),
    [
        (replace(VERIFY, control=FAIL), "inconclusive", "not in a copy", True),
        (replace(VERIFY, revert=NumberedRun(OTHER)), "inconclusive", "in another way", True),
        (replace(VERIFY, revert=NumberedRun(HANG)), "inconclusive", "stopped after", True),
        (replace(VERIFY, revert=NumberedRun(FAIL, 4)), "proved", "on run 4", True),
        (
            replace(VERIFY, revert=NumberedRun(OTHER), old_tests_control=PASS, old_tests_revert=FAIL),
            "proved",
            "AssertionError",
            True,
        ),
        (
            replace(VERIFY, revert=NumberedRun(OTHER), old_tests_control=FAIL, old_tests_revert=FAIL),
            "inconclusive",
            "in another way",
            True,
        ),
        (replace(VERIFY, revert=NumberedRun(PASS), canary=FAIL), "inconclusive", "something else", True),
        (
            replace(VERIFY, revert=NumberedRun(PASS), canary=FAIL, changes=WITH_TESTS),
            "inconclusive",
            "stayed in place: test_t.py",
            False,
        ),
        (replace(VERIFY, revert=NumberedRun(PASS), canary=PASS), "inconclusive", "never runs", True),
        (
            replace(VERIFY, revert=NumberedRun(PASS), canary=PASS, other_code=(STALE_BUILD,)),
            "inconclusive",
            "stale build in dist/",
            True,
        ),
        (replace(VERIFY, changes=Changes()), "inconclusive", "outside it", True),
        (replace(VERIFY, changes=Changes(tests=("test_t.py",))), "inconclusive", "not a fix", False),
        (replace(VERIFY, changes=Changes(tests=("pytest.ini",))), "inconclusive", "settings", True),
        (replace(VERIFY, changes=Changes(others=("b.py",))), "inconclusive", "--only", False),
        (claiming(VERIFY, reproduction=replace(COMMAND, once=True)), "inconclusive", "side effects", True),
        (replace(PROVE, revert=NumberedRun(PASS)), "inconclusive", "went away by itself", True),
        (replace(PROVE, control=FAIL), "inconclusive", "failed on the next run", True),
        (replace(PROVE, revert=NumberedRun(OTHER)), "inconclusive", "in another way", True),
    ],
)
def test_revert(seen, verdict, words, observed):
    assert_decides(seen, verdict, "revert", words)
    assert checks.decide(seen).observed == observed


def test_a_message_that_varies_is_the_same_failure_only_on_the_same_tree():
    first, second = exited(1, "ValueError: 17"), exited(1, "ValueError: 42")
    script = {"green": NumberedRun(exited(0)), "control": exited(0), "revert": NumberedRun(second)}
    assert checks.decide(replace(PROVE, red_runs=RedRuns(first), **script)).verdict.value == "proved"
    recorded = claiming(replace(VERIFY, **script), red=Red("old", ending(first)))
    assert checks.decide(recorded).verdict.value == "inconclusive"


BROKEN = ran(bug="passed", a="failed KeyError")
CRASH, ZERO = exited(2, "Error: boom"), ending(exited(0))


@pytest.mark.parametrize(
    ("runs", "verdict", "words", "caveats"),
    [
        (suite(BROKEN, {"a": "passed"}), "regressed", "Passed before and not now: test_t.py::a.", ()),
        (suite(BROKEN, {"a": "failed KeyError"}), "proved", "before the fix too (1, 1 with KeyError)", ()),
        (suite(BROKEN, {"a": "failed OSError"}), "proved", "another way now: test_t.py::a", ()),
        (suite(BROKEN, {"a": "passed"}, flaky={"test_t.py::a"}), "proved", "Flaky", ()),
        (suite(BROKEN), "proved", "New and failing: test_t.py::a", ()),
        (suite(BROKEN, broken_new_tests={"test_t.py::a"}), "regressed", "test_t.py::a", ()),
        (suite(replace(BROKEN, complete=False), {"b": "passed"}), "regressed", "test_t.py::b", ()),
        (suite(ran(a="failed"), {"a": "failed"}), "proved", "shows nothing", ("no_suite",)),
        (suite(PASS, is_narrowed=True), "proved", "1 test passes", ("suite_narrowed",)),
        (suite(exited(0)), "proved", "only the exit code", ()),
        (suite(exited(0, expected_runner="jest")), "proved", "only the exit code", ("suite_weak",)),
        (suite(CRASH, baseline_ending=ZERO), "regressed", "by its exit code", ()),
        (suite(HANG, baseline_ending=ZERO), "regressed", "hangs", ()),
        (suite(CRASH, baseline_ending=ZERO, passed_on_retry=True), "proved", "flaky", ()),
        (suite(CRASH, baseline_ending=ending(CRASH)), "proved", "the same way", ("no_suite",)),
        (suite(CRASH, baseline_ending=ending(exited(1, "Error: x"))), "inconclusive", "another way", ()),
        (suite(HANG, baseline_ending=ending(HANG)), "inconclusive", "stopped after", ()),
        (suite(MISSING, baseline_ending=ending(MISSING)), "inconclusive", "runs no test", ()),
    ],
)
def test_suite(runs, verdict, words, caveats):
    seen = replace(VERIFY, suite=runs)
    assert_decides(seen, verdict, "suite", words)
    assert checks.decide(seen).caveat_names == caveats


OLD = {"a": "failed KeyError", "b": "failed KeyError"}
ONE_OLD = replace(VERIFY, suite=suite(BROKEN, {"a": "failed KeyError"}))


@pytest.mark.parametrize(
    ("seen", "words"),
    [
        (replace(VERIFY, suite=suite(ran(bug="passed", **OLD), OLD)), "2 of the 3 tests"),
        (replace(ONE_OLD, changes=Changes(("app/migrations/2.py",))), "has a migration"),
        (
            replace(ONE_OLD, changes=Changes(("uv.lock",)), edits=(Edit("uv.lock", b"1", b"2"),)),
            "same packages",
        ),
    ],
)
def test_failures_on_both_sides_that_weaken_the_suite(seen, words):
    proof = checks.decide(seen)
    assert (proof.verdict.value, proof.caveat_names) == ("proved", ("suite_weak",))
    assert words in proof.caveats[0].detail


def test_the_worst_of_several_suites_decides():
    seen = replace(VERIFY, other_suites=(suite(BROKEN, {"a": "passed"}),))
    assert_decides(seen, "regressed", "suite", "test_t.py::a")


@pytest.mark.parametrize(
    ("seen", "verdict"),
    [
        (replace(VERIFY, green=NumberedRun(exited(7))), "inconclusive"),
        (replace(VERIFY, green=NumberedRun(exited(1, "Error: connect ECONNREFUSED"))), "inconclusive"),
        (
            claiming(replace(VERIFY, green=NumberedRun(exited(7))), red=Red("old", ending(exited(7)))),
            "not_fixed",
        ),
        (replace(VERIFY, green=NumberedRun(FAIL), canary=FAIL, other_code=(STALE_BUILD,)), "inconclusive"),
        (replace(VERIFY, green=NumberedRun(FAIL), canary=OTHER, other_code=(STALE_BUILD,)), "not_fixed"),
    ],
)
def test_not_fixed_is_said_only_of_a_run_that_reached_the_fix(seen, verdict):
    assert (checks.decide(seen).verdict.value, checks.decide(seen).observed) == (verdict, False)


def test_no_suite_is_a_caveat_only_where_it_would_have_run():
    seen = claiming(replace(VERIFY, suite=None), options=Options(no_suite="slow"))
    assert (checks.decide(seen).verdict.value, checks.decide(seen).caveat_names) == ("proved", ("no_suite",))
    assert checks.decide(replace(seen, green=NumberedRun(FAIL))).caveats == ()


def test_a_reproduction_whose_runner_gave_no_results_is_a_caveat():
    silent = exited(0, expected_runner="pytest")
    seen = replace(
        PROVE, red_runs=RedRuns(CRASH), green=NumberedRun(silent), control=silent, revert=NumberedRun(CRASH)
    )
    assert (checks.decide(seen).verdict.value, checks.decide(seen).caveat_names) == (
        "proved",
        ("suite_weak",),
    )


def test_leftovers_only_warn():
    seen = replace(VERIFY, leftovers=(Leftover("calc.py", 2, "breakpoint()"),))
    assert_decides(seen, "proved", "leftovers", "calc.py:2")


def test_an_edit_while_the_proof_ran_voids_it():
    seen = replace(VERIFY, edited_meanwhile=("calc.py",))
    assert_decides(seen, "inconclusive", "green", "calc.py changed")
    assert not checks.decide(seen).observed


def test_a_file_that_runs_write_is_no_part_of_the_fix():
    proof = checks.decide(replace(VERIFY, changes=Changes(("calc.py", "run.log")), written={"run.log"}))
    assert (proof.fix_files, proof.written) == (("calc.py",), ("run.log",))


@pytest.mark.parametrize(
    ("path", "caveats"), [("shop/ab_test.py", ()), ("tests/helpers.py", ("tests_changed",))]
)
def test_a_file_that_only_made_source_is_pointed_out(path, caveats):
    edit = replace(VERIFY.claim.roles, sources=(path,)).applied_to(Edit(path, b"A = 1\n", b"A = 2\n"))
    proof = checks.decide(replace(VERIFY, changes=Changes((path,)), edits=(edit,)))
    assert (proof.verdict.value, proof.caveat_names) == ("proved", caveats)
    assert path in proof.warnings[0]


def test_a_suite_that_showed_nothing_is_the_next_thing_to_mend():
    seen = replace(VERIFY, suite=suite(CRASH, baseline_ending=ending(CRASH)))
    assert "--suite CMD" in suite_advice(checks.decide(seen))
    assert suite_advice(checks.decide(VERIFY)) == ""


@pytest.mark.parametrize(
    ("test", "group"),
    [
        ("tests/test_a.py::Sums::test_add[1]", "tests/test_a.py"),
        ("src/a.test.ts > sums > adds", "src/a.test.ts"),
        ("shop.tests.test_a.Sums.test_add", "shop.tests.test_a.Sums"),
        ("sums adds", "sums adds"),
    ],
)
def test_many_tests_are_declared_by_their_groups(test, group):
    assert (group_of(test), is_named(test, [group])) == (group, True)
