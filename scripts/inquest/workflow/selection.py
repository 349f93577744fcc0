"""Which case a command means."""

from __future__ import annotations

import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from inquest.case import store
from inquest.case.layout import Layout
from inquest.system.errors import BadInput, Refused
from inquest.system.files import write_atomic
from inquest.system.folders import data_folder
from inquest.system.text import listed
from inquest.workflow.cases import OpenCase, conversation


def find(root: Path, name: str | None = None, *, or_ended: bool = False) -> OpenCase:
    """The case with this id or slug.

    With neither: this conversation's open case, else the one that nobody owns.
    """
    if name:
        return _named(root, name)
    opened = open_cases(root) or _opened_from(root)
    candidates = within_reach(opened)
    if len(candidates) == 1:
        return _unless_in_a_batch(candidates[0])
    if not candidates:
        every = all_cases(root)[0]
        unmarked = [one for one in every if one.case.is_open] if not opened else []
        if len(within_reach(unmarked)) == 1:
            return within_reach(unmarked)[0]
        opened = opened or unmarked
        ended = [one for one in every if not one.case.is_open]
        ended = [one for one in ended if one.case.session == conversation()] or ([] if opened else ended)
        if or_ended and ended and not within_reach(opened):
            return max(ended, key=_ended_at)
    raise _undecided(root, candidates or opened)


def within_reach(open_cases: list[OpenCase]) -> list[OpenCase]:
    session = conversation()
    own = [one for one in open_cases if not session or one.case.session == session]
    return own or [one for one in open_cases if not one.case.session]


def open_cases(root: Path, session: str | None = None) -> list[OpenCase]:
    open_cases = _readable(root, store.marked_open(root), session)[0]
    return [open_case for open_case in open_cases if open_case.case.is_open]


def all_cases(root: Path) -> tuple[list[OpenCase], list[str]]:
    """Every case, oldest first, and a sentence for each that can't be read."""
    open_cases, problems = _readable(root, store.case_ids(root), None)
    return sorted(open_cases, key=lambda open_case: open_case.case.created_at), problems


def leave_pointer(open_case: OpenCase, origin: Path) -> None:
    """Let commands that are given at `origin` find a case that `--workdir` put in another project."""
    with suppress(OSError):
        pointer = {"root": str(open_case.root), "origin": str(origin)}
        write_atomic(data_folder() / "elsewhere" / open_case.case.debug_id, json.dumps(pointer))


def _readable(root: Path, ids: Iterable[str], session: str | None) -> tuple[list[OpenCase], list[str]]:
    open_cases, problems = [], []
    for debug_id in ids:
        try:
            open_cases.append(OpenCase(root, debug_id, session))
        except BadInput as error:
            if error.code != "damaged_journal":
                raise
            problems.append(error.message)
    return open_cases, problems


def _pointers() -> list[tuple[Layout, Path]]:
    found = []
    for path in (data_folder() / "elsewhere").glob("dbg_*"):
        with suppress(OSError, ValueError, KeyError):
            pointer = json.loads(path.read_bytes())
            found.append((Layout(Path(pointer["root"]), path.name), Path(pointer["origin"])))
    return [(layout, origin) for layout, origin in found if store.exists(layout)]


def _opened_from(root: Path) -> list[OpenCase]:
    layouts = [layout for layout, origin in _pointers() if origin == root and layout.marker.exists()]
    return [open_case for one in layouts if (open_case := OpenCase(one.root, one.debug_id)).case.is_open]


def _named(root: Path, name: str) -> OpenCase:
    if name.replace("_", "").isalnum() and store.exists(Layout(root, name)):
        return OpenCase(root, name)
    slugs = store.slugs(root)
    if name.lower() in slugs:
        return OpenCase(root, slugs[name.lower()])
    for layout, origin in _pointers():
        if layout.debug_id == name or (
            origin == root and store.slugs(layout.root).get(name) == layout.debug_id
        ):
            return OpenCase(layout.root, layout.debug_id)
    raise BadInput(
        "unknown_case", f"There is no case {name!r} in {root}.", "`inquest list --all` shows them."
    )


def _unless_in_a_batch(open_case: OpenCase) -> OpenCase:
    """The case, unless it is a batch's. Debuggers share their conversation's id, so that would be a guess."""
    if open_case.session and open_case.case.started.batch and open_case.case.in_cycle:
        message = (
            f"Several debuggers share this conversation, and {open_case.case.debug_id} may be another's case."
        )
        raise BadInput("which_case", message, "Add `--debug-id` with the id that you were given.")
    return open_case


def _ended_at(open_case: OpenCase) -> float:
    return next(
        e.at for e in reversed(open_case.case.entries) if e.event is open_case.case.ending
    ).timestamp()


def _undecided(root: Path, opened: list[OpenCase]) -> BadInput | Refused:
    if not opened:
        if damaged := _readable(root, store.marked_open(root), None)[1]:
            return BadInput(
                "damaged_journal", damaged[0], "Its debug.md has the findings. `inquest start` anew."
            )
        return Refused("no_case", f"No case is open in {root}.", "`inquest start --title '…' --symptom '…'`")
    names = listed([f"{one.case.debug_id} ({one.case.started.slug})" for one in opened], 10)
    if within_reach(opened):
        return BadInput("which_case", f"Several cases are open: {names}.", "Name one with `--debug-id`.")
    message = f"The open cases belong to other conversations: {names}."
    return BadInput(
        "which_case", message, "Take one up with `inquest resume --debug-id ID`, or `inquest start`."
    )
