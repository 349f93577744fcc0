"""For `trace`: the probe that runs inside the traced program, on Python 3.8 or later."""

from __future__ import annotations

import os
import sys
from typing import Any

from . import crashes, monitoring, tracing
from .recorder import Recorder


def install(request: dict[str, Any]) -> None:
    recorder = Recorder(request)
    recorder.write("started", language="python", program=getattr(sys, "argv", [""])[0])
    _record_other_processes(recorder, request["prepended"]["PYTHONPATH"][0])
    crashes.install(recorder)
    if (recorder.points or recorder.calls) and not (
        hasattr(sys, "monitoring") and monitoring.install(recorder)
    ):
        tracing.install(recorder)


def _record_other_processes(recorder: Recorder, injected: str) -> None:
    """Record each program started and each connection made, since code may run there without a probe."""

    def record(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "socket.connect":
            recorder.write("connected")
            return
        words, env = (
            (["sh", "-c", *arguments], None) if event == "os.system" else (arguments[1], arguments[-1])
        )
        words = [words] if isinstance(words, (str, bytes)) else words
        kept = injected in (os.environ if env is None else env).get("PYTHONPATH", "")
        recorder.write("spawned", words=[os.fsdecode(word) for word in words], injected=kept)

    def on_audit(event: str, arguments: tuple[Any, ...]) -> None:
        if event in ("subprocess.Popen", "os.exec", "os.posix_spawn", "os.system", "socket.connect"):
            recorder.guarded(record, event, arguments)

    sys.addaudithook(on_audit)
