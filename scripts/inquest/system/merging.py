"""Merging snapshots, and taking the user's own commits out of a commit's tree."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

from inquest.system import history
from inquest.system.history import Commit
from inquest.system.hunks import Hunk, hunks_of, patched
from inquest.system.snapshots import Change, Entry, Snapshots
from inquest.system.snapshots.repository import split

_MOST_SQUASHED = 20


@dataclass(frozen=True)
class Merged:
    """A merged tree, and the files in which the two sides changed the same lines."""

    tree: str
    conflicts: tuple[str, ...] = ()


def merge(snapshots: Snapshots, base: str, ours: str, theirs: str) -> Merged:
    """`theirs`, with the changes from `base` to `ours`. Where both changed the same lines, `theirs` stands.

    Unlike git's merge, this one doesn't take changes to adjacent lines for a conflict.
    """
    if base in (ours, theirs):
        return Merged(theirs if base == ours else ours)
    their_changes = {change.path: change for change in snapshots.changes(base, theirs)}
    our_changes = snapshots.changes(base, ours)
    if any(one.path in their_changes and their_changes[one.path].deleted for one in our_changes):
        their_changes.update(_renames(snapshots, base, theirs))
    edits: dict[str, Entry | None] = {}
    conflicts = []
    for our in our_changes:
        their = their_changes.get(our.path)
        if their is None:
            edits[our.path] = our.new
        elif their != our:
            edits[their.path], is_clean = _merge_file(snapshots, our, their)
            conflicts += [] if is_clean else [their.path]
    return Merged(snapshots.objects.edit(theirs, edits), tuple(conflicts))


def _renames(snapshots: Snapshots, old: str, new: str) -> dict[str, Change]:
    """Each renamed file by its old path, as a change to its new one."""
    fields = split(snapshots.objects.git("diff-tree", "-r", "-z", "-M", "--diff-filter=R", old, new))
    rows = zip(fields[::3], fields[1::3], fields[2::3])
    return {source: Change(target, *facts[1:].split()[:4]) for facts, source, target in rows}


def _merge_file(snapshots: Snapshots, our: Change, their: Change) -> tuple[Entry | None, bool]:
    """The merged file, and whether all of our changes are in it."""
    our_hunks, their_hunks = hunks_of(snapshots, our), hunks_of(snapshots, their)
    if not their_hunks:  # They only renamed it.
        return our.new, True
    if any(hunk.whole for hunk in (*our_hunks, *their_hunks)):
        return their.new, False
    shared = {(hunk.start, hunk.removed, hunk.added) for hunk in their_hunks}
    new = [hunk for hunk in our_hunks if (hunk.start, hunk.removed, hunk.added) not in shared]
    kept = [hunk for hunk in new if not any(_overlap(hunk, other) for other in their_hunks)]
    mode = their.new_mode if their.new_mode != their.old_mode else our.new_mode
    return patched(snapshots, replace(their, new_mode=mode), [*their_hunks, *kept]), kept == new


def _overlap(one: Hunk, other: Hunk) -> bool:
    if not ((one.removed or one.added) and (other.removed or other.added)):
        return False
    if not (one.removed or other.removed):
        return one.start == other.start
    return one.start < other.start + len(other.removed) and other.start < one.start + len(one.removed)


class OthersWork:
    """Trees as they would be if the commits `own` had never been made.

    `heads` are all the commits that will be asked about.
    """

    def __init__(self, snapshots: Snapshots, own: Sequence[Commit], heads: Sequence[str]) -> None:
        self._snapshots, self._root, self._own = snapshots, snapshots.root, own
        self._identities = {commit.identity for commit in own}
        self._tree = cache(snapshots.of_revision)
        self._commit_without_own = cache(self._without_own)
        floor = history.merge_base(self._root, [*heads, *(one.id for one in own)]) if own else ""
        recent = history.log(self._root, [*heads, *([f"^{floor}^@"] if floor else [])]) if own else []
        self._commits = {commit.id: commit for commit in recent}
        # For each commit, the nearest own commits in its history, which may be the commit itself.
        self._nearest_own: dict[str, set[str]] = {}
        for commit in reversed(recent):
            inherited = {one for parent in commit.parents for one in self._nearest_own.get(parent, ())}
            self._nearest_own[commit.id] = {commit.id} if self._is_own(commit.id) else inherited

    def tree(self, heads: Sequence[str]) -> str:
        """The merge of these commits, without the own commits in their history."""
        if not heads:
            return self._snapshots.objects.empty_tree
        tree = self._commit_without_own(heads[0])
        for other in heads[1:]:
            base = self._commit_without_own(history.merge_base(self._root, [heads[0], other]))
            tree = merge(self._snapshots, base, tree, self._commit_without_own(other)).tree
        return tree

    def left_behind(self, heads: Sequence[str]) -> list[Commit]:
        """The own commits that are not in the history of `heads`, as after a switch to another branch."""
        present = {commit.identity for commit in self._ancestors(heads)}
        return [one for one in self._own if one.identity not in present and len(one.parents) == 1]

    def without_squashed(self, tree: str, heads: Sequence[str]) -> str:
        """`tree` without the changes of own commits that came back inside another, as a squash merge does."""
        others = (commit for commit in self._ancestors(heads) if not self._is_own(commit.id))
        newest = max((commit.committed for commit in others), default=0)
        for commit in [one for one in self.left_behind(heads) if one.committed <= newest][:_MOST_SQUASHED]:
            before, after = self._tree(commit.parents[0]), self._tree(commit.id)
            if merge(self._snapshots, before, after, tree) == Merged(tree):
                tree = merge(self._snapshots, after, before, tree).tree
        return tree

    def _is_own(self, commit: str) -> bool:
        return commit in self._commits and self._commits[commit].identity in self._identities

    def _ancestors(self, heads: Sequence[str]) -> list[Commit]:
        reached = set(heads)
        for commit in self._commits.values():
            if commit.id in reached:
                reached.update(commit.parents)
        return [commit for commit in self._commits.values() if commit.id in reached]

    def _without_own(self, commit: str) -> str:
        while self._is_own(commit):
            parents = self._commits[commit].parents
            if len(parents) != 1:
                return self.tree(parents)
            commit = parents[0]
        tree = self._tree(commit)
        for own in (one for one in self._commits if one in self._nearest_own.get(commit, ())):
            tree = merge(self._snapshots, self._tree(own), self._commit_without_own(own), tree).tree
        return tree
