"""Which of a conversation's cases belong to the main conversation, and which to a subagent."""

from __future__ import annotations

from inquest.case import events
from inquest.case.state import Case
from inquest.host.transcripts.invocations import Invocation, invocations
from inquest.workflow.cases import OpenCase
from inquest.workflow.selection import all_cases

DEBUGGER = "inquest:debugger"
_REVIEWERS = ("inquest:specialist", "inquest:reviewer")


def investigates(agent_type: str) -> bool:
    """Whether this type of agent takes over a case. One that only reviews leaves it with its owner."""
    return agent_type not in _REVIEWERS


def is_delegated(case: Case) -> bool:
    """Whether subagents have the case. The main conversation takes it back with `resume`."""
    latest = case.latest_of(events.Delegated, events.Resumed)
    return case.in_cycle or isinstance(latest, events.Delegated) or (bool(case.started.batch) and not latest)


def cases_of(agent: str, open_cases: list[OpenCase]) -> list[OpenCase]:
    return [one for one in open_cases if events.Delegated(agent) in one.case.all(events.Delegated)]


def cases_being_edited(agent: str, agent_type: str, open_cases: list[OpenCase]) -> list[OpenCase]:
    """The cases that this agent ("" for the main conversation) may be editing for."""
    if agent and (own := cases_of(agent, open_cases)):
        return own
    if agent and agent_type == DEBUGGER:  # It has run no command yet, so its case is one that nobody took.
        untaken = [one for one in open_cases if not _is_taken(one.case)]
        return [one for one in untaken if one.case.in_cycle] or untaken
    return [one for one in open_cases if not is_delegated(one.case)]


def record_delegation(agent: str, line: str, output: str, open_cases: list[OpenCase]) -> None:
    """Record the case that a subagent's command started or, if the agent has none yet, worked on."""
    for invocation in invocations(line):
        own = cases_of(agent, open_cases)
        if invocation.command == "start":
            taken = [one for one in open_cases if one.case.debug_id in output][-1:]
        elif invocation.command == "resume" or (
            not own and (invocation.writes or invocation.command == "brief")
        ):
            taken = _case_meant(invocation, open_cases)
        else:
            continue
        for open_case in taken:
            if open_case.case.latest_of(events.Delegated, events.Resumed) != events.Delegated(agent):
                open_case.record(events.Delegated(agent))


def command_objection(agent: str, line: str, open_cases: list[OpenCase]) -> str:
    """Why this subagent may not run the line, or ""."""
    named = [
        one
        for call in invocations(line)
        if call.writes and call.case
        for one in _case_meant(call, open_cases)
    ]
    others = [one for one in named if is_delegated(one.case) and not cases_of(agent, [one])]
    own = others and (cases_of(agent, open_cases) or cases_of(agent, all_cases(others[0].root)[0]))
    if not own:
        return ""
    return (
        f"{others[0].case.debug_id} is another agent's case, and yours is {own[-1].case.debug_id}. "
        f"Use `--debug-id {own[-1].case.debug_id}`. Put findings about the other in your report."
    )


def reported_case(agent: str, message: str, open_cases: list[OpenCase]) -> OpenCase | None:
    """The open case that a debugger's last message is about, where that is certain."""
    if not open_cases:
        return None
    every = {one.case.debug_id: one for one in (*all_cases(open_cases[0].root)[0], *open_cases)}
    known = cases_of(agent, list(every.values())) or [one for name, one in every.items() if name in message]
    candidates = known or cases_being_edited(agent, DEBUGGER, open_cases)
    return candidates[0] if len(candidates) == 1 else None


def _is_taken(case: Case) -> bool:
    return isinstance(case.latest_of(events.Delegated, events.CycleBegan, events.Resumed), events.Delegated)


def _case_meant(invocation: Invocation, open_cases: list[OpenCase]) -> list[OpenCase]:
    if not invocation.case:
        return open_cases if len(open_cases) == 1 else []
    return [
        one for one in open_cases if invocation.case.lower() in (one.case.debug_id, one.case.started.slug)
    ]
