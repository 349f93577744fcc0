"""Ranking a project's functions by how closely the failing tests point to them."""

from __future__ import annotations

import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

from inquest.execution.injection import RunPlugin
from inquest.execution.runners import TestRun
from inquest.execution.workspace import RunSpec, Workspace
from inquest.instruments.locate import clues, ranking
from inquest.instruments.locate.ranking import Suspect
from inquest.instruments.locate.spectrum import Spectrum, spectrum_of
from inquest.system import libraries
from inquest.system.commands import TIMEOUT, Command
from inquest.system.files import json_lines

__all__ = ["Location", "Suspect", "locate"]


@dataclass(frozen=True)
class Location:
    """The tests' run, their coverage, and the functions that it points to, most suspect first."""

    run: TestRun
    spectrum: Spectrum
    suspects: tuple[Suspect, ...]


def locate(command: Command, root: Path, timeout: float = TIMEOUT) -> Location:
    """Run the tests once. Where they leave no coverage, the stack trace alone gives the suspects."""
    root = root.resolve()
    run, spectrum = _measure(command, root, timeout)
    if run.missing or (run.outcome.ok and not run.failures):
        return Location(run, spectrum, ())
    stacks = clues.stacks(run.outcome.output, command.cwd, root)
    if not spectrum.functions:
        return Location(run, spectrum, ranking.from_stacks(stacks))
    changes = clues.changes(root, {function.file for function in spectrum.functions})
    return Location(run, spectrum, ranking.rank(spectrum, stacks, changes))


def _measure(command: Command, root: Path, timeout: float) -> tuple[TestRun, Spectrum]:
    """Run the tests with the coverage plugin, which records what each test executes."""
    with tempfile.TemporaryDirectory(prefix="inquest-locate-") as name:
        folder = Path(name)
        _link_coverage(folder / "library")
        run = Workspace(root).run(
            RunSpec(command, timeout),
            env={"COVERAGE_FILE": str(folder / "unused.coverage")},
            plugins=[RunPlugin("coverage", {"folder": name}, on_demand=True)],
            leave_caches=False,
        )
        records = (record for path in sorted(folder.glob("*.jsonl")) for record in json_lines(path))
        return run, spectrum_of(records, run.results)


def _link_coverage(folder: Path) -> None:
    """A folder with coverage.py alone, so that none of Inquest's other libraries shadows the project's."""
    coverage = libraries.optional("coverage")
    if coverage and coverage.__file__:
        folder.mkdir()
        package = Path(coverage.__file__).parent
        try:
            (folder / "coverage").symlink_to(package, target_is_directory=True)
        except OSError:  # Windows grants links only to some users.
            shutil.copytree(package, folder / "coverage")
