"""Following git when it moves during a case: a pull, a rebase, a merge, a reset or a branch switch.

Each of the case's snapshots is other people's commits plus the user's own work. When the first part changes,
the same change is merged into the snapshot. That always starts from the snapshot as it was taken, so a switch
to another branch and back loses nothing.
"""

from __future__ import annotations

import os
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from inquest.case import events
from inquest.case.journal import JournalEntry
from inquest.case.state import Case
from inquest.system import history, merging
from inquest.system.errors import Refused
from inquest.system.history import Position
from inquest.system.snapshots import Change, Snapshots
from inquest.system.text import counted, listed
from inquest.workflow.cases import OpenCase


@dataclass(frozen=True)
class _Move:
    """What git did since the baseline was taken.

    `first` and `others` are other people's commits as trees, then and now. `now` is the working tree.
    `settled` are files that differ from a snapshot through git's doing: the user's work in them went into
    a stash or onto another branch, or a reset left other people's work in them.
    `may_lag` are paths in which HEAD can move while the files stay: all after a reset, else the submodules.
    """

    first: str
    others: str
    now: str
    settled: Collection[str]
    may_lag: tuple[str, ...]
    began: float


def follow(open_case: OpenCase) -> None:
    """Record a move if there has been one, and tell the user of one that no run has followed yet."""
    if moved := _new_move(open_case):
        open_case.record(moved)
    latest = open_case.case.latest_of(events.Moved, events.Reproduced, events.Verified, events.Undone)
    if isinstance(latest, events.Moved) and latest.summary not in open_case.warnings:
        open_case.warnings.append(latest.summary)


def _new_move(open_case: OpenCase) -> events.Moved | None:
    case, snapshots, root = open_case.case, open_case.snapshots, open_case.root
    heads, latest = history.heads(root), case.last(events.Moved)
    since = _position(open_case) if heads else None
    if since is None or (heads == since.heads and not latest):
        return None
    move = _read_move(open_case, since, heads)
    if move is None:
        return None
    if conflicted := history.conflicted_paths(root):
        message = f"Git's conflict markers are in {listed(conflicted)}, so your edits can't be told apart."
        raise Refused("git_conflict", message, "Resolve the conflicts or abort, then run this again.")
    in_use = [(entry, tree) for entry, tree in _snapshots_in_use(case) if snapshots.has(tree)]
    trees, conflicts = {}, set[str]()
    for entry, tree in in_use:
        merged = merging.merge(snapshots, _others_at(case, entry) or move.first, tree, move.others)
        trees[tree] = _as_on_disk(snapshots, move, tree, merged.tree)
        conflicts.update(merged.conflicts)
    if all(case.moved(entry.event, tree) == trees[tree] for entry, tree in in_use):
        return None
    for tree in (move.others, *trees.values()):
        snapshots.secure(tree)
    count = len(snapshots.changes(case.baseline, trees[case.baseline_as_taken]))
    return events.Moved(heads[0], move.others, trees, _summary(case, heads[0], count, sorted(conflicts)))


def _read_move(open_case: OpenCase, since: Position, heads: Sequence[str]) -> _Move | None:
    """None when the user has only committed."""
    case, snapshots, root = open_case.case, open_case.snapshots, open_case.root
    work = history.own_work(root, since)
    old_heads = [commit.id for commit in history.log(root, since.heads, walk=False)]
    # With `start --base`, the commits between that revision and HEAD are the fix, whoever made them.
    base = case.started.commit if case.baseline_entry is case.entries[0] else ""
    has_base = bool(old_heads and base not in ("", *old_heads) and history.log(root, [base], walk=False))
    claimed = history.log(root, [*old_heads, f"^{base}"]) if has_base else []
    others_work = merging.OthersWork(
        snapshots, [*work.commits, *claimed], [*heads, *old_heads, *work.reset_from]
    )
    others = others_work.without_squashed(others_work.tree(heads), heads)
    left = [commit.id for commit in others_work.left_behind(heads)]
    first = _guess_first(open_case, others) if since.heads and not old_heads else others_work.tree(old_heads)
    if first == others and not left and not case.last(events.Moved):
        return None
    now = snapshots.take()
    submodules = filter(None, snapshots.last_survey.repositories if snapshots.last_survey else ())
    put_away = history.paths_in(root, left) | history.stashed_paths(root)
    settled = put_away - _differing(snapshots, others, now)
    for tree in (others_work.tree([commit]) for commit in work.reset_from):
        settled |= _differing(snapshots, tree, others) - _differing(snapshots, tree, now)
    return _Move(first, others, now, settled, ("",) if work.reset_from else tuple(submodules), since.at)


