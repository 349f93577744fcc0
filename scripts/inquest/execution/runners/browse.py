"""`inquest browse` as a test runner: each of its checks is a test, and so is the lack of uncaught errors."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from inquest.execution import shell
from inquest.execution.runners.model import PageRun, Runner, TestResult
from inquest.system.commands import Command
from inquest.system.folders import relative
from inquest.system.records import to_json

NO_UNCAUGHT_ERROR = "browse > no error goes uncaught"
# For a run that the user asked for by name. In any other, `browse` refuses to act on another machine.
MAY_ACT = {"INQUEST_MAY_ACT": "1"}

BROWSE = Runner(name="browse", no_such_test=(r"See `inquest browse --help`",))
RUNNERS = (BROWSE,)


def is_inside_a_run() -> bool:
    """Whether Inquest started this process, as when `browse` is a reproduction."""
    return "INQUEST_FAMILY" in os.environ


def may_act() -> bool:
    return not is_inside_a_run() or MAY_ACT.items() <= os.environ.items()


def has_reader() -> bool:
    return os.path.isdir(os.environ.get("INQUEST_CHANNEL", ""))


def send_results(results: Sequence[TestResult], page: PageRun) -> None:
    """Report to the run that started this process, if there is one, as `inject/channel.cjs` does."""
    if has_reader():
        path = Path(os.environ["INQUEST_CHANNEL"], f"results-{time.time_ns()}-{os.getpid()}.jsonl")
        events = [*map(to_json, results), {"runner": BROWSE.name, "complete": True, "page": to_json(page)}]
        with suppress(OSError):
            path.write_text("".join(f"{json.dumps(event)}\n" for event in events), encoding="utf-8")


def steps_files(command: Command, root: Path) -> list[str]:
    """The files that a command gives to `browse --steps`, named as `shell.named_files` names them."""
    found = []
    for call in shell.calls(command):
        words = [part for word in call.words for part in word.replace("--steps=", "--steps\0").split("\0")]
        for flag, name in zip(words, words[1:]) if "browse" in words else ():
            if flag == "--steps":
                path = Path(os.path.abspath(call.cwd / os.path.expanduser(name)))
                found.append(relative(path.parent.resolve() / path.name, root))
    return found
