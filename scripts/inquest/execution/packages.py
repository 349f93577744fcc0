"""The packages of a monorepo, and which of them a change concerns."""

from __future__ import annotations

import json
import posixpath
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

from inquest.system.files import read_or_empty

# Each manifest, with the pattern that finds the package's name in it.
_NAMES = {
    "package.json": r'"name"\s*:\s*"([^"]+)"',
    "pyproject.toml": r"(?ms)^\[(?:project|tool\.poetry)\].*?^name\s*=\s*[\"']([^\"']+)",
    "setup.py": r"\bname\s*=\s*[\"']([^\"']+)",
    "Cargo.toml": r"(?ms)^\[package\].*?^name\s*=\s*[\"']([^\"']+)",
    "go.mod": r"(?m)^module\s+\"?([^\s\"]+)",
}
# By manifest: the names of its language's code and lock files, and a line that imports the package NAME.
_PYTHON = (("*.py", "uv.lock"), r"^[[:space:]]*(from|import) NAME([ .,]|$)")
_LANGUAGES = {
    "package.json": (
        (
            "*.[jt]s",
            "*.[cm][jt]s",
            "*.[jt]sx",
            "*.vue",
            "*.svelte",
            "*-lock.json",
            "*-lock.yaml",
            "yarn.lock",
        ),
        r"""(from|require|import) ?\(?['"]NAME['"/]""",
    ),
    "pyproject.toml": _PYTHON,
    "setup.py": _PYTHON,
    "Cargo.toml": (("Cargo.lock", "Cargo.toml"), ""),
    "go.mod": (("*.go",), r'"NAME["/]'),
}
_DECLARES_WORKSPACE = re.compile(r'(?m)"workspaces"\s*:|^\[(?:tool\.uv\.)?workspace\]')
_NPM_DEPENDENCIES = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")
# A manifest below one of these is a sample, a benchmark or someone else's code.
_NOT_PACKAGES = re.compile(
    r"(?:^|/)_*(?:node_modules|vendor|third_party|examples?|templates?|fixtures?|testdata|tests?|benchmarks?)_*/"
)


@dataclass(frozen=True)
class Package:
    """`folder` is from the project's root, and "" for the root. `uses` are the words of its dependencies."""

    folder: str
    name: str
    uses: frozenset[str]
    manifest: str
    is_workspace: bool

    def is_in_language(self, path: str) -> bool:
        return any(fnmatch(posixpath.basename(path), name) for name in _LANGUAGES[self.manifest][0])

    @property
    def import_pattern(self) -> str:
        """A POSIX regular expression for a line that imports it, or "" if that has to be declared."""
        name = re.sub(r"[^\w@/]", ".", self.name)
        return _LANGUAGES[self.manifest][1].replace("NAME", name) if name else ""

    def holds(self, path: str) -> bool:
        return not self.folder or path.startswith(f"{self.folder}/")


def packages_in(root: Path, paths: Iterable[str]) -> list[Package]:
    """The packages whose manifests are among `paths`."""
    manifests = (
        path for path in paths if posixpath.basename(path) in _NAMES and not _NOT_PACKAGES.search(path)
    )
    return [_read(root, path) for path in manifests]


def owner_of(path: str, packages: Sequence[Package]) -> str | None:
    """The folder of the innermost package that holds the file."""
    return max((one.folder for one in packages if one.holds(path)), key=len, default=None)


def affected_folders(
    changed: Iterable[str],
    packages: Sequence[Package],
    importers: Callable[[Package], Iterable[str]] = lambda _: (),
) -> list[str]:
    """The folders of the packages that a changed file concerns, then of all that depend on those.

    `importers` gives the files that import a package, which a workspace allows with no word in a manifest.
    """
    affected = list(dict.fromkeys(folder for path in changed for folder in _concerned_by(path, packages)))
    for folder in affected:
        here = [one for one in packages if one.folder == folder]
        words = {folder, *(one.name for one in here)} - {""}
        users: list[str | None] = [one.folder for one in packages if not words.isdisjoint(one.uses)]
        if len(affected) < len({one.folder for one in packages}):
            users += (owner_of(path, packages) for one in here for path in importers(one))
        affected += [user for user in dict.fromkeys(users) if user is not None and user not in affected]
    return affected


def needed_first(folders: Sequence[str], packages: Sequence[Package]) -> list[str]:
    """`folders`, each after those that it depends on."""
    ordered: list[str] = []
    rest = [one for one in packages if one.folder in folders]
    while rest:
        free = (one for one in rest if not any(other.name in one.uses for other in rest if other is not one))
        rest.remove(first := next(free, rest[0]))
        ordered.append(first.folder)
    return list(dict.fromkeys(ordered))


def package_manifest(folder: Path) -> dict[str, object]:
    with suppress(ValueError, TypeError):
        return dict(json.loads(read_or_empty(folder / "package.json")))
    return {}


def entry_folders(manifest: Mapping[str, object]) -> set[str]:
    """The top folders of the files that a `package.json` gives to those who import or run it."""
    entry_points = json.dumps([manifest.get(key) for key in ("main", "module", "exports", "bin")])
    return set(re.findall(r'"(?:\./)?(\w[\w.-]*)(?:/[^"]*)?"(?!:)', entry_points))


def _concerned_by(path: str, packages: Sequence[Package]) -> list[str]:
    """The package that holds the file. Code or a lock file that is in no member may serve any of them."""
    owner = owner_of(path, packages)
    folders = [] if owner is None else [owner]
    if owner is None or any(one.is_workspace for one in packages if one.folder == owner):
        members = (one for one in packages if not owner or one.folder.startswith(f"{owner}/"))
        folders += (one.folder for one in members if one.is_in_language(path))
    return folders


def _read(root: Path, manifest: str) -> Package:
    """Any word of a manifest may name a dependency. One too many only costs a run of its tests."""
    folder, file = posixpath.split(manifest)
    text = read_or_empty(root / manifest)
    found = re.search(_NAMES[file], text)
    name = found[1] if found else ""
    is_workspace = bool(_DECLARES_WORKSPACE.search(text)) or (root / folder / "pnpm-workspace.yaml").exists()
    if file == "package.json":
        with suppress(ValueError, AttributeError):
            fields = json.loads(text.lstrip("\ufeff"))
            name, text = (
                str(fields.get("name", "")),
                json.dumps([fields.get(key) for key in _NPM_DEPENDENCIES]),
            )
    words = re.findall(r"[@\w./-]+", text)
    folders = (posixpath.normpath(posixpath.join(folder, word)) for word in words if word.startswith("../"))
    uses = frozenset((*map(_comparable, words), *folders))
    return Package(folder, _comparable(name), uses, file, is_workspace)


def _comparable(name: str) -> str:
    return name.lower().replace("_", "-")
