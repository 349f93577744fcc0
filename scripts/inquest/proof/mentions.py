"""The files that a command names, itself or through a package script, a make target or a shell script."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from inquest.execution.runners.narrowing import simple_commands
from inquest.system.commands import Command
from inquest.system.errors import BadInput
from inquest.system.files import read_text
from inquest.system.folders import relative

_DEPTH = 3
_MOST_LINES = 200
_SHELLS = ("sh", "bash", "zsh", "dash")
_PACKAGE_MANAGERS = ("npm", "pnpm", "yarn", "bun")


def named_files(command: Command, root: Path) -> list[str]:
    """From the root, or whole when they lie outside it."""
    found = []
    for word in dict.fromkeys(_words(command, _DEPTH)):
        with suppress(OSError, ValueError):
            path = Path(os.path.abspath(command.cwd / os.path.expanduser(word)))
            if path.is_file():
                found.append(relative(path.parent.resolve() / path.name, root))
    return list(dict.fromkeys(found))


def _words(command: Command, depth: int) -> Iterator[str]:
    for words in filter(None, simple_commands(command)):
        for previous, word in zip(["", *words], words):
            if previous == "-m":
                yield word.replace(".", "/") + ".py"
            else:
                yield word.rpartition("=")[2] if word.startswith("-") else word
        for line in _lines_behind(words, command.cwd)[:_MOST_LINES] if depth else ():
            yield from _words(Command.of_line(line, command.cwd), depth - 1)


def _lines_behind(words: list[str], folder: Path) -> list[str]:
    """The shell lines that this command goes on to run."""
    program, rest = os.path.basename(words[0]), words[1:]
    if program in _PACKAGE_MANAGERS:
        with suppress(ValueError, KeyError, TypeError):
            scripts = json.loads(_text(folder / "package.json"))["scripts"]
            return [str(scripts[word]) for word in rest if word in scripts]
    if program == "make":
        recipes = re.findall(r"(?m)^([\w.-]+) *:.*((?:\n\t.*)+)", _text(folder / "Makefile"))
        return [line.lstrip("\t@-") for name, lines in recipes if name in rest for line in lines.split("\n")]
    if program in _SHELLS and len(rest) > 1 and re.fullmatch(r"-\w*c", rest[0]):
        return [rest[1]]
    return [line for word in words[:2] if word.endswith(".sh") for line in _text(folder / word).split("\n")]


def _text(path: Path) -> str:
    with suppress(BadInput, OSError, ValueError):
        return read_text(path) if path.is_file() else ""
    return ""
