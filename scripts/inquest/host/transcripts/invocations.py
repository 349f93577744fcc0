"""The `inquest` commands in a shell line that a model wrote. A best effort, as the shell is not run."""

from __future__ import annotations

import re
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from inquest.execution.shell import split_line
from inquest.host.transcripts import powershell
from inquest.system.bare_json import text_at

LINE_LIMIT = 50_000

_PROGRAMS = ("inquest", "inquest.ps1", "inquest.exe", "debug_tool.py")
_WRITING = {
    *("start", "repro", "step", "hypothesis", "run", "verify", "undo", "checkpoint", "answer", "close"),
    *("abandon", "resume", "diagnose", "locate", "trace", "profile", "bisect", "compare"),
}


@dataclass(frozen=True)
class Invocation:
    """`case` is the id or slug after `--debug-id`, or ""."""

    command: str
    case: str

    @property
    def writes(self) -> bool:
        """Whether it adds to an investigation. `cycle` and `review` are the work of those around one."""
        return self.command in _WRITING


def shell_line(tool: str, given: dict[str, Any]) -> str:
    """The command of a call to either of the host's shell tools, with a POSIX shell's quoting."""
    line = text_at(given, "command")
    return powershell.as_posix(line[:LINE_LIMIT]) if tool == "PowerShell" else line


def invocations(line: str) -> list[Invocation]:
    if not any(program in line for program in _PROGRAMS):
        return []
    found = []
    for words in split_line(line[:LINE_LIMIT]):
        starts = [at for at, word in enumerate(words) if re.split(r"[/\\]", word)[-1] in _PROGRAMS]
        given = [word for word in words[starts[0] + 1 :] if word != "--json"] if starts else []
        if own := list(takewhile(lambda word: word != "--", given)):
            found.append(Invocation(own[0], _case_named(own)))
    return found


def _case_named(words: list[str]) -> str:
    for word, following in zip(words, [*words[1:], ""]):
        flag, _, value = word.partition("=")
        if flag == "--debug-id":
            return value or following
    return ""
