"""Ending a case: with a lesson, or without."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from inquest.case import closing, events, rules
from inquest.case.events import Goal
from inquest.case.state import Case
from inquest.execution.copies import discard_copy
from inquest.execution.roles import Role, role_of
from inquest.instruments.logins import forget_logins
from inquest.lessons import store as lesson_store
from inquest.lessons.recall import source_lines
from inquest.system import git
from inquest.system.errors import BadInput, InquestError
from inquest.system.folders import relative
from inquest.system.redaction import mask
from inquest.system.text import listed
from inquest.workflow import freshness, verify
from inquest.workflow.build_lesson import lesson_id, lesson_of
from inquest.workflow.cases import OpenCase


def close(open_case: OpenCase, request: closing.CloseRequest, here: Path) -> events.Closed:
    """Close the case. The lesson is written first: if that fails, the case is still open."""
    rules.require_open(open_case.case)
    request = replace(request, file=_in_project(open_case, request.file, here))
    baseline, tree = _baseline_if_any(open_case), open_case.snapshots.take()
    stale, others = freshness.since_proof(open_case, tree)
    changed = _changed(open_case, baseline, tree)
    unconfirmed = _since_confirmation(open_case, tree)
    drift = closing.LaterEdits(stale, unconfirmed)
    judged = open_case.case.proof

    def conclude(case: Case) -> list[events.Event]:
        # A proof that landed in the meantime was not checked for staleness.
        checked = drift if case.proof == judged else replace(drift, since_proof=("the proof itself",))
        closed = closing.conclude(case, request, checked)
        files = _sources(changed) if case.goal is Goal.DIAGNOSE else changed
        closed = replace(closed, files_changed=files, commit=_commit(open_case, files))
        return [replace(closed, lesson=open_case.short(_write_lesson(open_case, case, closed)))]

    open_case.decide(conclude)
    _tidy(open_case)
    assert open_case.case.closed
    open_case.warnings += _remarks(open_case, open_case.case.closed, others, unconfirmed)
    return open_case.case.closed


def abandon(open_case: OpenCase, abandoned: events.Abandoned) -> None:
    open_case.record(abandoned)
    _tidy(open_case)
    with suppress(InquestError):  # The case has ended, whatever state git is in.
        if changed := _changed(open_case, freshness.baseline_of(open_case), open_case.snapshots.take()):
            open_case.warnings.append(f"Edits made during the case are still in place: {listed(changed)}.")


def _baseline_if_any(open_case: OpenCase) -> str:
    return freshness.baseline_of(open_case) if open_case.snapshots.has(open_case.case.baseline) else ""


def _since_confirmation(open_case: OpenCase, tree: str) -> tuple[str, ...]:
    """The user's edits since they confirmed the fix, and what git has done since to the fix's files."""
    if not open_case.case.confirmation:
        return ()
    answered = open_case.case.confirmation.answered
    own = _changed(open_case, open_case.case.moved(answered, answered.tree), tree)
    fixed = _changed(open_case, open_case.case.baseline_before(answered), answered.tree)
    changed = _changed(open_case, answered.tree, tree)
    return _sources(tuple(path for path in changed if path in own or path in fixed))


def _tidy(open_case: OpenCase) -> None:
    verify.stop(open_case)
    forget_logins(open_case.case.debug_id)
    discard_copy(open_case.root, open_case.case.debug_id)


def _in_project(open_case: OpenCase, file: str, here: Path) -> str:
    """The path from the project's root, however it was given."""
    for folder in (here, open_case.root, open_case.workdir):
        path = folder / file
        if path.is_file() and path.parent.resolve().is_relative_to(open_case.root):
            return relative(path.parent.resolve() / path.name, open_case.root)
    return mask(relative(Path(file), open_case.root))  # It names no file, so it may be any text.


def _changed(open_case: OpenCase, old: str, new: str) -> tuple[str, ...]:
    if not (old and open_case.snapshots.has(old)):
        return ()
    outputs = freshness.written(open_case)
    return tuple(
        change.path for change in open_case.snapshots.changes(old, new) if change.path not in outputs
    )


def _sources(paths: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(path for path in paths if role_of(path) is not Role.DOCS)


def _commit(open_case: OpenCase, files: tuple[str, ...]) -> str:
    """HEAD, if the user has committed all of the case's edits."""
    head = git.head(open_case.root)
    if not (files and head):
        return ""
    pending = git.ask(open_case.root, "--literal-pathspecs", "status", "--porcelain", "--", *files[:200])
    return head if pending == "" else ""


def _write_lesson(open_case: OpenCase, case: Case, closed: events.Closed) -> Path:
    try:
        return lesson_store.write(open_case.root, lesson_id(case), lesson_of(open_case, case, closed))
    except OSError as error:
        message = f"The lesson can't be written, so the case stays open: {error.strerror}: {error.filename}."
        raise BadInput("lesson_not_written", message, "Mend that, then run `close` again.") from error


def _remarks(
    open_case: OpenCase, closed: events.Closed, others: tuple[str, ...], unconfirmed: tuple[str, ...]
) -> list[str]:
    remarks = []
    lines = source_lines(open_case.root, closed.file)
    if not (open_case.root / closed.file).exists():
        remarks.append(f"The root-cause file {closed.file} doesn't exist.")
    elif lines is not None and closed.line > len(lines):
        remarks.append(f"{closed.file} has no line {closed.line}.")
    if open_case.case.goal is Goal.DIAGNOSE and closed.files_changed:
        remarks.append(f"This case was diagnose-only, but files changed: {listed(closed.files_changed, 20)}.")
    if others:
        remarks.append(f"Changed after the proof, and not covered by it: {listed(others, 20)}.")
    if unconfirmed and closed.assurance is events.Assurance.NONE:
        remarks.append(f"The user's confirmation doesn't count: {listed(unconfirmed)} changed after it.")
    return remarks
