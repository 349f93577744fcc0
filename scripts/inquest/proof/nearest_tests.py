"""Choosing the tests to run before a slow suite: those that regressed last time, and those near the fix."""

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from inquest.execution.roles import Role, role_of
from inquest.execution.workspace import RunSpec
from inquest.proof.observations import Observations
from inquest.proof.own_files import is_code
from inquest.system.files import write_atomic
from inquest.system.records import from_json, to_json
from inquest.system.snapshots import Snapshots

# A suite is slow if its last run took longer than this or, before its first, if it has more files.
SLOW_SECONDS, MANY_FILES = 15.0, 30
MOST_FILES = 10


@dataclass(frozen=True)
class LastRun:
    """How a suite did in the case's previous proof. `seconds` is 0 until it has been run whole.

    `regressed` is kept only for a slow suite.
    """

    seconds: float = 0.0
    regressed: tuple[str, ...] = ()

    @classmethod
    def load(cls, cache: Path, spec: RunSpec) -> LastRun:
        with suppress(OSError, ValueError):
            return from_json(cls, json.loads(_file(cache, spec).read_bytes()))
        return cls()

    def save(self, cache: Path, spec: RunSpec) -> None:
        write_atomic(_file(cache, spec), json.dumps(to_json(self)))


def first_tests(snapshots: Snapshots, seen: Observations, spec: RunSpec, last: LastRun) -> list[str]:
    """The ids and files to run first. None for a quick suite, which gains nothing from a second start."""
    if last.regressed or 0 < last.seconds < SLOW_SECONDS:
        return list(last.regressed)
    paths = (
        path for path in snapshots.paths(seen.claim.tree) if role_of(path) is Role.TEST and is_code(path)
    )
    tests = [path for path in paths if (seen.root / path).is_relative_to(spec.command.cwd)]
    if not (last.seconds or seen.claim.suite_budget or len(tests) > MANY_FILES):
        return []
    names = {_module_name(path) for path in seen.changes.fix}
    nearest = nearest_files(tests, seen.changes.tests, names, _mentioning(snapshots, seen.claim.tree, names))
    return nearest if len(nearest) < len(tests) else []


def nearest_files(
    tests: Sequence[str], edited: Collection[str], modules: Collection[str], mentioning: Collection[str]
) -> list[str]:
    """The test files that were edited, then those named after a module, then those that mention one."""

    def nearness(path: str) -> tuple[bool, bool, bool]:
        name = PurePosixPath(path).name.lower()
        return path in edited, any(module.lower() in name for module in modules), path in mentioning

    near = sorted((path for path in tests if any(nearness(path))), key=nearness, reverse=True)
    return near[: max(MOST_FILES, len(edited))]


def _module_name(path: str) -> str:
    """The name by which tests import the file."""
    file = PurePosixPath(path)
    return (file.parent.name or file.stem) if file.stem in ("__init__", "index", "mod") else file.stem


def _mentioning(snapshots: Snapshots, tree: str, names: Collection[str]) -> set[str]:
    patterns = [word for name in sorted(names)[:50] for word in ("-e", name)]
    found = snapshots.objects.attempt("grep", "-IlzFw", *patterns, tree).stdout if patterns else b""
    return {row.partition(":")[2] for row in os.fsdecode(found).split("\0")[:-1]}


def _file(cache: Path, spec: RunSpec) -> Path:
    return cache / f"last-run-{hashlib.sha256(repr(spec.command).encode()).hexdigest()[:20]}.json"
