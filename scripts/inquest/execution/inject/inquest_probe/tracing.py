"""Probing before Python 3.12, through `sys.settrace`."""

from __future__ import annotations

import dis
import sys
import threading
from types import CodeType, FrameType
from typing import Any

from .recorder import Recorder


def install(recorder: Recorder) -> None:
    # By id, since code from two files may compare equal. Holding the code keeps its id from being reused.
    plans: dict[int, tuple[set[int], bool, CodeType]] = {}

    def plan(code: CodeType) -> None:
        plans[id(code)] = recorder.lines_in(code), recorder.wants_calls(code), code

    def on_call(frame: FrameType, event: str, argument: Any) -> Any:
        code = frame.f_code
        if id(code) not in plans:
            recorder.guarded(plan, code)
        lines, calls, _ = plans.get(id(code), (set(), False, code))
        # A generator's frame is "called" each time that it resumes, and has its tracer from the first.
        if frame.f_trace or not (lines or calls):
            return frame.f_trace
        if calls and recorder.guarded(recorder.on_call, frame) is False:
            plans[id(code)] = lines, False, code
        return _tracer(recorder, lines)

    threading.settrace(on_call)
    sys.settrace(on_call)


def _tracer(recorder: Recorder, lines: set[int]) -> Any:
    error: BaseException | None = None

    def on_event(frame: FrameType, event: str, argument: Any) -> Any:
        nonlocal error
        if event == "line":
            if frame.f_lineno in lines and recorder.guarded(recorder.on_line, frame) is False:
                lines.discard(frame.f_lineno)
        elif event == "exception" and id(frame) in recorder.unfinished:
            error = argument[1]
        elif event == "return":
            # The event is the same for a return, a yield and an error, so ask the bytecode.
            last, following = (_operation(frame, step) for step in (0, 2))
            if last.startswith("RETURN"):
                recorder.guarded(recorder.on_result, frame, argument, False)
            elif error is not None and last != "YIELD_VALUE" and following != "YIELD_FROM":
                recorder.guarded(recorder.on_result, frame, error, True)
            error = None
        return on_event

    return on_event


def _operation(frame: FrameType, step: int) -> str:
    code = frame.f_code.co_code
    return dis.opname[code[min(frame.f_lasti + step, len(code) - 2)]]
