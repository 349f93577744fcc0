import pytest
from hypothesis import given
from hypothesis import strategies as st

from inquest.proof import flakiness
from inquest.proof.model import CHECKS, Check, CheckStatus, Verdict, all_six, deciding_check, passed

ORDER = [
    "running",
    "tampered",
    "not_fixed",
    "not_reproduced",
    "regressed",
    "inconclusive",
    "test_corrected",
    "proved",
]


@given(st.lists(st.sampled_from(ORDER), min_size=6, max_size=6))
def test_the_verdict_is_the_first_that_applies(allowed):
    checks = [Check(name, CheckStatus.FAIL, "", Verdict(one)) for name, one in zip(CHECKS, allowed)]
    assert deciding_check(checks).allows.value == min(allowed, key=ORDER.index)


@pytest.mark.parametrize("left_out", CHECKS)
def test_a_check_that_was_never_made_prevents_a_proof(left_out):
    checks = [passed(name, "") for name in CHECKS if name != left_out]
    assert [check.name for check in all_six(checks)] == list(CHECKS)
    assert deciding_check(checks).allows is Verdict.INCONCLUSIVE


@given(st.integers(2, 500).flatmap(lambda runs: st.tuples(st.integers(1, runs - 1), st.just(runs))))
def test_the_clean_runs_are_the_fewest_that_rule_out_luck(seen):
    rate, needed = flakiness.least_rate(*seen), flakiness.runs_needed(*seen)
    assert 0 < rate < seen[0] / seen[1]
    assert (1 - rate) ** needed < 0.01 <= (1 - rate) ** (needed - 1)


def test_a_bug_that_always_shows_needs_one_clean_run():
    assert flakiness.runs_needed(1, 1) == flakiness.runs_needed(20, 20) == 1
