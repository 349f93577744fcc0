"""`inquest challenge --claim TEXT -- CMD`"""

from __future__ import annotations

import shlex
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from typing import Any

from inquest.case.challenges import ChallengeState
from inquest.cli import flags, proof_flags
from inquest.cli.case_replies import case_reply
from inquest.cli.reply import Reply
from inquest.proof.checks.challenge import compared_lines
from inquest.proof.model import ChallengeResult
from inquest.system.errors import BadInput, InquestError
from inquest.system.text import fenced, last_lines, one_line
from inquest.workflow import selection
from inquest.workflow.challenge import (
    CaseFix,
    ChallengeOutcome,
    ChallengeRequest,
    WorkingTreeFix,
    challenge,
    dismiss,
)
from inquest.workflow.challenger_brief import challenger_brief

_LINES_SHOWN = 100
_EXIT_CODES = {ChallengeResult.HOLDS: 0, ChallengeResult.INVALID: 2}


def configure(parser: ArgumentParser) -> None:
    move = parser.add_mutually_exclusive_group(required=True).add_argument
    move("--claim", type=flags.text, metavar="TEXT", help="the right behaviour that the command asserts")
    move("--dismiss", type=flags.text, metavar="ID", help="leave a counterexample as a known gap")
    move("--brief", action="store_true", help="print the user's report and the fix, for a challenger")
    move("--list", action="store_true", help="list the challenges, and say which stand")
    add = parser.add_argument
    add("--why", type=flags.text, metavar="TEXT", help="with --dismiss, the reason")
    add("--dry-run", action="store_true", help="run both sides, and record nothing")
    add(
        "--base",
        type=flags.text,
        metavar="REV",
        help="use no case, and this commit without the fix (default: HEAD)",
    )
    add(
        "--only",
        type=flags.text,
        action="append",
        metavar="PATH",
        help="the fix, among other edits (repeats)",
    )
    proof_flags.add_reproduction(parser)
    flags.add_case(parser)
    flags.add_command(parser)


def run(args: Namespace) -> Reply:
    if bool(args.dismiss) != bool(args.why):
        raise BadInput("usage", "--dismiss and --why go together.", "Give both: --dismiss C1 --why 'reason'.")
    fix = _fix_of(args)
    if args.claim:
        reply = _challenge(args, fix)
    elif args.brief:
        text, folder = challenger_brief(fix)
        following = (
            f"Write a script that asserts right behaviour, and try it from {shlex.quote(str(fix.root))}: "
            f"`inquest challenge{_flag(args, fix)} --dry-run --claim '…' -- CMD`."
        )
        reply = Reply({"brief": text, "scripts_dir": folder}, text, following)
    else:
        dismissed = dismiss(fix, args.dismiss, args.why) if args.dismiss else None
        fields = {
            **(_row(dismissed) if dismissed else {}),
            "challenges": list(map(_row, fix.challenges.by_id.values())),
        }
        reply = Reply(
            fields,
            _listing(fix),
            "" if isinstance(fix, CaseFix) else "Tell the user what stands and what held.",
        )
    if isinstance(fix, CaseFix):
        return replace(
            case_reply(fix.open_case, reply.text, reply.fields, reply.next), exit_code=reply.exit_code
        )
    return reply


def _fix_of(args: Namespace) -> CaseFix | WorkingTreeFix:
    if args.debug_id and args.base:
        raise BadInput("usage", "--base is for a fix with no case.", "Give --debug-id or --base, not both.")
    root = flags.root(args)
    if args.base:
        return WorkingTreeFix(root, args.base)
    try:
        return CaseFix(selection.find(root, args.debug_id))
    except InquestError as error:
        if error.code != "no_case":
            raise
    return WorkingTreeFix(root, None)


def _flag(args: Namespace, fix: CaseFix | WorkingTreeFix) -> str:
    """What a later `challenge` needs, to mean the same fix."""
    if isinstance(fix, CaseFix):
        return f" --debug-id {fix.open_case.case.debug_id}" if args.debug_id else fix.open_case.id_flag
    return f" --base {shlex.quote(args.base)}" if args.base else ""


