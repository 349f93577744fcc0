"""The private git object store. It reads the user's objects, and writes only its own."""

from __future__ import annotations

import hashlib
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

from inquest.system import git
from inquest.system.errors import BadInput
from inquest.system.files import write_atomic
from inquest.system.snapshots.repository import Repository, split

FILE, LINK, SUBMODULE = "100644", "120000", "160000"

# This file outranks every .gitattributes, so bytes go in and come out as they are.
_ATTRIBUTES = "* -text -eol -filter -ident -working-tree-encoding !diff\n"
_FULL_DISK = re.compile("No space left|Out of diskspace|quota exceeded")


class Entry(NamedTuple):
    mode: str
    blob: str


@dataclass(frozen=True)
class Change:
    """One path that differs between two trees. The side that lacks it has an empty mode and blob."""

    path: str
    old_mode: str
    new_mode: str
    old_blob: str
    new_blob: str

    @property
    def added(self) -> bool:
        return not self.old_mode

    @property
    def deleted(self) -> bool:
        return not self.new_mode

    @property
    def new(self) -> Entry | None:
        return None if self.deleted else Entry(self.new_mode, self.new_blob)


class Objects:
    def __init__(self, home: Path, repository: Repository | None) -> None:
        self.home = home
        self._repository = repository
        self._lenders = [repository.objects] if repository else []
        self._algorithm = repository.algorithm if repository else "sha1"
        # A proof asks about the same few pairs of trees many times.
        self.changes = lru_cache(maxsize=16)(self._changes)

    @cached_property
    def empty_tree(self) -> str:
        return hashlib.new(self._algorithm, b"tree 0\0").hexdigest()

    def borrow(self, repository: Repository) -> None:
        if repository.objects not in self._lenders:
            self._lenders.append(repository.objects)

    def git(
        self, *arguments: str, stdin: bytes = b"", index: Path | None = None, at: Path | None = None
    ) -> bytes:
        """Run git on the store, with `at` as its working tree."""
        environment = self._environment(index, at)
        try:
            return git.git(at or self.home, *arguments, env=environment, stdin=stdin)
        except BadInput as error:
            self._refuse_if_full(error, [self.home, *filter(None, (index and index.parent, at))])
            raise

    def _refuse_if_full(self, error: BadInput, folders: Iterable[Path]) -> None:
        """If git failed for lack of room, free what it left half written and name the fullest folder."""
        free = {folder: shutil.disk_usage(folder).free for folder in folders if folder.is_dir()}
        if free and (_FULL_DISK.search(error.message) or not min(free.values())):
            for path in (self.home / "objects").glob("*/tmp_*"):
                path.unlink(missing_ok=True)
            message = f"The disk filled up while files were written to {min(free, key=free.__getitem__)}."
            advice = "Free some space there. If that is a temporary folder, set TMPDIR to a larger disk."
            raise BadInput("no_room", message, advice) from error

    def attempt(self, *arguments: str, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
        return git.call(self.home, *arguments, env=self._environment(None, None), stdin=stdin)

    def entries(self, tree: str) -> dict[str, Entry]:
        rows = (row.partition("\t") for row in split(self.git("ls-tree", "-r", "-z", tree)))
        return {path: Entry(facts[:6], facts.rpartition(" ")[2]) for facts, _, path in rows}

    def _changes(self, old: str, new: str) -> tuple[Change, ...]:
        fields = split(self.git("diff-tree", "-r", "-z", "--no-renames", old, new)) if old != new else []
        return tuple(
            Change(path, *(word if word.strip("0") else "" for word in facts[1:].split()[:4]))
            for facts, path in zip(fields[::2], fields[1::2])
        )

    def sizes(self, blobs: Iterable[str]) -> list[int]:
        """Each blob's size, or -1 for one that is missing."""
        rows = self.git("cat-file", "--batch-check=%(objectsize)", "--buffer", stdin=lines(blobs))
        return [int(row) if row.isdigit() else -1 for row in rows.splitlines()]

    def add(self, content: bytes) -> str:
        return self.git("hash-object", "-w", "--stdin", stdin=content).decode().strip()

    def edit(self, tree: str, edits: Mapping[str, Entry | None]) -> str:
        """`tree` with these paths set or, for None, removed."""
        if not edits:
            return tree
        with self._spare_index() as index:
            self.git("read-tree", tree, index=index)
            self.stage(edits, index)
            return self.git("write-tree", "--missing-ok", index=index).decode().strip()

    def stage(self, edits: Mapping[str, Entry | None], index: Path, at: Path | None = None) -> None:
        """Put entries in an index.

        One that caches file times needs their folder as `at`, since git rereads new files.
        """
        gone = Entry("0", "0" * len(self.empty_tree))
        ordered = sorted(edits.items(), key=lambda edit: (edit[1] is not None, edit[0]))
        rows = ("{} {}\t".format(*entry or gone) + path for path, entry in ordered)
        self.git("update-index", "-z", "--index-info", stdin=lines(rows, "\0"), index=index, at=at)

    def extract(self, entries: Mapping[str, Entry], folder: Path) -> None:
        """Write these files under `folder`, in place of whatever is in their way."""
        # Half of the cores: workers cost more in all, and ignored files are being copied meanwhile.
        workers = f"checkout.workers={max((os.cpu_count() or 1) // 2, 1)}"
        with self._spare_index() as index:
            self.stage(entries, index)
            self.git("-c", workers, "checkout-index", "--all", "--force", index=index, at=folder)

    def adopt(self, tree: str, adopted: str) -> None:
        """Copy in the objects of `tree` that are only borrowed, so that no `git gc` of the user's takes them.

        `adopted` is a tree whose objects are known to be here, or "".
        """
        wanted = [tree, f"^{adopted}"] if adopted else [tree]
        names = self.git("rev-list", "--objects", "--no-object-names", *wanted)
        alone = {**self._environment(None, None), "GIT_ALTERNATE_OBJECT_DIRECTORIES": ""}
        asked = ("cat-file", "--batch-check=%(objectname)", "--buffer")
        rows = git.git(self.home, *asked, env=alone, stdin=names).decode().splitlines()
        if borrowed := [row.split()[0] for row in rows if row.endswith(" missing")]:
            self._pack(borrowed)

    def keep_only(self, trees: Iterable[str]) -> None:
        kept = self._pack(trees, "--revs")
        for path in (self.home / "objects").glob("pack/*"):
            if kept not in path.name:
                path.chmod(0o600)  # Windows won't delete a read-only file.
                path.unlink()
        for folder in (self.home / "objects").glob("??"):
            for path in folder.iterdir():
                path.chmod(0o600)
            shutil.rmtree(folder)

    def _pack(self, names: Iterable[str], *options: str) -> str:
        prefix = str(self.home / "objects" / "pack" / "pack")
        packed = self.git("pack-objects", *options, "--window=0", "-q", prefix, stdin=lines(names))
        return packed.decode().strip()

    @contextmanager
    def _spare_index(self) -> Iterator[Path]:
        with tempfile.TemporaryDirectory(prefix="inquest-index-") as folder:
            yield Path(folder, "index")

    def _environment(self, index: Path | None, at: Path | None) -> dict[str, str]:
        if not (self.home / "HEAD").exists() or not (self.home / "refs").is_dir():
            self._create()
        # Named anew on each call, since the project may have moved.
        lenders = (
            '"' + path.as_posix().replace("\\", "\\\\").replace('"', '\\"') + '"' for path in self._lenders
        )
        return {
            "GIT_DIR": str(self.home),
            "GIT_WORK_TREE": str(at or self.home),
            "GIT_INDEX_FILE": str(index or self.home / "no-index"),
            "GIT_ALTERNATE_OBJECT_DIRECTORIES": os.pathsep.join(lenders),
            "GIT_LITERAL_PATHSPECS": "1",
            "GIT_DIFF_OPTS": "",
        }

    def _create(self) -> None:
        """Create the store by hand, which is quicker than `git init` and copies no template's hooks."""
        self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        for folder in ("objects/pack", "refs"):
            (self.home / folder).mkdir(parents=True, exist_ok=True)
        write_atomic(self.home / "info" / "attributes", _ATTRIBUTES)
        write_atomic(self.home / "config", self._settings())
        write_atomic(self.home / "HEAD", "ref: refs/heads/none\n")

    def _settings(self) -> str:
        """Git settings that turn off whatever of the user's could hide an edit or start a program."""
        theirs = self._repository.settings if self._repository else {}
        posix = str(os.name != "nt").lower()
        inherited = {
            "filemode": posix,
            "symlinks": posix,
            "ignorecase": "false",
            "precomposeunicode": "false",
        }
        core = {
            **{name: theirs.get(f"core.{name}", usual) for name, usual in inherited.items()},
            **dict.fromkeys(("autocrlf", "fsmonitor", "ignorestat", "splitindex"), "false"),
            **dict.fromkeys(("sparsecheckout", "untrackedcache"), "false"),
            **dict.fromkeys(("trustctime", "longpaths"), "true"),
            "checkstat": "default",
            "compression": "1",
            "hookspath": "no-hooks",
        }
        text = "[core]\n" + "".join(f"{name} = {value}\n" for name, value in core.items())
        return text + format_settings(self._algorithm) + "[pack]\npackSizeLimit = 0\n"


def format_settings(algorithm: str) -> str:
    """What a repository's settings must say about its kind of hash."""
    if algorithm == "sha1":
        return "[core]\nrepositoryformatversion = 0\n"
    return f"[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = {algorithm}\n"


def lines(items: Iterable[str], end: str = "\n") -> bytes:
    return os.fsencode("".join(item + end for item in items))
