"""The cases on disk: reading a case, and the one way to write to it."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from inquest.case import events, journal, rules, views
from inquest.case.events import Event
from inquest.case.journal import JournalEntry
from inquest.case.layout import Layout
from inquest.case.state import Case
from inquest.system.errors import BadInput
from inquest.system.files import read_or_empty, replace_file, sync_folder, write_atomic
from inquest.system.folders import store_of
from inquest.system.locks import locked
from inquest.system.privacy import ignore_all_in, protect_store
from inquest.system.text import listed


@dataclass(frozen=True)
class LoadedCase:
    case: Case
    warnings: tuple[str, ...] = ()


def prepare(root: Path) -> None:
    """Make the store if there is none. Refuse one that a newer release has written to."""
    for debug_id in case_ids(root):
        journal.first(Layout(root, debug_id).journal)
    protect_store(root)


def case_ids(root: Path) -> list[str]:
    """Oldest first. A folder whose first line was never written is no case."""
    return sorted(
        path.parent.name for path in (store_of(root) / "cases").glob("*/journal.jsonl") if _has_content(path)
    )


def marked_open(root: Path) -> list[str]:
    """The ids of the cases that have an open marker. After a crash, some of them may have ended."""
    return sorted(
        path.name for path in (store_of(root) / "open").glob("dbg_*") if exists(Layout(root, path.name))
    )


def owner(layout: Layout) -> str:
    """The conversation that an open case belongs to, without reading its journal."""
    return read_or_empty(layout.marker)


def exists(layout: Layout) -> bool:
    return _has_content(layout.journal)


def _has_content(path: Path) -> bool:
    return os.path.isfile(path) and path.stat().st_size > 0


def slugs(root: Path) -> dict[str, str]:
    """Each slug's case id."""
    firsts = {debug_id: journal.first(Layout(root, debug_id).journal) for debug_id in case_ids(root)}
    return {
        entry.event.slug: debug_id
        for debug_id, entry in firsts.items()
        if entry and isinstance(entry.event, events.Started)
    }


def load(layout: Layout) -> LoadedCase:
    return _loaded(layout, journal.read(layout.journal))


def create(root: Path, entries: Sequence[JournalEntry]) -> LoadedCase:
    """Open a case in a prepared store. The first entry is `Started`; a slug that is taken gets a number."""
    first, *rest = entries
    assert isinstance(first.event, events.Started)
    with locked(store_of(root) / "lock"):
        taken, wanted = slugs(root), first.event.slug
        numbered = (wanted, *(f"{wanted}-{number}" for number in range(2, len(taken) + 2)))
        started = replace(first.event, slug=next(slug for slug in numbered if slug not in taken))
        layout = Layout(root, f"dbg_{first.at:%Y%m%d_%H%M%S}_{os.urandom(3).hex()}")
        layout.scratch.mkdir(parents=True)
        ignore_all_in(layout.folder)
        write_atomic(layout.marker, first.session)
        # The journal appears whole or not at all, so that no case lacks its first line.
        draft = layout.journal.with_suffix(".tmp")
        stored = journal.append(draft, 0, [replace(first, event=started), *rest])
        with locked(layout.lock):
            replace_file(draft, layout.journal)
            sync_folder(layout.folder)
            sync_folder(layout.folder.parent)
            case = Case(layout.debug_id, stored)
            return LoadedCase(case, refresh(layout, case))


def change(layout: Layout, session: str, decide: Callable[[Case], Sequence[Event]]) -> LoadedCase:
    """Under the lock: read the case, ask `decide` for events, check them, append them, rebuild the views."""
    with locked(layout.lock):
        contents = journal.read(layout.journal)
        before = _loaded(layout, contents)
        case = before.case
        for event in decide(case):
            rules.require_allowed(case, event)
            case = _with(case, event, session)
            if owed := rules.checkpoint_due(case):
                case = _with(case, owed, session)
        if case.is_open and not before.case.is_open:
            write_atomic(layout.marker, session)
        stored = journal.append(layout.journal, contents.size, case.entries[len(before.case.entries) :])
        case = Case(case.debug_id, before.case.entries + stored)
        return LoadedCase(case, before.warnings + refresh(layout, case))


def refresh(layout: Layout, case: Case) -> tuple[str, ...]:
    """Rebuild the views, and return any warning. The event is already stored, so a failure is no error."""
    wanted = {**views.render(layout, case), **({layout.marker: case.session} if case.is_open else {})}
    try:
        if not case.is_open:
            layout.marker.unlink(missing_ok=True)
        for path, text in wanted.items():
            if not path.exists() or path.read_bytes() != text.encode():
                write_atomic(path, text)
    except OSError as error:
        return (f"The journal is safe, but {error.filename} was not rebuilt: {error.strerror}.",)
    return ()


def repair(layout: Layout) -> None:
    """Rebuild views that are missing or behind, where the store can be written."""
    with suppress(OSError), locked(layout.lock):
        refresh(layout, load(layout).case)


def _with(case: Case, event: Event, session: str) -> Case:
    return Case(case.debug_id, (*case.entries, JournalEntry(event, journal.now(), session)))


def _loaded(layout: Layout, contents: journal.JournalContents) -> LoadedCase:
    if not contents.entries or not isinstance(contents.entries[0].event, events.Started):
        message = f"The first line of {layout.journal} is damaged, so the case can't be read."
        raise BadInput(
            "damaged_journal", message, "Its debug.md has the findings. `inquest start` a new case."
        )
    warnings = ["The journal's last line was cut off by a crash, and is dropped."] if contents.torn else []
    if contents.damaged:
        numbers = listed([str(number) for number in contents.damaged])
        warnings.append(f"Lines of {layout.journal} that can't be read were passed over: {numbers}.")
    return LoadedCase(Case(layout.debug_id, contents.entries), tuple(warnings))
