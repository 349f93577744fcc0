"""Ranking a project's functions by how closely the failing tests point to them."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from inquest.execution.runners import TestRun
from inquest.instruments.locate import clues, measuring, ranking
from inquest.instruments.locate.ranking import Suspect
from inquest.instruments.locate.spectrum import Spectrum
from inquest.system.commands import TIMEOUT, Command

__all__ = ["Location", "Suspect", "locate"]


@dataclass(frozen=True)
class Location:
    run: TestRun
    spectrum: Spectrum
    suspects: tuple[Suspect, ...]


def locate(command: Command, root: Path, timeout: float = TIMEOUT) -> Location:
    """Run the tests once. Where they leave no coverage, the stack trace alone gives the suspects."""
    root = root.resolve()
    run, spectrum = measuring.measure(command, root, timeout)
    if run.missing or (run.outcome.ok and not run.failures):
        return Location(run, spectrum, ())
    stacks = clues.stacks(run.outcome.output, command.cwd, root)
    if not spectrum.functions:
        return Location(run, spectrum, ranking.from_stacks(stacks))
    changes = clues.changes(root, {function.file for function in spectrum.functions})
    return Location(run, spectrum, ranking.rank(spectrum, stacks, changes))
