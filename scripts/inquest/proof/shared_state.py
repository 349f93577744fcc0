"""The databases that a migration changes, and giving each run its own."""

from __future__ import annotations

import filecmp
import re
import shutil
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from inquest.execution.injection import RunPlugin
from inquest.execution.runners.model import files_in
from inquest.system.folders import relative

LARGEST_SAVED_DATABASE = 100 * 2**20

_SAVED = "databases"
_MIGRATION = re.compile(
    r"(?i)(?:^|/)(?:migrations?|migrate|alembic|changelog|drizzle)/.*\.(?:py|sql|[cm]?[jt]s|rb|php|go|exs|xml)$|(?:^|/)schema\.(?:sql|prisma|rb)$"
)
_MODELS = re.compile(r"(?:^|/)models(?:/.*)?\.py$")


def is_migration(path: str) -> bool:
    return bool(_MIGRATION.search(path))


def own_test_database(changed: Collection[str]) -> RunPlugin:
    """The plugin that keeps a run from Django's kept test database, as far as the changed files call for."""
    options = {"migration": any(map(is_migration, changed)), "models": any(map(_MODELS.search, changed))}
    return RunPlugin("django", options, after_import="django.db.backends.base.creation")


def ignored_databases(root: Path, tree_paths: Iterable[str]) -> list[str]:
    """The SQLite files in the project that no snapshot holds."""
    in_tree = set(tree_paths)
    found = (relative(path, root) for path in files_in(root, "*.db", "*.sqlite", "*.sqlite3"))
    return [path for path in found if path not in in_tree and _is_sqlite(root / path)]


def save_databases(root: Path, tree_paths: Iterable[str], cache: Path) -> None:
    """In a project that has migrations, save its ignored SQLite files before a new migration changes them."""
    paths, folder = list(tree_paths), cache / _SAVED
    shutil.rmtree(folder, ignore_errors=True)
    for path in ignored_databases(root, paths) if any(map(is_migration, paths)) else ():
        if (root / path).stat().st_size <= LARGEST_SAVED_DATABASE:
            for name in (path, f"{path}-wal"):
                with suppress(OSError):
                    (folder / name).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                    shutil.copyfile(root / name, folder / name)


def saved_databases(cache: Path) -> list[str]:
    folder = cache / _SAVED
    return [
        relative(path, folder)
        for path in folder.rglob("*")
        if path.is_file() and not path.name.endswith("-wal")
    ]


def restore_databases(cache: Path, copy: Path) -> None:
    """Put the saved databases into a copy of the project, in place of today's."""
    folder = cache / _SAVED
    for path in saved_databases(cache):
        if (copy / path).parent.resolve().is_relative_to(copy):
            (copy / path).parent.mkdir(parents=True, exist_ok=True)
            for name in (path, f"{path}-wal", f"{path}-shm", f"{path}-journal"):
                (copy / name).unlink(missing_ok=True)
                if (folder / name).exists():
                    shutil.copyfile(folder / name, copy / name)


def changed_saved_databases(cache: Path, copy: Path) -> bool:
    """Whether a run has written to a database that was restored into the copy."""
    folder = cache / _SAVED
    names = [
        name for path in saved_databases(cache) for name in (path, f"{path}-wal") if (copy / name).exists()
    ]
    return filecmp.cmpfiles(folder, copy, names, shallow=False)[0] != names


def _is_sqlite(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as file:
        return file.read(15) == b"SQLite format 3"
    return False
