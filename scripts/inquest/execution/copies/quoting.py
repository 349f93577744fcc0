"""Putting a path into a command, where a shell may be going to read it."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from dataclasses import replace

from inquest.system.commands import Command

_SHELLS = frozenset({"sh", "bash", "dash", "zsh", "ksh"})
_PART = re.compile(r"""'[^']*'?|"(?:[^"\\]|\\.?)*"?|(?P<bare>(?:[^'"\\]|\\.?)+)""", re.DOTALL)


def rewritten(command: Command, rewrite: Callable[[str, bool], str]) -> Command:
    """`rewrite` gets each part of the command, and whether a shell will read that part outside quotes."""
    words = (
        _PART.sub(lambda part: rewrite(part.group(), bool(part["bare"])), word)
        if _is_line(command, at)
        else rewrite(word, False)
        for at, word in enumerate(command.words)
    )
    return replace(command, words=tuple(words))


def escaped(path: str) -> str:
    """As it is typed outside quotes. A leading `~` or `$HOME` is left for the shell to expand."""
    return path if os.name == "nt" else re.sub(r"([^\w/.:+@,=~${}-])", r"\\\1", path)


def _is_line(command: Command, at: int) -> bool:
    before = command.words[:at]
    after_option = bool(before) and re.fullmatch(r"-[a-z]*c", before[-1]) is not None
    return command.shell or (after_option and not _SHELLS.isdisjoint(map(os.path.basename, before)))
