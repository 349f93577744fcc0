"""What a run showed besides its output: its stacks, hotspots, pages' errors and server's output."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from inquest.instruments.diagnose import diagnose, summary
from inquest.instruments.pages import evidence_lines
from inquest.instruments.profile import ProfileResult
from inquest.instruments.profile.report import report
from inquest.instruments.stacks.report import brief_stacks, whole_stacks
from inquest.system.pages import PageEvidence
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
    """Record the stacks, the pages' errors and the server's output as findings about `checked`."""
    parts = (
        keep_stacks(open_case, checked, outcome.stacks),
        _keep_pages(open_case, checked, outcome.pages),
        keep_server(open_case, root, checked, outcome.server_output),
    )
    fields = {name: value for part in parts for name, value in part.fields.items()}
    return Observed("\n".join(part.text for part in parts if part.text), fields)


def _keep_pages(open_case: OpenCase | None, checked: str, pages: PageEvidence) -> Observed:
    if not (lines := evidence_lines(pages)):
        unwatched = [why for why in pages.unwatched if "setup --browser" in why]
        return Observed("".join(f"A browser ran, but {why}." for why in unwatched))
    finding = findings.keep(open_case, "page", checked, "\n".join(evidence_lines(pages, 3)), "\n".join(lines))
    fields: dict[str, object] = {"errors": pages.errors, "requests": pages.requests}
    return Observed(fenced("Seen in the browser", finding.text, 4000), fields)


def keep_server(open_case: OpenCase | None, root: Path, checked: str, output: str) -> Observed:
    if not output.strip():
        return Observed()
    diagnosis = diagnose(output, root)
    short = summary(diagnosis) if diagnosis else last_lines(output, 3)
    finding = findings.keep(open_case, "server", checked, short, output.strip())
    text = fenced("From the server's output", finding.text)
    return Observed(text, {"server_output": output, "server_diagnosis": diagnosis})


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
