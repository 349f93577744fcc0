"""State outside the tree that a fix can change: databases, by a migration, and installed dependencies."""

from __future__ import annotations

import re
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path, PurePosixPath

from inquest.execution.injection import RunPlugin
from inquest.execution.runners.model import files_in
from inquest.execution.shell import calls
from inquest.execution.workspace import RunSpec
from inquest.proof.edits import Edit
from inquest.system.folders import relative

LARGEST_SAVED_DATABASE = 100 * 2**20
OWN_TEST_DATABASE = RunPlugin("django", after_import="django.db.backends.base.creation")

_INSTALLS = re.compile(
    r"(?:uv (?:run|sync)|cargo|go|\S*mvnw?|\S*gradlew?|dotnet|tox|nox|.* (?:install|ci))\b"
)
_SAVED = "databases"
_MIGRATION = re.compile(
    r"(?i)(?:^|/)(?:migrations?|migrate|alembic|changelog)/.*\.(?:py|sql|[cm]?[jt]s|rb|php|go|exs|xml)$|(?:^|/)schema\.(?:sql|prisma|rb)$"
)
_LOCK_FILE = re.compile(
    r"(?i).*[.-]lock(?:\.json|\.yaml|b)?|go\.sum|(?:.*[-_])?(?:requirements|constraints).*\.(?:txt|in)"
)
_MANIFESTS = (
    "package.json",
    "pyproject.toml",
    "setup.py",
    "setup.cfg",
    "Pipfile",
    "Gemfile",
    "composer.json",
)
# A changed line of a manifest that gives a version or a range of versions.
_REQUIREMENT = re.compile(
    r"""[\w\]]\s*(?:[<>]=?|[=~!]=)\s*\d|["'](?!version)[@\w./-]+["']\s*[:,]\s*["'][~^<>= ]*\d"""
)


def is_migration(path: str) -> bool:
    return bool(_MIGRATION.search(path))


def changes_dependencies(edit: Edit) -> bool:
    name = PurePosixPath(edit.path).name
    if name not in _MANIFESTS:
        return bool(_LOCK_FILE.fullmatch(name))
    changed = set(edit.old_text.split("\n")).symmetric_difference(edit.new_text.split("\n"))
    return any(_REQUIREMENT.search(line) for line in changed)


def installs_dependencies(spec: RunSpec) -> bool:
    """Whether a run first gets the dependencies that its own tree declares."""
    return spec.build is not None or any(
        _INSTALLS.match(" ".join(call.words)) for call in calls(spec.command)
    )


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


def _is_sqlite(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as file:
        return file.read(15) == b"SQLite format 3"
    return False
