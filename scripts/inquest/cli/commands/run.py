"""`inquest run -- CMD`"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from inquest.cli import flags, server_flags
from inquest.cli.case_replies import case_of, case_reply
from inquest.cli.reply import Reply
from inquest.instruments.stacks import can_add_native_stack
from inquest.system.text import clip, fenced
from inquest.workflow import notes, observed

_HEAD, _TAIL = 10, 24


def configure(parser: ArgumentParser) -> None:
    server_flags.add(parser)
    flags.add_case(parser)
    flags.add_command(parser)


def run(args: Namespace) -> Reply:
    command = flags.command(args)
    open_case = case_of(args)
    spec = server_flags.run_spec(args, open_case.in_case_folder(command), open_case)
    outcome, evidence_id = notes.experiment(open_case, spec)
    seen = observed.keep(open_case, open_case.root, command.text, outcome)
    if outcome.timed_out:
        open_case.warnings.append(
            f"It was stopped after {args.timeout:g} seconds. --timeout gives it longer."
        )
    elif can_add_native_stack(outcome):
        open_case.warnings.append("A signal ended it. `inquest trace -- CMD` adds the native stack.")
    elif outcome.could_not_start and not spec.serve:
        open_case.warnings.append(
            "The command didn't start. After `--` it is an argument list; for a shell line, use `sh -c`."
        )
    lines = [clip(line, 400) for line in outcome.output.splitlines()]
    if len(lines) > _HEAD + _TAIL:
        lines[_HEAD:-_TAIL] = [f"[… the rest is in {outcome.log} …]"]
    shown = fenced("Output", "\n".join(lines), 20_000) if lines else "It printed nothing."
    fields = {
        **seen.fields,
        "exit_code": outcome.exit_code,
        "evidence_id": evidence_id,
        "timed_out": outcome.timed_out,
        "output": outcome.output,
        "log": outcome.log,
    }
    text = f"Exit {outcome.exit_code}, recorded as {evidence_id}.\n{shown}\n{seen.text}"
    return case_reply(open_case, text, fields)
