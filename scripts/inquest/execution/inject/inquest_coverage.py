"""Records the lines and branches that each test runs. It runs in the project's interpreter (3.7 or later)."""

from __future__ import annotations

import ast
import json
import os
import sys
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

# Tests replace these with mocks.
_dumps, _write, _open = json.dumps, os.write, open


def observer(root: str, folder: str) -> Callable[[str | None], None]:
    """A function to call with each test's id as it starts, "" as it ends, and None after the last."""
    return _Observer(root, folder).switch


class _Observer:
    def __init__(self, root: str, folder: str) -> None:
        self._root = os.path.join(root, "")
        self._folder = folder
        path = os.path.join(folder, f"python-{os.getpid()}.jsonl")
        self._descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND)
        self._tracer: _Coverage | _Tracer | None = None
        self._test = ""
        self._described: set[str] = set()

    def switch(self, test: str | None) -> None:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            if self._tracer is None and test:
                self._tracer = self._start()
            elif self._tracer and self._test:
                self._record(self._tracer.take())
            if self._tracer and test is None:
                self._tracer.stop()
        self._test = test or ""

    def _start(self) -> _Coverage | _Tracer:
        library = os.path.join(self._folder, "library")
        sys.path.append(library)
        try:
            return _Coverage(self._root)
        except Exception:  # There is none, or none that runs on this Python.
            return _Tracer(self._root)
        finally:
            sys.path.remove(library)

    def _record(self, arcs: dict[str, set[tuple[int, int]]]) -> None:
        marks = {}
        for path, pairs in arcs.items():
            file = path[len(self._root) :].replace(os.sep, "/")
            if file not in self._described:
                self._described.add(file)
                self._send({"file": file, "functions": _functions_in(path)})
            lines = {(line, 0) for pair in pairs for line in pair if line > 0}
            marks[file] = [*lines, *(pair for pair in pairs if pair[0] > 0 and pair[1])]
        self._send({"test": self._test, "marks": marks})

    def _send(self, record: dict[str, Any]) -> None:
        _write(self._descriptor, _dumps(record).encode("ascii") + b"\n")


class _Coverage:
    """coverage.py, with its data in memory and none of the project's settings."""

    def __init__(self, root: str) -> None:
        import coverage

        if coverage.version_info < (5,):
            raise ImportError("this coverage.py can't keep its data in memory")
        self._root = root
        # A folder's name may hold a glob's characters; "?" matches them all.
        inside = "".join("?" if letter in "[]*" else letter for letter in root) + "*"
        self._coverage = coverage.Coverage(
            data_file=None, config_file=False, branch=True, include=[inside], omit=["*/site-packages/*"]
        )
        with suppress(coverage.CoverageException):
            # The newer `sysmon` core reports a line only the first time that it runs.
            self._coverage.set_option("run:core", "ctrace")
        self._coverage.start()

    def take(self) -> dict[str, set[tuple[int, int]]]:
        data = self._coverage.get_data()
        paths = (path for path in data.measured_files() if path.startswith(self._root))
        arcs = {path: set(data.arcs(path) or ()) for path in paths}
        data.erase()
        return {path: pairs for path, pairs in arcs.items() if pairs}

    def stop(self) -> None:
        self._coverage.stop()


class _Tracer:
    """The same arcs from the standard library alone, more slowly. A line of -1 is the function's end."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._arcs: dict[str, set[tuple[int, int]]] = {}
        self._paths: dict[str, str] = {}
        threading.settrace(self._call)
        sys.settrace(self._call)

    def take(self) -> dict[str, set[tuple[int, int]]]:
        arcs, self._arcs = self._arcs, {}
        sys.settrace(self._call)  # A RecursionError inside the tracer switches it off.
        return {path: set(pairs) for path, pairs in list(arcs.items())}

    def stop(self) -> None:
        sys.settrace(None)

    def _call(self, frame: Any, *_: Any) -> Any:
        name = frame.f_code.co_filename
        if name not in self._paths:
            real = os.path.realpath(name)
            is_own = real.startswith(self._root) and "site-packages" not in real and os.path.isfile(real)
            self._paths[name] = real if is_own else ""
        path, before = self._paths[name], -1

        def step(frame: Any, event: str, _: Any) -> Any:
            nonlocal before
            if event != "exception":
                line = frame.f_lineno if event == "line" else -1
                self._arcs.setdefault(path, set()).add((before, line))
                before = line
            return step

        return step if path else None


def _functions_in(path: str) -> list[tuple[str, int, int]]:
    try:
        with _open(path, "rb") as file:
            return list(_functions(ast.parse(file.read()), ""))
    except (OSError, SyntaxError, ValueError, RecursionError):  # A template, compiled under its own name.
        return []


def _functions(parent: ast.AST, prefix: str) -> Iterator[tuple[str, int, int]]:
    """Each function's name and its body's first and last line. The code around it runs the `def`."""
    for node in ast.iter_child_nodes(parent):
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
            last = getattr(node, "end_lineno", None) or max(getattr(n, "lineno", 0) for n in ast.walk(node))
            yield prefix + node.name, node.body[0].lineno, last
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
            yield from _functions(node, f"{prefix}{node.name}.")
        elif not isinstance(node, ast.expr):
            yield from _functions(node, prefix)
