"""Reading git's history to tell the commits that the user made in this checkout from everyone else's."""

from __future__ import annotations

import hashlib
import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from inquest.system import git
from inquest.system.files import read_or_empty
from inquest.system.snapshots.objects import lines
from inquest.system.snapshots.repository import Repository, split

# What the reflog says when a commit is made here, and when one takes the place of the commit before it.
_MAKES = re.compile(r"commit|cherry-pick|revert|am:")
# What it says when HEAD goes to a commit that was made elsewhere. Other tools have words of their own.
_MOVES = re.compile(r"pull|merge|rebase|checkout|reset|fetch|clone|[Bb]ranch|initial pull")
_AMENDS = re.compile(r"[^:]*\((?:amend|reword|squash|fixup)\):")
_COMMIT_FORMAT = "--format=%H%x01%P%x01%ae%x01%at%x01%ct%x01%s"


@dataclass(frozen=True)
class Commit:
    id: str
    parents: tuple[str, ...]
    email: str
    authored: int
    committed: int
    subject: str

    @property
    def identity(self) -> tuple[str, int, str]:
        """What stays the same when the commit is rebased."""
        return self.email, self.authored, self.subject


@dataclass(frozen=True)
class ReflogEntry:
    """One move of HEAD, to `commit`. `at` is in whole seconds."""

    commit: str
    at: int
    action: str

    @property
    def digest(self) -> str:
        return hashlib.sha256(os.fsencode(f"{self.commit} {self.at} {self.action}")).hexdigest()[:16]


@dataclass(frozen=True)
class Position:
    """Where git stood at the moment `at`: its `heads`, and the digest of the reflog's newest entry."""

    heads: tuple[str, ...]
    reflog_entry: str
    at: float


@dataclass(frozen=True)
class OwnWork:
    """The user's commits since a position, newest first, and the commits that they reset HEAD from."""

    commits: tuple[Commit, ...]
    reset_from: tuple[str, ...] = ()


def heads(root: Path) -> tuple[str, ...]:
    """HEAD, followed by whatever an unfinished merge is bringing in. Empty when there is no commit."""
    repository = Repository.at(root)
    head = repository and git.head(root)
    return (head, *read_or_empty(repository.own / "MERGE_HEAD").split()) if repository and head else ()


def newest_reflog_entry(root: Path) -> str:
    return next((entry.digest for entry in _reflog(root, "-1")), "")


def position_at(root: Path, at: float, likely: str) -> Position | None:
    """Where git stood at a moment that has no record. `likely` decides among the moves of the same second."""
    earlier = [entry for entry in _reflog(root) if entry.at <= at]
    if not earlier:
        return Position((likely,), "", at) if likely else None
    undecided = earlier[: sum(entry.at == int(at) for entry in earlier) + 1]
    entry = next((entry for entry in undecided if entry.commit == likely), earlier[0])
    return Position((entry.commit,), entry.digest, at)


def own_work(root: Path, since: Position) -> OwnWork:
    """The commits that the user made here since the position, and their older ones that they have reworked.

    An amended or reset commit counts because its changes return to the working tree, or to a new commit.
    """
    reflog, emails = _reflog(root), _own_emails(root)

    def mine(commits: Iterable[Commit]) -> list[Commit]:
        return [commit for commit in commits if not emails or commit.email in emails]

    if not reflog:
        recent = log(root, ["HEAD", *(f"^{head}" for head in since.heads)])
        return OwnWork(tuple(one for one in mine(recent) if one.authored >= int(since.at)))
    digests = [entry.digest for entry in reflog]
    if since.reflog_entry in digests:
        later = reflog[: len(digests) - 1 - digests[::-1].index(since.reflog_entry)]
    else:
        later = [entry for entry in reflog if entry.at >= int(since.at)]
    steps = [(old.commit, new) for new, old in zip(later, reflog[1:]) if old.commit != new.commit]
    amended = [one for old, new in steps if _AMENDS.match(new.action) for one in (new.commit, old)]
    resets = [(old, new.commit) for old, new in steps if new.action.startswith("reset:")]
    written = log(root, [entry.commit for entry in later if not _MOVES.match(entry.action)], walk=False)
    made = {entry.commit for entry in later if _MAKES.match(entry.action)}
    commits = [
        *mine(one for one in written if one.id in made or one.authored >= int(since.at)),
        *log(root, amended, walk=False),
        *mine(commit for old, new in resets for commit in log(root, [old, f"^{new}"])),
    ]
    return OwnWork(tuple(dict.fromkeys(commits)), tuple(dict.fromkeys(old for old, _ in resets)))


def log(root: Path, revisions: Sequence[str], *, walk: bool = True) -> list[Commit]:
    """The commits that these revisions select, children first. One that git no longer has is passed over."""
    if not revisions:
        return []
    order = "--topo-order" if walk else "--no-walk=unsorted"
    options = ("-z", "--no-show-signature", "--ignore-missing", order, _COMMIT_FORMAT, "--stdin")
    rows = split(git.call(root, "log", *options, stdin=lines(revisions)).stdout)
    return [
        Commit(name, tuple(parents.split()), email.lower(), int(authored or 0), int(committed or 0), subject)
        for name, parents, email, authored, committed, subject in (row.split("\1", 5) for row in rows)
    ]


def merge_base(root: Path, commits: Sequence[str]) -> str:
    """The newest commit that all of these descend from, or "" for none."""
    return git.ask(root, "merge-base", "--octopus", *commits) or ""


def paths_in(root: Path, commits: Iterable[str]) -> set[str]:
    """The files that these commits change."""
    options = ("--stdin", "--root", "-r", "-z", "--name-only", "--no-commit-id")
    return set(split(git.call(root, "diff-tree", *options, stdin=lines(commits)).stdout))


def stashed_paths(root: Path) -> set[str]:
    """The files in the newest stash."""
    return set(split(git.call(root, "stash", "show", "--include-untracked", "--name-only", "-z").stdout))


def conflicted_paths(root: Path) -> list[str]:
    """The files that git could not merge, and that still hold its conflict markers."""
    rows = split(git.call(root, "-c", "core.fsmonitor=", "ls-files", "-z", "--unmerged").stdout)
    unmerged = sorted({row.partition("\t")[2] for row in rows})
    return [path for path in unmerged if re.search(r"(?m)^<{7} ", read_or_empty(root / path))]


def _reflog(root: Path, *options: str) -> list[ReflogEntry]:
    """HEAD's moves, newest first."""
    layout = ("-z", "--no-show-signature", "--date=unix", "--format=%H %gd %gs")
    rows = split(git.call(root, "log", "--walk-reflogs", *layout, *options, "HEAD", "--").stdout)
    found = (re.match(r"(\w+) \S*@\{(\d+)\} (.*)", row) for row in rows)
    return [ReflogEntry(one[1], int(one[2]), one[3]) for one in found if one]


def _own_emails(root: Path) -> set[str]:
    configured = git.ask(root, "config", "--get-regexp", r"^(user|author)\.email$") or ""
    emails = [row.partition(" ")[2] for row in configured.splitlines()]
    return {one.lower() for one in (*emails, *map(os.environ.get, ("GIT_AUTHOR_EMAIL", "EMAIL"))) if one}
