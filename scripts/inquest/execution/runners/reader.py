"""What every runner's reader is given, and what it gives back."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from inquest.execution.runners.results import TestResult
from inquest.system.commands import Command

MESSAGE_LIMIT = 2_000


@dataclass(frozen=True)
class Launch:
    """A run about to start. `folder` is temporary, and the readers' own."""

    command: Command
    root: Path
    folder: Path
    env: Mapping[str, str]
    only: tuple[str, ...]

    def variable(self, name: str) -> str:
        return self.env.get(name, os.environ.get(name, ""))

    def with_env(self, **variables: str) -> Launch:
        return replace(self, env={**self.env, **variables})

    def with_words(self, words: Iterable[str]) -> Launch:
        return replace(self, command=replace(self.command, words=tuple(words)))

    def nearest(self, name: str) -> Path | None:
        """The file of that name in the command's folder or above it, within the project."""
        paths = (folder / name for folder in upwards(self.command.cwd, self.root))
        return next((path for path in paths if path.is_file()), None)


@dataclass(frozen=True)
class Report:
    """One runner's account. A command may start several."""

    runner: str
    results: tuple[TestResult, ...]
    complete: bool = True
    missing: bool = False
    narrowed: bool = False


class Reader:
    """Made anew for each run. A `last_resort` is heard only when no other reader has a report."""

    last_resort = False

    def __init__(self, launch: Launch) -> None:
        self.launch = launch

    def prepare(self, launch: Launch) -> Launch:
        """Add what makes the runner tell its results."""
        return launch

    def feed(self, text: str) -> None:
        """Take a block of whole lines of the raw output."""

    def reports(self) -> Iterable[Report]:
        raise NotImplementedError


def upwards(folder: Path, root: Path) -> list[Path]:
    folder, root = folder.resolve(), root.resolve()
    return [folder, *(parent for parent in folder.parents if parent.is_relative_to(root))]
