"""Probing on Python 3.12 and later, where code with no probe in it runs at full speed."""

from __future__ import annotations

import sys
from types import CodeType
from typing import Any

from .recorder import Recorder

# Those that no kind of tool has a claim to, and then the debuggers'.
_TOOL_IDS = (4, 3, 0)


def install(recorder: Recorder) -> bool:
    monitoring: Any = vars(sys)["monitoring"]
    events, disable = monitoring.events, monitoring.DISABLE
    tool = next((number for number in _TOOL_IDS if monitoring.get_tool(number) is None), None)
    if tool is None:
        return False

    def arm(code: CodeType) -> bool:
        calls = recorder.wants_calls(code)
        if wanted := (events.LINE if recorder.lines_in(code) else 0) | (events.PY_RETURN if calls else 0):
            monitoring.set_local_events(tool, code, wanted)
        return calls

    def on_start(code: CodeType, offset: int) -> Any:
        calls = recorder.guarded(arm, code)
        if calls is False or (calls and recorder.guarded(recorder.on_call, sys._getframe(1)) is False):
            return disable
        return None

    def on_line(code: CodeType, line: int) -> Any:
        if line not in recorder.points[recorder.path(code)]:
            return disable
        return disable if recorder.guarded(recorder.on_line, sys._getframe(1)) is False else None

    def on_end(raised: bool) -> Any:
        def callback(code: CodeType, offset: int, value: Any) -> None:
            if recorder.unfinished:
                recorder.guarded(recorder.on_result, sys._getframe(1), value, raised)

        return callback

    monitoring.use_tool_id(tool, "inquest")
    monitoring.register_callback(tool, events.PY_START, on_start)
    monitoring.register_callback(tool, events.LINE, on_line)
    monitoring.register_callback(tool, events.PY_RETURN, on_end(raised=False))
    monitoring.register_callback(tool, events.PY_UNWIND, on_end(raised=True))
    monitoring.set_events(tool, events.PY_START | (events.PY_UNWIND if recorder.calls else 0))
    return True
