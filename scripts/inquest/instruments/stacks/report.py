"""Stacks as text."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby

from inquest.system.stacks import Stack, StackFrame
from inquest.system.text import clip, counted, listed

_LINES = 18
_OWN_FRAMES = 4
_OTHER_FRAMES = 8


def brief_stacks(stacks: Sequence[Stack]) -> str:
    """The project's frames, each stack under the call that it is in. Stacks that look alike are one."""
    has_own = any(frame.in_project for stack in stacks for frame in stack.frames)
    foreign = [one for one in stacks if one.frames and not any(frame.in_project for frame in one.frames)]
    # Beside the project's stacks, those of a runtime's own threads say little.
    hidden = set(foreign[1:]) if has_own else set()
    alike: dict[tuple[str, ...], list[str]] = {}
    for stack in (one for one in stacks if one not in hidden):
        alike.setdefault(_shown(stack, has_own), []).append(stack.name)
    unread = alike.pop((), [])
    blocks = [[f"{listed(names, 3)}:", *(f"  {line}" for line in shown)] for shown, names in alike.items()]
    lines: list[str] = []
    while blocks and len(lines) + len(blocks[0]) <= _LINES:
        lines += blocks.pop(0)
    if blocks or hidden:
        lines.append(f"… and {counted(len(blocks) + len(hidden), 'other stack')}")
    lines += [f"{name}: no stack could be read" for name in unread[:3]]
    return "\n".join(clip(line, 200) for line in lines)


def whole_stacks(stacks: Sequence[Stack]) -> str:
    return "\n".join(
        line for stack in stacks for line in (stack.name, *(f"  {_text(frame)}" for frame in stack.frames))
    )


def _shown(stack: Stack, has_own: bool) -> tuple[str, ...]:
    frames = stack.frames
    first = next((at for at, frame in enumerate(frames) if frame.in_project), None)
    if first is None:
        return tuple(map(_text, frames[: 1 if has_own else _OTHER_FRAMES]))
    own = [_text(frame) for frame, _ in groupby(frames) if frame.in_project]
    if first:
        own[0] += f", inside {frames[first - 1].function}"
    return tuple(own[:_OWN_FRAMES])


def _text(frame: StackFrame) -> str:
    file = frame.file if frame.in_project else "/".join(frame.file.split("/")[-2:])
    return " in ".join(filter(None, (f"{file}:{frame.line}" if frame.line else file, frame.function)))
