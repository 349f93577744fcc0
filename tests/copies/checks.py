"""Running a line in a project and in its copy."""

import os
import subprocess
from pathlib import Path

from inquest.execution.copies import open_copy
from inquest.execution.injection import Launch, inject, run_folder
from inquest.system.commands import Command
from inquest.system.processes import run
from inquest.system.snapshots import Snapshots


def shell(project, line):
    done = subprocess.run(["bash", "-c", line], cwd=project.root, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def run_in(copy, project, line):
    with run_folder() as folder:
        command = copy.translate(Command.of_line(line, project.root))
        launch = inject(Launch(command, copy.root, folder, copy.env), [copy.redirect])
        outcome = run(launch.command, env=launch.env)
    assert outcome.ok, outcome.output
    return outcome.output


def fingerprint(*roots):
    """Every byte, mode and link under these folders, but for Inquest's store."""
    found = {}
    for root in roots:
        for folder, names, leaves in os.walk(root):
            names[:] = [name for name in names if name != ".inquest"]
            for path in (Path(folder, name) for name in names + leaves):
                content = os.readlink(path) if path.is_symlink() else path.is_file() and path.read_bytes()
                found[path] = path.lstat().st_mode, content
    return found


def assert_faithful(project, source, *lines, outside=()):
    """With BUG in `source` fixed to FIX, each line prints the word of the tree shown, and harms nothing."""
    snapshots = Snapshots(project.root, project.root / ".inquest" / "snapshots")
    broken = snapshots.take()
    project.replace(source, "BUG", "FIX")
    assert "FIX" in shell(project, lines[0]).split()
    fixed = snapshots.take()
    broken = snapshots.compose(fixed, broken, [source])
    before = fingerprint(project.root, *outside)
    for shown in ([(fixed, "FIX"), (broken, "BUG")], [(broken, "BUG"), (fixed, "FIX")]):
        with open_copy(snapshots, keep="case") as copy:
            for tree, word in shown:
                copy.show(tree)
                for line in lines:
                    assert {"BUG", "FIX"} & set(run_in(copy, project, line).split()) == {word}, line
    assert fingerprint(project.root, *outside) == before
