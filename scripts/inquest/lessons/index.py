"""Finding the lessons that share words with a query. The index is only a cache of the folder."""

from __future__ import annotations

import os
import zlib
from collections import Counter
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from inquest import __version__
from inquest.lessons import shelf
from inquest.lessons.likeness import Profile, profile_of
from inquest.system.errors import BadInput
from inquest.system.folders import STORE
from inquest.system.libraries import library_folder, optional

if TYPE_CHECKING:
    from sqlite3 import Connection

_CANDIDATES = 40

# Terms are split and stemmed before they are stored, so the tokenizer only has to cut at spaces.
_SCHEMA = """
CREATE TABLE IF NOT EXISTS files (id INTEGER PRIMARY KEY, name TEXT UNIQUE, stamp TEXT, problem TEXT);
CREATE INDEX IF NOT EXISTS problems ON files (problem) WHERE problem != '';
CREATE TABLE IF NOT EXISTS folder (digest INTEGER);
CREATE VIRTUAL TABLE IF NOT EXISTS words
    USING fts5(head, detail, signature UNINDEXED, file UNINDEXED, tokenize = 'ascii');
CREATE VIRTUAL TABLE IF NOT EXISTS vocabulary USING fts5vocab(words, row);
"""


@dataclass(frozen=True)
class Candidates:
    """`frequencies` counts the lessons that have each term of the query or of a profile."""

    profiles: list[Profile]
    frequencies: dict[str, int]
    lessons: int
    problems: list[str]


def path_of(root: Path) -> Path:
    return root / STORE / "cache" / f"lessons-{__version__}.sqlite3"


def candidates(root: Path, asked: Sequence[str]) -> Candidates:
    """From SQLite's FTS5. Where that is missing, busy or can't be written, from the files themselves."""
    entries = shelf.listing(root)
    sqlite = optional("sqlite3") if entries and (root / STORE / ".gitignore").exists() else None
    if sqlite:
        try:
            path_of(root).parent.mkdir(exist_ok=True)
            with closing(sqlite.connect(path_of(root), timeout=30)) as database:
                _update(database, root, entries)
                return _look_up(database, asked)
        except (sqlite.Error, OSError, UnicodeError):
            with suppress(OSError):
                path_of(root).unlink()
    return _scan(root, asked)


def _scan(root: Path, asked: Sequence[str]) -> Candidates:
    lessons, problems = shelf.read_all(root)
    profiles = [profile_of(one.path.name, one.lesson) for one in lessons]
    counts = Counter(term for profile in profiles for term in profile.head | profile.detail)
    sharing = [one for one in profiles if not (one.head | one.detail).isdisjoint(asked)]
    return Candidates(sharing, {term: counts[term] for term in {*asked, *counts}}, len(profiles), problems)


def _stamps(entries: list[os.DirEntry[str]]) -> dict[str, str]:
    stamps = {}
    for entry in entries:
        try:
            status = entry.stat()
        except OSError:  # A broken link, or a file that went a moment ago. Reading it will say so.
            stamps[entry.name] = ""
        else:
            stamps[entry.name] = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
    return stamps


def _update(database: Connection, root: Path, entries: list[os.DirEntry[str]]) -> None:
    stamps = _stamps(entries)
    # The messages name the root, and a lesson that needed a library may be readable once it is there.
    digest = zlib.crc32(
        " ".join([str(root), str(library_folder().exists()), *stamps, *stamps.values()]).encode()
    )
    database.executescript(_SCHEMA)
    if database.execute("SELECT digest FROM folder").fetchone() == (digest,):
        return
    with database:
        database.execute("DELETE FROM folder")
        kept = set()
        for row, name, stamp, problem in database.execute("SELECT * FROM files").fetchall():
            if stamps.get(name) == stamp and not problem:
                kept.add(name)
            else:
                database.execute("DELETE FROM files WHERE id = ?", (row,))
                database.execute("DELETE FROM words WHERE rowid = ?", (row,))
        for name in stamps.keys() - kept:
            _insert(database, shelf.folder(root) / name, stamps[name])
        database.execute("INSERT INTO folder VALUES (?)", (digest,))


def _insert(database: Connection, path: Path, stamp: str) -> None:
    add = "INSERT INTO files (name, stamp, problem) VALUES (?, ?, ?)"
    try:
        one = profile_of(path.name, shelf.read(path).lesson)
    except BadInput as error:
        database.execute(add, (path.name, stamp, error.message))
        return
    row = database.execute(add, (path.name, stamp, "")).lastrowid
    database.execute(
        "INSERT INTO words (rowid, head, detail, signature, file) VALUES (?, ?, ?, ?, ?)",
        (row, " ".join(one.head), " ".join(one.detail), one.signature, one.file),
    )


def _look_up(database: Connection, asked: Sequence[str]) -> Candidates:
    # A term holds only letters and digits, so in quotes it can't be query syntax.
    rows = database.execute(
        "SELECT name, head, detail, signature, file FROM words JOIN files ON files.id = words.rowid "
        "WHERE words MATCH ? ORDER BY bm25(words, 2, 1) LIMIT ?",
        (" OR ".join(f'"{term}"' for term in asked) or '""', _CANDIDATES),
    )
    profiles = [
        Profile(name, frozenset(head.split()), frozenset(detail.split()), *rest)
        for name, head, detail, *rest in rows
    ]
    count = "SELECT coalesce(max(doc), 0) FROM vocabulary WHERE term = ?"
    needed = set(asked).union(*(one.head for one in profiles))
    frequencies = {term: database.execute(count, (term,)).fetchone()[0] for term in needed}
    problems = [problem for (problem,) in database.execute("SELECT problem FROM files WHERE problem != ''")]
    lessons = database.execute("SELECT count(*) FROM files").fetchone()[0] - len(problems)
    return Candidates(profiles, frequencies, lessons, sorted(problems))
