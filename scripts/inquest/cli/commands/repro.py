"""`inquest repro -- CMD`"""

from __future__ import annotations

import time
from argparse import ArgumentParser, Namespace
from dataclasses import replace

from inquest.case.events import Goal, Reproduced
from inquest.cli import flags, progress, proof_flags
from inquest.cli.case_replies import case_of, case_reply
from inquest.cli.reply import Reply
from inquest.execution.signature import failure_excerpt
from inquest.proof import flakiness
from inquest.proof.model import Reproduction
from inquest.proof.runs import advice_for_invalid, why_invalid
from inquest.system.commands import Command
from inquest.system.errors import BadInput
from inquest.system.jobs import QUIET_SECONDS, Progress
from inquest.system.redaction import mask
from inquest.system.text import fenced, listed, one_line
from inquest.workflow import observed
from inquest.workflow.cases import OpenCase
from inquest.workflow.repro import ReproResult, repro

_ONLY_LOADING = (
    "It fails while loading, with an error that the case doesn't mention. That may not be the bug."
)
_CHECK_IT = "Check that this is the reported failure. If it isn't, mend the set-up and `inquest repro` again."


def configure(parser: ArgumentParser) -> None:
    proof_flags.add_reproduction(parser)
    proof_flags.add_runs(parser, "run it this often, to measure a bug that comes and goes")
    parser.add_argument("--once", action="store_true", help="it has side effects: never run it again unasked")
    parser.add_argument("--suite", type=flags.text, metavar="CMD", help="the project's tests: one shell line")
    flags.add_case(parser)
    flags.add_command(parser)


def run(args: Namespace) -> Reply:
    if args.once and args.runs > 1:
        raise BadInput("usage", "--once and --runs contradict each other.", "Give one of them.")
    command = flags.command(args)
    open_case = case_of(args)
    reproduction = proof_flags.reproduction(args, open_case.in_case_folder(command), args.once)
    suite = Command.of_line(args.suite, reproduction.command.cwd) if args.suite else None
    result = repro(open_case, reproduction, args.runs, suite, _progress())
    event = result.event
    if result.changed_outside:
        open_case.warnings.append(_outside_warning(result))
    seen = observed.keep(open_case, open_case.root, command.text, result.run.outcome)
    if result.profile:
        hot = observed.keep_profile(open_case, command.text, result.profile)
        seen = observed.Observed(
            "\n".join(filter(None, (hot.text, seen.text))), {**seen.fields, **hot.fields}
        )
    fields = {
        **seen.fields,
        "reproduced": event.reproduced,
        "failures": event.failures,
        "runs": event.runs,
        "signature": event.signature,
        "on_baseline": result.on_baseline,
        "changed_outside": result.changed_outside,
        "suite": event.suite or None,
        "output": event.output,
        "related_lessons": result.suggestions.lessons,
    }
    if not event.reproduced:
        text, following = _not_reproduced(open_case, reproduction, result)
        text = f"{text}\n{seen.text}"
        return replace(case_reply(open_case, text, fields), next=following, exit_code=1)
    reply = case_reply(open_case, _reproduced(result, seen.text, open_case.case.goal is Goal.FIX), fields)
    if result.other_code:
        warnings = [
            f"It seems to run {one.what}, where a fix wouldn't show. {one.advice}"
            for one in result.other_code
        ]
        reply = replace(reply, warnings=(*reply.warnings, *warnings))
    if result.may_be_set_up:
        return replace(reply, warnings=(*reply.warnings, _ONLY_LOADING), next=_CHECK_IT)
    return replace(reply, next=f"`inquest verify{open_case.id_flag}`") if result.on_baseline else reply


def _outside_warning(result: ReproResult) -> str:
    return (
        f"While it ran, files changed outside the project: {listed(result.changed_outside)}. "
        "`verify` runs the unfixed code again, and a copy can't contain every such write. "
        "If that could do harm, point the command at throwaway data, or run `repro` again with --once."
    )


def _progress() -> Progress:
    quiet_until = time.monotonic() + QUIET_SECONDS
    return lambda stage: progress.say(stage) if time.monotonic() > quiet_until else None


def _reproduced(result: ReproResult, seen: str, will_verify: bool) -> str:
    event = result.event
    since = "costs less" if event.measure else "passes"
    where = f" on the baseline (it {since} with the edits made since)" if result.on_baseline else ""
    rate = f" in {event.failures} of {event.runs} runs" if event.runs > 1 else ""
    lines = [f"Reproduced{where}{rate}: {event.signature}.", _output(result), seen, result.suggestions.text]
    if will_verify:
        lines += _what_verify_does(event)
    return "\n".join(filter(None, lines))


def _what_verify_does(event: Reproduced) -> list[str]:
    needed = flakiness.runs_needed(event.failures, event.runs)
    lines = [f"It comes and goes, so `verify` will want {needed} clean runs."] if needed > 1 else []
    if event.measure:
        lines.append("`verify` will compare five or more pairs of runs, without the fix and with it.")
    more = ", and any other tests of the packages that the fix concerns" if event.suite_was_found else ""
    if event.suite:
        return [
            *lines,
            f"`verify` will also try the suite `{one_line(event.suite)}`{more}. --suite CMD gives another.",
        ]
    return [*lines, "No test suite was found. If there is one, give it to `verify` with --suite CMD."]


def _not_reproduced(open_case: OpenCase, reproduction: Reproduction, result: ReproResult) -> tuple[str, str]:
    run = result.run
    reason, following = why_invalid(reproduction, run), advice_for_invalid(run)
    if not reason:
        reason = f"it exits {run.outcome.exit_code}"
        if reproduction.match:
            reason += ", with no output that fits --match"
        following = (
            "Give a command that fails because of this bug. If it shows only in the output, "
            "add --match REGEX; if it comes and goes, --runs 20. If no command can show it, fix it and "
            f"`inquest checkpoint{open_case.id_flag} --type human-verify --ask '…'`."
        )
    earlier = "The earlier reproduction stands." if open_case.case.reproduction else ""
    return "\n".join(filter(None, (f"Not reproduced: {reason}.", _output(result), earlier))), following


def _output(result: ReproResult) -> str:
    run = result.run
    message = run.failures[0].message.partition("\n")[0] if run.failures else run.outcome.matched or ""
    output = failure_excerpt(mask(run.outcome.output[-100_000:]), message, 12)
    return fenced("From its output", output) if output else ""
