"""Which edits between two trees are the fix, and which are tests, scripts or a run's output."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from io import BytesIO
from pathlib import PurePosixPath

from inquest.execution.roles import Role, role_of
from inquest.proof.edits import TEST_SIDE, Edit, RoleOverrides
from inquest.proof.own_files import is_code
from inquest.system.files import SIZE_LIMIT
from inquest.system.snapshots import Snapshots
from inquest.system.snapshots.objects import lines

# Source files that can also hold a runner's settings.
_MANIFESTS = ("pyproject.toml", "setup.cfg", "package.json", "makefile", "gnumakefile", "cargo.toml")


@dataclass(frozen=True)
class Changes:
    """The changed paths, sorted by what they are for.

    Taking `fix` out gives the tree `unfixed`, in which `tests` and `others` stay as they are now.
    `others` are the edits that `--only` set aside.
    """

    fix: tuple[str, ...] = ()
    tests: tuple[str, ...] = ()
    others: tuple[str, ...] = ()
    unfixed: str = ""


def is_within(path: str, places: Iterable[str]) -> bool:
    return any(place in (".", path) or path.startswith(f"{place}/") for place in places)


def edits_between(
    snapshots: Snapshots, old: str, new: str, roles: RoleOverrides, but: Collection[str] = ()
) -> tuple[Edit, ...]:
    changes = [change for change in snapshots.changes(old, new) if change.path not in but]
    blobs = {blob for change in changes for blob in (change.old_blob, change.new_blob) if blob}
    contents = _read_blobs(snapshots, blobs)
    edits = (Edit(one.path, contents.get(one.old_blob), contents.get(one.new_blob)) for one in changes)
    return tuple(map(roles.applied_to, edits))


def split(
    snapshots: Snapshots, old: str, new: str, edits: Sequence[Edit], only: Collection[str] = ()
) -> Changes:
    """Sort `edits`, which are those from `old` to `new` less the reproduction's own files and output."""
    tests = [edit.path for edit in edits if edit.is_test_side] + _new_mocks(snapshots, new, edits)
    source = [edit for edit in edits if edit.path not in tests]
    chosen = [edit for edit in source if not only or is_within(edit.path, only)]
    others = [edit.path for edit in source if only and not is_within(edit.path, only)]
    mixed = _with_embedded_tests(chosen)
    fix = [edit.path for edit in chosen if edit not in mixed or mixed[edit] != edit.after]
    unfixed = snapshots.compose(new, old, fix)
    if mixed:
        unfixed = snapshots.overlay(unfixed, {edit.path: content for edit, content in mixed.items()})
    return Changes(tuple(fix), (*tests, *(edit.path for edit in mixed)), tuple(others), unfixed)


def outputs(snapshots: Snapshots, before: str, after: str) -> list[str]:
    """The paths that a run wrote. A change to existing code or to a test counts as an edit instead."""
    expectations = (Role.TEST, Role.SNAPSHOT, Role.SETTINGS)
    changes = snapshots.changes(before, after)
    return [
        one.path
        for one in changes
        if one.added or not (is_code(one.path) or role_of(one.path) in expectations)
    ]


def since_proof(
    snapshots: Snapshots,
    proved: str,
    now: str,
    fix: Collection[str],
    written: Collection[str],
    roles: RoleOverrides,
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The edits since the tree `proved` that make its proof stale, and all the others."""
    later = split(snapshots, proved, now, edits_between(snapshots, proved, now, roles, written))
    voiding = [path for path in later.fix if path in fix or PurePosixPath(path).name.lower() in _MANIFESTS]
    stale = tuple(dict.fromkeys([*voiding, *later.tests]))
    return stale, tuple(path for path in later.fix if path not in stale)


def test_files_with(snapshots: Snapshots, tree: str, names: Sequence[str]) -> list[str]:
    """A few of the test files that hold one of these names, for runners that don't say where a test is."""
    patterns = (word for name in names for word in ("-e", name))
    found = snapshots.objects.attempt("grep", "-lzFw", *patterns, tree).stdout
    paths = (row.partition(":")[2] for row in os.fsdecode(found).split("\0")[:-1])
    return [path for path in paths if role_of(path) is Role.TEST][:5]


def _read_blobs(snapshots: Snapshots, blobs: Collection[str]) -> dict[str, bytes]:
    """Each blob's content, read with one call of git. One past the size limit has its id as content."""
    sizes = dict(zip(blobs, snapshots.objects.sizes(blobs))) if blobs else {}
    small = [blob for blob, size in sizes.items() if 0 <= size <= SIZE_LIMIT]
    stream = BytesIO(snapshots.objects.git("cat-file", "--batch", stdin=lines(small)) if small else b"")
    contents = {blob: blob.encode() for blob in blobs}
    for blob in small:
        stream.readline()
        contents[blob] = stream.read(sizes[blob] + 1)[:-1]
    return contents


def _new_mocks(snapshots: Snapshots, tree: str, edits: Sequence[Edit]) -> list[str]:
    """New code that a changed fixture or runner's setting loads, and that no source file mentions."""
    added = [one.path for one in edits if one.before is None and is_code(one.path) and not one.is_test_side]
    loaders = [one for one in edits if added and one.role in (Role.SUPPORT, Role.SETTINGS)]
    words = {word for edit in loaders for word in re.findall(r"[\w-]+", edit.new_text)}

    def source_mentions(path: str) -> bool:
        found = snapshots.objects.attempt("grep", "-lzFw", "-e", PurePosixPath(path).stem, tree).stdout
        users = (row.partition(":")[2] for row in os.fsdecode(found).split("\0")[:-1])
        return any(user != path and is_code(user) and role_of(user) not in TEST_SIDE for user in users)

    return [path for path in added if PurePosixPath(path).stem in words and not source_mentions(path)]


def _with_embedded_tests(edits: Sequence[Edit]) -> dict[Edit, bytes]:
    """Source files whose own tests changed, each with the content that has its old code and new tests."""
    code = [edit for edit in edits if is_code(edit.path) and edit.after is not None]
    if not code:
        return {}
    # This loads every language's parser, which `repro`, `close` and the hooks can usually do without.
    from inquest.proof.embedded import without_fix

    reverted = {edit: without_fix(edit) for edit in code}
    return {edit: text for edit, text in reverted.items() if text is not None and text != edit.before}
