"""Writes a test runner's results to the run's folder, where `runners/reading.py` reads them."""

from __future__ import annotations

import json
import os
import runpy
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

_VARIABLE = "INQUEST_CHANNEL"
_FOLDER = os.path.dirname(os.path.abspath(__file__))
_MESSAGE_LIMIT = 4_000

# Tests replace these with mocks.
_dumps, _write = json.dumps, os.write


class Channel:
    """One runner's report. While it is open, a runner that a test starts finds no channel to claim."""

    def __init__(self, runner: str, request: dict[str, Any]) -> None:
        del os.environ[_VARIABLE]
        self.root: str = request["root"]
        self.only: list[str] = request["only"]
        self.collect: bool = request["collect"]
        self._count, self._descriptor, self._observe = 0, -1, None
        with self.guard():
            path = os.path.join(_FOLDER, f"results-{time.time_ns()}-{os.getpid()}.jsonl")
            self._descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND)
            self._send({"runner": runner, "narrowed": True})
            if "coverage" in request["options"]:
                observer = runpy.run_path(os.path.join(_FOLDER, "inquest_coverage.py"))["observer"]
                self._observe = observer(self.root, request["options"]["coverage"]["folder"])

    @staticmethod
    def is_free() -> bool:
        return os.environ.get(_VARIABLE) == _FOLDER

    @contextmanager
    def guard(self) -> Iterator[None]:
        """Catch any error in Inquest's code. It voids this report, and never reaches the runner."""
        try:
            yield
        except Exception:
            self._send({"broken": True})

    @property
    def is_observed(self) -> bool:
        return self._observe is not None

    def name(self, test_id: str) -> str:
        return test_id.replace(self.root, ".")

    def running(self, test_id: str) -> None:
        """Tell the observer which test runs from now on: "" for none."""
        if self._observe:
            with self.guard():
                self._observe(self.name(test_id))

    def collected(self, test_ids: list[str]) -> None:
        self._count += len(test_ids)
        self._send({"collected": test_ids})

    def result(self, test_id: str, status: str, file: str, error_type: str = "", message: str = "") -> None:
        self._count += 1
        error = {"error_type": error_type, "message": message[:_MESSAGE_LIMIT]}
        self._send({"id": test_id, "status": status, "file": file and os.path.realpath(file), **error})

    def close(self, complete: bool = True, can_be_missing: bool = True) -> None:
        if self._observe:
            with self.guard():
                self._observe(None)
        self._send({"complete": complete, "missing": can_be_missing and complete and not self._count})
        with suppress(OSError):
            os.close(self._descriptor)
        os.environ[_VARIABLE] = _FOLDER

    def _send(self, event: dict[str, Any]) -> None:
        with suppress(OSError):  # A test may have closed every descriptor.
            _write(self._descriptor, _dumps(event).encode("ascii") + b"\n")


def describe(error: BaseException) -> tuple[str, str]:
    try:
        return type(error).__name__, str(error)
    except Exception:
        return type(error).__name__, ""
