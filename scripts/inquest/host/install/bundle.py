"""A complete plugin folder, made from a checkout or from an installed wheel."""

from __future__ import annotations

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import inquest
from inquest.system.folders import plugin_root

# What the host needs besides the package. The wheel carries the same list under `inquest/plugin/`.
PARTS = (
    ".claude-plugin",
    "agents",
    "bin",
    "hooks",
    "plugin.json",
    "scripts/debug_tool.py",
    "scripts/launch.py",
    "skills",
)

_PACKAGE = Path(inquest.__file__).resolve().parent


def contents() -> dict[str, Path]:
    """Each file's place in a plugin folder, and where the running copy has it."""
    found = {}
    for part, source in [*((part, plugin_root() / part) for part in PARTS), ("scripts/inquest", _PACKAGE)]:
        for path in [source] if source.is_file() else sorted(source.rglob("*")):
            inner = path.relative_to(source)
            if path.is_file() and "__pycache__" not in inner.parts and inner.parts[:1] != ("plugin",):
                found[(part / inner).as_posix()] = path
    return found


def is_current(folder: Path) -> bool:
    return all(
        (folder / name).is_file() and (folder / name).read_bytes() == source.read_bytes()
        for name, source in contents().items()
    ) and os.access(folder / "bin" / "inquest", os.X_OK)


def assemble(folder: Path) -> None:
    """Write the plugin's files into a folder.

    Modes are set here, since not every installer keeps those in a wheel.
    """
    for name, source in contents().items():
        target = folder / name
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, target)
        if source.read_bytes().startswith(b"#!"):
            target.chmod(0o755)


@contextmanager
def runnable() -> Iterator[Path]:
    """The running copy as a folder that the host can load."""
    if (plugin_root() / "scripts" / "inquest").is_dir():
        yield plugin_root()
        return
    with tempfile.TemporaryDirectory(prefix="inquest-") as folder:
        assemble(Path(folder))
        yield Path(folder)


@contextmanager
def replacing(folder: Path) -> Iterator[Path]:
    """A temporary folder to fill. It replaces `folder` only if the block ends without an error."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".draft-", dir=folder.parent) as scratch:
        draft = Path(scratch, "new")
        draft.mkdir()
        yield draft
        if folder.exists():
            folder.rename(Path(scratch, "old"))
        draft.rename(folder)
