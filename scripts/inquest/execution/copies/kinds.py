"""What each kind of ignored file needs in a copy."""

from __future__ import annotations

import os
from pathlib import Path

from inquest.system.snapshots.survey import MARKERS

BYTECODE = "__pycache__"
# Installed packages, and caches that their tools validate. They are large, so they are brought up to
# date once for each opening of a copy. Everything else is put back before every run.
BULKY = frozenset(
    {"node_modules", ".tox", ".nox", ".gradle", ".yarn", ".pixi", ".terraform", "__pypackages__"}
)
# A link of one of these names to a folder elsewhere would let a build write to the user's.
OUTPUTS = frozenset({"target", "build", "dist", "out", ".next", ".cache"})
# Git takes such a link for a file, which a pattern like `dist/` doesn't ignore.
WRITTEN_NAMES = (*OUTPUTS, *BULKY, "env")
# Among installed packages, only these say where the project is.
POINTER_FOLDERS = frozenset({"bin", ".bin", "Scripts"})
POINTER_NAMES = frozenset(
    {
        "pyvenv.cfg",
        "direct_url.json",
        ".modules.yaml",
        ".pnpm-workspace-state-v1.json",
        "output",
        "root-output",
    }
)
POINTER_ENDS = (".pth", ".egg-link", ".d")
POINTER_STARTS = ("__editable__", "_editable_impl_")
# Their caches go by the size and the whole second, or by the exact time, of a source file.
INTERPRETED = (".py", ".pyi", ".rb", ".php")
LARGEST_REWRITTEN = 8 * 2**20


def is_bulky(folder: str) -> bool:
    return os.path.basename(folder) in BULKY or any(os.path.exists(f"{folder}/{name}") for name in MARKERS)


def is_written_to(link: str) -> bool:
    """Whether a link leads to a folder that installs and builds write to."""
    return os.path.isdir(link) and (os.path.basename(link) in OUTPUTS or is_bulky(link))


def is_pointer(path: str) -> bool:
    folder, _, name = path.replace(os.sep, "/").rpartition("/")
    if name in POINTER_NAMES or name.endswith(POINTER_ENDS) or name.startswith(POINTER_STARTS):
        return True
    return folder.rpartition("/")[2] in POINTER_FOLDERS


def is_worktree(folder: str) -> bool:
    """Another checkout, whose `.git` file leads to the user's repository."""
    marker = Path(folder, ".git")
    return marker.is_file() and b"/worktrees/" in marker.read_bytes()
