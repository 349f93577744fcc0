"""A tolerant reader of Markdown with YAML-like keys, as models write it and formatters rewrap it.

Everything here keeps offsets, so that a caller can edit one value and leave every other byte.
"""

from __future__ import annotations

import json
import re
import textwrap
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass

_HEADING = re.compile(r"^ {0,3}(#{1,6})[ \t]+(.*)$", re.MULTILINE)
_ITEM = re.compile(r"^([ \t]*)(?:[-*+]|\d{1,4}[.)])[ \t]+(?=\S)", re.MULTILINE)
_LINE_KEY = re.compile(
    r"^([ \t]{0,40}(?:(?:[-*+]|\d{1,4}[.)])[ \t]{1,4})?)(\*\*|__)?([A-Za-z][A-Za-z_\\ ()-]{0,30}?)"
    r"(?(2)(?:\2[ \t]?[:：]|[:：]\2)|(?::(?=\s|$)|：))",
    re.MULTILINE,
)
_INLINE_KEY = re.compile(
    r'`[^`]{0,300}`|(?<=:\s)"(?:[^"\\]|\\.){0,2000}"|(?<=\S )([a-z][a-z_\\]{1,30}):(?=\s|$)'
)
_PLACEHOLDER = re.compile(r"(?i)[\[(](?:none|none yet|empty|tbd|empty until \w+)?[\])]|null|~|-")


@dataclass(frozen=True)
class Span:
    """A titled part of the text: its title begins at `head`, and its body is `text[start:end]`."""

    name: str
    head: int
    start: int
    end: int
    level: int = 0


def with_plain_spaces(text: str) -> str:
    """The text with ordinary spaces in place of no-break ones, which come with copying from a web page."""
    return text.replace("\xa0", " ")


def without_code(text: str) -> str:
    """The text with fenced code and comments replaced by spaces, so that offsets stay the same."""
    lines, fence = [], ""
    for line in text.split("\n"):
        mark = re.match(r"\s*(`{3,}(?![^`]*`)|~{3,})", line)
        hidden = bool(fence or mark)
        if mark and (not fence or mark[1].startswith(fence)):
            fence = "" if fence else mark[1]
        lines.append(" " * len(line) if hidden or re.fullmatch(r"\s*<!--.*-->\s*", line) else line)
    return "\n".join(lines)


def headings(text: str) -> list[Span]:
    """Each heading, with the text up to the next one of any level."""
    found = list(_HEADING.finditer(without_code(text)))
    ends = [heading.start() for heading in found[1:]] + [len(text)]
    return [
        Span(one[2].strip("#* \t"), one.start(), one.end(), end, len(one[1])) for one, end in zip(found, ends)
    ]


def items(text: str) -> list[Span]:
    """The entries of the outermost list."""
    found = list(_ITEM.finditer(without_code(text)))
    outer = [item for item in found if len(item[1]) <= len(found[0][1]) + 1]
    ends = [item.start() for item in outer[1:]] + [len(text)]
    return [Span("", item.start(), item.end(), end) for item, end in zip(outer, ends)]


def normalise(name: str) -> str:
    """A heading or key in lower snake case: `Root Cause(s)` gives `root_causes`."""
    return "_".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", name).lower().replace("(s)", "s")))


def spellings(table: Mapping[str, str]) -> dict[str, str]:
    """A map from every spelling to its key, made from a table of keys and their other spellings."""
    return {spelling: key for key, others in table.items() for spelling in (key, *others.split())}


def keys(text: str, known: Mapping[str, str]) -> list[Span]:
    """The known keys and their values. A key that starts no line is looked for inside one."""
    bare = without_code(text)
    found: list[tuple[str, re.Match[str]]] = []
    for match in _LINE_KEY.finditer(bare):
        if normalise(match[3]) in known and (not found or _indent(match) <= len(found[0][1][1])):
            found.append((known[normalise(match[3])], match))
    marks = [(match.start(), match.end(), key) for key, match in found]
    seen = {key for key, _ in found}
    # Keys end up inside a line when a formatter joins lines. An intact block scalar shows that none did.
    if found and not re.search(r":[ \t]*[|>][-+]?[ \t]*\n", bare):
        for match in _INLINE_KEY.finditer(bare.replace("\n", " "), found[0][1].start()):
            key = (match[1] or "").replace("\\", "")
            if known.get(key) == key and key not in seen:
                seen.add(key)
                marks.append((match.start(), match.end(), key))
    marks.sort()
    ends = [head for head, _, _ in marks[1:]] + [len(text)]
    return [Span(key, head, start, end) for (head, start, key), end in zip(marks, ends)]


def _indent(match: re.Match[str]) -> int:
    return len(match[1]) - len(match[1].lstrip())


def values(text: str, known: Mapping[str, str]) -> tuple[dict[str, str], str]:
    """Each key's value, and the text before the first key."""
    spans = keys(text, known)
    found: dict[str, str] = {}
    for span in spans:
        found[span.name] = "\n".join(filter(None, (found.get(span.name), value(text[span.start : span.end]))))
    return found, value(text[: spans[0].head if spans else len(text)])


def value(raw: str) -> str:
    """A value without its quotes and indentation. A template's comment or placeholder gives no text."""
    first, _, rest = re.sub(r"(?m)^[ \t]*(?:<!--.*-->|-{3,})[ \t]*$", "", raw).partition("\n")
    first = "" if re.fullmatch(r"[|>][-+]?", first.strip()) else first
    lines = f"{first.strip()}\n{textwrap.dedent(rest)}".strip().split("\n")
    text = "\n".join(line.rstrip() for line in lines if line.strip())
    if re.fullmatch(r'"(?:[^"\\]|\\.)*"', text, re.DOTALL):
        try:
            text = json.loads(text.replace("\n", " "))
        except ValueError:
            text = text[1:-1]
    elif re.fullmatch(r"'[^']*'", text):
        text = text[1:-1]
    return "" if _PLACEHOLDER.fullmatch(text) else text


def listed_values(text: str) -> tuple[str, ...]:
    """The entries of a bulleted, bracketed or comma-separated list."""
    entries = [text[item.start : item.end] for item in items(text)] or text.strip("[]").split(",")
    return tuple(filter(None, (value(entry) for entry in entries)))
