"""Getting the probes into every Python and Node process that a command starts, through its environment."""

from __future__ import annotations

import json
import os
import re
import shlex
import shutil
from dataclasses import replace
from pathlib import Path

from inquest.instruments.caches import caches_elsewhere
from inquest.instruments.trace.model import Request
from inquest.system.commands import Command

_PROBES = Path(__file__).with_name("probes")


def inject(request: Request, command: Command, folder: Path) -> tuple[Command, dict[str, str]]:
    """The command and the variables to run it with. The probes write their events into `folder`."""
    # A copy, so that no interpreter leaves its compiled files among Inquest's own.
    python = shutil.copytree(_PROBES / "python", folder / "python")
    plan = {
        "root": str(request.root),
        "points": [[str(point.path), point.line] for point in request.points],
        "watches": [*request.watches, *filter(None, [request.when])],
        "when": request.when,
        "calls": request.calls,
        "limit": request.limit,
        "events": str(folder),
    }
    preload = f"--require {json.dumps(str(_PROBES / 'node' / 'probe.cjs'), ensure_ascii=False)}"
    env = {
        "INQUEST_PROBE": json.dumps(plan),
        **caches_elsewhere(command, folder),
        "PYTHONPATH": os.pathsep.join(filter(None, (str(python), os.environ.get("PYTHONPATH")))),
        "NODE_OPTIONS": f"{preload} {os.environ.get('NODE_OPTIONS', '')}".rstrip(),
    }
    return _keeping(command, {"PYTHONPATH": f"{python}{os.pathsep}", "NODE_OPTIONS": f"{preload} "}), env


def _keeping(command: Command, starts: dict[str, str]) -> Command:
    """`env PYTHONPATH=src python …` sets the variable anew, so the probe is put into the new value too."""
    program, *words = command.words
    in_shell = Path(program).stem in ("sh", "bash", "zsh", "dash")
    if not in_shell and Path(program).stem != "env":
        return command
    assignment = ("(?:^|(?<=[ ;&(]))" if in_shell else "^") + f"({'|'.join(starts)})="

    def extended(found: re.Match[str]) -> str:
        return found[0] + (shlex.quote(starts[found[1]]) if in_shell else starts[found[1]])

    return replace(command, words=(program, *(re.sub(assignment, extended, word) for word in words)))
