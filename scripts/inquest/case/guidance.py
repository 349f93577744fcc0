"""What to do next in a case: the sentence after `Next:`."""

from __future__ import annotations

from inquest.case import events
from inquest.case.events import CheckpointType, Goal, HypothesisStatus
from inquest.case.state import Case

CLOSE = "close --root-cause-file FILE --root-cause-line N --root-cause 'why' --fix 'what'"


def next_step(case: Case, named: bool = False, is_stale: bool = False) -> str:
    """The sentence that says what to run next. With `named`, each command carries the case's id.

    `is_stale` says that files changed after the proof or the user's confirmation, so `close` would refuse.
    """
    closing = _stale(case) if is_stale else _closing(case)
    sentence = _ended(case) or _waiting(case) or _standing(case) or closing or _working(case)
    return sentence.format(id=f" --debug-id {case.debug_id}" if named else "", own=case.debug_id)


def _ended(case: Case) -> str:
    if case.is_open:
        return ""
    if case.in_cycle:
        return "A debugger ends here, with the output of `inquest report --debug-id {own}`."
    if case.is_diagnosed:
        return "Tell the user the cause. To fix it: `inquest resume --debug-id {own} --goal find_and_fix`."
    if case.closed:
        return "Tell the user the cause, the fix, its checks and any known gap, as in `inquest report{id}`."
    return "Tell the user what was ruled out and what remains. `inquest report{id}` has it in full."


def _waiting(case: Case) -> str:
    if not case.checkpoint:
        return ""
    if case.in_cycle:
        return (
            "A debugger ends here, with the output of `inquest report --debug-id {own}`. "
            "Whoever talks to the user asks them, then runs `inquest answer{id} 'their words'`."
        )
    verdict = " --confirmed` (or `--rejected`)" if case.checkpoint.type is CheckpointType.VERIFY else "`"
    return f"Put the question to the user and wait. Then `inquest answer{{id}} 'their words'{verdict}."


def is_ready_to_close(case: Case) -> bool:
    """Whether the journal holds a proof or a confirmation that `close` can rest on."""
    return case.is_open and case.goal is Goal.FIX and bool(_closing(case))


def _standing(case: Case) -> str:
    if not case.challenges.standing:
        return ""
    name = case.challenges.standing[0].latest.id
    return (
        f"Mend the counterexample {name}, add it to the project's tests, then `inquest verify{{id}}`. "
        f"If it is wrong or out of scope: `inquest challenge{{id}} --dismiss {name} --why '…'`."
    )


def _closing(case: Case) -> str:
    close = CLOSE.replace("close", "inquest close{id}")
    if case.goal is Goal.DIAGNOSE:
        return (
            f"`{close}`, with the suggested direction as the fix."
            if case.with_status(HypothesisStatus.CONFIRMED)
            else ""
        )
    latest = case.latest_of(events.Verified, events.Answered, events.Undone)
    if isinstance(latest, events.Undone) and (
        not case.proof or set(latest.paths) & set(case.proof.fix_files)
    ):
        return ""
    if isinstance(latest, events.Answered) and latest.confirmed is False:
        return ""
    # In a cycle, the manager sends the challenger once the debugger has closed the case.
    if case.proof and case.proof.verdict == "proved" and case.awaits_challenge and not case.in_cycle:
        return (
            "Unless the fix is plain at sight (a typo, a constant, an import), send the agent "
            '`inquest:specialist` just this: "Challenge case {own}." With no agent to send, '
            f"try to break it yourself: `inquest challenge{{id}} --claim '…' -- CMD`. Then `{close}`"
        )
    if case.proof and case.proof.verdict in ("proved", "test_corrected"):
        return f"`{close}`"
    if case.confirmation:
        return f"`{close}`" if case.hypotheses else f"`{close} --hypothesis-chain '…' --counter-evidence '…'`"
    return ""


def _stale(case: Case) -> str:
    if case.reproduction:
        return "Files changed after the fix was checked. With the fix in place, `inquest verify{id}` again."
    return (
        "Files changed after the user confirmed the fix. "
        "Ask again: `inquest checkpoint{id} --type human-verify --ask '…'`."
    )


def _working(case: Case) -> str:
    for tested in case.with_status(HypothesisStatus.TESTING):
        judge = f"`inquest hypothesis confirm {tested.id}{{id}} --evidence '…'`, or `refute` it."
        if isinstance(case.latest_of(events.Judged, events.Captured), events.Captured):
            return f"If that settles {tested.id}: {judge}"
        return f"Run one experiment that could refute {tested.id} (`inquest run{{id}} -- CMD`), then {judge}"
    if not (case.reproduction or case.hypotheses or case.last(events.Closed) or case.decisions):
        return _reproduce(case)
    if case.ranking and not case.with_status(HypothesisStatus.CONFIRMED):
        return f"`inquest hypothesis test {case.ranking[0].id}{{id}}`"
    add = "`inquest hypothesis add{id} 'a cause that can be tested'`"
    if case.goal is Goal.DIAGNOSE:
        return f"Read the code that it runs, then {add}. Edit no source."
    if not case.reproduction:
        return _reproduce(case)
    if case.hypotheses and not case.with_status(HypothesisStatus.CONFIRMED):
        return f"All hypotheses so far are refuted. Read the evidence again, then {add}."
    unsure = "" if case.hypotheses else f" If the cause isn't plain yet, {add}."
    return f"Fix the cause, then `inquest verify{{id}}`.{unsure}"


def _reproduce(case: Case) -> str:
    what = "a new failing test" if case.started.tdd else "a command that fails because of this bug"
    otherwise = (
        "`inquest hypothesis add{id} '…'`"
        if case.goal is Goal.DIAGNOSE
        else "fix it and `inquest checkpoint{id} --type human-verify --ask '…'`"
    )
    return f"`inquest repro{{id}} -- CMD`, with {what}. If no command can show it, {otherwise}."
