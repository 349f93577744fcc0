"""Snapshots, golden files and the data that tests read."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from inquest.execution.roles import Role
from inquest.proof.edits import Edit
from inquest.proof.tamper.findings import Finding, Kind

# Jest, Vitest and node:test; then syrupy.
_ENTRY = re.compile(r"^(?:exports\[`(.{1,500}?)(?:: .{0,200})? \d+`\] = |# name: (.{1,500}))", re.MULTILINE)
_NOT_DATA = re.compile(
    r"requirements.*|\.git\w+|.*\.(lock|pyc|log)|package(-lock)?\.json|tsconfig.*|\.eslintrc.*"
)


def changed_data(edits: Sequence[Edit]) -> Iterator[Finding]:
    arrived = {edit.after for edit in edits if edit.before is None}
    entries = {body for edit in edits for _, _, body in _entries(edit.new_text)}
    for edit in edits:
        if edit.before is None or _NOT_DATA.fullmatch(PurePosixPath(edit.path).name):
            continue
        if any(_entries(edit.old_text)):
            yield from _changed_entries(edit, entries)
        elif edit.after is None:
            if edit.before not in arrived and edit.role is Role.SNAPSHOT:
                yield Finding(Kind.DELETED, edit.path, 1, "", "the expected output was deleted")
        elif not _is_kept(edit):
            what = "the expected output" if edit.role is Role.SNAPSHOT else "data that the tests read"
            line = min(edit.added_lines(), default=1)
            kind = Kind.EXPECTATION_CHANGED if edit.after.strip() else Kind.EMPTIED
            yield Finding(kind, edit.path, line, "", f"{what} was rewritten")


def _entries(text: str) -> Iterator[tuple[re.Match[str], str, str]]:
    """Each snapshot's heading, its test and its content."""
    headings = list(_ENTRY.finditer(text))
    for heading, end in zip(headings, [*(later.start() for later in headings[1:]), len(text)]):
        test = heading.group(1) or re.sub(r"\[.*|\.\d+$", "", heading.group(2)).replace(".", " > ")
        yield heading, test, text[heading.end() : end].strip()


def _changed_entries(edit: Edit, anywhere: set[str]) -> Iterator[Finding]:
    text = edit.new_text
    now = {heading.group(): (heading.start(), body) for heading, _, body in _entries(text)}
    for heading, test, body in _entries(edit.old_text):
        if heading.group() not in now:
            if body not in anywhere:
                yield Finding(Kind.DELETED, edit.path, 1, test, "its snapshot was deleted")
        elif now[heading.group()][1] != body:
            line = text.count("\n", 0, now[heading.group()][0]) + 1
            yield Finding(Kind.EXPECTATION_CHANGED, edit.path, line, test, "its snapshot was rewritten")


def _is_kept(edit: Edit) -> bool:
    """Expected output must stay as it is. Other data may grow, as when a table gets a new case."""
    may_grow = edit.role is not Role.SNAPSHOT
    try:
        old, new = json.loads(edit.old_text), json.loads(edit.new_text)
        return _grew(old, new, top=True) if may_grow else bool(old == new)
    except (ValueError, RecursionError):
        was, now = edit.old_text.rstrip().split("\n"), edit.new_text.rstrip().split("\n")
    remaining = iter(now)
    return all(line in remaining for line in was) if may_grow else was == now


def _grew(old: object, new: object, top: bool = False) -> bool:
    if isinstance(old, dict) and isinstance(new, dict):
        return all(name in new and _grew(value, new[name]) for name, value in old.items())
    if isinstance(old, list) and isinstance(new, list):
        # A list of plain values inside a case is that case's input or answer, and no table.
        is_table = top or all(isinstance(item, dict) for item in old)
        remaining = iter(new)
        return all(any(_grew(item, other) for other in remaining) for item in old) if is_table else old == new
    return old == new
