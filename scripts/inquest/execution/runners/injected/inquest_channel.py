"""The writing end of the side channel."""

from __future__ import annotations

import json
import os
import runpy
import time
from typing import Any

_VARIABLE = "INQUEST_CHANNEL"
_OBSERVER = "INQUEST_PYTHON_OBSERVER"
_MESSAGE_LIMIT = 4_000

# Tests replace these with mocks.
_dumps, _write = json.dumps, os.write


class Channel:
    """One runner's report. While it is open, a runner that a test starts finds no channel to claim."""

    def __init__(self, runner: str) -> None:
        self._folder = os.environ.pop(_VARIABLE)
        with open(os.path.join(self._folder, "request.json"), encoding="ascii") as file:
            request = json.load(file)
        self.root: str = request["root"]
        self.only: list[str] = request["only"]
        path = os.path.join(self._folder, f"python-{time.time_ns()}-{os.getpid()}.jsonl")
        self._descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND)
        self._count = 0
        self._send({"runner": runner, "narrowed": True})
        script = os.environ.get(_OBSERVER)
        self._observe = runpy.run_path(script)["observer"](self.root) if script else None

    @staticmethod
    def is_free() -> bool:
        return _VARIABLE in os.environ

    @property
    def is_observed(self) -> bool:
        return self._observe is not None

    def name(self, test_id: str) -> str:
        return test_id.replace(self.root, ".")

    def running(self, test_id: str) -> None:
        """Tell the observer which test runs from now on: "" for none."""
        if self._observe:
            self._observe(self.name(test_id))

    def result(self, test_id: str, status: str, file: str, error_type: str = "", message: str = "") -> None:
        self._count += 1
        error = {"error_type": error_type, "message": message[:_MESSAGE_LIMIT]}
        self._send({"id": test_id, "status": status, "file": file and os.path.realpath(file), **error})

    def close(self, complete: bool = True, can_be_missing: bool = True) -> None:
        if self._observe:
            self._observe(None)
        self._send({"complete": complete, "missing": can_be_missing and complete and not self._count})
        os.close(self._descriptor)
        os.environ[_VARIABLE] = self._folder

    def _send(self, event: dict[str, Any]) -> None:
        _write(self._descriptor, _dumps(event).encode("ascii") + b"\n")


def describe(error: BaseException) -> tuple[str, str]:
    try:
        return type(error).__name__, str(error)
    except Exception:
        return type(error).__name__, ""
