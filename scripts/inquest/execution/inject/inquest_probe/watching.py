"""Evaluating the user's expressions in a frame.

They run on the frame's own thread, where its transaction and other thread-local state are. They do run the
program's code, so a second thread interrupts one that takes too long.
"""

from __future__ import annotations

import signal
import sys
from _thread import allocate_lock, get_ident, start_new_thread
from collections.abc import Callable
from contextlib import suppress
from types import CodeType, FrameType
from typing import Any

from .rendering import error_text, render

_SECONDS = 1.0
_SIMPLE = (int, float, str, bool, type(None))


class Unavailable(Exception):
    """The expression has no value here. The message says why."""


class _TimeUp(BaseException):
    """Raised inside an expression to end it."""


class Watcher:
    """`busy` is the threads whose events are the probe's own doing. `write` records an event."""

    def __init__(self, busy: set[int], write: Callable[..., None]) -> None:
        self._busy = busy
        self._write = write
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
            return self._timed(expression, code, scope)
        except _TimeUp:
            raise Unavailable("timed out") from None
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            raise Unavailable(error_text(error)) from None

    def _timed(self, expression: str, code: CodeType, scope: dict[str, Any]) -> Any:
        thread, by_signal = get_ident(), _take_signal()
        finished, interrupting = allocate_lock(), allocate_lock()

        def supervise() -> None:
            self._busy.add(get_ident())
            if not finished.acquire(timeout=_SECONDS):
                with interrupting:
                    if running:
                        self._hung.add(expression)
                        _interrupt(thread, by_signal)
                if not finished.acquire(timeout=_SECONDS):
                    self._write("blocked", expression=expression)
            self._busy.discard(get_ident())

        running = finished.acquire()
        try:
            try:
                start_new_thread(supervise, ())
                return eval(code, scope)
            finally:
                with interrupting:  # An interruption that is under way arrives here, not in the program.
                    running = False
        finally:
            finished.release()
            if sys.platform != "win32" and by_signal:
                signal.signal(signal.SIGWINCH, signal.SIG_DFL)


def _take_signal() -> bool:
    """Make SIGWINCH end the expression. Only a signal ends a wait, and only the main thread handles one.

    It is ignored by default, as is SIGURG, which is taken for showing stacks.
    """

    def on_signal(*_: Any) -> None:
        raise _TimeUp

    with suppress(ValueError):
        if sys.platform != "win32" and signal.getsignal(signal.SIGWINCH) is signal.SIG_DFL:
            signal.signal(signal.SIGWINCH, on_signal)
            return True
    return False


def _interrupt(thread: int, by_signal: bool) -> None:
    if sys.platform != "win32" and by_signal:
        signal.pthread_kill(thread, signal.SIGWINCH)
    else:
        import ctypes

        ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(_TimeUp))
