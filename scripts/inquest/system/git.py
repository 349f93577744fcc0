"""Calling git without changing anything of the user's."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Mapping
from pathlib import Path

from inquest.system.errors import BadInput
from inquest.system.places import ceilings
from inquest.system.text import one_line

# Set when Inquest runs inside a git hook; they would point every call at the user's own index.
REPOSITORY_VARIABLES = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_COMMON_DIR",
    "GIT_PREFIX",
)


def call(
    cwd: Path, *arguments: str, env: Mapping[str, str] | None = None, stdin: bytes = b""
) -> subprocess.CompletedProcess[bytes]:
    """Run git and return whatever it did. Without optional locks, not even `status` rewrites the index."""
    inherited = {name: value for name, value in os.environ.items() if name not in REPOSITORY_VARIABLES}
    environment = {
        **inherited,
        "GIT_OPTIONAL_LOCKS": "0",
        "GIT_TERMINAL_PROMPT": "0",
        "GIT_CEILING_DIRECTORIES": os.pathsep.join(ceilings()),
        "LC_ALL": "C",
        **(env or {}),
    }
    try:
        return subprocess.run(
            ["git", "-c", "core.quotepath=off", *arguments],
            cwd=cwd,
            env=environment,
            input=stdin,
            capture_output=True,
        )
    except FileNotFoundError as error:
        if not cwd.is_dir():
            raise
        raise BadInput(
            "missing_git", "git is not on the PATH.", "Install git, then run this again."
        ) from error


def git(cwd: Path, *arguments: str, env: Mapping[str, str] | None = None, stdin: bytes = b"") -> bytes:
    """Git's standard output. A failure is an error that quotes git."""
    done = call(cwd, *arguments, env=env, stdin=stdin)
    if done.returncode:
        said = one_line(done.stderr.decode(errors="replace"), 300)
        raise BadInput(
            "git_failed", f"git failed in {cwd}: {said}", "Mend what git names, then run this again."
        )
    return done.stdout


def ask(cwd: Path, *arguments: str) -> str | None:
    """Git's answer as text, or None when it has none, as outside a repository."""
    done = call(cwd, *arguments)
    return None if done.returncode else os.fsdecode(done.stdout).rstrip("\n")


def head(root: Path) -> str | None:
    return ask(root, "rev-parse", "--verify", "--quiet", "HEAD^{commit}")


def commit_of(root: Path, revision: str) -> str:
    commit = ask(root, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")
    if commit is None:
        message = f"{revision!r} names no commit in {root}."
        raise BadInput("unknown_revision", message, "Pick one from `git log --oneline`, or fetch it first.")
    return commit
