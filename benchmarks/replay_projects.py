"""A buggy release as somebody's checkout: committed, with an environment in one of the usual set-ups."""

import os
import shutil
import subprocess
import sys
import tempfile
import zlib
from dataclasses import dataclass
from pathlib import Path

from benchmarks.releases import CACHE, release

UV = [sys.executable, "-m", "uv", "--quiet"]
IGNORED = "node_modules\n.venv\n__pycache__\n*.egg-info\n"
GIT = ["git", "-c", "user.name=Replay", "-c", "user.email=replay@example.invalid"]


@dataclass(frozen=True)
class Project:
    root: Path
    package: Path
    buggy: Path
    fixed: Path
    env: dict

    def run(self, words, check=True):
        return subprocess.run(words, cwd=self.root, env=self.env, check=check, capture_output=True, text=True)

    def shell(self, line):
        return self.run(["sh", "-c", line], check=False)

    def upgrade(self, only=()):
        """Turn the buggy release into the fixed one, or only these folders of it."""
        old, new = (
            {name for name in _files(source) if not only or name.parts[0] in only}
            for source in (self.buggy, self.fixed)
        )
        for name in old - new:
            (self.package / name).unlink(missing_ok=True)
        _copy(self.fixed, new, self.package)


def lay_out(fix, scratch):
    root = scratch / "project"
    package = root / "packages" / fix.package if fix.setup == "workspace" else root
    buggy, fixed = (_source(fix, version) for version in (fix.buggy, fix.fixed))
    env = {name: value for name, value in os.environ.items() if not name.startswith(("CLAUDE", "VIRTUAL_"))}
    project = Project(root, package, buggy, fixed, {**env, "INQUEST_HOME": str(scratch / "home")})
    _copy(buggy, _files(buggy), package)
    project.run([*GIT, "init", "-q"])
    (root / ".git" / "info").mkdir(exist_ok=True)
    (root / ".git" / "info" / "exclude").write_text(IGNORED)
    SETUPS[fix.setup](fix, project)
    project.run([*GIT, "add", "-A"])
    project.run([*GIT, "commit", "-qm", fix.buggy])
    return project


def _source(fix, version):
    if fix.setup != "wheel":
        return release(fix.registry, fix.package, version)
    wanted = f"{fix.package}=={version}"
    return _once(wanted, [*UV, "pip", "install", "-p", sys.executable, "--no-deps", "--target", ".", wanted])


def _files(source):
    return [path.relative_to(source) for path in source.rglob("*") if path.is_file()]


def _copy(source, names, target):
    for name in names:
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source / name, target / name)


def _once(key, words):
    """A cached folder, which this command fills the first time."""
    folder = CACHE / "replay" / f"{zlib.crc32(key.encode()):08x}"
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        scratch = Path(tempfile.mkdtemp(dir=folder.parent))
        subprocess.run(words, cwd=scratch, check=True, capture_output=True, text=True)
        scratch.rename(folder)
    return folder


def _environment(project, folder, *wanted):
    project.run([*UV, "venv", "-p", sys.executable, folder])
    if wanted:
        project.run([*UV, "pip", "install", "-p", folder, *wanted])


def _activate(project, folder):
    project.env.update(VIRTUAL_ENV=str(folder), PATH=f"{folder / 'bin'}{os.pathsep}{project.env['PATH']}")


def _activated(fix, project):
    """An environment outside the project, which doesn't have the package installed."""
    _environment(project, project.root.parent / "env", *fix.needs)
    _activate(project, project.root.parent / "env")


def _editable(fix, project):
    _environment(project, project.root / ".venv", *fix.needs, "-e", ".")


def _editable_outside(fix, project):
    _environment(project, project.root.parent / "env", *fix.needs, "-e", ".")
    _activate(project, project.root.parent / "env")


def _node_modules(fix, project):
    words = ["npm", "install", "--prefix", ".", "--ignore-scripts", "--no-audit", *fix.needs]
    installed = _once(" ".join(fix.needs), words) / "node_modules"
    shutil.copytree(installed, project.root / "node_modules", symlinks=True)


def _linked(fix, project):
    """The package is found by its name, as after `npm link`."""
    link = project.root / "node_modules" / fix.package
    link.parent.mkdir()
    link.symlink_to(os.path.relpath(project.package, link.parent))


def _workspace(fix, project):
    (project.root / "package.json").write_text('{"private": true, "workspaces": ["packages/*"]}\n')
    _linked(fix, project)


SETUPS = {
    "activated": _activated,
    "wheel": _activated,
    "editable": _editable,
    "outside": _editable_outside,
    "modules": _node_modules,
    "linked": _linked,
    "workspace": _workspace,
}
