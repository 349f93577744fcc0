"""Whether a case may close, with what assurance, and the six fields of its lesson."""

from __future__ import annotations

from dataclasses import dataclass

from inquest.case import events, rules
from inquest.case.events import Assurance, Goal, HypothesisStatus
from inquest.case.state import Case
from inquest.system.errors import Refused
from inquest.system.text import listed, one_line

# A lesson is read by people. The journal keeps the rest.
_MOST_ENTRIES = 20


@dataclass(frozen=True)
class CloseRequest:
    """What `close` was given."""

    file: str
    line: int
    fix: str
    root_cause: str = ""
    hypothesis_chain: tuple[str, ...] = ()
    counter_evidence: tuple[str, ...] = ()
    verification: str = ""
    unproved: str = ""
    known_gaps: tuple[str, ...] = ()


@dataclass(frozen=True)
class LaterEdits:
    """The files edited after the proof, and after the user's confirmation. They invalidate each."""

    since_proof: tuple[str, ...] = ()
    since_confirmation: tuple[str, ...] = ()


def conclude(case: Case, request: CloseRequest, drift: LaterEdits) -> events.Closed:
    """The closing event, or a refusal that says what is missing."""
    rules.require_open(case)
    if not request.unproved:
        rules.require_answered(case)
        _require_nothing_standing(case)
    assurance = assurance_of(case, request, drift)
    # A proof that a counterexample has overturned still tells how the cause was reached.
    proof = case.proof if case.challenges.standing else case.proof_behind(assurance)
    chain = request.hypothesis_chain or _chain(case, request, proof)
    counter = request.counter_evidence or _counter_evidence(case, proof)
    verification = " ".join(filter(None, (_verification(case, request, assurance), request.verification)))
    fields = {"--hypothesis-chain": chain, "--counter-evidence": counter, "--verification": verification}
    if missing := [flag for flag, value in fields.items() if not value]:
        raise Refused(
            "incomplete_lesson",
            f"The journal can't supply {listed(missing)}, so nothing was written and the case stays open.",
            f"Run `close` again with {' '.join(f'{flag} TEXT' for flag in missing)}. Say what is true, "
            "even if that is that nothing else was checked.",
        )
    cause = request.root_cause or "; ".join(one.text for one in case.with_status(HypothesisStatus.CONFIRMED))
    earlier = case.last(events.Closed)
    cause = cause or (earlier.root_cause if earlier else "")
    return events.Closed(
        request.file,
        request.line,
        request.fix,
        cause,
        chain,
        counter,
        verification,
        assurance,
        known_gaps=request.known_gaps,
    )


def _require_nothing_standing(case: Case) -> None:
    if standing := case.challenges.standing:
        message = (
            f"A counterexample stands, so the case stays open: {listed([one.text for one in standing], 3)}."
        )
        dismiss = f"inquest challenge --dismiss {standing[0].latest.id} --why '…'"
        advice = f"Mend it and `inquest verify`, or leave it as a known gap: `{dismiss}`."
        raise Refused("counterexample_stands", message, advice)


def assurance_of(case: Case, request: CloseRequest, drift: LaterEdits) -> Assurance:
    if request.unproved or case.goal is Goal.DIAGNOSE:
        return Assurance.NONE
    earned = _earned(case.proof) if case.proof else None
    if earned and not drift.since_proof:
        return earned
    if case.confirmation and not drift.since_confirmation:
        return Assurance.USER_CONFIRMED
    if not case.reproduction:
        return Assurance.NONE
    way_out = (
        "If it can't be proved, add `--unproved 'why'` to `close`, or ask at a `human-verify` checkpoint."
    )
    if earned:
        message = f"The proof is stale: {listed(drift.since_proof)} changed after it."
        raise Refused("stale_proof", message, "`inquest verify` again, then `close`.")
    why = f"The last verdict was {case.proof.verdict}." if case.proof else "The fix has not been verified."
    raise Refused("not_proved", f"{why} The case stays open.", f"`inquest verify`. {way_out}")


def _earned(proof: events.Verified) -> Assurance | None:
    if proof.verdict == "proved":
        return Assurance.PROVED
    return Assurance.OBSERVED if proof.observed else None


def _chain(case: Case, request: CloseRequest, proof: events.Verified | None) -> tuple[str, ...]:
    ranked = [f"{one.id} ({one.status.value}): {one.text}" for one in case.hypotheses.values()]
    chain = _distinct([*(step.hypothesis for step in case.all(events.Step)), *ranked])
    if chain or not proof:
        return chain
    seen = case.reproduction.signature if case.reproduction else case.started.symptom
    return f"Reproduced: {seen}", f"Traced to {request.file}:{request.line}", f"Verdict: {proof.verdict}"


def _counter_evidence(case: Case, proof: events.Verified | None) -> tuple[str, ...]:
    found = [step.counter_evidence for step in case.all(events.Step)]
    found += [f"Ruled out: {one.text} ({one.evidence})" for one in case.with_status(HypothesisStatus.REFUTED)]
    found += [f"Counterexample: {one.text}" for one in case.challenges.standing]
    if proof:
        found += [f"revert: {check.detail}" for check in proof.checks if check.name == "revert"]
    survived = [
        f"{one.id} survived its test: {one.evidence}" for one in case.with_status(HypothesisStatus.CONFIRMED)
    ]
    return _distinct(found) or _distinct(survived)


def _verification(case: Case, request: CloseRequest, assurance: Assurance) -> str:
    if request.unproved:
        return f"Not proved: {request.unproved.rstrip('.')}."
    if case.goal is Goal.DIAGNOSE:
        return " ".join(
            f"{one.id} confirmed: {one.evidence}" for one in case.with_status(HypothesisStatus.CONFIRMED)
        )
    if assurance is Assurance.USER_CONFIRMED and case.confirmation:
        return f"Not proved by a run. Confirmed by the user: {one_line(case.confirmation.answered.text, 500)}"
    if assurance is Assurance.NONE or not case.proof:
        return ""
    headline = "Proved" if assurance is Assurance.PROVED else f"Observed, not proved ({case.proof.verdict})"
    names = case.caveats(case.proof, events.Closed("", 0, "", known_gaps=request.known_gaps))
    caveats = f", with caveats: {', '.join(names)}" if names else ""
    command = f" by `{one_line(case.reproduction.command)}`" if case.reproduction else ""
    checks = ", ".join(f"{check.name} {check.status}" for check in case.proof.checks)
    return " ".join([f"{headline}{command}{caveats}. Checks: {checks}.", *case.proof.caveat_details])


def _distinct(texts: list[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(one_line(text, 600) for text in texts if text))[-_MOST_ENTRIES:]
