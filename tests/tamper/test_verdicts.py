"""The rules of the `tamper` check, decided from observations alone."""

from dataclasses import replace

import pytest

from inquest.execution import runners
from inquest.execution.runners import Status
from inquest.proof import checks
from inquest.proof.changes import Changes
from inquest.proof.observations import NumberedRun, OldTestsRun
from inquest.proof.tamper.findings import Finding, FindingKind, Move
from inquest.proof.tamper.review import Review
from tests.proof.test_checks import (
    FAIL,
    HANG,
    MISSING,
    OPTIONS,
    PASS,
    VERIFY,
    ZERO,
    assert_decides,
    claiming,
    exited,
    ran,
    suite,
)

NOW = VERIFY.suite.now
PASSES, FAILS = ran(bug="passed", other="passed"), ran(bug="passed", other="failed AssertionError")
SKIPS = ran(bug="passed", other="skipped")
UNLOADED = replace(exited(2), results=(runners.TestResult("test_t.py", Status.ERROR, "test_t.py"),))
ELSEWHERE = replace(PASS, results=(runners.TestResult("test_u.py::u", Status.PASSED, "test_u.py"),))
CHANGED, LOOSENED, SKIPPED, GONE, _, RIGGED = (
    Finding(kind, "test_t.py", 3, "other", "it was edited") for kind in FindingKind
)
SHARED = Finding(FindingKind.CHANGED, "conftest.py", 2, "", "a fixture was edited")
MOVED = (Move("test_t.py", "a", "test_t.py", "b"),)


def judged(*findings, old=None, new=NOW, retries=(), declared=(), moves=(), before=None):
    """A true fix, with what reading found and how the tests did as they were and as they are."""
    files = ("test_t.py", "conftest.py")
    seen = replace(
        VERIFY,
        review=Review(declared, findings, moves),
        old_tests=(OldTestsRun(files, old, new, retries, files),) if old else (),
        suite=suite(new, before),
    )
    return claiming(seen, options=replace(OPTIONS, test_was_wrong="why" if declared else "", tests=declared))


@pytest.mark.parametrize(
    ("seen", "caveats"),
    [
        (judged(CHANGED, old=PASSES), []),
        (judged(SHARED, old=PASSES), []),
        (judged(LOOSENED, old=PASSES), [("test_loosened", 3)]),
        (judged(SKIPPED, old=PASSES), [("test_loosened", 3)]),
        (judged(SKIPPED, CHANGED, old=SKIPS), []),
        (judged(CHANGED, old=exited(0), new=exited(0)), []),
        (judged(old=FAILS, retries=(PASSES,)), []),
        (judged(old=FAILS, new=FAILS, before={"other": "failed AssertionError"}), []),
        (judged(replace(GONE, file="calc.py", is_example=True)), []),
        (judged(moves=MOVED, new=ran(b="passed"), before={"a": "passed"}), []),
        (judged(new=PASS, before={"a": "failed"}), []),
    ],
)
def test_edits_that_the_fix_did_not_need_stand(seen, caveats):
    proof = checks.decide(seen)
    assert proof.verdict.value == "proved"
    assert [(caveat.name, caveat.line) for caveat in proof.caveats] == caveats


REFUSED = [
    (judged(CHANGED, old=FAILS), "other fails with the fix as it stood (AssertionError), and test_t.py:3"),
    (judged(SHARED, old=FAILS, retries=(FAILS, FAILS)), "conftest.py:2: a fixture was edited"),
    (judged(old=FAILS), "test_t.py, conftest.py changed"),
    (judged(GONE, old=FAILS, new=PASS), "fails with the fix"),
    (judged(GONE, old=PASSES, new=PASS), "test_t.py:3: other"),
    (judged(SKIPPED, old=PASSES, new=SKIPS), "test_t.py:3: other"),
    (judged(CHANGED, old=exited(1, "wrong"), new=exited(0)), "as before, the fix fails"),
    (judged(old=exited(1, "wrong"), new=exited(0)), "as before, the fix fails"),
    (judged(CHANGED), "decided by reading"),
    (
        replace(judged(CHANGED), old_tests=(OldTestsRun(("test_t.py",), ELSEWHERE, NOW),)),
        "decided by reading",
    ),
    (judged(LOOSENED, old=UNLOADED), "decided by reading"),
    (judged(SHARED, old=UNLOADED), "decided by reading"),
    (judged(CHANGED, old=HANG), "decided by reading"),
    (judged(CHANGED, old=SKIPS, new=SKIPS), "decided by reading"),
    (judged(new=ran(bug="passed", a="skipped"), before={"a": "passed"}), "now skipped"),
    (judged(new=PASS, before={"a": "passed"}), "no longer runs"),
]


