"""Where the threads and tasks of a program were when it was stopped or crashed."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class StackFrame:
    """`file` is from the project's root if `in_project`. Native code may have neither a file nor a line."""

    file: str
    line: int | None
    function: str
    in_project: bool = False


@dataclass(frozen=True)
class Stack:
    """One thread or task, innermost frame first. A process that couldn't be read has no frames."""

    name: str
    frames: tuple[StackFrame, ...] = ()
