"""Opening a case."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from inquest.case import journal, store
from inquest.case.events import Started
from inquest.system import git, history, settings
from inquest.system.folders import project_root, relative, store_of
from inquest.system.locks import locked
from inquest.system.redaction import StrictMasker
from inquest.system.text import slugify
from inquest.workflow.cases import OpenCase, conversation, snapshots_of


def start(workdir: Path, wanted: Started, base: str | None = None) -> OpenCase:
    """Open a case.

    The baseline is the revision `base`, else the one that `wanted` has, else the working tree.
    """
    root = project_root(workdir)
    heads = history.heads(root)
    commit = git.commit_of(root, base) if base else next(iter(heads), "")
    store.prepare(root)
    snapshots = snapshots_of(root)
    # Until the journal names the baseline, `clean` would take it for an unused snapshot.
    with locked(store_of(root) / "start.lock", wait=600):
        baseline = snapshots.of_revision(commit) if base else wanted.baseline or snapshots.take()
        slug = slug_for(wanted.slug or wanted.title)
        started = replace(
            wanted,
            slug=slug,
            workdir=relative(workdir, root),
            baseline=baseline,
            commit=commit,
            specialist=wanted.specialist and settings.load(root).sends_specialist,
            heads=heads,
            reflog_entry=history.newest_reflog_entry(root) if heads else "",
        )
        created = store.create(root, [journal.JournalEntry(started, journal.now(), conversation())])
    open_case = OpenCase(root, created.case.debug_id)
    open_case.warnings += created.warnings
    return open_case


def slug_for(text: str) -> str:
    return slugify(StrictMasker()(text)) or "case"
