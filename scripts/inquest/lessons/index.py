"""Finding the lessons that share words with a query. The index is only a cache of the folder."""

from __future__ import annotations

import heapq
import json
import os
import zlib
from collections import Counter, defaultdict
from collections.abc import Mapping
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from inquest import __version__
from inquest.lessons import store
from inquest.lessons.similarity import Profile, Rarity, Wording, profile_of
from inquest.system.errors import BadInput
from inquest.system.folders import store_of
from inquest.system.libraries import library_folder, optional
from inquest.system.privacy import protect_store

if TYPE_CHECKING:
    from sqlite3 import Connection

# Keys are split and stemmed before they are stored, so the tokenizer only has to cut at spaces.
_SCHEMA = """
CREATE TABLE IF NOT EXISTS files (id INTEGER PRIMARY KEY, name TEXT UNIQUE, stamp TEXT, problem TEXT);
CREATE INDEX IF NOT EXISTS problems ON files (problem) WHERE problem != '';
CREATE TABLE IF NOT EXISTS folder (digest INTEGER);
CREATE VIRTUAL TABLE IF NOT EXISTS words
    USING fts5(keys, profile UNINDEXED, detail = none, tokenize = "ascii tokenchars '.'");
CREATE VIRTUAL TABLE IF NOT EXISTS vocabulary USING fts5vocab(words, row);
"""


@dataclass(frozen=True)
class Candidates:
    """The lessons that may fit a query. `rarity` covers the query's keys and these profiles' terms."""

    profiles: list[Profile]
    rarity: Rarity
    problems: list[str]


def path_of(root: Path) -> Path:
    return store_of(root) / "cache" / f"lessons-{__version__}.sqlite3"


def candidates(root: Path, keys: frozenset[str], most: int) -> Candidates:
    """The candidates, from SQLite's FTS5 index. Where that is missing, busy or read-only, from the files."""
    entries = store.listing(root)
    sqlite = optional("sqlite3") if entries else None
    if sqlite:
        try:
            protect_store(root)
            with closing(sqlite.connect(path_of(root), timeout=30)) as database:
                _update(database, root, entries)
                return _look_up(database, keys, most)
        except (sqlite.Error, OSError, UnicodeError):
            with suppress(OSError):
                path_of(root).unlink()
    return _scan(root, keys, most)


def _shortlist(holders: Mapping[str, list[str]], lessons: int, most: int) -> list[str]:
    """The lessons that share most with the query. Both ways of looking use this, so that they agree."""
    rarity = Rarity({key: len(names) for key, names in holders.items()}, lessons)
    shared: dict[str, float] = defaultdict(float)
    for key in sorted(holders):
        weight = rarity.of(key)
        for name in holders[key]:
            shared[name] += weight
    return heapq.nsmallest(most, shared, key=lambda name: (-shared[name], name))


def _scan(root: Path, keys: frozenset[str], most: int) -> Candidates:
    lessons, problems = store.read_all(root)
    profiles = {one.path.name: profile_of(one.path.name, one.lesson) for one in lessons}
    held = {name: profile.keys for name, profile in profiles.items()}
    holders = {key: [name for name in held if key in held[name]] for key in keys}
    rarity = Rarity(Counter(key for own in held.values() for key in own), len(profiles))
    return Candidates([profiles[name] for name in _shortlist(holders, len(profiles), most)], rarity, problems)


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
            _insert(database, store.path_of(root, name), stamps[name])
        database.execute("INSERT INTO folder VALUES (?)", (digest,))


def _insert(database: Connection, path: Path, stamp: str) -> None:
    add = "INSERT INTO files (name, stamp, problem) VALUES (?, ?, ?)"
    try:
        one = profile_of(path.name, store.read(path).lesson)
    except BadInput as error:
        database.execute(add, (path.name, stamp, error.message))
        return
    row = database.execute(add, (path.name, stamp, "")).lastrowid
    stored = [list(one.wording.terms), one.wording.joined, list(one.head), one.signature, one.file]
    database.execute(
        "INSERT INTO words (rowid, keys, profile) VALUES (?, ?, ?)",
        (row, " ".join(one.keys), json.dumps(stored)),
    )


def _stored(database: Connection, name: str) -> Profile:
    select = "SELECT profile FROM words WHERE rowid = (SELECT id FROM files WHERE name = ?)"
    terms, joined, head, signature, file = json.loads(database.execute(select, (name,)).fetchone()[0])
    return Profile(name, Wording(frozenset(terms), joined), frozenset(head), signature, file)


def _look_up(database: Connection, keys: frozenset[str], most: int) -> Candidates:
    database.execute("BEGIN")  # One view of the index, whoever else is updating it.
    problems = [problem for (problem,) in database.execute("SELECT problem FROM files WHERE problem != ''")]
    lessons = database.execute("SELECT count(*) FROM files").fetchone()[0] - len(problems)
    # A key holds only letters, digits and dots, so in quotes it can't be query syntax.
    holding = "SELECT name FROM words JOIN files ON files.id = words.rowid WHERE words MATCH ?"
    holders = {key: [name for (name,) in database.execute(holding, (f'"{key}"',))] for key in keys}
    profiles = [_stored(database, name) for name in _shortlist(holders, lessons, most)]
    counts = {key: len(names) for key, names in holders.items()}
    count = "SELECT coalesce(max(doc), 0) FROM vocabulary WHERE term = ?"
    for term in set().union(*(one.wording.terms for one in profiles)) - keys:
        counts[term] = database.execute(count, (term,)).fetchone()[0]
    return Candidates(profiles, Rarity(counts, lessons), sorted(problems))
