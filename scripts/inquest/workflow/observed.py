"""What a run showed besides its output: its stacks, its hotspots, and what its server printed."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from inquest.instruments.diagnose import diagnose, summary
from inquest.instruments.profile import ProfileResult
from inquest.instruments.profile.report import report
from inquest.instruments.stacks.report import brief_stacks, whole_stacks
from inquest.system.processes import Outcome
from inquest.system.stacks import Stack
from inquest.system.text import fenced, last_lines
from inquest.workflow import findings
from inquest.workflow.cases import OpenCase


@dataclass(frozen=True)
class Observed:
    """The part of a reply that tells it. `text` is empty when there is nothing to tell."""

    text: str = ""
    fields: dict[str, object] = field(default_factory=dict)


def keep(open_case: OpenCase | None, root: Path, checked: str, outcome: Outcome) -> Observed:
    """Record the stacks and the server's output as findings about the command `checked`."""
    stacks = keep_stacks(open_case, checked, outcome.stacks)
    if not outcome.server_output.strip():
        return stacks
    diagnosis = diagnose(outcome.server_output, root)
    short = summary(diagnosis) if diagnosis else last_lines(outcome.server_output, 3)
    finding = findings.keep(open_case, "server", checked, short, outcome.server_output.strip())
    text = fenced("From the server's output", finding.text)
    fields = {**stacks.fields, "server_output": outcome.server_output, "server_diagnosis": diagnosis}
    return Observed("\n".join(filter(None, (stacks.text, text))), fields)


def keep_stacks(open_case: OpenCase | None, checked: str, stacks: Sequence[Stack]) -> Observed:
    if not stacks:
        return Observed("", {"stacks": []})
    finding = findings.keep(open_case, "stacks", checked, brief_stacks(stacks), whole_stacks(stacks))
    return Observed(fenced("Stacks, innermost frame first", finding.text, 6000), {"stacks": stacks})


def keep_profile(open_case: OpenCase | None, checked: str, profile: ProfileResult) -> Observed:
    fields: dict[str, object] = {"hotspots": profile.hotspots}
    if profile.is_memory:
        fields["not_growing"] = profile.settled
    if not profile.hotspots:
        return Observed("", fields)
    finding = findings.keep(open_case, "profile", checked, report(profile))
    return Observed(fenced("Hotspots", finding.text, 4000), fields)
