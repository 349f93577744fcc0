"""`inquest compare`"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from itertools import groupby

from inquest.cli import flags, progress
from inquest.cli.reply import Reply
from inquest.execution.workspace import RunSpec
from inquest.instruments.compare import compare
from inquest.instruments.compare.model import Difference, DifferenceKind, ObservedRun
from inquest.system.commands import Command
from inquest.system.errors import BadInput
from inquest.workflow import findings

_SHOWN_OF_A_KIND = 6
_GIVEN_OF_A_KIND = 200


def configure(parser: ArgumentParser) -> None:
    flags.add_text(parser, "--good-run", "CMD", "a shell line that works")
    flags.add_text(parser, "--bad-run", "CMD", "a shell line that doesn't")
    flags.add_text(parser, "--good", "REV", "run the command on this commit, and on the working tree")
    flags.add_case(parser)
    flags.add_command(parser)


def run(args: Namespace) -> Reply:
    good, bad = _commands(args)
    root = flags.root(args)
    case = findings.case_for(root, args.debug_id)
    specs = RunSpec(good, args.timeout), RunSpec(bad, args.timeout)
    good_run, bad_run, differences = compare(root, *specs, args.good, progress.say)
    groups = [list(group) for _, group in groupby(differences, lambda difference: difference.kind)]
    text, whole = _report(groups, _SHOWN_OF_A_KIND), _report(groups, len(differences))
    checked = f"{args.good or good.text} against {bad.text}"
    finding = findings.keep(case, "compare", checked, text, whole)
    given = [difference for group in groups for difference in group[:_GIVEN_OF_A_KIND]]
    following = (
        "Remove one difference at a time, or see the values where they part: "
        "`inquest trace --at FILE:LINE -- CMD`."
        if differences
        else "Look at timing, data and servers. `inquest repro --runs 20 -- CMD` measures flakiness."
    )
    return Reply({"differences": given}, finding.text, following, tuple(_warnings(good_run, bad_run)))


def _commands(args: Namespace) -> tuple[Command, Command]:
    if args.good and not (args.good_run or args.bad_run):
        return flags.command(args), flags.command(args)
    if args.good_run and args.bad_run and not (args.good or args.words):
        folder = flags.workdir(args)
        return Command.of_line(args.good_run, folder), Command.of_line(args.bad_run, folder)
    message = "Give both --good-run and --bad-run, or --good REV and a command after `--`."
    raise BadInput("usage", message, "For example: `inquest compare --good v1.2 -- python app.py`.")


def _warnings(good: ObservedRun, bad: ObservedRun) -> Iterator[str]:
    if not good.ok:
        yield f"The good run fails too (exit: {good.ending})."
    if good.execution.cut_short or bad.execution.cut_short:
        yield "Only the start of a long Python execution was compared."


def _report(groups: list[list[Difference]], most: int) -> str:
    lines = []
    for group in groups:
        lines += [line for difference in group[:most] for line in _lines(difference)]
        if len(group) > most:
            lines.append(f"{group[0].kind.value}: … and {len(group) - most} more")
    return (
        "\n".join(lines) or "No difference in exit code, output, environment, versions or Python lines run."
    )


def _lines(difference: Difference) -> list[str]:
    kind, good, bad = difference.kind, difference.good, difference.bad
    if kind is DifferenceKind.EXECUTION:
        where = f"after {difference.name}" if difference.name else "at the start"
        return [f"execution: the runs part {where}", f"  good: {good}", f"  bad:  {bad}"]
    if kind is DifferenceKind.FILE:
        return [f"file: {bad or f'{good} (deleted)'}"]
    if kind is DifferenceKind.OUTPUT:
        return [f"output, {side} {line}" for side, line in (("good:", good), ("bad: ", bad)) if line]
    return [f"{kind.value.replace('_', ' ')}: good {good or '(none)'}, bad {bad or '(none)'}"]
