"""A real project in a temporary folder, and the real command run against it."""

import json
import os
import subprocess
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path

from tests.support.shared import REPOSITORY

LAUNCH = REPOSITORY / "scripts" / "launch.py"


@dataclass
class Answer:
    code: int
    out: str
    err: str

    def __getitem__(self, field):
        return self.json[field]

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def error(self):
        return self.json["error"]


class Project:
    """Each call of the command also checks that it left the user's index, stash, refs and files alone."""

    def __init__(self, root, repository=True):
        self.root = Path(root)
        self.root.mkdir(parents=True, exist_ok=True)
        self.env = {}
        if repository:
            self.git("init", "-q", "-b", "main")

    def write(self, files):
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            _save(path, content if isinstance(content, bytes) else textwrap.dedent(content).encode())
        return self

    def read(self, name):
        return (self.root / name).read_text(encoding="utf-8")

    def replace(self, name, old, new):
        assert old in self.read(name)
        _save(self.root / name, self.read(name).replace(old, new).encode())

    def git(self, *arguments):
        done = subprocess.run(["git", *arguments], cwd=self.root, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def commit(self, files=None, message="Change"):
        self.write(files or {})
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")

    def text(self, *words, cwd=".", env=None, stdin=None, changes_files=False):
        before = self.state(files=not changes_files)
        done = subprocess.run(
            [sys.executable, str(LAUNCH), *map(str, words)],
            cwd=self.root / cwd,
            env={**os.environ, **self.env, **(env or {})},
            input=stdin.encode() if isinstance(stdin, str) else stdin or b"",
            capture_output=True,
        )
        answer = Answer(done.returncode, done.stdout.decode(), done.stderr.decode(errors="replace"))
        assert "inquest/cli/main.py" not in answer.err, answer.err
        assert self.state(files=not changes_files) == before
        return answer

    def inquest(self, *words, **options):
        """The command with `--json`, placed before any `--`."""
        cut = words.index("--") if "--" in words else len(words)
        return self.text(*words[:cut], "--json", *words[cut:], **options)

    def ok(self, *words, **options):
        answer = self.inquest(*words, **options)
        assert answer.code == 0, answer.out + answer.err
        return answer

    def state(self, files=True):
        """What belongs to the user. The caches that a test run leaves don't count."""
        git = self.root / ".git"
        paths = [git / "index", git / "HEAD", git / "packed-refs", git / "config"]
        paths += [*git.glob("refs/**/*"), *git.glob("logs/**/*")]
        state = {path: path.read_bytes() for path in paths if path.is_file()}
        for folder, names, leaves in os.walk(self.root) if files else ():
            names[:] = [name for name in names if name not in _NOT_THE_USERS]
            for path in (Path(folder, leaf) for leaf in leaves):
                state[path] = path.lstat().st_mode, path.is_file() and path.read_bytes()
        return state


def _save(path, content):
    """Write a file so that Python notices the edit, however soon it follows the last one.

    Bytecode is trusted while its source has the same size and the same time in whole seconds.
    """
    before = path.stat() if path.suffix == ".py" and path.exists() else None
    path.write_bytes(content)
    if before and int(path.stat().st_mtime) <= int(before.st_mtime):
        os.utime(path, (int(before.st_mtime) + 1,) * 2)


_NOT_THE_USERS = {".git", ".inquest", "__pycache__", ".pytest_cache", "node_modules", ".venv", "target"}
