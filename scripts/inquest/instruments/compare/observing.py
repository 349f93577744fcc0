"""Running a command in a copy, and recording all that could be compared."""

from __future__ import annotations

import ast
import json
import os
import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from inquest.execution import shell
from inquest.execution.injection import RunPlugin, without_injection
from inquest.execution.workspace import RunSpec, Workspace
from inquest.instruments.compare.execution import execution_in
from inquest.instruments.compare.model import ObservedRun
from inquest.system import processes
from inquest.system.commands import Command
from inquest.system.errors import BadInput
from inquest.system.redaction import Masker
from inquest.system.text import last_lines, one_line, plain

_MOST_OUTPUT = 2 * 2**20
# Only these are asked their version: an unknown program might take the question as an order.
_TOOL = re.compile(
    r"(cc|gcc|g\+\+|clang|clang\+\+|make|cmake|cargo|rustc|go|java|javac|ruby|php|perl|dotnet|deno|bun"
    r"|npm|pnpm|yarn|uv|git|bash)(?:-?[\d.]+)?(?:\.exe)?"
)
_QUESTIONS = {"go": "version", "java": "-version", "javac": "-version"}
_VERSION = re.compile(r"\d{1,9}(?:\.\d{1,9}){1,3}")


def observe(workspace: Workspace, spec: RunSpec, tree: str, folder: Path) -> ObservedRun:
    """Run on `tree`, and record it in `folder`, which must last until the comparison is made."""
    folder.mkdir()
    command, copy, output = spec.command, workspace.copy, _Output()
    # Otherwise sets are walked in another order in each run, and the runs diverge by chance.
    env = {"PYTHONHASHSEED": os.environ.get("PYTHONHASHSEED", "0")}
    plugin = RunPlugin("compare", {"folder": str(folder)})
    outcome = workspace.run(
        spec, tree, env=env, plugins=[plugin], read_tests=False, on_text=output.add
    ).outcome
    if outcome.could_not_start and not command.shell:
        message = f"`{one_line(command.text)}` can't start: {one_line(last_lines(outcome.output, 1))}"
        raise BadInput("cannot_start", message, "Check the command.")
    variables, tools = _setup_from_words(copy.translate(command), {**os.environ, **copy.env, **env})
    packages: dict[str, str] = {}
    for facts in _facts(folder):
        variables = facts["variables"]
        tools.update(facts["tools"])
        packages.update(facts["packages"])
    return ObservedRun(
        ending="timed out" if outcome.timed_out else str(outcome.exit_code),
        ok=outcome.ok,
        output=tuple(copy.restore(output.text(outcome.output)).splitlines()),
        variables={name: copy.restore(value) for name, value in without_injection(variables).items()},
        tools=tools,
        packages=packages,
        execution=execution_in(folder, copy.root),
    )


def _setup_from_words(
    command: Command, inherited: Mapping[str, str]
) -> tuple[dict[str, str], dict[str, str]]:
    """The variables after the command's assignments, and the versions of the known tools that it calls."""
    variables, tools = dict(inherited), {}
    for words in shell.simple_commands(command):
        program = () if words[0] in ("export", "unset") else shell.from_program(words)
        for previous, word in zip(["", *words], words[: len(words) - len(program)]):
            if previous == "-u" or words[0] == "unset":
                variables.pop(word, None)
            elif assigned := shell.ASSIGNMENT.fullmatch(word):
                variables[assigned[1]] = re.sub(
                    r"\$\{?(\w+)\}?", lambda name: variables.get(name[1], ""), assigned[2]
                )
        if program:
            tools.update(_version(program[0], command, variables))
    return variables, tools


def _version(word: str, command: Command, variables: Mapping[str, str]) -> dict[str, str]:
    tool = _TOOL.fullmatch(os.path.basename(word))
    program = tool and shutil.which(command.cwd / word if "/" in word else word, path=variables.get("PATH"))
    if not (tool and program):
        return {}
    question = Command((str(program), _QUESTIONS.get(tool[1], "--version")), command.cwd)
    found = _VERSION.search(processes.run(question, timeout=20, env=variables).output)
    return {tool[1]: found.group()} if found else {}


def _facts(folder: Path) -> Iterator[dict[str, Any]]:
    """The recorded set-ups: Node's, and that of the first Python process that ran the project's code."""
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
