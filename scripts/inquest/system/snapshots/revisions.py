"""A commit as the tree that a snapshot of its checkout would give."""

from __future__ import annotations

import os
from collections.abc import Mapping

from inquest.system import git
from inquest.system.errors import BadInput
from inquest.system.places import in_store
from inquest.system.snapshots.conversions import checked_out, converted
from inquest.system.snapshots.objects import SUBMODULE, Entry, Objects, lines
from inquest.system.snapshots.repository import Repository


def tree_of(repository: Repository, commit: str, objects: Objects) -> str:
    objects.borrow(repository)
    tree = git.ask(repository.root, "rev-parse", "--verify", "--quiet", f"{commit}^{{tree}}")
    if tree is None:
        message = f"The submodule {repository.root} lacks the commit {commit[:12]}."
        raise BadInput("missing_commit", message, "Run `git fetch` in it, then run this again.")
    entries = objects.entries(tree)
    edits: dict[str, Entry | None] = dict.fromkeys([*filter(in_store, entries), *_left_out(repository)])
    present = {path: entry for path, entry in entries.items() if path not in edits}
    _fetch_missing(repository, present, objects)
    edits.update(_as_on_disk(repository, present, objects))
    for path, entry in present.items():
        if entry.mode == SUBMODULE:
            edits[path] = None
            if inner := Repository.at(repository.root / path):
                files = objects.entries(tree_of(inner, entry.blob, objects))
                edits.update({f"{path}/{name}": file for name, file in files.items()})
    return objects.edit(tree, edits)


def _fetch_missing(repository: Repository, entries: Mapping[str, Entry], objects: Objects) -> None:
    """Have a partial clone fetch the contents that it lacks, as it would for a checkout."""
    remotes = repository.promisor_remotes
    blobs = sorted({entry.blob for entry in entries.values() if entry.mode != SUBMODULE}) if remotes else []
    missing = [blob for blob, size in zip(blobs, objects.sizes(blobs)) if size < 0] if blobs else []
    if not missing:
        return
    fetch = ("-c", "fetch.negotiationAlgorithm=noop", "fetch", "--stdin", "--filter=blob:none")
    nothing_else = ("--no-tags", "--no-write-fetch-head", "--recurse-submodules=no", "--no-auto-gc")
    for remote in remotes if os.environ.get("GIT_NO_LAZY_FETCH", "0") in ("", "0", "false") else ():
        if not git.call(
            repository.root, *fetch, *nothing_else, "--", remote, stdin=lines(missing)
        ).returncode:
            return
    message = (
        f"This partial clone lacks files of an older commit, and git couldn't fetch them from {remotes[0]}."
    )
    raise BadInput("missing_objects", message, "Make sure that `git fetch` works here, then run this again.")


def _left_out(repository: Repository) -> list[str]:
    """What a sparse checkout keeps off the disk."""
    if not repository.enables("core.sparsecheckout"):
        return []
    skipped = (row[2:] for row in repository.rows("ls-files", "-z", "-t") if row[0] == "S")
    return [path for path in skipped if not os.path.lexists(repository.root / path)]


def _as_on_disk(repository: Repository, entries: Mapping[str, Entry], objects: Objects) -> dict[str, Entry]:
    """Converted files. One that is unchanged is read from the disk, so no filter has to fetch it."""
    paths = converted(repository, objects, entries)
    if not paths:
        return {}
    rows = (row.partition("\t") for row in repository.rows("ls-files", "-z", "-v", "--stage"))
    staged = {path: facts.split()[2] for facts, _, path in rows if facts[0] == "H"}
    edited = set(repository.rows("ls-files", "-z", "--modified"))
    same = [path for path in paths - edited if staged.get(path) == entries[path].blob and _is_plain(path)]
    hashed = objects.git("hash-object", "-w", "--stdin-paths", stdin=lines(same), at=repository.root)
    blobs = dict(zip(same, hashed.decode().split()))
    for path in paths - blobs.keys():
        blobs[path] = objects.add(checked_out(repository, path, entries[path].blob))
    return {
        path: Entry(entries[path].mode, blob) for path, blob in blobs.items() if blob != entries[path].blob
    }


def _is_plain(path: str) -> bool:
    """Whether it can stand on a line of git's input as it is."""
    return "\n" not in path and not path.startswith('"') and not path.endswith("\r")
