"""What a challenger is told: the user's report and the change, and nothing of the author's reasoning."""

from __future__ import annotations

import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

from inquest.case.views.state_file import specialist_hint
from inquest.execution.roles import Role
from inquest.proof.changes import edits_between
from inquest.proof.edits import Edit
from inquest.system.files import write_atomic
from inquest.system.redaction import mask
from inquest.system.text import fenced, listed
from inquest.workflow.cases import OpenCase
from inquest.workflow.challenge import CaseFix, WorkingTreeFix
from inquest.workflow.proving import configured_roles

_REPORT_LIMIT = 8_000
_DIFF_LIMIT = 14_000
# A case's folder is inside the project, where a runner would collect a copy under the file's own name.
_OLD_SUFFIX = ".orig"


def challenger_brief(fix: CaseFix | WorkingTreeFix) -> tuple[str, Path]:
    """The brief, and the folder for the challenger's scripts."""
    with fix.opened() as (workspace, baseline):
        snapshots, tree = workspace.snapshots, workspace.snapshots.take()
        edits = edits_between(snapshots, baseline, tree, configured_roles(fix.root), fix.outputs)
        source = [edit.path for edit in edits if edit.role is Role.SOURCE]
        diff = snapshots.patch(baseline, tree, source)[: 4 * _DIFF_LIMIT].decode(errors="replace")
    if isinstance(fix, CaseFix):
        scripts, before = fix.open_case.layout.scratch, fix.open_case.layout.folder / "before"
        lines = _of_case(fix.open_case)
    else:
        folder = Path(tempfile.mkdtemp(prefix="inquest-challenge-"))
        scripts, before, lines = folder / "scripts", folder / "before", []
    scripts.mkdir(exist_ok=True)
    _write_old_versions(edits, before)
    lines.append(fenced("The fix", mask(diff), _DIFF_LIMIT))
    if tests := [edit.path for edit in edits if edit.is_test_side]:
        lines.append(f"Tests that changed with it: {listed(tests, 10)}.")
    lines.append(
        f"The code with the fix is in {fix.root}. "
        f"Each changed file as it was, with {_OLD_SUFFIX} added to its name, is under {before}."
    )
    lines.append(f"Put your scripts in {scripts}, each under a name of its own.")
    if made := [one.text for one in fix.challenges.by_id.values()]:
        lines.append(fenced("Challenges made so far", "\n".join(made)))
    return "\n".join(lines), scripts


def _of_case(open_case: OpenCase) -> list[str]:
    case = open_case.case.for_display
    started, red = case.started, case.reproduction
    details = {
        "Expected": started.expected,
        "Actual": started.actual,
        "Errors": started.errors,
        "To reproduce": started.reproduction,
    }
    report = "\n".join([started.symptom, *(f"{name}: {text}" for name, text in details.items() if text)])
    lines = [fenced("The user's report", report, _REPORT_LIMIT)]
    if red:
        lines.append(fenced(f"The reproduction, run in {red.folder}, which is covered already", red.command))
    if language := specialist_hint(case):
        lines.append(f"Language: {language}.")
    return lines


def _write_old_versions(edits: Sequence[Edit], folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    for edit in edits:
        if edit.before is not None and edit.role is Role.SOURCE:
            write_atomic(folder / f"{edit.path}{_OLD_SUFFIX}", edit.before, mode=0o600)
