"""Which of a project's files belong in a snapshot."""

from __future__ import annotations

import os
import re
import stat
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from inquest.system.errors import BadInput
from inquest.system.places import STORE, in_store
from inquest.system.snapshots.objects import LINK, SUBMODULE, Objects
from inquest.system.snapshots.repository import Repository
from inquest.system.text import in_megabytes

LARGEST_UNTRACKED = 10 * 2**20
MOST_UNTRACKED_BYTES = 2**30
MOST_UNTRACKED_FILES = 100_000
DEEPEST = 200

# Never anybody's work, even in a project that forgot to ignore them. A tracked one still counts.
GENERATED = (
    STORE,
    "node_modules",
    "__pycache__",
    "*.pyc",
    "*.egg-info",
    ".pytest_cache",
    ".mypy_cache",
    ".ruff_cache",
    ".hypothesis",
    ".coverage",
    ".tox",
    ".nox",
    ".venv",
    ".DS_Store",
)
# With no repository, nothing says what is build output, so the usual names stand in.
BUILT = ("target/", "dist/", "/build/", ".cache/", ".gradle/", ".next/", ".hg/", ".svn/", "*.o", "*.class")
# A folder that holds one of these is an environment or a cache, whatever its name.
MARKERS = ("pyvenv.cfg", "CACHEDIR.TAG", "conda-meta/history")


@dataclass
class Survey:
    """The files for a snapshot, by path from the project's root. A tracked file is listed even if deleted.

    `links` are the symbolic links among them. `large` are the untracked files that are too large to store.
    """

    files: set[str] = field(default_factory=set)
    links: set[str] = field(default_factory=set)
    large: set[str] = field(default_factory=set)
    repositories: dict[str, Repository] = field(default_factory=dict)
    began: int = field(default_factory=time.time_ns)


def survey(root: Path, objects: Objects) -> Survey:
    found = Survey()
    _visit(root, "", objects, found)
    return found


def _visit(root: Path, prefix: str, objects: Objects, found: Survey) -> None:
    repository = Repository.at(root / prefix)
    if repository:
        found.repositories[prefix] = repository
    tracked, links, untracked, inner = _list(root / prefix, repository, objects)
    found.files.update([prefix + path for path in tracked if STORE not in path or not in_store(path)])
    found.links.update(prefix + path for path in links)
    _add_untracked(root, [prefix + path for path in untracked], found)
    for folder in inner:
        nested = Repository.at(root / prefix / folder)
        if nested and repository and nested.common == repository.common:
            continue  # Another checkout of this project is no part of it.
        if (root / prefix / folder).is_dir() and not (root / prefix / folder).is_symlink():
            _visit(root, f"{prefix}{folder}/", objects, found)
        else:
            found.files.add(prefix + folder)


def _add_untracked(root: Path, paths: list[str], found: Survey) -> None:
    """Add those that are small enough to store, or refuse if together they are too many or too large."""
    if len(paths) > MOST_UNTRACKED_FILES:
        raise _past_limit(
            dict.fromkeys(paths, 1), f"There are more than {MOST_UNTRACKED_FILES:,} untracked files"
        )
    if deep := [path for path in paths if path.count("/") > DEEPEST]:
        raise _past_limit(
            dict.fromkeys(deep, 1), f"Untracked files are nested more than {DEEPEST} folders deep"
        )
    sizes = {}
    for path in paths:
        with suppress(OSError):
            facts = os.lstat(f"{root}/{path}")
            if stat.S_ISLNK(facts.st_mode):
                found.links.add(path)
            if facts.st_size > LARGEST_UNTRACKED:
                found.large.add(path)
            else:
                sizes[path] = facts.st_size
    if sum(sizes.values()) > MOST_UNTRACKED_BYTES:
        raise _past_limit(sizes, f"The untracked files take more than {in_megabytes(MOST_UNTRACKED_BYTES)}")
    found.files.update(sizes)


def _past_limit(amounts: dict[str, int], problem: str) -> BadInput:
    by_folder: Counter[str] = Counter()
    for path, amount in amounts.items():
        by_folder[path.partition("/")[0]] += amount
    message = (
        f"{problem}, which is past a snapshot's limit. The largest part is {by_folder.most_common(1)[0][0]}."
    )
    advice = "Add what isn't source to .gitignore, or work in the project's own folder."
    return BadInput("too_large", message, advice)


def _list(
    folder: Path, repository: Repository | None, objects: Objects
) -> tuple[list[str], list[str], list[str], set[str]]:
    """One repository's tracked files, the links among those, untracked files and inner repositories."""
    passed_over = GENERATED if repository else GENERATED + BUILT
    listing = (
        "ls-files",
        "-z",
        "-t",
        "--others",
        "--exclude-standard",
        *(f"-x{name}" for name in passed_over),
    )
    output = repository.output(*listing, "--stage") if repository else objects.git(*listing, at=folder)
    # Each row is "? PATH" or "TAG MODE BLOB STAGE\tPATH". There may be a million, so patterns pick them.
    rows = "\0" + os.fsdecode(output)
    inner = set(re.findall(rf"\0[^?] {SUBMODULE} [^\t]*\t([^\0]*)", rows))
    tracked = re.findall(r"\0[^?][^\t]*\t([^\0]*)", rows)
    tracked = [path for path in tracked if path not in inner] if inner else tracked
    untracked = _unmarked(re.findall(r"\0\? ([^\0]*)", rows))
    inner.update(path[:-1] for path in untracked if path.endswith("/"))
    links = re.findall(rf"\0[^?] {LINK} [^\t]*\t([^\0]*)", rows)
    return tracked, links, [path for path in untracked if not path.endswith("/")], inner


def _unmarked(paths: list[str]) -> list[str]:
    marked = tuple(path[: -len(name)] for name in MARKERS for path in paths if path.endswith(f"/{name}"))
    return [path for path in paths if not path.startswith(marked)]
