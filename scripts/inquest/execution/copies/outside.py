"""What belongs to a project though it lies outside: environments, and build folders."""

from __future__ import annotations

import base64
import hashlib
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from inquest.execution.copies import kinds
from inquest.execution.copies.places import outside_copy
from inquest.execution.copies.relocation import Relocation
from inquest.system.files import read_or_empty

_INSTALL_RECORDS = ("*.pth", "*.egg-link", "*.dist-info/direct_url.json")
_WORKSPACES = {"pyproject.toml": ".venv", "Cargo.toml": "target", "package.json": "node_modules"}
_POETRY_HOMES = ("~/.cache/pypoetry", "~/Library/Caches/pypoetry", "~/AppData/Local/pypoetry/Cache")
_CARGO_SETTING = re.compile(r"""^[ \t]*(?:build\.)?target-dir[ \t]*=[ \t]*["']([^"'\n]+)""", re.MULTILINE)


@dataclass(frozen=True)
class OutsideFolders:
    """The copy's own versions of outside folders, by the user's, and the variables that select them."""

    copied: Mapping[Path, Path]
    empty: Mapping[Path, Path]
    variables: Mapping[str, str]


def outside_folders(root: Path, maybe_links: Iterable[str], place: Path) -> OutsideFolders:
    managed, target = _managed_environment(root), _cargo_target(root)
    folders = [*_linked_folders(root, maybe_links), *_workspace_folders(root), *_environments(root), managed]
    copied = {folder: outside_copy(place, folder) for folder in folders if folder}
    # Other projects build there too, so it may be far too large to copy.
    empty = {target: outside_copy(place, target)} if target else {}
    variables = {"VIRTUAL_ENV": str(copied[managed])} if managed else {}
    if target:
        variables["CARGO_TARGET_DIR"] = str(empty[target])
    return OutsideFolders(copied, empty, variables)


def _linked_folders(root: Path, paths: Iterable[str]) -> list[Path]:
    """Where a link such as `.venv` or `node_modules` leads."""
    links = (root / path for path in paths if os.path.islink(f"{root}/{path}"))
    return _elsewhere(root, (link for link in links if kinds.is_written_to(str(link))))


def _workspace_folders(root: Path) -> list[Path]:
    """What a workspace one level up installs or builds for the project, when that is a member of it."""
    return [
        (root.parent / name).resolve()
        for manifest, name in _WORKSPACES.items()
        if "workspace" in read_or_empty(root.parent / manifest) and (root.parent / name).is_dir()
    ]


def _environments(root: Path) -> list[Path]:
    """The virtual environments in use that a sync or an install in the copy would point at the copy."""
    named = [Path(name) for name in (os.environ.get("VIRTUAL_ENV"),) if name]
    on_path = [Path(folder).parent for folder in os.get_exec_path() if os.path.isabs(folder)]
    own = [folder for folder in _elsewhere(root, named + on_path) if _has_installed(folder, root)]
    synced = [root / os.environ.get("UV_PROJECT_ENVIRONMENT", "")]
    return _elsewhere(root, [*own, *synced])


def _managed_environment(root: Path) -> Path | None:
    """The one that Poetry or Pipenv keeps for the project. They find it by the project's path."""
    if os.environ.get("VIRTUAL_ENV") or (root / ".venv").exists():
        return None
    found = [*_poetry_environments(root), *_pipenv_environments(root)]
    return max(found, key=lambda folder: folder.stat().st_mtime).resolve() if found else None


def _cargo_target(root: Path) -> Path | None:
    """Cargo's build folder, when a variable or a setting puts it outside the project."""
    variables = (os.environ.get(name) for name in ("CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR"))
    if chosen := next(filter(None, variables), None):
        return _if_outside(root, root / chosen)
    homes = [folder / ".cargo" for folder in (root, *root.parents)]
    homes.append(Path(os.environ.get("CARGO_HOME") or os.path.expanduser("~/.cargo")))
    for settings in (home / name for home in homes for name in ("config.toml", "config")):
        if found := _CARGO_SETTING.search(read_or_empty(settings)):
            follows_the_copy = settings.is_relative_to(root) and not found[1].startswith(("/", ".."))
            return None if follows_the_copy else (settings.parents[1] / found[1]).resolve()
    return None


def _has_installed(environment: Path, root: Path) -> bool:
    if not (environment / "pyvenv.cfg").is_file():
        return False
    relocation = Relocation({root: environment})
    sites = (*environment.glob("lib/*/site-packages"), *environment.glob("Lib/site-packages"))
    for record in (path for site in sites for name in _INSTALL_RECORDS for path in site.glob(name)):
        if relocation.forward(text := read_or_empty(record)) != text:
            return True
    return False


def _poetry_environments(root: Path) -> Iterator[Path]:
    if not (root / "pyproject.toml").exists():
        return
    digest = hashlib.sha256(os.fsencode(os.path.normcase(root))).digest()
    mark = base64.urlsafe_b64encode(digest).decode()[:8]
    cache = os.environ.get("XDG_CACHE_HOME")
    homes = [os.environ.get("POETRY_CACHE_DIR"), cache and f"{cache}/pypoetry", *_POETRY_HOMES]
    parents = [os.environ.get("POETRY_VIRTUALENVS_PATH"), *(f"{home}/virtualenvs" for home in homes if home)]
    for parent in filter(None, parents):
        yield from Path(os.path.expanduser(parent)).glob(f"*-{mark}-py*")


def _pipenv_environments(root: Path) -> Iterator[Path]:
    if (root / "Pipfile").exists():
        parent = Path(os.path.expanduser(os.environ.get("WORKON_HOME", "~/.local/share/virtualenvs")))
        yield from (
            note.parent for note in parent.glob("*/.project") if read_or_empty(note).strip() == str(root)
        )


def _elsewhere(root: Path, folders: Iterable[Path]) -> list[Path]:
    """The real paths of those that neither lie in the project nor hold it."""
    real = filter(None, (_if_outside(root, folder) for folder in folders))
    return [folder for folder in dict.fromkeys(real) if not root.is_relative_to(folder)]


def _if_outside(root: Path, folder: Path) -> Path | None:
    real = Path(os.path.realpath(folder))
    return None if real.is_relative_to(root) else real
