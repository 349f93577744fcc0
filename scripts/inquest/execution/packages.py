"""The packages of a monorepo, and which of them a change concerns."""

from __future__ import annotations

import json
import posixpath
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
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
_NPM_DEPENDENCIES = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")
# A manifest below one of these is a sample or someone else's code.
_NOT_PACKAGES = re.compile(
    r"(?:^|/)(?:node_modules|vendor|third_party|examples?|templates?|(?:__)?fixtures?(?:__)?|testdata|tests?)/"
)


@dataclass(frozen=True)
class Package:
    """`folder` is from the project's root, and "" for the root. `uses` are the words of its dependencies."""

    folder: str
    name: str
    uses: frozenset[str]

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


def affected_folders(changed: Iterable[str], packages: Sequence[Package]) -> list[str]:
    """The folders of the packages that hold a changed file, then of all that depend on those."""
    affected = list(
        dict.fromkeys(folder for path in changed if (folder := owner_of(path, packages)) is not None)
    )
    for folder in affected:
        words = {folder, *(one.name for one in packages if one.folder == folder)} - {""}
        users = (one.folder for one in packages if not words.isdisjoint(one.uses))
        affected += [user for user in dict.fromkeys(users) if user not in affected]
    return affected


def _read(root: Path, manifest: str) -> Package:
    """Any word of a manifest may name a dependency. One too many only costs a run of its tests."""
    folder, file = posixpath.split(manifest)
    text = read_or_empty(root / manifest)
    found = re.search(_NAMES[file], text)
    name = found[1] if found else ""
    if file == "package.json":
        with suppress(ValueError, AttributeError):
            fields = json.loads(text.lstrip("\ufeff"))
            name, text = (
                str(fields.get("name", "")),
                json.dumps([fields.get(key) for key in _NPM_DEPENDENCIES]),
            )
    words = re.findall(r"[@\w./-]+", text)
    folders = (posixpath.normpath(posixpath.join(folder, word)) for word in words if word.startswith("../"))
    return Package(folder, _comparable(name), frozenset((*map(_comparable, words), *folders)))


def _comparable(name: str) -> str:
    return name.lower().replace("_", "-")
