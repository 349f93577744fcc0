"""Evaluating the user's expressions in a frame. These do run the program's code, so they get a time limit."""

from __future__ import annotations

import contextvars
from _thread import allocate_lock, get_ident, start_new_thread
from types import CodeType, FrameType
from typing import Any

from .rendering import error_text, render

_SECONDS = 1.0
_SIMPLE = (int, float, str, bool, type(None))


class Unavailable(Exception):
    """The expression has no value here. The message says why."""


class Watcher:
    """Evaluates expressions. `busy` holds the threads that are running the probe's own code."""

    def __init__(self, busy: set[int]) -> None:
        self._busy = busy
        self._compiled: dict[str, CodeType] = {}
        self._hung: set[str] = set()

    def text(self, expression: str, frame: FrameType) -> str:
        try:
            return render(self.value(expression, frame))
        except Unavailable as reason:
            return f"<{reason}>"

    def value(self, expression: str, frame: FrameType) -> Any:
        if expression in self._hung:
            raise Unavailable("timed out")
        # One namespace, so that a comprehension in the expression sees the locals.
        scope = {**frame.f_globals, **frame.f_locals}
        try:
            if expression not in self._compiled:
                self._compiled[expression] = compile(expression, "<watch>", "eval")
            code = self._compiled[expression]
            if all(type(scope.get(name, scope)) in _SIMPLE for name in code.co_names):
                return eval(code, scope)
        except Exception as error:
            raise Unavailable(error_text(error)) from None
        return self._timed(expression, code, scope)

    def _timed(self, expression: str, code: CodeType, scope: dict[str, Any]) -> Any:
        """Evaluate on a new thread, which can be abandoned and doesn't keep the program from ending."""
        done = allocate_lock()
        outcome: list[Any] = []

        def evaluate() -> None:
            self._busy.add(get_ident())
            try:
                outcome.append(eval(code, scope))
            except BaseException as error:
                outcome.append(Unavailable(error_text(error)))
            self._busy.discard(get_ident())
            done.release()

        done.acquire()
        thread = start_new_thread(contextvars.copy_context().run, (evaluate,))
        if not done.acquire(timeout=_SECONDS):
            self._hung.add(expression)
            _interrupt(thread)
            raise Unavailable("timed out")
        if type(outcome[0]) is Unavailable:
            raise outcome[0]
        return outcome[0]


def _interrupt(thread: int) -> None:
    import ctypes

    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(SystemExit))
