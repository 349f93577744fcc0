"""What is seen of one run, and how two runs differ."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum
from pathlib import Path


class DifferenceKind(Enum):
    EXIT_CODE = "exit_code"
    EXECUTION = "execution"
    TOOL = "tool"
    PACKAGE = "package"
    ENVIRONMENT = "environment"
    FILE = "file"
    OUTPUT = "output"


@dataclass(frozen=True)
class Difference:
    """One thing that differs between the runs.

    A side that lacks it is empty. `name` is the variable, tool, package or file, or the last line that both
    runs share.
    """

    kind: DifferenceKind
    good: str
    bad: str
    name: str = ""


@dataclass(frozen=True)
class Execution:
    """The project's lines that Python ran, in `logs`, with the text of their files in `sources`."""

    logs: tuple[Path, ...]
    sources: Mapping[str, tuple[str, ...]]
    cut_short: bool


@dataclass(frozen=True)
class ObservedRun:
    ending: str
    ok: bool
    output: tuple[str, ...]
    variables: Mapping[str, str]
    tools: Mapping[str, str]
    packages: Mapping[str, str]
    execution: Execution
