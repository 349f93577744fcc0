"""Which later edits void a proof."""

from __future__ import annotations

from collections.abc import Collection
from pathlib import PurePosixPath

from inquest.proof.parts import split
from inquest.system.snapshots import Snapshots

# Source files that can also hold a runner's settings.
_MANIFESTS = ("pyproject.toml", "setup.cfg", "package.json", "makefile", "gnumakefile", "cargo.toml")


def since(
    snapshots: Snapshots, proved: str, now: str, fix: Collection[str], written: Collection[str]
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The edits that make a proof of the tree `proved` stale, and all the others."""
    if proved == now:
        return (), ()
    parts = split(snapshots, proved, now, written)
    voiding = [path for path in parts.fix if path in fix or PurePosixPath(path).name.lower() in _MANIFESTS]
    stale = tuple(dict.fromkeys([*voiding, *parts.tests]))
    return stale, tuple(path for path in parts.fix if path not in stale)
