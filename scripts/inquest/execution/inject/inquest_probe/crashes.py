"""The locals of an error's frames: uncaught, failing a test, or caught and printed.

Also a pytest plugin, which is imported before pytest is: PYTEST_DONT_REWRITE
"""

from __future__ import annotations

import os
import sys
import threading
import traceback
from types import TracebackType
from typing import Any

from .recorder import Recorder
from .rendering import error_text

_FRAMES = 4
_LIMIT = 200


class Crashes:
    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self._left = {True: _LIMIT, False: _LIMIT}

    def note(self, error: BaseException | None, stack: TracebackType | None, fatal: bool) -> None:
        if error is not None and not isinstance(error, SystemExit) and self._left[fatal]:
            self._left[fatal] -= 1
            self._recorder.guarded(self._write, error, stack, fatal)

    def _write(self, error: Any, stack: TracebackType | None, fatal: bool) -> None:
        while any(kind.__name__ == "BaseExceptionGroup" for kind in type(error).__mro__):
            error = error.exceptions[0]
            stack = error.__traceback__ or stack
        recorder = self._recorder
        walked = list(traceback.walk_tb(stack))
        # With none of the project's, a script from elsewhere or from `-c` is still the user's.
        own = [step for step in walked if recorder.is_own(step[0].f_code)]
        own = own or [step for step in walked if fatal and step[0].f_globals is vars(sys.modules["__main__"])]
        steps = enumerate(own[::-1][:_FRAMES], 1)
        if frames := [{"number": number, **recorder.snapshot(*step)} for number, step in steps]:
            recorder.write("crash", error=error_text(error), fatal=fatal, frames=frames)

    def find_spec(self, name: str, *_: Any) -> None:
        """As an import hook that finds nothing: only a process that loads pytest is told of the plugin."""
        if name == "_pytest":
            os.environ["PYTEST_PLUGINS"] = ",".join(
                filter(None, (os.environ.get("PYTEST_PLUGINS"), __name__))
            )

    def pytest_exception_interact(self, call: Any) -> None:
        self.note(call.excinfo.value, call.excinfo.tb, fatal=True)


def pytest_configure(config: Any) -> None:
    others = [name for name in os.environ.pop("PYTEST_PLUGINS", "").split(",") if name not in ("", __name__)]
    if others:
        os.environ["PYTEST_PLUGINS"] = ",".join(others)
    config.pluginmanager.register(next(hook for hook in sys.meta_path if isinstance(hook, Crashes)))


def install(recorder: Recorder) -> None:
    crashes = Crashes(recorder)
    sys.meta_path.insert(0, crashes)
    for_thread, describe = threading.excepthook, traceback.TracebackException.__init__

    def on_audit(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "sys.excepthook":  # Seen whichever hook the program has put there.
            crashes.note(arguments[2], arguments[3], fatal=True)

    def on_thread_error(arguments: Any) -> None:
        crashes.note(arguments.exc_value, arguments.exc_traceback, fatal=True)
        for_thread(arguments)

    # unittest, logging, multiprocessing and asyncio all describe a caught error through this class.
    def on_describe(self: Any, exc_type: Any, exc_value: Any, exc_traceback: Any, **options: Any) -> None:
        if options.get("_seen") is None:
            crashes.note(exc_value, exc_traceback, fatal=False)
        describe(self, exc_type, exc_value, exc_traceback, **options)

    sys.addaudithook(on_audit)
    threading.excepthook = on_thread_error
    traceback.TracebackException.__init__ = on_describe  # type: ignore[method-assign]
