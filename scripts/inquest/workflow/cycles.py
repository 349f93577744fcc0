"""Beginning and ending a debugger's cycle. Each reply tells the manager the one thing to do next."""

from __future__ import annotations

from inquest.case import cycles, events
from inquest.case.cycles import ManagerAction
from inquest.case.state import Case
from inquest.case.views.state_file import specialist_hint
from inquest.system import settings
from inquest.workflow.cases import OpenCase


def begin(open_case: OpenCase) -> None:
    """Begin a cycle. One that was never ended, because its debugger or manager died, still counts."""
    lost = [events.CycleEnded(cycles.NO_REPORT)]
    if open_case.case.in_cycle and open_case.case.out_of_cycles:
        open_case.record(*lost)
    open_case.decide(lambda case: [*(lost if case.in_cycle else []), events.CycleBegan()])


def end(open_case: OpenCase, claimed: str) -> None:
    def take(case: Case) -> list[events.Event]:
        returned = cycles.judge_return(case, claimed)
        open_case.warnings += filter(None, [returned.warning])
        return [events.CycleEnded(returned.kind)]

    open_case.decide(take)


def debugger_prompt(open_case: OpenCase) -> str:
    return f"Run `inquest brief --debug-id {open_case.case.debug_id}` in {open_case.root}."


def instruction(open_case: OpenCase, *, just_begun: bool = False) -> str:
    own = f"--debug-id {open_case.case.debug_id}"
    report = f"`inquest report {own}`"
    action = cycles.action_of(open_case.case)
    if action is ManagerAction.WAIT and not just_begun:
        end = f"`inquest cycle end {own} --return {cycles.NO_REPORT}`"
        return f"A debugger was sent out and never came back. Unless it is yours and still running: {end}."
    if action is ManagerAction.WAIT:
        return (
            f'Send the agent `inquest:debugger` just this: "{debugger_prompt(open_case)}" '
            f"When it is back, `inquest cycle end {own} --return KIND`, with its report's heading as KIND, "
            f"or {cycles.NO_REPORT} if it gave none."
        )
    if action is ManagerAction.ASK_USER:
        return (
            f"The user must answer the checkpoint in {report}. An agent hands that report back and ends. "
            f"The main conversation asks them, runs `inquest answer {own} 'their words'`, and carries on."
        )
    if action is ManagerAction.REVIEW:
        again = f"If that asks for this again, end with the output of {report}."
        return f"{_review(open_case, own)} Then `inquest cycle next {own}`. {again}"
    return (
        f"`inquest cycle begin {own}`"
        if action is ManagerAction.BEGIN
        else f"End with the output of {report}."
    )


def _review(open_case: OpenCase, own: str) -> str:
    hint = specialist_hint(open_case.case)
    if skill := settings.load(open_case.root).specialists.get(hint):
        return f"Review the fix with the skill `{skill}`, and store that with `inquest review {own} 'TEXT'`."
    told = f"Challenge case {open_case.case.debug_id} in {open_case.root}."
    return f'Send the agent `inquest:specialist` just this: "{told}"'
