"""Finding Claude Code, and running its subcommands."""

from __future__ import annotations

import os
import re
import shutil
from pathlib import Path

from inquest.system.commands import Command
from inquest.system.errors import BadInput
from inquest.system.text import one_line

TESTED_VERSION = (2, 1, 358)


def find(given: str | None) -> Path:
    found = shutil.which(os.path.expanduser(given or "claude"))
    if found is None:
        message = f"There is no executable {given}." if given else "There is no `claude` on the PATH."
        raise BadInput("missing_claude", message, "Install Claude Code, or give its path with --claude.")
    return Path(found).absolute()


def call(claude: Path, cwd: Path, *words: str, timeout: float = 120) -> str:
    """The subcommand's output. A failure is an error that quotes the host."""
    from inquest.system import processes  # Not at the top, where it would delay every capture.

    outcome = processes.run(Command((str(claude), *words), cwd), timeout=timeout)
    if not outcome.ok:
        said = f"no answer in {timeout:g} seconds" if outcome.timed_out else one_line(outcome.output, 400)
        message = f"`claude {' '.join(words)}` failed: {said or f'exit code {outcome.exit_code}'}"
        raise BadInput("host_failed", message, "Mend what Claude Code names, then run this again.")
    return outcome.output


def version_in(text: str) -> tuple[int, ...]:
    """The first dotted number in a program's answer to `--version`, or nothing."""
    found = re.search(r"\b\d{1,6}(?:\.\d{1,6}){1,2}", text)
    return tuple(map(int, found.group().split("."))) if found else ()


def dotted(version: tuple[int, ...]) -> str:
    return ".".join(map(str, version))
