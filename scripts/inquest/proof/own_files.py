"""The reproduction's own files, as opposed to the program that it tests."""

from __future__ import annotations

import hashlib
import os
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path, PurePosixPath

from inquest.execution.roles import Role, role_of
from inquest.execution.runners.browse import steps_files
from inquest.execution.shell import named_files
from inquest.proof.edits import Edit
from inquest.system.commands import Command
from inquest.system.files import SIZE_LIMIT, write_atomic
from inquest.system.folders import STORE, relative
from inquest.system.places import in_store

_CODE = re.compile(
    r"\.(?:pyx?|[cm]?[jt]sx?|vue|svelte|rs|go|[chm]|cc|[ch]pp|java|kt|scala|cs|swift|rb|php|p[lm]|lua"
    r"|(?:ba|z)?sh|ps1|bat|exs?|erl|hs|ml|dart|r|jl|zig)",
    re.IGNORECASE,
)
_REPRODUCTION_NAME = re.compile(
    r"(?i)(?:.*[._-])?(?:repro|reproduce|reproducer|reproduction|regression|poc|mre)(?:[._\d-].*)?"
    r"|(?:run[_-]?)?(?:checks?|verify|smoke|bug|issue)(?:[._-]?(?:bug|fix|issue))?[._\d-]*"
)
_JUDGES = re.compile(rb"\bassert\b|\bexit\((?!0?\))|\bSystemExit\b|\bexitCode\b|\bthrow\b")
_DEFINES = re.compile(
    rb"(?m)^(?:export |async )*(?:def|class|function) (?!main\b)|^(?:const|let|var) \w+ = .{0,80}=>"
)
_LOADS_SCRIPT = re.compile(rb"""(?:require\(|from |import\()['"]\.\.?/""")
_IMPORTS = re.compile(rb"(?m)^(?:from|import) ([\w, ]{1,200})")


def is_code(path: str) -> bool:
    return bool(_CODE.fullmatch(PurePosixPath(path).suffix))


def own_files(command: Command, root: Path, is_new: Callable[[str], bool]) -> list[str]:
    """Named files that serve the reproduction. One that was already part of the project may be the thing
    to fix, as in `python app.py`, unless its name or its content says otherwise. Tests are judged apart."""
    steps = steps_files(command, root)
    own = [path for path in named_files(command, root) if path in steps or _serves(path, root, is_new)]
    return list(dict.fromkeys([*own, *(helper for path in own for helper in _helpers(path, root))]))


def digests(paths: Iterable[str], root: Path) -> dict[str, str]:
    return {path: hashlib.sha256(content(root / path) or b"").hexdigest() for path in paths}


def edited(recorded: dict[str, str], root: Path) -> list[str]:
    return [path for path, digest in digests(recorded, root).items() if digest != recorded[path]]


def keep(paths: Iterable[str], root: Path, folder: Path) -> dict[str, str]:
    """Save the files in `folder`, each under its digest, since no snapshot holds those outside the tree."""
    return {path: keep_content(content(root / path), folder) for path in paths}


def keep_content(text: bytes | None, folder: Path) -> str:
    """Save one file's content in `folder`, and return its digest."""
    kept = (text or b"")[:SIZE_LIMIT]
    digest = hashlib.sha256(kept).hexdigest()
    write_atomic(folder / digest, kept, mode=0o600)
    return digest


def dropped(recorded: Iterable[str], command: Command, root: Path) -> list[str]:
    """Scripts that the command reached through a package script or a make target, and no longer does."""
    named = named_files(command, root)
    scripts = (path for path in recorded if is_code(path) and not in_store(path))
    return [path for path in scripts if path not in named and (root / path).exists()]


def edits_since(recorded: dict[str, str], root: Path, folder: Path) -> list[Edit]:
    return [
        Edit(path, content(folder / recorded[path]) or b"", content(root / path))
        for path in edited(recorded, root)
    ]


def as_recorded(
    recorded: dict[str, str], command: Command, root: Path, folder: Path
) -> tuple[dict[str, bytes | None], Command]:
    """The files as `keep` saved them, to lay over a tree, and the command that runs those. None if unedited.

    A scratch script, or one outside the project, is in no tree. It gets a new place, which the command must
    be made to name. If that can't be done, there are no files either.
    """
    changed = edited(recorded, root)
    files: dict[str, bytes | None] = {}
    moved = command
    for path, digest in recorded.items() if changed else ():
        named = place = path
        if os.path.isabs(path):
            place = f"{STORE}/recorded/{PurePosixPath(path).name}"
            renamed = str(root / place)
        elif in_store(path):
            # As deep as the scratch folder, so that the script's relative paths still lead to the project.
            place = path.replace("/scratch/", "/recorded/", 1)
            named, renamed = path[path.find("/scratch/") :], place[place.find("/recorded/") :]
        if place != path:
            moved = replace(moved, words=tuple(word.replace(named, renamed) for word in moved.words))
        files[place] = content(folder / digest)
    needs_moving = any(path not in files for path in changed)
    return ({}, command) if needs_moving and moved == command else (files, moved)


def _serves(path: str, root: Path, is_new: Callable[[str], bool]) -> bool:
    if os.path.isabs(path):
        return is_code(path)
    if in_store(path):
        return True
    role = role_of(path)
    if role is not Role.SOURCE:
        return role is Role.DOCS
    if b"\0" in (content(root / path) or b"")[:4096] and os.access(root / path, os.X_OK):
        return False  # A program that was built.
    says_so = _REPRODUCTION_NAME.fullmatch(PurePosixPath(path).stem)
    return bool(says_so or is_new(path) or (is_code(path) and _only_checks(root / path, root)))


def _only_checks(script: Path, root: Path) -> bool:
    """Whether it has no logic of its own: it loads the project's code, and passes judgement on that."""
    text = content(script) or b""
    if (
        _DEFINES.search(text)
        or not _JUDGES.search(text)
        or re.search(rb"argv|argparse|stdin|main\(\)\)", text)
    ):
        return False
    modules = {os.fsdecode(name) for names in _IMPORTS.findall(text) for name in re.findall(rb"\w+", names)}
    places = [folder / name for folder in (script.parent, root, root / "src") for name in modules]
    return bool(_LOADS_SCRIPT.search(text)) or any(
        one.is_dir() or one.with_suffix(".py").exists() for one in places
    )


def _helpers(path: str, root: Path) -> Iterator[str]:
    """The files beside a scratch script that it mentions."""
    if in_store(path):
        text = content(root / path) or b""
        siblings = (one for one in (root / path).parent.iterdir() if one.is_file())
        yield from (relative(one, root) for one in siblings if os.fsencode(one.stem) in text)


def content(path: Path) -> bytes | None:
    try:
        with path.open("rb") as file:
            return file.read(SIZE_LIMIT)
    except OSError:
        return None
