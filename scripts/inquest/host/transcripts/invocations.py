"""The `inquest` commands in a shell line that a model wrote. A best effort, as the shell is not run."""

from __future__ import annotations

import shlex
from contextlib import suppress
from dataclasses import dataclass
from itertools import takewhile

LINE_LIMIT = 50_000

_PROGRAMS = ("inquest", "debug_tool.py")
_PUNCTUATION = "();&|\n"
_WRITING = {
    *("start", "repro", "step", "hypothesis", "run", "verify", "undo", "checkpoint", "answer", "close"),
    *("abandon", "resume", "diagnose", "locate", "trace", "bisect", "compare"),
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


def invocations(line: str) -> list[Invocation]:
    if not any(program in line for program in _PROGRAMS):
        return []
    found = []
    for words in _simple_commands(line[:LINE_LIMIT]):
        starts = [at for at, word in enumerate(words) if word.rpartition("/")[2] in _PROGRAMS]
        given = [word for word in words[starts[0] + 1 :] if word != "--json"] if starts else []
        if own := list(takewhile(lambda word: word != "--", given)):
            found.append(Invocation(own[0], _case_named(own)))
    return found


def _simple_commands(line: str) -> list[list[str]]:
    lexer = shlex.shlex(line.replace("\\\n", " "), posix=True, punctuation_chars=_PUNCTUATION)
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    commands: list[list[str]] = [[]]
    with suppress(ValueError):  # An unclosed quote, as in a here-document: what came before it stands.
        for word in lexer:
            if word and not word.strip(_PUNCTUATION):
                commands.append([])
            else:
                commands[-1].append(word)
    return commands


def _case_named(words: list[str]) -> str:
    for word, following in zip(words, [*words[1:], ""]):
        flag, _, value = word.partition("=")
        if flag == "--debug-id":
            return value or following
    return ""
