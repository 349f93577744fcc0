"""`inquest clean`"""

from __future__ import annotations

import shutil
from argparse import ArgumentParser, Namespace
from datetime import timedelta
from pathlib import Path

from inquest.case import events, journal
from inquest.case.state import Case
from inquest.cli import flags
from inquest.cli.reply import Reply
from inquest.execution.copies.disk import size_of
from inquest.execution.copies.places import remove_abandoned
from inquest.system.folders import store_of
from inquest.system.locks import locked
from inquest.system.text import counted
from inquest.workflow import selection, verify
from inquest.workflow.cases import OpenCase, snapshots_of


def configure(parser: ArgumentParser) -> None:
    meaning = "cases that ended at least this long ago (default: 30)"
    parser.add_argument("--older-than", type=flags.number(float, 0), default=30, metavar="DAYS", help=meaning)
    flags.add_workdir(parser)


def run(args: Namespace) -> Reply:
    removed, warnings = clean(flags.root(args), args.older_than)
    removed += remove_abandoned(flags.root(args))
    text = f"Removed {counted(len(removed), 'folder')} of working files. Journals and lessons are kept."
    return Reply({"removed": removed}, text, "`inquest list --all` still shows every case.", warnings)


def clean(root: Path, days: float) -> tuple[list[Path], list[str]]:
    """Remove the working files of old, ended cases. Returns what was removed, and why anything was left."""
    open_cases, problems = selection.all_cases(root)
    old = [open_case for open_case in open_cases if _is_old(open_case.case, days)]
    removed = [path for open_case in old for path in _empty(open_case)]
    snapshots = snapshots_of(root)
    if problems or not any(snapshots.has(tree) for open_case in old for tree in _trees(open_case.case)):
        return removed, problems
    # `start` holds this lock from its snapshot until its journal names it.
    with locked(store_of(root) / "start.lock"):
        kept = [open_case for open_case in selection.all_cases(root)[0] if not _is_old(open_case.case, days)]
        if any(map(verify.is_running, kept)):
            return removed, ["A proof is running, so the snapshots were left. Run this again when it ends."]
        before = size_of(str(snapshots.home))
        if kept:
            snapshots.keep_only(tree for open_case in kept for tree in _trees(open_case.case))
        else:
            shutil.rmtree(snapshots.home)
    if size_of(str(snapshots.home)) < before:
        removed.append(snapshots.home)
    return removed, problems


def _is_old(case: Case, days: float) -> bool:
    return not case.is_open and (journal.now() - case.updated_at) / timedelta(days=1) >= days


def _empty(open_case: OpenCase) -> list[Path]:
    with locked(open_case.layout.lock):
        if OpenCase(open_case.root, open_case.case.debug_id).case.is_open:
            return []
        # An undo's patch may be the only copy of what it took back.
        inside = (path for path in open_case.layout.folder.iterdir() if path.name != "undone")
        folders = [path for path in inside if path.is_dir() and not path.is_symlink()]
        for folder in folders:
            shutil.rmtree(folder)
    return sorted(folders)


def _trees(case: Case) -> set[str]:
    named = [
        *case.all(events.Reproduced),
        *case.all(events.Verified),
        *case.all(events.Answered),
        *case.all(events.Challenged),
    ]
    moved = [tree for one in case.all(events.Moved) for tree in (one.others, *one.trees.values())]
    return {case.baseline_as_taken, *moved, *(getattr(event, "tree", "") for event in named)} - {""}
