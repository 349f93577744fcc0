"""The investigation's record: steps, hypotheses and experiments."""

from __future__ import annotations

from dataclasses import replace

from inquest.case import events, rules
from inquest.case.echoes import refuted_echo
from inquest.case.events import Fate
from inquest.case.evidence import evidence_of
from inquest.case.state import Hypothesis
from inquest.lessons import friction
from inquest.system import processes
from inquest.system.commands import Command
from inquest.system.text import last_lines, one_line
from inquest.workflow.cases import Handle


def step(handle: Handle, noted: events.Step, friction_note: str) -> bool:
    """Record the step. True when it also left a friction note."""
    _point_out_echo(handle, noted.hypothesis)
    handle.record(noted)
    if not noted.friction:
        return False
    try:
        friction.write(handle.root, friction_note or noted.action, "step", handle.case.debug_id)
    except OSError as error:
        handle.warnings.append(f"The step is recorded, but its friction note is not: {error.strerror}.")
        return False
    return True


def propose(handle: Handle, proposed: events.Proposed) -> Hypothesis:
    _point_out_echo(handle, proposed.text)
    handle.decide(lambda case: [replace(proposed, id=case.next_hypothesis_id)])
    return list(handle.case.hypotheses.values())[-1]


def judge(handle: Handle, name: str, fate: Fate, evidence: str) -> Hypothesis:
    hypothesis = rules.hypothesis_named(handle.case, name)
    handle.record(events.Judged(hypothesis.id, fate, evidence))
    return handle.case.hypotheses[hypothesis.id]


def experiment(handle: Handle, command: Command, timeout: float) -> tuple[processes.Outcome, str]:
    """Run the command and record what it printed. Returns the evidence's id too."""
    rules.require_open(handle.case)
    outcome = processes.run(handle.situate(command), timeout=timeout, log=handle.new_log("run"))
    found = f"timed out after {timeout:g} s\n" * outcome.timed_out + last_lines(outcome.output, 30)
    handle.record(events.Captured("run", command.text, found, handle.short(outcome.log), outcome.exit_code))
    return outcome, evidence_of(handle.case)[-1].id


def _point_out_echo(handle: Handle, text: str) -> None:
    if echo := refuted_echo(handle.case, text):
        handle.warnings.append(
            f"This looks like {echo.id} ({one_line(echo.text, 100)}), which was refuted: "
            f"{one_line(echo.evidence).rstrip('.')}. Test it again only with new evidence."
        )
