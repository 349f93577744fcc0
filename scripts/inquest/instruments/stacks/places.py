"""Telling the project's frames from the others."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from inquest.instruments.diagnose.places import FrameMatcher
from inquest.instruments.stacks.model import RawStack
from inquest.readers.traces import Frame
from inquest.system.redaction import mask
from inquest.system.stacks import Stack, StackFrame
from inquest.system.text import encodable, one_line

_INSTALLED = re.compile(
    r"/(?:node_modules|(?:site|dist)-packages|vendor|\.?venv|\.tox|\.next|lib/python[\d.]+)/"
)
_INJECTED = "/inquest-run-"


def placed(stacks: Sequence[RawStack], root: Path) -> list[Stack]:
    """The stacks, masked, without Inquest's own frames, and with the project's files named from its root."""
    frames = {frame: _judged(frame, root) for stack in stacks for frame in stack.frames}
    matcher = FrameMatcher(root, list(frames.values()))

    def place(frame: Frame) -> StackFrame:
        found = matcher.place(frame)
        # An ignored file, such as a build's output, is the project's too.
        if not found.found and not frame.library and frame.line and os.path.isabs(frame.file):
            return StackFrame(Path(frame.file).relative_to(root).as_posix(), frame.line, found.function, True)
        return StackFrame(found.file, found.line, found.function, found.found)

    places = {frame: place(judged) for frame, judged in frames.items() if _INJECTED not in frame.file}
    return [
        Stack(
            one_line(encodable(mask(stack.name))),
            tuple(places[frame] for frame in stack.frames if frame in places),
        )
        for stack in stacks
    ]


def _judged(frame: Frame, root: Path) -> Frame:
    if not os.path.isabs(frame.file):
        return frame
    path = Path(os.path.realpath(frame.file))
    if not path.is_relative_to(root):
        return replace(frame, library=True)
    return replace(frame, file=str(path), library=bool(_INSTALLED.search(f"/{path.relative_to(root)}")))
