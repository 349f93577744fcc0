"""`inquest profile [--memory] -- CMD`"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from inquest.cli import flags, server_flags
from inquest.cli.reply import Reply
from inquest.execution.workspace import Workspace
from inquest.instruments.profile import ProfileResult, profile
from inquest.system.errors import BadInput
from inquest.system.text import last_lines, one_line
from inquest.workflow import findings, observed

_SHORT_SECONDS = 0.1
_AFTER_TIME = "Read the first function and its callers: it does too much, or is called too often."
_AFTER_MEMORY = "Read where the first one's objects go, and find what still refers to them."


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--memory", action="store_true", help="show what keeps growing, in place of time")
    server_flags.add(parser)
    flags.add_case(parser)
    flags.add_command(parser)


def run(args: Namespace) -> Reply:
    root, command = flags.root(args), flags.command(args)
    open_case = findings.case_for(root, args.debug_id)
    found = profile(Workspace(root), server_flags.run_spec(args, command, open_case), args.memory)
    outcome = found.outcome
    if outcome.could_not_start and not found.hotspots:
        said = one_line(last_lines(outcome.output, 1))
        raise BadInput("cannot_run", f"The command couldn't start: {said}", "Check its name and the PATH.")
    shown = observed.keep_profile(open_case, command.text, found)
    seen = observed.keep(open_case, root, command.text, outcome)
    fields = {**seen.fields, **shown.fields, "exit_code": outcome.exit_code, "timed_out": outcome.timed_out}
    text = "\n".join(filter(None, (shown.text or "No hotspot was found.", seen.text)))
    if not found.hotspots:
        return Reply(fields, text, _without_hotspots(found), _warnings(found), exit_code=1)
    flag = "--memory" if args.memory else "--slow"
    proving = f"`inquest repro {flag} -- CMD`" if open_case else f"`inquest prove {flag} --repro CMD`"
    following = f"{_AFTER_MEMORY if args.memory else _AFTER_TIME} To prove a fix: {proving}."
    return Reply(fields, text, following, _warnings(found))


def _warnings(found: ProfileResult) -> list[str]:
    outcome = found.outcome
    if outcome.timed_out:
        return [f"It was stopped after {outcome.seconds:g} seconds, so this is of the time until then."]
    if not outcome.ok:
        return [f"It exits {outcome.exit_code}: {one_line(last_lines(outcome.output, 1)) or 'no output'}"]
    if found.hotspots and not found.is_memory and sum(one.amount for one in found.hotspots) < _SHORT_SECONDS:
        return ["The project's code ran too briefly for a sure ranking. Give it a larger input."]
    return []


def _without_hotspots(found: ProfileResult) -> str:
    if any(frame.in_project for stack in found.outcome.stacks for frame in stack.frames):
        return "Read the innermost lines of yours in the stacks."
    if not found.processes:
        return (
            "No Python or Node process could be sampled. In another language, or under `python -I`, "
            "`inquest trace --timeout 5 -- CMD` shows where it is at that moment."
        )
    if found.is_memory:
        return "Repeat the work a few thousand times. Node's buffers and C's own allocations are not seen."
    return (
        "Give it a larger input. If it runs in a server, start that with --serve. Node's waiting is not seen."
    )
