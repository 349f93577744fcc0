"""A PowerShell line, rewritten with the quoting of a POSIX shell so that one parser reads both."""

from __future__ import annotations

import re
import shlex

_PART = re.compile(
    r"""@(?P<quote>['"])[ \t]*\r?\n(?P<here>.*?)(?:\r?\n(?P=quote)@|\Z)
    |'(?P<single>(?:[^']|'')*)'?
    |"(?P<double>(?:[^"`]|`.|"")*)"?
    |(?P<gap>`\r?\n|<\#.*?(?:\#>|\Z)|(?<![^\s;])\#[^\n]*)
    |`(?P<escaped>.)
    |(?P<backslash>\\)
    |(?P<block>[{}])""",
    re.DOTALL | re.VERBOSE,
)


def as_posix(line: str) -> str:
    return _PART.sub(_rewritten, line)


def _rewritten(part: re.Match[str]) -> str:
    if part["gap"]:
        return " "
    if part["block"]:
        return ";"
    if part["single"]:
        return shlex.quote(part["single"].replace("''", "'"))
    if part["double"]:
        return shlex.quote(re.sub(r'[`"](.)', r"\1", part["double"], flags=re.DOTALL))
    return shlex.quote(part["here"] or part["escaped"] or part["backslash"] or "")