def _differing(snapshots: Snapshots, old: str, new: str) -> set[str]:
    return {change.path for change in snapshots.changes(old, new)}


def _position(open_case: OpenCase) -> Position | None:
    """Where git stood when the baseline was taken. Without a record, the reflog says."""
    entry = open_case.case.baseline_entry
    at, event = entry.at.timestamp(), entry.event
    if not isinstance(event, events.Started):
        return history.position_at(open_case.root, at, "")
    if event.heads or not event.commit:
        return Position(event.heads, event.reflog_entry, at)
    return history.position_at(open_case.root, at, event.commit)


def _guess_first(open_case: OpenCase, others: str) -> str:
    """For a case whose first commit git has pruned: the baseline, less the files that seem untracked."""
    snapshots, taken = open_case.snapshots, open_case.case.baseline_as_taken
    open_case.warnings.append(
        "The commit that the case began on is gone, so work that was uncommitted then counts as its edits."
    )
    extra = (change.path for change in snapshots.changes(taken, others) if change.deleted)
    return snapshots.compose(taken, others, [one for one in extra if os.path.lexists(open_case.root / one)])


def _snapshots_in_use(case: Case) -> list[tuple[JournalEntry, str]]:
    """The snapshots that later commands compare with, each with the entry that recorded it."""
    recorded = (case.reproduction, case.proof, case.confirmation and case.confirmation.answered)
    later = [(entry, one.tree) for entry in case.entries for one in recorded if one and entry.event is one]
    return [*later, (case.baseline_entry, case.baseline_as_taken)]


def _others_at(case: Case, entry: JournalEntry) -> str:
    """Other people's commits as of this entry, or "" if they had not moved since the baseline was taken."""
    others = ""
    for one in case.entries:
        if one is case.baseline_entry:
            others = ""
        if one is entry:
            break
        if isinstance(one.event, events.Moved):
            others = one.event.others
    return others


def _as_on_disk(snapshots: Snapshots, move: _Move, taken: str, moved: str) -> str:
    """The `moved` snapshot, less its differences from the working tree that are nobody's edit."""
    edited, brought = _differing(snapshots, taken, move.now), _differing(snapshots, taken, moved)
    has_new_rules = any(PurePosixPath(path).name == ".gitignore" for path in brought)
    paths = [
        change.path
        for change in snapshots.changes(moved, move.now)
        if change.path in move.settled
        or (change.path.startswith(move.may_lag) and change.path not in edited)
        or (has_new_rules and _only_ignore_rules_differ(snapshots, move, change))
    ]
    return snapshots.compose(moved, move.now, paths)


def _only_ignore_rules_differ(snapshots: Snapshots, move: _Move, change: Change) -> bool:
    """Whether the file only seems deleted or new, because it has become ignored or has ceased to be."""
    path = snapshots.root / change.path
    if not os.path.lexists(path):
        return False
    return change.deleted or (change.added and path.lstat().st_ctime < move.began)


def _summary(case: Case, head: str, count: int, conflicts: Sequence[str]) -> str:
    sentences = [
        f"Git moved to {head[:8]} during the case. The baseline moved with it ({counted(count, 'file')}).",
        "Only the commits that you made in this checkout count as your edits.",
    ]
    if conflicts:
        sentences.append(f"How you resolved {listed(list(conflicts))} counts as your edit too.")
    if case.proof:
        sentences.append("The last proof ran before the move.")
    return " ".join(sentences)
