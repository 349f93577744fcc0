"""What to record, and the writing of it. `monitoring`, `tracing` and `crashes` say when."""

from __future__ import annotations

import dis
import json
import os
import sys
import threading
from _thread import get_ident
from collections import Counter
from contextlib import suppress
from itertools import count
from os import close, getpid, write  # Bound now, since a test may replace them later.
from os import open as open_file
from time import time_ns
from types import CodeType, FrameType
from typing import Any

from .rendering import error_text, render, variables
from .watching import Unavailable, Watcher

_APPEND = os.O_WRONLY | os.O_CREAT | os.O_APPEND
_INSTALLED = {"site-packages", "dist-packages"}
_FUNCTION, _STAR_ARGS, _STAR_KEYWORDS = 0x1, 0x4, 0x8


class Recorder:
    def __init__(self, request: dict[str, Any]) -> None:
        plan = {**request["options"]["probe"], "root": request["root"]}
        self.points: dict[str, set[int]] = {}
        for file, line in plan["points"]:
            self.points.setdefault(file, set()).add(line)
        self.calls: bool = plan["calls"]
        self.busy: set[int] = set()
        self.unfinished: dict[int, int] = {}
        self._plan = plan
        self._watcher = Watcher(self.busy, self.write)
        self._counts: Counter[tuple[str, str, int]] = Counter()
        self._paths: dict[str, str] = {}
        self._ids = count()
        self._log = os.path.join(plan["events"], str(time_ns()))
        self._main = get_ident()

    def write(self, event: str, **fields: Any) -> None:
        """Write an event now, and leave no file open: the program may fork, close files or be killed."""
        line = json.dumps({"event": event, "time": time_ns() / 1e6, "process": getpid(), **fields})
        with suppress(OSError):
            descriptor = open_file(f"{self._log}-{getpid()}.jsonl", _APPEND, 0o600)
            try:
                write(descriptor, f"{line}\n".encode())
            finally:
                close(descriptor)

    def path(self, code: CodeType) -> str:
        name = code.co_filename
        if name not in self._paths:
            path = self._paths[name] = name if name.startswith("<") else os.path.realpath(name)
            if path in self.points:
                self.write("loaded", file=path)
        return self._paths[name]

    def is_own(self, code: CodeType) -> bool:
        path, root = self.path(code), os.path.join(self._plan["root"], "")
        # A virtual environment, or a whole Python, may lie inside the project.
        outside = [os.path.dirname(os.__file__), os.path.dirname(sys.executable), os.path.dirname(__file__)]
        outside = [os.path.join(folder, "") for folder in outside if not root.startswith(folder)]
        inside = path.startswith(root) and not path.startswith(tuple(outside))
        return inside and _INSTALLED.isdisjoint(path.split(os.sep))

    def lines_in(self, code: CodeType) -> set[int]:
        """The probed lines of this code. A one-line lambda or comprehension is not its line running again."""
        wanted = self.points.get(self.path(code))
        if not wanted:
            return set()
        inline = code.co_name.startswith("<") and code.co_name != "<module>"
        lines = wanted.intersection(line for _, line in dis.findlinestarts(code))
        return lines - {code.co_firstlineno} if inline else lines

    def wants_calls(self, code: CodeType) -> bool:
        if not (self.calls and code.co_flags & _FUNCTION) or code.co_name.startswith("<"):
            return False
        if self.points:
            return code.co_firstlineno in self.points.get(self.path(code), ()) or bool(self.lines_in(code))
        return self.is_own(code)

    def on_line(self, frame: FrameType) -> bool:
        """Record a hit of a probed line. Returns False once the line has had all its hits."""
        site = "line", self.path(frame.f_code), frame.f_lineno
        if self._spent(site):
            return False
        if self._condition_holds(frame):
            self._counts[site] += 1
            self.write("line", **self.snapshot(frame, frame.f_lineno))
        return True

    def on_call(self, frame: FrameType) -> bool:
        """Record a call. Returns False once the function has had all its calls."""
        code = frame.f_code
        site = "call", self.path(code), code.co_firstlineno
        if self._spent(site):
            return False
        self._counts[site] += 1
        stars = bool(code.co_flags & _STAR_ARGS) + bool(code.co_flags & _STAR_KEYWORDS)
        names, scope = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount + stars], frame.f_locals
        values = {name: render(scope[name]) for name in names if name in scope}
        number = self.unfinished[id(frame)] = next(self._ids)
        self.write("call", id=number, values=values, **self._place(code, code.co_firstlineno))
        return True

    def on_result(self, frame: FrameType, value: Any, raised: bool) -> None:
        if id(frame) in self.unfinished:
            values = {"raise": error_text(value)} if raised else {"return": render(value)}
            self.write("result", id=self.unfinished.pop(id(frame)), values=values)

    def snapshot(self, frame: FrameType, line: int) -> dict[str, Any]:
        values = {expression: self._watcher.text(expression, frame) for expression in self._plan["watches"]}
        values.update(variables(frame.f_locals, top_level=not frame.f_code.co_flags & _FUNCTION))
        return {"values": values, **self._place(frame.f_code, line)}

    def _place(self, code: CodeType, line: int) -> dict[str, Any]:
        thread = "" if get_ident() == self._main else threading.current_thread().name
        return {"file": self.path(code), "line": line, "function": code.co_name, "thread": thread}

    def _spent(self, site: tuple[str, str, int]) -> bool:
        if self._counts[site] == self._plan["limit"]:
            self._counts[site] += 1
            self.write("stopped", kind=site[0], file=site[1], line=site[2])
        return bool(self._counts[site] > self._plan["limit"])

    def _condition_holds(self, frame: FrameType) -> bool:
        try:
            return not self._plan["when"] or bool(self._watcher.value(self._plan["when"], frame))
        except Unavailable:  # The hit shows why, since the condition is watched too.
            return True

    def guarded(self, action: Any, *arguments: Any) -> Any:
        """Run one of the above. Nothing that goes wrong in the probe may reach the program."""
        thread = get_ident()
        if thread in self.busy:
            return None
        self.busy.add(thread)
        try:
            return action(*arguments)
        except Exception:
            return None
        finally:
            self.busy.discard(thread)
