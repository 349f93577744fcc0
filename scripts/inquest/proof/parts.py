"""Which of the changes between two trees are the fix, and the tree with the fix taken out."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from inquest.proof.edits import Edit
from inquest.proof.embedded import without_fix
from inquest.proof.own_files import is_code
from inquest.readers.roles import Role, role_of
from inquest.system.snapshots import Change, Snapshots

_TEST_SIDE = (Role.TEST, Role.SUPPORT, Role.SNAPSHOT, Role.SETTINGS)


@dataclass(frozen=True)
class Parts:
    """`tests` and `others` stay in place when `fix` is taken out, which gives the tree `unfixed`.

    `others` are the edits that `--only` set aside.
    """

    fix: tuple[str, ...]
    tests: tuple[str, ...]
    others: tuple[str, ...]
    unfixed: str


def is_test_side(path: str) -> bool:
    """A test, a fixture, a snapshot or a runner's settings."""
    return role_of(path) in _TEST_SIDE


def is_within(path: str, places: Iterable[str]) -> bool:
    return any(place in (".", path) or path.startswith(f"{place}/") for place in places)


def split(
    snapshots: Snapshots, old: str, new: str, kept: Collection[str], only: Collection[str] = ()
) -> Parts:
    """`kept` are the reproduction's own files and what its runs wrote."""
    changes = [change for change in snapshots.changes(old, new) if change.path not in kept]
    tests = [change.path for change in changes if is_test_side(change.path)]
    source = [change for change in changes if not is_test_side(change.path)]
    chosen = [change for change in source if not only or is_within(change.path, only)]
    others = [change.path for change in source if only and not is_within(change.path, only)]
    with_tests = _with_own_tests(snapshots, old, new, chosen)
    tests += with_tests
    only_tests = [path for path, content in with_tests.items() if content == snapshots.read(new, path)]
    fix = [change.path for change in chosen if change.path not in only_tests]
    unfixed = snapshots.compose(new, old, fix)
    if with_tests:
        unfixed = snapshots.overlay(unfixed, with_tests)
    return Parts(tuple(fix), tuple(tests), tuple(others), unfixed)


def edits_between(snapshots: Snapshots, old: str, new: str, but: Collection[str] = ()) -> list[Edit]:
    changes = snapshots.changes(old, new)
    return [edit_of(snapshots, old, new, change) for change in changes if change.path not in but]


def edit_of(snapshots: Snapshots, old: str, new: str, change: Change) -> Edit:
    before = None if change.added else snapshots.read(old, change.path)
    return Edit(change.path, before, None if change.deleted else snapshots.read(new, change.path))


def outputs(snapshots: Snapshots, before: str, after: str) -> list[str]:
    """What a run wrote into the tree. A change to code or a test that was there is an edit all the same."""
    changes = snapshots.changes(before, after)
    return [one.path for one in changes if one.added or not (is_code(one.path) or _is_expectation(one.path))]


def _is_expectation(path: str) -> bool:
    return role_of(path) in (Role.TEST, Role.SNAPSHOT, Role.SETTINGS)


def _with_own_tests(snapshots: Snapshots, old: str, new: str, changes: list[Change]) -> dict[str, bytes]:
    """Source files whose own tests changed, as they are with the old code and the new tests."""
    edits = [edit_of(snapshots, old, new, one) for one in changes if is_code(one.path) and not one.deleted]
    reverted = {edit: without_fix(edit) for edit in edits}
    return {edit.path: text for edit, text in reverted.items() if text is not None and text != edit.before}
