"""What a command's own words say about its set-up, for programs that can't be asked from inside."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Mapping

from inquest.execution import shell
from inquest.system import processes
from inquest.system.commands import Command

# Only these are asked their version: an unknown program might take the question as an order.
_TOOL = re.compile(
    r"(cc|gcc|g\+\+|clang|clang\+\+|make|cmake|cargo|rustc|go|java|javac|ruby|php|perl|dotnet|deno|bun"
    r"|npm|pnpm|yarn|uv|git|bash)(?:-?[\d.]+)?(?:\.exe)?"
)
_QUESTIONS = {"go": "version", "java": "-version", "javac": "-version"}
_VERSION = re.compile(r"\d{1,9}(?:\.\d{1,9}){1,3}")


def read_setup(command: Command, inherited: Mapping[str, str]) -> tuple[dict[str, str], dict[str, str]]:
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
