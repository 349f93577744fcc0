"""The environment variables of a run in a copy."""

from __future__ import annotations

import os
from pathlib import Path

from inquest.execution.copies.relocation import Relocation

# They describe the user, the host or Inquest, even when they name the project's folder.
_UNMOVED = ("HOME", "USERPROFILE", "OLDPWD", "_", "TMPDIR", "TEMP", "TMP")
_UNMOVED_STARTS = ("INQUEST_", "CLAUDE_")
# Set inside a git hook, and may lead to the user's repository without naming the project.
_IN_REPOSITORY = {
    "GIT_DIR": "",
    "GIT_COMMON_DIR": "",
    "GIT_INDEX_FILE": "index",
    "GIT_OBJECT_DIRECTORY": "objects",
}
_PATH_LISTS = ("PWD", "PATH", "PYTHONPATH", "NODE_PATH", "VIRTUAL_ENV")


def moved_variables(relocation: Relocation, root: Path) -> dict[str, str]:
    """Every variable that leads to the user's folders, leading to the copy's at `root`."""
    for name in _PATH_LISTS:
        relocation.learn(os.environ.get(name, ""))
    moved = {
        name: new
        for name, value in os.environ.items()
        if name not in _UNMOVED and not name.startswith(_UNMOVED_STARTS)
        if (new := relocation.forward(value)) != value
    }
    moved.update(
        {name: str(root / ".git" / rest) for name, rest in _IN_REPOSITORY.items() if name in os.environ}
    )
    return moved


def python_redirect(relocation: Relocation, folder: Path) -> dict[str, str]:
    """Make any Python, wherever it is installed, import the copy's code in place of the project's."""
    folder.mkdir(exist_ok=True)
    source = Path(__file__).with_name("redirect.py").read_text(encoding="utf-8")
    (folder / "sitecustomize.py").write_text(f"{source}\ninstall({relocation.moves!a})\n", encoding="utf-8")
    theirs = relocation.forward(os.environ.get("PYTHONPATH", ""))
    return {"PYTHONPATH": os.pathsep.join(filter(None, (str(folder), theirs)))}
