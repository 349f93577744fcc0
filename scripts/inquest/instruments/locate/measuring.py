"""Running tests with an observer inside the runner, which records what each test executes."""

from __future__ import annotations

import json
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from inquest.execution.runners import TestRun, run_tests
from inquest.instruments.caches import caches_elsewhere
from inquest.instruments.locate.spectrum import Spectrum, spectrum_of
from inquest.system import libraries
from inquest.system.commands import Command

_OBSERVERS = Path(__file__).with_name("observers")


def measure(command: Command, root: Path, timeout: float) -> tuple[TestRun, Spectrum]:
    with tempfile.TemporaryDirectory(prefix="inquest-locate-") as name:
        folder = Path(name)
        _lend_coverage(folder / "lent")
        run = run_tests(command, root=root, timeout=timeout, env=_environment(command, folder))
        return run, spectrum_of(_records(folder), run.results)


def _environment(command: Command, folder: Path) -> dict[str, str]:
    """Names the observers, and keeps caches and coverage files out of the project."""
    return {
        "INQUEST_PYTHON_OBSERVER": str(_OBSERVERS / "python.py"),
        "INQUEST_NODE_OBSERVER": str(_OBSERVERS / "node.cjs"),
        "INQUEST_OBSERVED": str(folder),
        **caches_elsewhere(command, folder),
        "COVERAGE_FILE": str(folder / "unused.coverage"),
    }


def _lend_coverage(folder: Path) -> None:
    """A folder with coverage.py alone, so that none of Inquest's other libraries shadows the project's."""
    coverage = libraries.optional("coverage")
    if coverage and coverage.__file__:
        folder.mkdir()
        package = Path(coverage.__file__).parent
        try:
            (folder / "coverage").symlink_to(package, target_is_directory=True)
        except OSError:  # Windows grants links only to some users.
            shutil.copytree(package, folder / "coverage")


def _records(folder: Path) -> Iterator[dict[str, Any]]:
    for path in sorted(folder.glob("*.jsonl")):
        with path.open(encoding="utf-8", errors="replace") as lines:
            yield from (json.loads(line) for line in lines if line.endswith("}\n"))
