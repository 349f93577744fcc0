"""The type checkers, linters and compilers that a reproduction may run, as data. Add one with a row."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Checker:
    """Each field but `name` is a regular expression.

    `command` finds it in a command line, and `output` in what a failing run printed. `files` are its own
    settings files, and `sections` its parts of shared ones such as pyproject.toml. `comments` finds a
    suppression on a line of `sources`, and `casts` one in that line's code, without strings and comments.
    `demands` finds a line that switches checking on, so that removing it is a suppression too.
    """

    name: str
    command: str
    output: str
    sources: str
    files: str = ""
    sections: str = ""
    comments: str = ""
    casts: str = ""
    demands: str = ""


_PYTHON, _SCRIPT = r"\.pyi?$", r"\.([cm]?[jt]sx?|vue|svelte)$"
_PYTHON_CASTS = r"\bcast\(|\bAny\b|\bno_type_check\b|\bif not (\w+\.)?TYPE_CHECKING\b|\bgetattr\([\w.]+, *\)"

CHECKERS = (
    Checker(
        "mypy",
        command=r"\bd?mypy\b",
        output=r"^Found \d+ errors? in \d+ files? \(",
        sources=_PYTHON,
        files=r"\.?mypy\.ini",
        sections=r"(tool\.)?mypy\b",
        comments=r"#\s*(type:\s*(ignore|Any)|mypy:)",
        casts=_PYTHON_CASTS,
    ),
    Checker(
        "pyright",
        command=r"\b(based)?pyright\b",
        output=r"^\d+ errors?, \d+ warnings?, \d+ (informations?|notes?)",
        sources=_PYTHON,
        files=r"pyrightconfig\.json",
        sections=r"tool\.(based)?pyright\b",
        comments=r"#\s*(type:\s*ignore|pyright:(?!\s*strict))",
        demands=r"#\s*pyright:\s*strict",
        casts=_PYTHON_CASTS,
    ),
    Checker(
        "ruff",
        command=r"\bruff\b",
        output=r"^Found \d+ errors?\.$",
        sources=_PYTHON,
        files=r"\.?ruff\.toml",
        sections=r"tool\.ruff\b",
        comments=r"(?i)#\s*((ruff:\s*|flake8:\s*)?noqa|ruff:\s*(disable|ignore)"
        r"|fmt:\s*(off|skip)|isort:\s*(off|skip))",
    ),
    Checker(
        "flake8 or pylint",
        command=r"\b(flake8|pylint)\b",
        output=r"^\S+\.py:\d+:\d+: [A-Z]\d{3,4}:? ",
        sources=_PYTHON,
        files=r"\.flake8|\.?pylintrc",
        sections=r"flake8|(tool\.)?pylint\b",
        comments=r"(?i)#\s*((flake8:\s*)?noqa|pylint:\s*(disable|skip-file))",
    ),
    Checker(
        "tsc",
        command=r"\b(tsc|tsgo)\b",
        output=r"\berror\W+(\d+m)* ?TS\d+",
        sources=_SCRIPT,
        files=r"[tj]sconfig.*\.json",
        comments=r"@ts-(ignore|nocheck|expect-error)|@type \{(any|\*)\}|@type \{[^*]*\*/ *\("
        r"|^declare module \S+\s*$",
        casts=r"\bas (?!const\b)[\w{(\[]|(?<![\w.$])any\b(?! *[(:])|(?<=[\w)\]])!(?!=)"
        r"|(?:[(=,]|\breturn) *<[A-Z]\w*(\[\])?>[\w$]+(?=[.),;]|\s*$)",
        demands=r"@ts-check",
    ),
    Checker(
        "ESLint",
        command=r"\beslint\b",
        output=r"✖ \d+ problems?",
        sources=_SCRIPT,
        files=r"\.eslintrc.*|eslint\.config\.\w+|\.eslintignore",
        sections=r"eslint(Config|Ignore)",
        comments=r"eslint-disable|/\*\s*(eslint|globals?|exported)\s",
    ),
    Checker(
        "go vet",
        command=r"\bgo (vet|build)\b|\b(staticcheck|golangci-lint)\b",
        output=r"^(vet: )?\S+\.go:\d+:\d+: ",
        sources=r"\.go$",
        files=r"\.golangci\.\w+|staticcheck\.conf",
        comments=r"//\s*(nolint|lint:(file-)?ignore|go:build |\+build )",
        casts=r"\b(any|interface\{\})\(|\bunsafe\.Pointer\(|^\s*_ = \w+\s*$",
    ),
    Checker(
        "clippy",
        command=r"\bcargo (\+\S+ )?(clippy|check|build)\b|\b(rustc|clippy-driver)\b",
        output=r"^error: (could not compile|aborting due to)",
        sources=r"\.rs$",
        files=r"\.?clippy\.toml",
        sections=r"(workspace\.)?lints\b|build$|target\.",
        comments=r"#!?\[(cfg_attr\(.*)?(allow|expect)\(|#!?\[cfg\((not\(clippy|any\(\))",
        casts=r"\btransmute\b",
        demands=r"#!?\[(deny|forbid)\(.*",
    ),
    Checker(
        "the compiler",
        command=r"(?<![\w.])(gcc|g\+\+|cc|clang(\+\+)?|javac) ",
        output=r"^\S+\.(c|cc|cpp|h|hpp|java):\d+:(\d+:)? error: ",
        sources=r"\.(c|cc|cpp|h|hpp|java)$",
        comments=r"#\s*pragma .*(diagnostic (ignored|warning)|system_header)|@SuppressWarnings|NOLINT",
    ),
)


def failing_checkers(commands: Sequence[str], output: str) -> list[Checker]:
    """The checkers whose complaint is the bug: those that printed one, or else the last command's."""
    printed = [one for one in CHECKERS if re.search(one.output, output, re.MULTILINE)]
    return printed or [one for one in CHECKERS if commands and re.search(one.command, commands[-1])]
