"""The smallest input on which a command fails in the same way."""

from __future__ import annotations

import hashlib
import os
import re
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from inquest.execution.shell import escaped, rewritten
from inquest.execution.signature import Signature, same_failure
from inquest.instruments.bisect.reduction import shrink
from inquest.instruments.bisect.trials import Mark, Tester, Trial
from inquest.system.commands import Command
from inquest.system.errors import BadInput
from inquest.system.files import read_bytes, write_atomic

SIZE_LIMIT = 64 * 2**20
PLACEHOLDER = "{}"


@dataclass(frozen=True)
class Reduced:
    """The smallest failing input found. It is not `finished` if the limit of runs came first."""

    content: bytes
    original_size: int
    failure: str
    finished: bool


class _OutOfRuns(Exception):
    pass


def smallest_input(tester: Tester, file: Path, most_runs: int) -> Reduced:
    original = read_bytes(file, SIZE_LIMIT)
    with tempfile.TemporaryDirectory(prefix="inquest-input-") as folder:
        runner = _InputRunner(tester, file, Path(folder))
        whole = runner.judge(original)
        message = f"The command passes on {file.name}."
        tester.require_failure(whole, file.name, message, "Give an input that makes it fail.")
        best, known = original, {_digest(original): True}

        def fails(candidate: bytes) -> bool:
            nonlocal best
            if (key := _digest(candidate)) not in known:
                if tester.runs >= most_runs:
                    raise _OutOfRuns
                trial = runner.judge(candidate)
                known[key] = trial.mark is Mark.BAD and same_failure(
                    _without_numbers(trial), _without_numbers(whole)
                )
                best = min(best, candidate, key=len) if known[key] else best
            return known[key]

        with suppress(_OutOfRuns):
            smallest = b"" if fails(b"") else shrink(original, fails)
            return Reduced(smallest, len(original), whole.signature.text, finished=True)
        return Reduced(best, len(original), whole.signature.text, finished=False)


class _InputRunner:
    """Runs the command on a candidate, saved under the input's own path so that imports resolve."""

    def __init__(self, tester: Tester, file: Path, spare: Path) -> None:
        self._tester, self._tree, self._mode = tester, tester.snapshots.take(), file.stat().st_mode & 0o777
        self._began = time.time()
        copy = tester.workspace.copy
        copy.show(self._tree)
        self._place = Path(copy.translate(Command((), file.parent)).cwd, file.name)
        if not (self._place.is_file() and self._place.resolve().is_relative_to(copy.root)):
            self._place = spare / file.name
        self._spec = replace(
            tester.spec, command=_given(_with_placeholder(tester.spec.command, file), self._place)
        )

    def judge(self, content: bytes) -> Trial:
        def write_input() -> None:
            write_atomic(self._place, content, mode=self._mode)
            # Two scripts of one size within a second would share their bytecode.
            os.utime(self._place, (moment := self._began + self._tester.runs, moment))

        def attempt() -> Trial:
            return self._tester.trial(self._tester.workspace.run(self._spec, self._tree, before=write_input))

        return self._tester.repeat(f"{len(content):,} bytes", attempt)


def _with_placeholder(command: Command, file: Path) -> Command:
    if any(PLACEHOLDER in word for word in command.words):
        return command
    words = tuple(
        PLACEHOLDER if os.path.realpath(command.cwd / word) == str(file) else word for word in command.words
    )
    if words == command.words:
        message = "The command has no {} to stand for the input."
        raise BadInput(
            "no_placeholder", message, "Put {} where the file's name goes: `-- python parse.py {}`."
        )
    return replace(command, words=words)


def _given(command: Command, path: Path) -> Command:
    """The command with `path` for each `{}` word or, with none, for a `{}` inside a word (`sh -c`)."""
    if PLACEHOLDER in command.words:
        return replace(
            command, words=tuple(str(path) if word == PLACEHOLDER else word for word in command.words)
        )
    return rewritten(
        command, lambda text, bare: text.replace(PLACEHOLDER, escaped(str(path)) if bare else str(path))
    )


def _without_numbers(trial: Trial) -> Signature:
    """The failure's signature without positions and counts, which change as the input shrinks."""
    return replace(trial.signature, line=re.sub(r"\d+", "0", trial.signature.line))


def _digest(content: bytes) -> bytes:
    return hashlib.sha256(content).digest()
