"""What a run of tests comes to."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum

from inquest.system.processes import Outcome


class Status(Enum):
    PASSED = "passed"
    FAILED = "failed"
    ERROR = "error"  # In set-up, collection or compilation.
    SKIPPED = "skipped"
    XFAILED = "xfailed"

    @property
    def is_failure(self) -> bool:
        return self in (Status.FAILED, Status.ERROR)


@dataclass(frozen=True)
class TestResult:
    """`id` is unique within a run, and the same in a copy of the project. `file` is from the root."""

    id: str
    status: Status
    file: str = ""
    error_type: str = ""
    message: str = ""


@dataclass(frozen=True)
class TestRun:
    """With no `runner`, only the exit code tells.

    `missing`: the test, its file or the runner doesn't exist, or nothing was collected.
    `complete`: the runner reached its own end. `narrowed`: it ran only the tests asked for.
    `collected`: the ids of tests that were listed and not run. `written`: the watched files that it wrote.
    `expected_runner`: a runner that the command names, from which no results came.
    """

    outcome: Outcome
    runner: str | None = None
    results: tuple[TestResult, ...] = ()
    missing: bool = False
    complete: bool = True
    narrowed: bool = False
    collected: tuple[str, ...] = ()
    written: tuple[str, ...] = ()
    expected_runner: str = ""

    @property
    def failures(self) -> tuple[TestResult, ...]:
        return tuple(result for result in self.results if result.status.is_failure)
