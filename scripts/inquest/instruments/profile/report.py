"""A profile as text."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from inquest.instruments.profile import ProfileResult
from inquest.instruments.profile.hotspots import Hotspot
from inquest.system.stacks import StackFrame
from inquest.system.text import clip

_MOST = 6
_WITH_CALLERS = 3


def report(profile: ProfileResult) -> str:
    """Empty when there is no hotspot."""
    if not profile.hotspots:
        return ""
    if not profile.is_memory:
        lines = [
            "Time, with that of the libraries that each function calls:",
            *_lines(profile.hotspots, False),
        ]
    elif profile.hotspots == profile.settled:
        lines = ["Nothing kept growing. These held the most memory:", *_lines(profile.settled, True)]
    else:
        lines = ["Memory that kept growing, by where it was allocated:", *_lines(profile.hotspots, True)]
        if profile.settled:
            big = (f"{_place(one)} ({_amount(one, True)})" for one in profile.settled[:3])
            lines.append(f"Big, but not growing: {', '.join(big)}")
    return "\n".join(clip(line, 240) for line in lines)


def _lines(hotspots: Sequence[Hotspot], is_memory: bool) -> Iterator[str]:
    for at, one in enumerate(hotspots[:_MOST]):
        inside = f", inside {one.inside}" if one.inside else ""
        yield f"{one.share:>4.0%} {_amount(one, is_memory):>9}  {_place(one)}{inside}"
        if one.callers and at < _WITH_CALLERS:
            yield f"{'':16}from {' < '.join(map(_place, one.callers))}"


def _amount(hotspot: Hotspot, is_memory: bool) -> str:
    return f"{hotspot.amount / 1e6:.1f} MB" if is_memory else f"{hotspot.amount:.2f} s"


def _place(frame: Hotspot | StackFrame) -> str:
    return (
        f"{frame.file}:{frame.line} in {frame.function}"
        if frame.line
        else f"{frame.file} in {frame.function}"
    )
