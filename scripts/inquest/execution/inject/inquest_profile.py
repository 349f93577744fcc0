"""For `profile`: a thread that samples this Python process's time or memory, and appends rows to a file.

`instruments/profile/rows.py` describes the rows. The thread is unknown to `threading`, and uses no signal.
"""

import _thread
import atexit
import os
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_TICK = 0.002
# The sampler gets the GIL this soon after asking. Otherwise it would mostly get it at the program's I/O.
_SWITCH_INTERVAL = 0.0005
_ROW_SECONDS = 0.1
_LEAST_PAUSE = 0.02
_MOST_FRAMES = 100
_MEMORY_FRAMES = 12
_LEAST_BYTES = 1024
# Where the standard library waits for another thread, another process or a peer.
_WAITS_FOR_OTHERS = {
    "threading.py": ("wait", "join", "_wait_for_tstate_lock", "_shutdown"),
    "selectors.py": ("select",),
    "socket.py": ("accept", "readinto"),
    "subprocess.py": ("_try_wait", "_wait", "communicate"),
    "thread.py": ("_worker",),
    "popen_fork.py": ("poll",),
    "connection.py": ("_recv",),
    "synchronize.py": ("__enter__",),
}

# Tests replace these with mocks, and gevent with its own.
_open, _write, _close, _stat = os.open, os.write, os.close, os.stat
_sleep, _now, _clock, _start_thread = time.sleep, time.time, time.perf_counter, _thread.start_new_thread
_clock_of, _own_ident, _new_lock = (
    getattr(time, "clock_gettime", None),
    _thread.get_ident,
    _thread.allocate_lock,
)


def _stack(frame: "Any") -> "tuple[Any, ...]":
    """Innermost first. The GIL changes hands as a call begins, so that time was still the caller's."""
    if frame.f_back and frame.f_lineno == frame.f_code.co_firstlineno and frame.f_lasti <= 4:
        frame = frame.f_back
    frames: list[Any] = []
    while frame is not None and len(frames) < _MOST_FRAMES:
        code = frame.f_code
        frames.append((code.co_filename, frame.f_lineno or code.co_firstlineno, code.co_name))
        frame = frame.f_back
    return tuple(frames)


def _other_threads() -> "dict[int, Any]":
    frames = sys._current_frames()
    frames.pop(_own_ident(), None)
    return frames


class _Time:
    """Each tick goes to the threads that ran in it. If none did, it goes to those that waited."""

    def __init__(self) -> None:
        self._work: dict[Any, float] = {}
        self._waiting: dict[Any, float] = {}
        self._idle: dict[Any, float] = {}
        self._used: dict[int, float] = {}
        self._main, self._last, self._written = _own_ident(), _clock(), _clock()
        sys.setswitchinterval(_SWITCH_INTERVAL)

    def tick(self) -> bool:
        """Take a sample, and say whether a row is due."""
        now = _clock()
        passed, self._last = now - self._last, now
        stacks = {ident: _stack(frame) for ident, frame in _other_threads().items()}
        busy = {
            ident: stack
            for ident, stack in stacks.items()
            if stack[0][2] not in _WAITS_FOR_OTHERS.get(stack[0][0].rpartition(os.sep)[2], ())
        }
        running = [stack for ident, stack in busy.items() if self._has_run(ident)]
        charged = running or [*(busy or stacks).values()]
        totals = self._work if running else self._waiting if busy else self._idle
        for stack in charged:
            totals[stack] = totals.get(stack, 0.0) + passed / len(charged)
        return now - self._written > _ROW_SECONDS

    def _has_run(self, ident: int) -> bool:
        """Whether the thread has used the processor since it was last asked. Only Linux can say."""
        thread = getattr(sys.modules.get("threading"), "_active", {}).get(ident)
        native = os.getpid() if ident == self._main else getattr(thread, "native_id", None)
        if sys.platform != "linux" or not (native and _clock_of):
            return True
        try:
            # The kernel's id for a thread's clock. `pthread_getcpuclockid` can crash on one that has ended.
            used = _clock_of(~native << 3 | 6)
        except OSError:
            return False
        before, self._used[ident] = self._used.get(ident, 0.0), used
        return bool(used - before > _TICK / 10)

    def row(self) -> "dict[str, Any]":
        row = {
            "amounts": list(self._work.items()),
            "waiting": list(self._waiting.items()),
            "idle": list(self._idle.items()),
        }
        self._work, self._waiting, self._idle, self._written = {}, {}, {}, _clock()
        return row


