"""Turning paths that lead to the user's folders into paths that lead to the copy's, and back."""

from __future__ import annotations

import json
import os
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from urllib.parse import quote

from inquest.execution.shell import escaped, rewritten
from inquest.system.commands import Command

# Neither the tail of a longer path nor the start of a longer name. `-I/app`, `file:///app`,
# `sqlite:////app` and `${ROOT:-/app}` do count.
_BEFORE = r"(?:(?<![\w./~}-])|(?<=://)|(?<=:///)|(?<=:-)|(?<=\W-[A-Za-z])|(?<=^-[A-Za-z]))"
_AFTER = r"(?![\w+@~-]|\.\w)"
_PATH_START = re.compile(_BEFORE + "/")
_PATH_STOP = re.compile(r"""[/\s'":;,)]|$""")
_LONGEST_PATH = 1024

# The ways in which shells, URLs, JSON, Windows tools and Git Bash write a path.
_SPELLINGS: tuple[Callable[[str], str], ...] = (
    str,
    escaped,
    lambda path: quote(os.fsencode(path)),
    lambda path: json.dumps(path)[1:-1],
    lambda path: path.replace(os.sep, "/"),
    lambda path: re.sub(r"^([A-Za-z]):", lambda drive: f"/{drive[1].lower()}", path).replace(os.sep, "/"),
)


class Relocation:
    """Each of the user's folders, by its real path, with the folder that replaces it in the copy."""

    def __init__(self, moves: Mapping[Path, Path]) -> None:
        self.moves = {str(source): str(target) for source, target in moves.items()}
        self._forward = _Substitution(self.moves)
        self._backward = _Substitution({target: source for source, target in self.moves.items()})
        self._aliases: dict[str, str] = {}

    def learn(self, text: str) -> None:
        """Note the names by which `text` reaches a moved folder through a symbolic link."""
        found = {alias: self.path(alias) for alias in self._linked(text) if alias not in self._aliases}
        if found:
            self._aliases.update(found)
            self._forward = _Substitution({**self._aliases, **self.moves})

    def forward(self, text: str) -> str:
        return self._forward(text)

    def backward(self, text: str) -> str:
        return self._backward(text)

    def in_command(self, command: Command) -> Command:
        """As `forward` for each word, and also through links and the home folder's short names."""
        for word in command.words:
            self.learn(word)
        home, pairs = os.path.expanduser("~"), {**self._aliases, **self.moves}
        below = {old[len(home) :]: new for old, new in pairs.items() if old.startswith(home + "/")}
        pairs.update(
            {start + rest: new for rest, new in below.items() for start in ("~", "$HOME", "${HOME}")}
        )
        quoted, bare = _Substitution(pairs), _Substitution(pairs, escape=True)
        return rewritten(command, lambda text, is_bare: (bare if is_bare else quoted)(text))

    def path(self, path: str) -> str:
        """Where one absolute path leads in the copy."""
        real = os.path.join(os.path.realpath(os.path.dirname(path)), os.path.basename(path))
        return self._moved(path) or self._moved(real) or self._moved(os.path.realpath(path)) or path

    def _moved(self, path: str) -> str | None:
        path = os.path.normpath(path)
        for source, target in self.moves.items():
            if is_within(path, source):
                return target + path[len(source) :]
        return None

    def _linked(self, text: str) -> Iterator[str]:
        for start in _PATH_START.finditer(text):
            for stop in _PATH_STOP.finditer(text[start.start() : start.start() + _LONGEST_PATH], 1):
                path = stop.string[: stop.start()]
                if self._moved(path) or (stop.group() == "/" and not os.path.isdir(path)):
                    break
                if os.path.exists(path) and self._moved(os.path.realpath(path)):
                    yield path
                    break


class _Substitution:
    def __init__(self, pairs: Mapping[str, str], *, escape: bool = False) -> None:
        # Where two spellings of a source coincide, the plain one decides.
        self._table = {spell(old): spell(new) for spell in reversed(_SPELLINGS) for old, new in pairs.items()}
        if sys.platform == "win32":
            self._table = {**{_in_code_page(old): new for old, new in pairs.items()}, **self._table}
        if escape:
            self._table.update({old: escaped(new) for old, new in pairs.items()})
        choices = "|".join(map(re.escape, sorted(self._table, key=len, reverse=True)))
        self._pattern = re.compile(f"{_BEFORE}(?:{choices}){_AFTER}", re.MULTILINE)

    def __call__(self, text: str) -> str:
        if not any(old in text for old in self._table):
            return text
        return self._pattern.sub(lambda found: self._table[found.group()], text)


def _in_code_page(path: str) -> str:
    """A path as Python on Windows prints it in a traceback, with escapes for what the code page lacks."""
    return path.encode("mbcs", "backslashreplace").decode("mbcs")


def is_within(path: str, folder: str) -> bool:
    return (os.path.normcase(path) + os.sep).startswith(os.path.normcase(folder) + os.sep)
