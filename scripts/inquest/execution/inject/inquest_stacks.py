"""Makes a Python process write its stacks to a file: on SIGURG, and when a fatal signal ends it.

SIGURG is ignored by default, so it can't end a process that has lost the handler. `faulthandler` writes the
threads, even while C code holds the GIL. The Python handler then adds their names and the waiting tasks.
"""

import faulthandler
import gc
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Far above the numbers that a program gets again after closing every descriptor. macOS allows only 256.
_DESCRIPTORS = (900, 901, 250)
_MOST_TASKS = 2000
_MOST_FRAMES = 100
_SUSPENDED = {
    "coroutine": ("cr_frame", "cr_await"),
    "generator": ("gi_frame", "gi_yieldfrom"),
    "async_generator": ("ag_frame", "ag_await"),
}
_WRAPPERS = ("coroutine_wrapper", "async_generator_asend", "async_generator_athrow", "anext_awaitable")

# Tests replace these with mocks.
_open, _close, _dup2, _fstat, _write, _getpid = os.open, os.close, os.dup2, os.fstat, os.write, os.getpid


class _Dump:
    """This process's file, named PID-DESCRIPTOR.txt."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self.descriptor = next(number for number in _DESCRIPTORS if _is_usable(number))
        self._open()

    def _open(self) -> None:
        name = str(_getpid()) + "-" + str(self.descriptor) + ".txt"
        opened = _open(self._folder + os.sep + name, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
        try:
            _dup2(opened, self.descriptor, inheritable=False)
        finally:
            _close(opened)
        self._identity = _fstat(self.descriptor)[1:3]

    def _is_open(self) -> bool:
        return _fstat(self.descriptor)[1:3] == self._identity

    def after_fork(self) -> None:
        try:
            if self._is_open():
                self._open()
        except OSError:
            return

    def on_signal(self, *_: object) -> None:
        try:
            if self._is_open():
                text = "\n".join(["", *_thread_names(), *_tasks(), "End", ""])
                _write(self.descriptor, text.encode("ascii", "backslashreplace"))
        except Exception:
            return


def _is_usable(number: int) -> bool:
    try:
        _fstat(number)
    except OSError:
        return sys.platform != "win32" and number < os.sysconf("SC_OPEN_MAX")
    return False


def _thread_names() -> "list[str]":
    threading = sys.modules.get("threading")
    # Not `enumerate`, which takes a lock that this thread may hold.
    threads = list(threading._active.items()) if threading else []
    return ["Name " + hex(ident) + " " + thread.name for ident, thread in threads]


def _tasks() -> "list[str]":
    """Each chain of awaits, in faulthandler's format. `Task.get_stack` gives only its outermost frame."""
    objects = gc.get_objects()
    task_type = getattr(sys.modules.get("asyncio"), "Task", ())
    tasks = [one for one in objects if issubclass(type(one), task_type) and hasattr(one, "get_name")]
    names = {id(task.get_coro()): task.get_name() for task in tasks}
    chains = [_chain(one) for one in objects if type(one).__name__ == "coroutine"]
    chains = [chain for chain in chains if chain and chain[0][0].cr_await is not None]
    awaited = {id(link) for chain in chains for link, _ in chain[1:]}
    lines = []
    for chain in [chain for chain in chains if id(chain[0][0]) not in awaited][:_MOST_TASKS]:
        outermost = chain[0][0]
        lines.append("Task " + names.get(id(outermost), outermost.__name__) + " (most recent call first):")
        for _, frame in chain[::-1][:_MOST_FRAMES]:
            code, line = frame.f_code, str(frame.f_lineno)
            lines.append('  File "' + code.co_filename + '", line ' + line + " in " + code.co_name)
    return lines


def _chain(link: "Any") -> "list[tuple[Any, Any]]":
    """A coroutine and all that it awaits, outermost first, each with its frame."""
    chain = []
    while link is not None:
        kind = type(link).__name__
        if kind in _WRAPPERS:
            link = next(iter(gc.get_referents(link)), None)
        elif kind in _SUSPENDED and getattr(link, _SUSPENDED[kind][0]):
            chain.append((link, getattr(link, _SUSPENDED[kind][0])))
            link = getattr(link, _SUSPENDED[kind][1])
        else:
            break
    return chain


def _report_crashes(descriptor: int) -> None:
    """Turn faulthandler on. To the program it looks off, or pytest would print a report that it didn't."""
    enable, is_enabled = faulthandler.enable, faulthandler.is_enabled

    def enable_for_program(*arguments: "Any", **options: "Any") -> None:
        enable(*arguments, **options)
        faulthandler.enable, faulthandler.is_enabled = enable, is_enabled

    enable(descriptor)
    faulthandler.enable, faulthandler.is_enabled = enable_for_program, lambda: False


def install(request: "Any") -> None:
    if sys.platform == "win32":
        return
    signals = __import__("_signal")  # `signal` would import `enum`, which costs more than all the rest.
    number = signals.SIGURG
    dump = _Dump(request["options"]["stacks"]["folder"])
    os.register_at_fork(after_in_child=dump.after_fork)
    if not faulthandler.is_enabled():
        _report_crashes(dump.descriptor)
    signals.signal(number, dump.on_signal)
    faulthandler.register(number, dump.descriptor, chain=True)
