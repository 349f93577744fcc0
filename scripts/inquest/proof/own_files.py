"""The reproduction's own files, as opposed to the program that it tests."""

from __future__ import annotations

import hashlib
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

from inquest.proof.edits import Edit
from inquest.readers.roles import Role, role_of
from inquest.readers.runners.narrowing import simple_commands
from inquest.system.commands import Command
from inquest.system.files import SIZE_LIMIT, write_atomic
from inquest.system.folders import STORE, relative

_CODE = re.compile(
    r"\.(?:pyx?|[cm]?[jt]sx?|vue|svelte|rs|go|[chm]|cc|[ch]pp|java|kt|scala|cs|swift|rb|php|p[lm]|lua"
    r"|(?:ba|z)?sh|ps1|bat|exs?|erl|hs|ml|dart|r|jl|zig)",
    re.IGNORECASE,
)
_REPRODUCTION_NAME = re.compile(
    r"(?i)(?:.*[._-])?(?:repro|reproduce|reproducer|reproduction|regression|poc|mre)(?:[._\d-].*)?"
    r"|(?:check|verify|smoke|bug|issue)(?:[._-]?(?:bug|fix|issue))?[._\d-]*"
)
_SHELLS = ("sh", "bash", "zsh", "dash")


def is_code(path: str) -> bool:
    return bool(_CODE.fullmatch(PurePosixPath(path).suffix))


def named_files(command: Command, root: Path) -> list[str]:
    """The files that the command names: from the root, or whole when they lie outside it."""
    found = []
    for word in _words(command):
        with suppress(OSError, ValueError):
            path = Path(os.path.abspath(command.cwd / os.path.expanduser(word)))
            if path.is_file():
                found.append(relative(path.parent.resolve() / path.name, root))
    return list(dict.fromkeys(found))


def own_files(command: Command, root: Path, is_new: Callable[[str], bool]) -> list[str]:
    """Named files that serve the reproduction. One that was already part of the project may be the thing
    to fix, as in `python app.py`, unless its name says otherwise. Tests are judged as tests instead."""
    own = [path for path in named_files(command, root) if _serves(path, is_new)]
    return list(dict.fromkeys([*own, *(helper for path in own for helper in _helpers(path, root))]))


def digests(paths: Iterable[str], root: Path) -> dict[str, str]:
    return {path: hashlib.sha256(content(root / path) or b"").hexdigest() for path in paths}


def edited(recorded: dict[str, str], root: Path) -> list[str]:
    return [path for path, digest in digests(recorded, root).items() if digest != recorded[path]]


def keep(paths: Iterable[str], root: Path, folder: Path) -> dict[str, str]:
    """Save the files in `folder`, each under its digest, since no snapshot holds those outside the tree."""
    recorded = digests(paths, root)
    for path, digest in recorded.items():
        write_atomic(folder / digest, content(root / path) or b"", mode=0o600)
    return recorded


def edits_since(recorded: dict[str, str], root: Path, folder: Path) -> list[Edit]:
    return [
        Edit(path, content(folder / recorded[path]) or b"", content(root / path))
        for path in edited(recorded, root)
    ]


def _serves(path: str, is_new: Callable[[str], bool]) -> bool:
    if path.startswith(f"{STORE}/"):
        return True
    if os.path.isabs(path):
        return is_code(path)
    role = role_of(path)
    if role is not Role.SOURCE:
        return role is Role.DOCS
    return is_new(path) or bool(_REPRODUCTION_NAME.fullmatch(PurePosixPath(path).stem))


def _helpers(path: str, root: Path) -> Iterator[str]:
    """The files beside a scratch script that it mentions."""
    if path.startswith(f"{STORE}/"):
        text = content(root / path) or b""
        siblings = (one for one in (root / path).parent.iterdir() if one.is_file())
        yield from (relative(one, root) for one in siblings if os.fsencode(one.stem) in text)


def _words(command: Command) -> Iterator[str]:
    for words in simple_commands(command):
        for previous, word in zip(["", *words], words):
            if previous.endswith("c") and previous.startswith("-") and Path(words[0]).name in _SHELLS:
                yield from _words(Command.of_line(word, command.cwd))
            elif previous == "-m":
                yield word.replace(".", "/") + ".py"
            else:
                yield word.rpartition("=")[2] if word.startswith("-") else word


def content(path: Path) -> bytes | None:
    try:
        with path.open("rb") as file:
            return file.read(SIZE_LIMIT)
    except OSError:
        return None
