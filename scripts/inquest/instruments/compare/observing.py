"""Running a command in a copy, and noting all that could be compared."""

from __future__ import annotations

import ast
import json
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from inquest.execution.copies import Copy
from inquest.execution.shell import escaped, rewritten
from inquest.instruments.compare.execution import execution_in
from inquest.instruments.compare.model import Observation
from inquest.instruments.compare.setup import read_setup
from inquest.system import processes
from inquest.system.commands import Command
from inquest.system.errors import BadInput
from inquest.system.redaction import Masker
from inquest.system.text import last_lines, one_line, plain

_MOST_OUTPUT = 2 * 2**20
_SETS_PATH = re.compile(r"(?<![^\s;&(])PYTHONPATH=")
_INJECTED = Path(__file__).with_name("injected")


def observe(copy: Copy, command: Command, folder: Path, timeout: float) -> Observation:
    """`folder` is new and this run's own. It must last until the comparison is made."""
    shutil.copytree(_INJECTED, folder, ignore=shutil.ignore_patterns("__pycache__"))
    moved, output = copy.translate(command), _Output()
    probes = _probes(copy, folder)
    outcome = processes.run(
        _keeping_probes(moved, probes), timeout=timeout, env={**copy.env, **probes}, on_text=output.add
    )
    if outcome.could_not_start and not command.shell:
        message = f"`{one_line(command.text)}` can't start: {one_line(last_lines(outcome.output, 1))}"
        raise BadInput("cannot_start", message, "Check the command.")
    variables, tools = read_setup(moved, {**os.environ, **copy.env, **probes})
    packages: dict[str, str] = {}
    for facts in _facts(folder):
        variables = facts["variables"]
        tools.update(facts["tools"])
        packages.update(facts["packages"])
    return Observation(
        ending="timed out" if outcome.timed_out else str(outcome.exit_code),
        ok=outcome.ok,
        output=tuple(copy.restore(output.text(outcome.output)).splitlines()),
        variables={
            name: copy.restore(_without_probes(value, copy, folder)) for name, value in variables.items()
        },
        tools=tools,
        packages=packages,
        execution=execution_in(folder, copy.root),
    )


def _probes(copy: Copy, folder: Path) -> dict[str, str]:
    preload = f'--require "{(folder / "preload.cjs").as_posix()}"'
    return {
        "INQUEST_COMPARED": str(copy.root),
        "PYTHONPATH": f"{folder}{os.pathsep}{copy.env['PYTHONPATH']}",
        "NODE_OPTIONS": f"{preload} {copy.env.get('NODE_OPTIONS', os.environ.get('NODE_OPTIONS', ''))}",
        # Otherwise sets are walked in another order in each run, and the runs part by chance.
        "PYTHONHASHSEED": os.environ.get("PYTHONHASHSEED", "0"),
    }


def _keeping_probes(command: Command, probes: dict[str, str]) -> Command:
    """`PYTHONPATH=src python …` would drop the probe and the copy's redirect, so they go in there too."""
    ours = os.pathsep.join(probes["PYTHONPATH"].split(os.pathsep)[:2]) + os.pathsep
    return rewritten(
        command,
        lambda text, bare: _SETS_PATH.sub(
            lambda found: found.group() + (escaped(ours) if bare else ours), text
        ),
    )


def _without_probes(value: str, copy: Copy, folder: Path) -> str:
    redirect = copy.env["PYTHONPATH"].split(os.pathsep)[0]
    value = value.replace(f'--require "{(folder / "preload.cjs").as_posix()}" ', "")
    return re.sub(re.escape(f"{folder}{os.pathsep}{redirect}") + f"{os.pathsep}?", "", value)


def _facts(folder: Path) -> Iterator[dict[str, Any]]:
    """Of the Python processes, the first that ran any of the project: those before it are launchers."""
    notes = sorted(folder.glob("*.python"))
    working = [note for note in notes if _has_content(note.with_suffix(".lines"))]
    with suppress(OSError, ValueError):
        yield json.loads((folder / "facts.node").read_bytes())
    with suppress(IndexError, SyntaxError):  # None ran, or it was killed as it wrote.
        yield ast.literal_eval((working or notes[-1:])[0].read_text(encoding="ascii"))


def _has_content(path: Path) -> bool:
    return path.exists() and path.stat().st_size > 0


class _Output:
    """The start of the output, masked. The first difference matters most, and the end is kept anyway."""

    def __init__(self) -> None:
        self._blocks: list[str] = []
        self._size, self._masker = 0, Masker()

    def add(self, block: str) -> None:
        if self._size < _MOST_OUTPUT:
            self._blocks.append(self._masker(plain(block)))
        self._size += len(block)

    def text(self, bounded: str) -> str:
        end = f"[…]\n{last_lines(bounded, 50)}" if self._size >= _MOST_OUTPUT else ""
        return "".join(self._blocks) + end
