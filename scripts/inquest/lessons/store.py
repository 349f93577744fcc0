"""Reading and writing the lessons' folder.

People may edit its files, and the index is only a cache of them.
"""

from __future__ import annotations

import os
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from inquest.lessons.lesson import Lesson, parse, render
from inquest.system.errors import BadInput
from inquest.system.files import read_text, write_atomic
from inquest.system.folders import STORE, store_of
from inquest.system.text import listed

SIZE_LIMIT = 512 * 1024


@dataclass(frozen=True)
class StoredLesson:
    id: str
    path: Path
    lesson: Lesson


def folder(root: Path) -> Path:
    return store_of(root) / "lessons"


def path_of(root: Path, name: str) -> Path:
    """The file of a lesson that `listing` has."""
    return next((one / name for one in _folders(root) if os.path.lexists(one / name)), folder(root) / name)


def listing(root: Path) -> list[os.DirEntry[str]]:
    found: dict[str, os.DirEntry[str]] = {}
    for place in reversed(_folders(root)):
        with suppress(OSError), os.scandir(place) as entries:
            found.update((one.name, one) for one in entries)
    return [one for name, one in found.items() if name[-3:].lower() == ".md" and name[0] != "."]


def _folders(root: Path) -> list[Path]:
    """The store's lessons and, for a store in a subfolder, those at the project's top."""
    return list(dict.fromkeys([folder(root), root / STORE / "lessons"]))


def read(path: Path) -> StoredLesson:
    try:
        return StoredLesson(path.stem, path, parse(read_text(path, SIZE_LIMIT)))
    except (ValueError, BadInput) as error:
        message = f"The lesson {path} was skipped: {str(error).rstrip('.')}."
        raise BadInput("malformed_lesson", message, "Mend the file, or delete it.") from error


def read_all(root: Path) -> tuple[list[StoredLesson], list[str]]:
    """The lessons by name, and a sentence for each file that isn't one."""
    lessons, problems = [], []
    for path in sorted(Path(entry.path) for entry in listing(root)):
        try:
            lessons.append(read(path))
        except BadInput as error:
            problems.append(error.message)
    return lessons, problems


def find(root: Path, name: str) -> StoredLesson:
    """The lesson with this id or file name, or with this case's slug or id."""
    wanted = Path(name).name.casefold().removesuffix(".md")
    paths = sorted(Path(entry.path) for entry in listing(root))
    ending = f"-{wanted[-6:]}" if wanted.startswith("dbg_") else "/"
    found = [path for path in paths if path.stem.casefold() == wanted] or [
        path for path in paths if path.stem[:-7].casefold() == wanted or path.stem.endswith(ending)
    ]
    if len(found) != 1:
        several = f"{name!r} fits several lessons: {listed([path.stem for path in found])}."
        message = several if found else f"There is no lesson {name!r}."
        raise BadInput("unknown_lesson", message, "`inquest lessons list` shows their ids.")
    return read(found[0])


def write(root: Path, lesson_id: str, lesson: Lesson) -> Path:
    """Save a lesson. One that is written again, as when a diagnosis is fixed, keeps the notes in its body."""
    path = folder(root) / f"{lesson_id}.md"
    if path.is_file():
        before = read_text(path, SIZE_LIMIT).split("\n---\n", 1)[-1].strip()
        notes = before.removeprefix(lesson.body.strip()).removeprefix(lesson.body.partition("\n")[0])
        lesson = replace(lesson, body=f"{lesson.body.strip()}\n\n{notes.strip()}")
    write_atomic(path, render(lesson), sync=True)
    return path
