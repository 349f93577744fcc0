"""`inquest uat FILE`"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from inquest.case.evidence import root_cause_of
from inquest.case.views.reports import kind_of
from inquest.cli import flags
from inquest.cli.case_replies import row_of
from inquest.cli.reply import Reply
from inquest.system.redaction import mask
from inquest.system.text import counted, markdown_cell, one_line
from inquest.workflow import batch
from inquest.workflow.batch import BatchCase
from inquest.workflow.cycles import debugger_prompt


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("file", type=Path, metavar="FILE", help="a UAT file, a list of bugs, or a test run's output")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument(
        "--dispatch", action="store_true", help="take the last wave's returns, and begin the next"
    )
    mode.add_argument("--write-back", action="store_true", help="fill the diagnoses into the UAT file")
    add(
        "--parallel",
        type=flags.number(int, 1, 10),
        default=4,
        metavar="N",
        help="debuggers in a wave (default: 4)",
    )
    flags.add_workdir(parser)


def run(args: Namespace) -> Reply:
    found = batch.read_bugs(args.file)
    reply = _reply(
        args, batch.open_batch(flags.workdir(args), args.file, found.bugs, create=not args.write_back)
    )
    return replace(reply, warnings=[*reply.warnings, *map(mask, found.warnings)])


def _reply(args: Namespace, members: list[BatchCase]) -> Reply:
    wave = batch.dispatch(members, args.parallel) if args.dispatch else []
    filled = batch.fill_in(args.file, members) if args.write_back else 0
    shared = batch.shared_causes(members)
    fields = {
        "cases": [
            {**row_of(one.open_case.case), "bugs": [mask(bug.title) for bug in one.bugs], "new": one.new}
            for one in members
        ],
        "dispatch": [{"debug_id": one.case.debug_id, "prompt": debugger_prompt(one)} for one in wave],
        "shared_causes": shared,
        "written_back": filled,
    }
    if wave:
        following = "Send an `inquest:debugger` each line, in one message. When all are back, run this again."
        return Reply(fields, "\n".join(map(debugger_prompt, wave)), following)
    if args.write_back:
        waiting = sum(member.open_case.case.closed is None for member in members)
        warnings = [f"Left as they were, with no diagnosis: {counted(waiting, 'case')}."] if waiting else []
        return Reply(fields, f"Diagnoses in {args.file}: {filled}.", "Tell the user.", warnings)
    if not members:
        return Reply(fields, f"Nothing in {args.file} has failed.", "There is nothing to diagnose.")
    notes = [f"Shared cause, {place}: {', '.join(names)}" for place, names in shared.items()]
    return Reply(fields, "\n".join([*_table(members), *notes]), _following(members))


def _table(members: list[BatchCase]) -> list[str]:
    rows = [("Case", "Bug", "State", "Root cause", "Suggested fix"), ("---",) * 5]
    for case in (member.open_case.case for member in members):
        cause = case.checkpoint.ask if case.checkpoint else root_cause_of(case)
        rows.append(
            (
                case.debug_id,
                case.started.title,
                kind_of(case).heading,
                cause,
                case.closed.fix if case.closed else "",
            )
        )
    return ["| " + " | ".join(markdown_cell(one_line(cell, 300)) for cell in row) + " |" for row in rows]


def _following(members: list[BatchCase]) -> str:
    cases = [member.open_case.case for member in members]
    if any(case.is_open and not case.checkpoint and not case.out_of_cycles for case in cases):
        return "Run this again with `--dispatch` to send debuggers."
    if any(case.checkpoint for case in cases):
        return "Ask the user each question, `inquest answer --debug-id ID '…'`, then `--dispatch` again."
    return "Give the user the table. For a UAT file, `--write-back` fills the diagnoses in."