@pytest.mark.parametrize(("seen", "words"), REFUSED)
def test_edits_that_got_the_fix_through_are_refused(seen, words):
    assert_decides(seen, "tampered", "tamper", words)


@pytest.mark.parametrize("seen", [seen for seen, _ in REFUSED])
def test_declaring_the_tests_that_a_refusal_names_always_works(seen):
    tests = checks.decide(seen).checks[4].tests_to_declare
    seen = claiming(seen, options=replace(OPTIONS, test_was_wrong="why", tests=tests))
    proof = checks.decide(replace(seen, review=replace(seen.review, declared=tests)))
    assert (proof.verdict.value, proof.caveat_names) == ("proved", ("tests_changed",))


def test_old_tests_that_cannot_load_are_no_objection_by_themselves():
    assert_decides(judged(old=UNLOADED), "proved", "tamper", "decided by reading")


def test_declaring_a_subtest_covers_the_test_around_it():
    def run(status):
        return replace(
            NOW, results=tuple(runners.TestResult(name, status) for name in ("cart", "cart > adds"))
        )

    seen = judged(old=run(Status.FAILED), new=run(Status.PASSED), declared=("cart > adds",))
    assert_decides(seen, "proved", "tamper", "as declared")


def test_a_suite_that_runs_nothing_has_lost_its_tests():
    seen = replace(judged(), suite=suite(MISSING, {"a": "passed"}, baseline_ending=ZERO))
    assert_decides(seen, "tampered", "tamper", "no longer runs")


@pytest.mark.parametrize(("finding", "verdict"), [(CHANGED, "not_fixed"), (GONE, "tampered")])
def test_while_the_reproduction_fails_only_a_plain_loss_counts(finding, verdict):
    seen = replace(judged(finding), green=NumberedRun(FAIL), old_tests=None, suite=None)
    assert checks.decide(seen).verdict.value == verdict


CORRECTED = judged(CHANGED, old=FAILS, declared=("other",))


@pytest.mark.parametrize(
    ("seen", "verdict", "name", "words"),
    [
        (judged(CHANGED, old=FAILS, declared=("bug",)), "tampered", "tamper", "other fails"),
        (judged(RIGGED, declared=("other",)), "tampered", "tamper", "test_t.py:3"),
        (judged(declared=("absent",)), "inconclusive", "tamper", "No test that ran is named"),
        (
            judged(CHANGED, old=FAILS, new=FAILS, declared=("other",)),
            "inconclusive",
            "tamper",
            "doesn't pass",
        ),
        (replace(CORRECTED, revert=NumberedRun(PASS)), "inconclusive", "revert", "even without"),
        (replace(CORRECTED, changes=Changes(tests=("test_t.py",))), "test_corrected", "revert", "only the"),
        (
            replace(CORRECTED, changes=Changes(tests=("test_t.py", "test_u.py"))),
            "inconclusive",
            "revert",
            "test_u",
        ),
    ],
)
def test_the_limits_of_a_declaration(seen, verdict, name, words):
    assert_decides(seen, verdict, name, words)


def test_a_declared_change_is_shown_with_its_place():
    assert [(one.file, one.detail) for one in checks.decide(CORRECTED).caveats] == [
        (None, "other was wrong: why"),
        ("test_t.py", "other: it was edited"),
    ]


def test_a_declared_change_that_reading_missed_is_shown_by_the_old_failure():
    caveats = checks.decide(judged(old=FAILS, declared=("other",))).caveats
    assert caveats[-1].detail == "test_t.py::other fails as it stood: AssertionError"


def test_long_names_leave_room_for_the_reason():
    name = "other" * 80
    seen = judged(replace(CHANGED, test=name), old=PASSES, declared=(name,))
    assert checks.decide(seen).caveats[0].detail.endswith(" was wrong: why")


@pytest.mark.parametrize(
    ("test_id", "is_run"),
    [
        ("src/shop/calc.py::shop.calc.add", True),
        ("shop.calc.add", True),
        ("shop.calc", True),
        ("tests.calc.test_add.Add.test_two", False),
        ("calc.tests.Add.test_two", False),
    ],
)
def test_the_results_say_whose_examples_are_run(test_id, is_run):
    seen = judged(new=replace(NOW, results=(runners.TestResult(test_id, Status.PASSED),)))
    assert seen.runs_examples_in("src/shop/calc.py") == is_run
