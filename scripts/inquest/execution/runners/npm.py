"""Package scripts, run by npm, pnpm, Yarn or Bun."""

from __future__ import annotations

import json
import re
import shutil
from pathlib import Path

from inquest.execution.injection import upwards
from inquest.execution.packages import package_manifest
from inquest.execution.runners import node
from inquest.execution.runners.model import Runner, Words
from inquest.execution.shell import PACKAGE_MANAGERS
from inquest.system.files import read_or_empty

_LOCKS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun"}


def _package_script(folder: Path, root: Path) -> Words:
    try:
        manifest = json.loads(read_or_empty(folder / "package.json"))
        script = manifest["scripts"]["test"].strip()
    except (ValueError, KeyError, TypeError, AttributeError):
        return ()
    if not script or "no test specified" in script:
        return ()
    tool = package_manager(folder, root)
    flags = _flags_to_run_once(script)
    # `bun test` is Bun's own runner, and `pnpm test` takes the flags for its own.
    words = (tool, "run", "test") if tool == "bun" or (flags and tool == "pnpm") else (tool, "test")
    return (*words, *(("--",) if flags and tool == "npm" else ()), *flags)


def package_manager(folder: Path, root: Path) -> str:
    """The program that runs the scripts of the package in `folder`."""
    locks = (
        tool for place in upwards(folder, root) for lock, tool in _LOCKS.items() if (place / lock).exists()
    )
    tool = str(package_manifest(folder).get("packageManager", "")).partition("@")[0] or next(locks, "npm")
    return tool if tool in _LOCKS.values() and shutil.which(tool) else "npm"


def _flags_to_run_once(script: str) -> Words:
    last = script.rpartition("&&")[2]
    if re.search(r"(?:react-scripts|craco) test|--watchAll(?!=)", last):
        return ("--watchAll=false",)
    if re.search(r"\bvitest\b(?!.*\brun\b)", last):
        return ("--run",)
    return ("--watch=false",) if re.search(r"--watch(?![=\w-])|\bng test\b", last) else ()


# A package script passes its arguments on, to a runner that may be any of Node's.
PACKAGE_SCRIPT = Runner(
    name="npm",
    programs=" ".join(PACKAGE_MANAGERS),
    test_words="test t",
    runs_scripts=True,
    selecting=" ".join(("--workspace= --filter=", *(runner.selecting for runner in node.RUNNERS))),
    weakening=" ".join(runner.weakening for runner in node.RUNNERS),
    demanding=node.MOCHA.demanding,
    other_flags=" ".join(("--prefix=", *(runner.other_flags for runner in node.RUNNERS))),
    no_such_test=(
        r"^npm (?:ERR!|error) (?i:missing script|could not determine executable|no workspaces found)",
        r"^npm (?:ERR!|error) (?:enoent Could not read package\.json|npx canceled due to missing)",
        r"ERR_PNPM_NO_SCRIPT|ERR_PNPM_RECURSIVE_EXEC_FIRST_FAIL  Command",
        r'^error:? (?:Command ".{1,200}" not found|Script not found)',
        r"^Usage Error: Couldn't find a script named",
        r"^Error: no test specified",
    ),
    find_suite=_package_script,
)
RUNNERS = (PACKAGE_SCRIPT,)
