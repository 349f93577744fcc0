"""A fix that changes the version of a dependency, and the command that gives each tree its own packages."""

from __future__ import annotations

import posixpath
import re
import shlex
import shutil
from collections.abc import Iterable
from pathlib import Path

from inquest.execution.copies.ignored import shared_paths
from inquest.execution.copies.kinds import is_bulky
from inquest.execution.injection import upwards
from inquest.execution.shell import calls
from inquest.execution.workspace import RunSpec
from inquest.proof.edits import Edit
from inquest.system.commands import Command
from inquest.system.folders import relative

# By lock file, what installs its versions into the project's own folder.
_INSTALLERS = {
    "package-lock.json": "npm install --no-save --prefer-offline --no-audit --no-fund",
    "pnpm-lock.yaml": "pnpm install --frozen-lockfile --prefer-offline --config.confirmModulesPurge=false",
    "yarn.lock": "yarn install --frozen-lockfile",
    "uv.lock": "uv sync --frozen --inexact --all-packages",
}
_PYTHONS = (".venv/bin/python", "venv/bin/python")
_INSTALLS = re.compile(
    r"(?:uv (?:run|sync)|cargo|go|\S*mvnw?|\S*gradlew?|dotnet|tox|nox|bundle exec|deno|.* (?:install|ci))\b"
)
_REQUIREMENTS = r"(?:.*[-_/])?(?:requirements|constraints)(?:/?[^/]*)\.(?:txt|in)"
_LOCK_FILE = re.compile(rf"(?i).*[.-]lock(?:\.json|\.yaml|b)?|(?:.*/)?go\.sum|{_REQUIREMENTS}")
_MANIFESTS = (
    "package.json",
    "pyproject.toml",
    "setup.py",
    "setup.cfg",
    "Pipfile",
    "Gemfile",
    "composer.json",
)
# A changed line of a manifest that gives a version or a range of versions.
_REQUIREMENT = re.compile(
    r"""[\w\]]\s*(?:[<>]=?|[=~!]=)\s*\d|["'](?!version)[@\w./-]+["']\s*[:,]\s*["'][~^<>= ]*\d"""
)


def changes_dependencies(edit: Edit) -> bool:
    if posixpath.basename(edit.path) not in _MANIFESTS:
        return bool(_LOCK_FILE.fullmatch(edit.path))
    changed = set(edit.old_text.split("\n")).symmetric_difference(edit.new_text.split("\n"))
    return any(_REQUIREMENT.search(line) for line in changed)


def is_pin(edit: Edit) -> bool:
    """Whether it changes dependencies by more than adding some. Tests may need an added one on both sides."""
    old, new = ([line.strip(", \r") for line in text.split("\n")] for text in (edit.old_text, edit.new_text))
    rest = iter(new)
    return (
        edit.after is not None
        and changes_dependencies(edit)
        and not all(line in rest for line in old if line)
    )


def installs_dependencies(spec: RunSpec) -> bool:
    """Whether a run first gets the dependencies that its own tree declares."""
    commands = filter(None, (spec.build, spec.command))
    return any(_INSTALLS.match(" ".join(call.words)) for command in commands for call in calls(command))


def install_command(root: Path, pins: Iterable[str]) -> Command | None:
    """The shell line that installs what these files say, as far as their tools are known."""
    if any(map(is_bulky, shared_paths(root))):  # The copy only links those, so an install would change them.
        return None
    lines = [line for path in pins if (line := _install_line(root, root / path))]
    return Command.of_line(" && ".join(lines), root) if lines else None


def line_in(folder: Path, root: Path, line: str) -> str:
    """A shell line that runs `line` in `folder` when it is started in `root`."""
    return f"({line})" if folder == root else f"(cd {shlex.quote(relative(folder, root))} && {line})"


def _install_line(root: Path, file: Path) -> str:
    line = _INSTALLERS.get(file.name, "")
    if line and shutil.which(line.split()[0]):
        return line_in(file.parent, root, line)
    if file.suffix == ".txt":
        # Only an environment inside the project, which is sure to be the copy's own.
        for folder in upwards(file.parent, root):
            for python in (name for name in _PYTHONS if (folder / name).is_file()):
                words = (python, "-m", "pip", "install", "--quiet", "-r", relative(file, folder))
                return line_in(folder, root, shlex.join(words))
    return ""
