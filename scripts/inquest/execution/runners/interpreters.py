"""Which Python a project's tests run on."""

from __future__ import annotations

import os
import shutil
import sys
from pathlib import Path

from inquest.execution.runners.reader import upwards
from inquest.system import processes
from inquest.system.commands import Command

_ENVIRONMENTS = (".venv", "venv", "env", ".env")
_INTERPRETERS = ("bin/python", "Scripts/python.exe")
_MANAGERS = {"uv.lock": "uv", "poetry.lock": "poetry", "pdm.lock": "pdm", "Pipfile.lock": "pipenv"}
_ASK = "import importlib.util as u, sys; sys.exit(u.find_spec('pytest') is None)"


def python_for(folder: Path, root: Path) -> tuple[str, ...]:
    """An environment inside the project is named by a relative path, so that a copy runs its own."""
    places = upwards(folder, root)
    for place in places:
        for path in (place / name / program for name in _ENVIRONMENTS for program in _INTERPRETERS):
            if path.is_file():
                return (os.path.relpath(path, places[0]),)
    for place in places:
        for lock, manager in _MANAGERS.items():
            if (place / lock).is_file() and shutil.which(manager):
                return manager, "run", "python"
    return (next((name for name in ("python", "python3") if shutil.which(name)), sys.executable),)


def has_pytest(python: tuple[str, ...], folder: Path) -> bool:
    if len(python) > 1:  # Asking a manager would make it build the environment.
        locks = [place / lock for place in (folder, *folder.parents) for lock in _MANAGERS]
        return b'"pytest"' in next(lock for lock in locks if lock.is_file()).read_bytes()
    return processes.run(Command((*python, "-B", "-c", _ASK), folder), timeout=30).ok