class _Memory:
    """What each stack has allocated and still holds. A snapshot stops the program, so they are spaced out."""

    def __init__(self, root: str) -> None:
        self._tracer, self._root = __import__("_tracemalloc"), root
        self._count = __import__("_collections")._count_elements
        self._functions: set[Any] = set()
        self._size, self._cost, self._paused = 0, 0.0, 0.0
        self._written = self._new_work = _clock()
        self._tracer.start(_MEMORY_FRAMES)

    def tick(self) -> bool:
        """Whether a row is due. They come sooner after a new function of the project's, as set-up ends."""
        known, now = len(self._functions), _clock() - self._paused
        for frame in _other_threads().values():
            self._functions.update((one[0], one[2]) for one in _stack(frame) if one[0].startswith(self._root))
        is_new = len(self._functions) > known
        if is_new:
            self._new_work = now
        if now - self._written > max(_LEAST_PAUSE, 4 * self._cost):
            return True
        has_grown = self._tracer.get_traced_memory()[0] > 1.01 * self._size + 2**18
        return has_grown and (
            is_new or now - self._written > max(_LEAST_PAUSE, self._written - self._new_work)
        )

    def row(self) -> "dict[str, Any]":
        began, self._size = _clock(), self._tracer.get_traced_memory()[0]
        counts: dict[Any, int] = {}
        self._count(counts, self._tracer._get_traces())  # In C, since there may be millions of blocks.
        sizes: dict[Any, int] = {}
        for (_, size, stack, *_), count in counts.items():
            sizes[stack] = sizes.get(stack, 0) + size * count
        amounts = [
            ([(file, line, "") for file, line in stack], size)
            for stack, size in sizes.items()
            if size >= _LEAST_BYTES and not stack[0][0].startswith(("<frozen importlib", __file__))
        ]
        self._written, self._cost = began - self._paused, _clock() - began
        self._paused += self._cost
        return {"clock": self._written, "amounts": amounts}


class _Sampler:
    def __init__(self, options: "Any", root: str) -> None:
        self._folder, self._asked, self._lock = options["folder"], 0, _new_lock()
        self._path = f"{self._folder}{os.sep}{os.getpid()}-{_now()}.python"
        self._source = _Memory(root) if options["memory"] else _Time()
        self._is_over = False
        self._append({"amounts": [], "clock": _clock()})
        _start_thread(self._run, ())

    def _run(self) -> None:
        try:
            while not self._is_over:
                _sleep(_TICK)
                with self._lock:
                    asked = _stat(self._folder + os.sep + "asked").st_size
                    if not self._is_over and (self._source.tick() or asked != self._asked):
                        self._asked = asked
                        self._append(self._source.row())
        except Exception:  # The run is over, and its folder has gone.
            return

    def finish(self) -> None:
        # A lock that was held at a fork stays held in the child.
        if f"{os.sep}{os.getpid()}-" in self._path:
            with self._lock:
                self._is_over = True
                self._append(self._source.row())

    def _append(self, row: "dict[str, Any]") -> None:
        """The file is opened for each row, since the program may close every descriptor."""
        text = ascii({**row, "time": _now(), "asked": self._asked}) + "\n"
        try:
            descriptor = _open(self._path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
            try:
                _write(descriptor, text.encode("ascii"))
            finally:
                _close(descriptor)
        except OSError:
            return


def install(request: "Any") -> None:
    def start() -> None:
        atexit.register(_Sampler(request["options"]["profile"], request["root"]).finish)

    start()
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=start)