def _challenge(args: Namespace, fix: CaseFix | WorkingTreeFix) -> Reply:
    command = flags.command(args)
    if isinstance(fix, CaseFix):
        command = replace(command, cwd=fix.open_case.folder_for(command.cwd))
    only = tuple(proof_flags.in_project(path, fix.root, command.cwd) for path in args.only or ())
    outcome = challenge(
        fix, ChallengeRequest(args.claim, proof_flags.reproduction(args, command), only, args.dry_run)
    )
    event, result = outcome.event, ChallengeResult(outcome.event.result)
    fields = {
        "result": result,
        "challenge_id": event.id or None,
        "claim": event.claim,
        "differences": event.differences,
        "fails_without_fix": event.fails_without_fix,
        "failure": outcome.reason or event.failure or None,
        "output": event.output,
    }
    return Reply(
        fields, _text(outcome), _next(outcome, _flag(args, fix), fix), exit_code=_EXIT_CODES.get(result, 1)
    )


def _text(outcome: ChallengeOutcome) -> str:
    event, result = outcome.event, ChallengeResult(outcome.event.result)
    if outcome.reason:
        return f"INVALID: {outcome.reason}.\n{fenced('The end of its output', last_lines(event.output, 15))}"
    lines = [f"{result.value.upper()} ({event.id}): " if event.id else "Dry run, not recorded: "]
    lines[0] += f"it {'fails' if event.fails_without_fix else 'passes'} without the fix, "
    lines[0] += f"and fails with it: {event.failure}." if event.failure else "and passes with it."
    # A probe that only prints is read for what is wrong on both sides too.
    shown = list(compared_lines(outcome.runs))
    if len(shown) > _LINES_SHOWN and event.differences:
        lines.append(f"Only the lines that differ are shown, of {len(shown)}.")
        shown = list(event.differences)
    if len(shown) > _LINES_SHOWN:
        half = _LINES_SHOWN // 2
        shown[half:-half] = [f"… {len(shown) - _LINES_SHOWN} lines left out"]
    if shown:
        lines.append(fenced("Its output, - without the fix and + with it", "\n".join(shown), 16_000))
    return "\n".join(lines)


def _next(outcome: ChallengeOutcome, flag: str, fix: CaseFix | WorkingTreeFix) -> str:
    event = outcome.event
    if outcome.reason:
        return (
            "Mend the script or the command, and try again. It runs in a copy of this folder, so a script "
            "from elsewhere may need the project on its import path: `env PYTHONPATH=. python SCRIPT`."
        )
    if not event.id and event.failure:
        return "If the fault is the fix's and not the script's, run it again without --dry-run to record it."
    if not event.id:
        return "If a result is wrong, assert the right one. To record a script, leave out --dry-run."
    if not event.failure:
        if isinstance(fix, CaseFix):
            ending = "A challenger then ends with `inquest review`."
            return f"Try another. {ending} For the fix's author: {fix.open_case.next}"
        return f"Try another, or end with `inquest challenge{flag} --list`."
    then = f"`inquest verify{flag}`" if isinstance(fix, CaseFix) else "run this again"
    return (
        f"A challenger reports {event.id}, and edits nothing. The fix's author mends it, adds it to the "
        f"project's tests, then {then}; or leaves it as a known gap: "
        f"`inquest challenge{flag} --dismiss {event.id} --why '…'`."
    )


def _listing(fix: CaseFix | WorkingTreeFix) -> str:
    lines = []
    for one in fix.challenges.by_id.values():
        lines.append(f"{one.status.value:<9} {one.text}")
        if one in fix.challenges.standing:
            lines.append(f"          {one_line(one.latest.failure, 300)}")
    standing = ", ".join(one.latest.id for one in fix.challenges.standing) or "none"
    return "\n".join([*lines, f"Counterexamples that stand: {standing}."])


def _row(one: ChallengeState) -> dict[str, Any]:
    event = one.latest
    return {
        "challenge_id": event.id,
        "claim": event.claim,
        "result": event.result,
        "state": one.status,
        "why": one.why or None,
        "script": event.script,
    }
