"""The investigation's record: steps, hypotheses and experiments."""

from __future__ import annotations

from dataclasses import replace

from inquest.case import events, rules
from inquest.case.duplicates import refuted_duplicate
from inquest.case.events import HypothesisStatus
from inquest.case.evidence import evidence_of
from inquest.case.state import Hypothesis
from inquest.execution.workspace import RunSpec, Workspace
from inquest.instruments.stacks import run_with_stacks
from inquest.lessons import friction
from inquest.system import processes
from inquest.system.text import last_lines, one_line
from inquest.workflow.cases import OpenCase


def step(open_case: OpenCase, noted: events.Step, friction_note: str) -> bool:
    """Record the step. True when it also left a friction note."""
    _warn_if_refuted_before(open_case, noted.hypothesis)
    open_case.record(noted)
    if not noted.friction:
        return False
    try:
        friction.write(open_case.root, friction_note or noted.action, "step", open_case.case.debug_id)
    except OSError as error:
        open_case.warnings.append(f"The step is recorded, but its friction note is not: {error.strerror}.")
        return False
    return True


def propose(open_case: OpenCase, proposed: events.Proposed) -> Hypothesis:
    _warn_if_refuted_before(open_case, proposed.text)
    open_case.decide(lambda case: [replace(proposed, id=case.next_hypothesis_id)])
    return list(open_case.case.hypotheses.values())[-1]


def judge(open_case: OpenCase, name: str, status: HypothesisStatus, evidence: str) -> Hypothesis:
    hypothesis = rules.hypothesis_named(open_case.case, name)
    open_case.record(events.Judged(hypothesis.id, status, evidence))
    return open_case.case.hypotheses[hypothesis.id]


def experiment(open_case: OpenCase, spec: RunSpec) -> tuple[processes.Outcome, str]:
    """Run the command and record what it printed. Returns the evidence's id too."""
    rules.require_open(open_case.case)
    log = open_case.new_log("run")
    outcome = run_with_stacks(Workspace(open_case.root), spec, log=log, read_tests=False).outcome
    found = last_lines(outcome.output, 30)
    if outcome.timed_out:
        found = f"timed out after {spec.timeout:g} s\n{found}"
    open_case.record(
        events.Captured("run", spec.command.text, found, open_case.short(outcome.log), outcome.exit_code)
    )
    return outcome, evidence_of(open_case.case)[-1].id


def _warn_if_refuted_before(open_case: OpenCase, text: str) -> None:
    if refuted := refuted_duplicate(open_case.case, text):
        open_case.warnings.append(
            f"This looks like {refuted.id} ({one_line(refuted.text, 100)}), which was refuted: "
            f"{one_line(refuted.evidence).rstrip('.')}. Test it again only with new evidence."
        )
