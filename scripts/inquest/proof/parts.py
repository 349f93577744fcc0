"""Which of the changes between two trees are the fix, and the tree with the fix taken out."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from io import BytesIO
from pathlib import PurePosixPath

from inquest.execution.roles import Role, role_of
from inquest.proof.edits import Edit
from inquest.proof.own_files import is_code
from inquest.system.files import SIZE_LIMIT
from inquest.system.snapshots import Change, Snapshots
from inquest.system.snapshots.objects import lines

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
    tests += _serving_tests(snapshots, new, changes)
    source = [change for change in changes if change.path not in tests]
    chosen = [change for change in source if not only or is_within(change.path, only)]
    others = [change.path for change in source if only and not is_within(change.path, only)]
    mixed = _with_own_tests(snapshots, chosen)
    tests += [edit.path for edit in mixed]
    only_tests = [edit.path for edit, content in mixed.items() if content == edit.after]
    fix = [change.path for change in chosen if change.path not in only_tests]
    unfixed = snapshots.compose(new, old, fix)
    if mixed:
        unfixed = snapshots.overlay(unfixed, {edit.path: content for edit, content in mixed.items()})
    return Parts(tuple(fix), tuple(tests), tuple(others), unfixed)


def edits_between(snapshots: Snapshots, old: str, new: str, but: Collection[str] = ()) -> list[Edit]:
    return _edits(snapshots, [change for change in snapshots.changes(old, new) if change.path not in but])


def _edits(snapshots: Snapshots, changes: list[Change]) -> list[Edit]:
    contents = _contents(
        snapshots, {blob for one in changes for blob in (one.old_blob, one.new_blob) if blob}
    )
    return [Edit(one.path, contents.get(one.old_blob), contents.get(one.new_blob)) for one in changes]


def _contents(snapshots: Snapshots, blobs: Collection[str]) -> dict[str, bytes]:
    """Read with one call of git. A file past the size limit is stood in for by its id."""
    sizes = dict(zip(blobs, snapshots.objects.sizes(blobs))) if blobs else {}
    small = [blob for blob, size in sizes.items() if 0 <= size <= SIZE_LIMIT]
    stream = BytesIO(snapshots.objects.git("cat-file", "--batch", stdin=lines(small)) if small else b"")
    contents = {blob: blob.encode() for blob in blobs}
    for blob in small:
        stream.readline()
        contents[blob] = stream.read(sizes[blob] + 1)[:-1]
    return contents


def outputs(snapshots: Snapshots, before: str, after: str) -> list[str]:
    """What a run wrote into the tree. A change to code or a test that was there is an edit all the same."""
    changes = snapshots.changes(before, after)
    return [one.path for one in changes if one.added or not (is_code(one.path) or _is_expectation(one.path))]


def _is_expectation(path: str) -> bool:
    return role_of(path) in (Role.TEST, Role.SNAPSHOT, Role.SETTINGS)


def _serving_tests(snapshots: Snapshots, new: str, changes: list[Change]) -> list[str]:
    """New code that a changed fixture or runner's setting loads and no source does: a mock."""
    added = [one.path for one in changes if one.added and is_code(one.path) and not is_test_side(one.path)]
    loaders = [one for one in changes if added and role_of(one.path) in (Role.SUPPORT, Role.SETTINGS)]
    words = {word for edit in _edits(snapshots, loaders) for word in re.findall(r"[\w-]+", edit.new_text)}

    def source_mentions(path: str) -> bool:
        found = snapshots.objects.attempt("grep", "-lzFw", "-e", PurePosixPath(path).stem, new).stdout
        users = (row.partition(":")[2] for row in os.fsdecode(found).split("\0")[:-1])
        return any(user != path and is_code(user) and not is_test_side(user) for user in users)

    return [path for path in added if PurePosixPath(path).stem in words and not source_mentions(path)]


def _with_own_tests(snapshots: Snapshots, changes: list[Change]) -> dict[Edit, bytes]:
    """Source files whose own tests changed, as they are with the old code and the new tests."""
    # It loads every language's reader, which `repro`, `close` and the hooks can usually do without.
    from inquest.proof.embedded import without_fix

    edits = _edits(snapshots, [one for one in changes if is_code(one.path) and not one.deleted])
    reverted = {edit: without_fix(edit) for edit in edits}
    return {edit: text for edit, text in reverted.items() if text is not None and text != edit.before}
