"""Files whose bytes on disk differ from git's: converted line ends, LFS and other filters."""

from __future__ import annotations

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from inquest.system import git
from inquest.system.files import SIZE_LIMIT
from inquest.system.places import head_of
from inquest.system.snapshots.objects import LINK, SUBMODULE, Entry, Objects, lines
from inquest.system.snapshots.repository import Repository

_FILTERS = ("filter", "ident", "working-tree-encoding")
_LINE_ENDS = ("text", "eol", "crlf")


def converted(repository: Repository, objects: Objects, entries: Mapping[str, Entry]) -> set[str]:
    """The entries whose files on disk may differ from git's bytes."""
    paths = [path for path, entry in entries.items() if entry.mode not in (LINK, SUBMODULE)]
    asked = lines(paths, "\0") if _has_attributes(repository, paths) else b""
    fields = repository.rows("check-attr", "-z", "--stdin", "--all", stdin=asked) if asked else []
    rules = [rule for rule in zip(fields[::3], fields[1::3], fields[2::3]) if rule[2] != "unset"]
    filtered = {path for path, name, _ in rules if name in _FILTERS}
    always = repository.enables("core.autocrlf")
    texts = paths if always else list({path for path, name, _ in rules if name in _LINE_ENDS})
    # Converting line ends changes the size, which is far cheaper to learn than the content.
    sizes = objects.sizes(entries[path].blob for path in texts) if texts else []
    resized = {path for path, size in zip(texts, sizes) if size != _size(f"{repository.root}/{path}")}
    if _may_default_to_crlf(repository):
        return filtered | resized
    # Most of those are simply other versions, and each one that is returned costs several calls of git.
    as_crlf = {path for path, name, value in rules if (name, value) == ("eol", "crlf")}
    return filtered | {path for path in resized if path in as_crlf or _may_have_crlf(repository.root / path)}


def checked_out(repository: Repository, path: str, blob: str) -> bytes:
    """The blob as it would be on disk, with the line ends that the user's file has now."""
    done = git.call(repository.root, "cat-file", "--filters", f"--path={path}", blob)
    content = git.git(repository.root, "cat-file", "blob", blob) if done.returncode else done.stdout
    with suppress(OSError), (repository.root / path).open("rb") as file:
        first = file.readline(2**16)
        if first.endswith(b"\n") and b"\0" not in first and b"\0" not in content:
            unix = content.replace(b"\r\n", b"\n")
            if first.endswith(b"\r\n"):
                return content if b"\r\n" in content else unix.replace(b"\n", b"\r\n")
            if unix == git.git(repository.root, "cat-file", "blob", blob):
                return unix
    return content


def _has_attributes(repository: Repository, paths: list[str]) -> bool:
    settings = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
    files = (
        repository.root / ".gitattributes",
        repository.common / "info/attributes",
        Path(settings, "git/attributes"),
    )
    if "core.attributesfile" in repository.settings or os.name == "nt" or any(map(os.path.exists, files)):
        return True
    return any(path.endswith(".gitattributes") for path in paths)


def _may_default_to_crlf(repository: Repository) -> bool:
    converts = repository.enables("core.autocrlf") and repository.settings["core.autocrlf"].lower() != "input"
    return converts or os.name == "nt" or repository.settings.get("core.eol", "").lower() == "crlf"


def _may_have_crlf(path: Path) -> bool:
    start = head_of(str(path), SIZE_LIMIT)
    return b"\r\n" in start or len(start) == SIZE_LIMIT


def _size(path: str) -> int | None:
    try:
        return os.lstat(path).st_size
    except OSError:
        return None
