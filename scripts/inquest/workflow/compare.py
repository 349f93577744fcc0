"""`compare`: two runs in a copy, and what differs between them, recorded in the open case."""

from __future__ import annotations

import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from inquest.execution.copies import passing_copy
from inquest.instruments.bisect.carrying import new_and_named, tests_among
from inquest.instruments.compare.differences import differences
from inquest.instruments.compare.model import Difference, Kind, Observation
from inquest.instruments.compare.observing import observe
from inquest.system.commands import Command
from inquest.system.snapshots import Change, Snapshots
from inquest.workflow import findings

_SHOWN_OF_A_KIND = 6
_GIVEN_OF_A_KIND = 200


@dataclass(frozen=True)
class Request:
    """With `revision`, the good command runs on that commit. Otherwise both run on the working tree."""

    root: Path
    good: Command
    bad: Command
    revision: str | None
    timeout: float
    debug_id: str | None
    say: Callable[[str], None]


@dataclass(frozen=True)
class Comparison:
    differences: tuple[Difference, ...]
    text: str
    warnings: tuple[str, ...]


def compare(request: Request) -> Comparison:
    open_case = findings.case_for(request.root, request.debug_id)
    with (
        passing_copy(request.root) as (snapshots, copy),
        tempfile.TemporaryDirectory(prefix="inquest-") as notes,
    ):
        today = snapshots.take()
        then = (
            _with_todays_tests(snapshots, request.revision, today, request.good)
            if request.revision
            else today
        )
        seen = []
        for side, tree, command in (("good", then, request.good), ("bad", today, request.bad)):
            request.say(f"the {side} run: {command.text}")
            copy.show(tree)
            seen.append(observe(copy, command, Path(notes, side), request.timeout))
        good, bad = seen
        found = [*differences(good, bad, request.root), *map(_of_file, snapshots.changes(then, today))]
    groups = [list(group) for _, group in groupby(found, lambda difference: difference.kind)]
    text, whole = _report(groups, _SHOWN_OF_A_KIND), _report(groups, len(found))
    checked = f"{request.revision or request.good.text} against {request.bad.text}"
    finding = findings.keep(open_case, "compare", checked, text, whole if whole != text else "")
    given = tuple(difference for group in groups for difference in group[:_GIVEN_OF_A_KIND])
    return Comparison(given, finding.text, tuple(_doubts(good, bad)))


def _with_todays_tests(snapshots: Snapshots, revision: str, today: str, command: Command) -> str:
    then = snapshots.of_revision(revision)
    since, uncommitted = (snapshots.changes(tree, today) for tree in (then, snapshots.of_revision("HEAD")))
    new_tests = tests_among(change for change in since if change.added)
    carried = tests_among(uncommitted) | new_tests | new_and_named(since, command, snapshots.root)
    return snapshots.compose(then, today, carried)


def _of_file(change: Change) -> Difference:
    good = "" if change.added else change.path
    bad = "" if change.deleted else f"{change.path} ({'new' if change.added else 'changed'})"
    return Difference(Kind.FILE, good, bad, change.path)


def _doubts(good: Observation, bad: Observation) -> Iterator[str]:
    if not good.ok:
        yield f"The good run fails too (exit: {good.ending})."
    if good.execution.cut_short or bad.execution.cut_short:
        yield "Only the start of a long Python execution was compared."


def _report(groups: list[list[Difference]], most: int) -> str:
    lines = []
    for group in groups:
        lines += [line for difference in group[:most] for line in _lines(difference)]
        lines += [f"{group[0].kind.value}: … and {len(group) - most} more"] * (len(group) > most)
    return (
        "\n".join(lines) or "No difference in exit code, output, environment, versions or Python lines run."
    )


def _lines(difference: Difference) -> list[str]:
    kind, good, bad = difference.kind, difference.good, difference.bad
    if kind is Kind.EXECUTION:
        where = f"after {difference.name}" if difference.name else "at the start"
        return [f"execution: the runs part {where}", f"  good: {good}", f"  bad:  {bad}"]
    if kind is Kind.FILE:
        return [f"file: {bad or f'{good} (deleted)'}"]
    if kind is Kind.OUTPUT:
        return [f"output, {side} {line}" for side, line in (("good:", good), ("bad: ", bad)) if line]
    return [f"{kind.value.replace('_', ' ')}: good {good or '(none)'}, bad {bad or '(none)'}"]
