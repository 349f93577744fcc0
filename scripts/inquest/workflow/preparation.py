"""Making a case's copy in the background after `repro`, so that `verify` finds it ready."""

from __future__ import annotations

import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from inquest.execution.runners.registry import expected_runner
from inquest.execution.shell import calls
from inquest.execution.workspace import RunSpec, Workspace
from inquest.system import jobs
from inquest.system.errors import InquestError
from inquest.system.locks import locked
from inquest.system.records import from_json, to_json
from inquest.workflow import freshness
from inquest.workflow.cases import OpenCase

# A smaller project is copied sooner than a process starts, unless it has one of these.
FEWEST_FILES = 200
_ENVIRONMENTS = ("node_modules", ".venv", "venv")
_WAIT_SECONDS = 3600


def begin(open_case: OpenCase, suite: RunSpec | None) -> None:
    """Start the job, where it is worth it. If it fails, `verify` meets the same problem and reports it."""
    survey, root = open_case.snapshots.last_survey, open_case.root
    is_large = (survey and len(survey.files) >= FEWEST_FILES) or any(
        (root / name).is_dir() and not (root / name).is_symlink() for name in _ENVIRONMENTS
    )
    if is_large and jobs.can_outlive_command():
        request = [str(root), open_case.case.debug_id, to_json(suite)]
        job = jobs.Job(_folder(open_case), str(len(open_case.case.entries)), f"{__name__}:perform", request)
        with suppress(OSError, RuntimeError, InquestError):
            jobs.start_or_join(job, 0, lambda _: None)


def wait(open_case: OpenCase) -> None:
    if jobs.is_running(_folder(open_case)):
        with locked(_folder(open_case) / "lock", _WAIT_SECONDS):
            pass


def stop(open_case: OpenCase) -> None:
    jobs.stop(_folder(open_case))


def perform(request: Any, _: jobs.Progress) -> None:
    """The job's entry point. It also lists the baseline's tests, if pytest can do so and run none."""
    from inquest.proof.suite import Baseline  # Slow to import, and only the job needs it.

    root, debug_id, given = request
    open_case = OpenCase(Path(root), debug_id)
    baseline, suite = open_case.case.baseline, from_json(RunSpec, given) if given else None
    with Workspace(open_case.snapshots, keep=debug_id) as workspace:
        workspace.copy.show(baseline)
        if suite and not suite.build and _is_only_pytest(suite):
            Baseline(workspace.run, suite, baseline, freshness.cache_of(open_case)).tests()
        _compile(open_case, workspace.copy.root, baseline)


def _compile(open_case: OpenCase, copy: Path, tree: str) -> None:
    """Give the copy bytecode for each module that has it in the project, until a proof is waiting."""
    import py_compile  # Only the job needs it.

    for path in open_case.snapshots.paths(tree):
        if path.endswith(".py") and os.path.exists(_bytecode_of(open_case.root / path)):
            if jobs.is_running(open_case.layout.job):
                return
            with suppress(OSError, py_compile.PyCompileError):
                py_compile.compile(str(copy / path), str(_bytecode_of(copy / path)), doraise=True)


def _bytecode_of(source: Path) -> Path:
    return source.parent / "__pycache__" / f"{source.stem}.{sys.implementation.cache_tag}.pyc"


def _is_only_pytest(suite: RunSpec) -> bool:
    return expected_runner(suite.command) == "pytest" and len(calls(suite.command)) == 1


def _folder(open_case: OpenCase) -> Path:
    return open_case.layout.folder / "preparation"
