"""Bringing another tool's cases and lessons into the store. Nothing in them is ever run."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from pathlib import Path

from inquest.case import events, journal, store
from inquest.case.journal import JournalEntry
from inquest.interop import formats, ijfw
from inquest.interop.model import ForeignCase, digest
from inquest.lessons import store as lesson_store
from inquest.lessons.lesson import Lesson
from inquest.lessons.store import StoredLesson
from inquest.system.errors import BadInput
from inquest.system.files import write_atomic
from inquest.system.folders import STORE, relative, store_of
from inquest.system.locks import locked
from inquest.system.records import with_masked_paths, with_masked_prose
from inquest.system.redaction import StrictMasker, mask
from inquest.workflow import selection
from inquest.workflow.cases import OpenCase
from inquest.workflow.start import slug_for

FILE_LIMIT = 5000

_COPY = "imported.txt"


@dataclass(frozen=True)
class Imports:
    """What went in, the cases that were there already, and why each refused file was."""

    cases: list[OpenCase] = field(default_factory=list)
    lessons: list[StoredLesson] = field(default_factory=list)
    known: list[OpenCase] = field(default_factory=list)
    refused: list[BadInput] = field(default_factory=list)


def import_path(root: Path, path: Path) -> Imports:
    done, readings = Imports(), []
    for file in _files(path):
        try:
            readings.append((file, formats.read(file)))
        except BadInput as error:
            done.refused.append(error)
    if not readings:
        raise _nothing_in(path, done.refused)
    store.prepare(root)
    with locked(store_of(root) / "import.lock"):
        there = _known(root)
        for file, found in readings:
            for case in found.cases:
                if twin := there.get(digest(case.original)) or there.get(case.exported_from):
                    done.known.append(twin)
                else:
                    done.cases.append(there.setdefault(digest(case.original), _add_case(root, file, case)))
            done.lessons.extend(filter(None, (_add_lesson(root, *named) for named in found.lessons)))
    return done


def import_case(root: Path, path: Path) -> OpenCase:
    done = import_path(root, path)
    if len(cases := done.cases + done.known) != 1:
        raise BadInput("not_a_case", f"{path} doesn't hold exactly one case.", "Give one state file.")
    return cases[0]


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    files = []
    for file in path.rglob("*"):
        ours = {".git", STORE, "node_modules"} & set(file.relative_to(path).parts)
        if file.is_file() and not ours and not file.name.lower().endswith(ijfw.TABLE_SUFFIX.lower()):
            files.append(file)
        if len(files) > FILE_LIMIT:
            raise BadInput(
                "too_many", f"{path} has more than {FILE_LIMIT} files.", "Give the tool's own folder."
            )
    return sorted(files)


def _nothing_in(path: Path, refused: list[BadInput]) -> BadInput:
    if not path.is_dir():
        return refused[0]
    message = f"Nothing in {path} can be imported. {refused[0].message if refused else 'It has no files.'}"
    return BadInput("unknown_format", message, "Give `.planning/debug`, or `.ijfw/debug-session`.")


def _known(root: Path) -> dict[str, OpenCase]:
    """The store's cases, by id and by the digest of what each was imported from."""
    open_cases = selection.all_cases(root)[0]
    by_digest = {
        one.digest: open_case for open_case in open_cases for one in open_case.case.all(events.Imported)
    }
    return {**by_digest, **{open_case.case.debug_id: open_case for open_case in open_cases}}


def _add_case(root: Path, file: Path, case: ForeignCase) -> OpenCase:
    created = case.created or case.updated or journal.now()
    started = replace(case.started, slug=slug_for(case.started.slug), source=relative(file.resolve(), root))
    # What another tool's file calls a path may be any text, and is never compared, so it is masked too.
    entries = [
        JournalEntry(started, created),
        *(JournalEntry(with_masked_paths(e), at or created) for e, at in case.events),
    ]
    imported = events.Imported(case.format, digest(case.original), _COPY, case.unplaced)
    open_case = OpenCase(
        root, store.create(root, [*entries, JournalEntry(imported, case.updated or created)]).case.debug_id
    )
    write_atomic(open_case.layout.folder / _COPY, mask(case.original))
    return open_case


def _add_lesson(root: Path, lesson_id: str, lesson: Lesson) -> StoredLesson | None:
    if (lesson_store.folder(root) / f"{lesson_id}.md").exists():
        return None
    lesson = with_masked_paths(with_masked_prose(lesson, StrictMasker()))
    return StoredLesson(lesson_id, lesson_store.write(root, lesson_id, lesson), lesson)
