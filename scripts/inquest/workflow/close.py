"""Ending a case: with a lesson, or without."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from inquest.case import closing, events, rules
from inquest.case.events import Goal
from inquest.case.state import Case
from inquest.lessons import shelf
from inquest.lessons.recall import source_lines
from inquest.readers.roles import Role, role_of
from inquest.system import git
from inquest.system.copies import discard_copy
from inquest.system.errors import BadInput
from inquest.system.folders import relative
from inquest.system.text import listed
from inquest.workflow import freshness, verify
from inquest.workflow.cases import Handle
from inquest.workflow.teaching import lesson_id, lesson_of


def close(handle: Handle, request: closing.Request, here: Path) -> events.Closed:
    """The lesson is written first: if that fails, the case is still open."""
    rules.require_open(handle.case)
    request = replace(request, file=_in_project(handle, request.file, here))
    tree = handle.snapshots.take()
    stale, others = freshness.since_proof(handle, tree)
    confirmation = handle.case.confirmation
    unconfirmed = _sources(_changed(handle, confirmation.answered.tree, tree)) if confirmation else ()
    drift = closing.Drift(stale, unconfirmed)
    changed = _changed(handle, handle.case.baseline, tree)
    judged = handle.case.proof

    def conclude(case: Case) -> list[events.Event]:
        # A proof that landed in the meantime was not checked for staleness.
        checked = drift if case.proof == judged else replace(drift, since_proof=("the proof itself",))
        closed = closing.conclude(case, request, checked)
        files = _sources(changed) if case.goal is Goal.DIAGNOSE else changed
        closed = replace(closed, files_changed=files, commit=_commit(handle, files))
        return [replace(closed, lesson=handle.short(_write_lesson(handle, case, closed)))]

    handle.decide(conclude)
    _tidy(handle)
    assert handle.case.closed
    handle.warnings += _remarks(handle, handle.case.closed, others, unconfirmed)
    return handle.case.closed


def abandon(handle: Handle, abandoned: events.Abandoned) -> None:
    handle.record(abandoned)
    _tidy(handle)
    if changed := _changed(handle, handle.case.baseline, handle.snapshots.take()):
        handle.warnings.append(f"Edits made during the case are still in place: {listed(changed)}.")


def _tidy(handle: Handle) -> None:
    verify.stop(handle)
    discard_copy(handle.root, handle.case.debug_id)


def _in_project(handle: Handle, file: str, here: Path) -> str:
    """The path from the project's root, however it was given."""
    for folder in (here, handle.root, handle.workdir):
        path = folder / file
        if path.is_file() and path.parent.resolve().is_relative_to(handle.root):
            return relative(path.parent.resolve() / path.name, handle.root)
    return relative(Path(file), handle.root)


def _changed(handle: Handle, old: str, new: str) -> tuple[str, ...]:
    if not (old and handle.snapshots.has(old)):
        return ()
    outputs = freshness.written(handle)
    return tuple(change.path for change in handle.snapshots.changes(old, new) if change.path not in outputs)


def _sources(paths: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(path for path in paths if role_of(path) is not Role.DOCS)


def _commit(handle: Handle, files: tuple[str, ...]) -> str:
    """HEAD, if the user has committed all of the case's edits."""
    head = git.head(handle.root)
    if not (files and head):
        return ""
    pending = git.ask(handle.root, "--literal-pathspecs", "status", "--porcelain", "--", *files[:200])
    return head if pending == "" else ""


def _write_lesson(handle: Handle, case: Case, closed: events.Closed) -> Path:
    try:
        return shelf.write(handle.root, lesson_id(case), lesson_of(handle, case, closed))
    except OSError as error:
        message = f"The lesson can't be written, so the case stays open: {error.strerror}: {error.filename}."
        raise BadInput("lesson_not_written", message, "Mend that, then run `close` again.") from error


def _remarks(
    handle: Handle, closed: events.Closed, others: tuple[str, ...], unconfirmed: tuple[str, ...]
) -> list[str]:
    remarks = []
    lines = source_lines(handle.root, closed.file)
    if not (handle.root / closed.file).exists():
        remarks.append(f"The root-cause file {closed.file} doesn't exist.")
    elif lines is not None and closed.line > len(lines):
        remarks.append(f"{closed.file} has no line {closed.line}.")
    if handle.case.goal is Goal.DIAGNOSE and closed.files_changed:
        remarks.append(f"This case was diagnose-only, but files changed: {listed(closed.files_changed, 20)}.")
    if others:
        remarks.append(f"Changed after the proof, and not covered by it: {listed(others, 20)}.")
    if unconfirmed and closed.assurance is events.Assurance.NONE:
        remarks.append(f"The user's confirmation doesn't count: {listed(unconfirmed)} changed after it.")
    return remarks
