"""Keeping Python's and pytest's caches out of a project that an instrument runs in."""

from __future__ import annotations

import os
import shlex
from pathlib import Path

from inquest.system.commands import Command


def caches_elsewhere(command: Command, folder: Path) -> dict[str, str]:
    options = os.environ.get("PYTEST_ADDOPTS", "")
    if "no:cacheprovider" not in command.text + options:
        options += " " + shlex.join(("-o", f"cache_dir={(folder / 'cache').as_posix()}"))
    return {"PYTEST_ADDOPTS": options, "PYTHONDONTWRITEBYTECODE": "1"}
