"""A user's command, with the folder that it runs in."""

from __future__ import annotations

import shlex
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

TIMEOUT = 600.0


@dataclass(frozen=True)
class Command:
    """An argument list or, with `shell`, one word that is a shell line."""

    words: tuple[str, ...]
    cwd: Path
    shell: bool = False

    @classmethod
    def of_line(cls, line: str, cwd: Path) -> Command:
        return cls((line,), cwd, shell=True)

    @property
    def text(self) -> str:
        """The command as a person would type it."""
        return self.words[0] if self.shell else shlex.join(self.words)

    @property
    def argv(self) -> tuple[str, ...]:
        return (*_shell(), self.words[0]) if self.shell else self.words


def _shell() -> tuple[str, ...]:
    # Bash where there is one: it is what Claude Code's shell tool runs, so lines are written for it.
    if sys.platform == "win32":
        from inquest.system import windows_programs

        return windows_programs.shell()
    return shutil.which("bash") or "/bin/sh", "-c"
