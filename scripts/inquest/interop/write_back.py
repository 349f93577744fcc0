"""Filling diagnoses into a UAT file. Only empty values are replaced; every other byte stays."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from inquest.interop import markdown, uat
from inquest.interop.model import document_encoding
from inquest.interop.uat import Gap, UatCheck

Edit = tuple[int, int, str]

_LISTS = ("artifacts", "missing")


@dataclass(frozen=True)
class GapDiagnosis:
    """What a closed case says about a gap. `missing` is the suggested fix."""

    root_cause: str
    file: str
    line: int
    missing: str
    debug_session: str


@dataclass(frozen=True)
class Document:
    """A file's text with its line ends as they were, and how to turn it back into the same bytes."""

    raw: str
    mark: bytes
    encoding: str

    @classmethod
    def of(cls, data: bytes) -> Document:
        mark, encoding = document_encoding(data)
        return cls(data[len(mark) :].decode(encoding, _error_handler(encoding)), mark, encoding)

    @cached_property
    def text(self) -> str:
        """The text to parse, with `\\n` line ends and the same offsets as `raw`."""
        return markdown.with_plain_spaces(self.raw).replace("\r\n", " \n").replace("\r", "\n")

    def edited(self, edits: Sequence[Edit]) -> bytes:
        newline = next((end for end in ("\r\n", "\n", "\r") if end in self.raw), "\n")
        pieces, position = [], 0
        for start, end, text in sorted(edits, key=lambda edit: edit[:2]):
            if not self.encoding.startswith("utf"):  # New text is in double quotes, where YAML reads escapes.
                text = text.encode(self.encoding, "backslashreplace").decode(self.encoding)
            pieces += [self.raw[position:start], text.replace("\n", newline)]
            position = end
        return self.mark + "".join([*pieces, self.raw[position:]]).encode(
            self.encoding, _error_handler(self.encoding)
        )


def _error_handler(encoding: str) -> str:
    return "surrogatepass" if encoding.startswith(("utf-16", "utf-32")) else "surrogateescape"


def filled(
    document: Document, diagnosed: Sequence[tuple[UatCheck, GapDiagnosis]], gaps_end: int | None
) -> bytes:
    """The file's bytes with the diagnoses in its gaps. A failed check that has no gap gets a new one."""
    edits = [edit for check, found in diagnosed for gap in check.gaps for edit in _fill(document, gap, found)]
    if new := "".join(_new_gap(check, found) for check, found in diagnosed if not check.gaps):
        at = _content_end(document, 0, len(document.raw) if gaps_end is None else gaps_end)
        edits.append((at, at, ("\n\n## Gaps" if gaps_end is None else "") + new))
    return document.edited(edits)


def _quoted(text: str) -> str:
    return json.dumps(" ".join(text.split()), ensure_ascii=False)


def _gap_values(found: GapDiagnosis) -> dict[str, tuple[str, str]]:
    """Each key's text, and its value in YAML's one-line style. A list's value is its one entry."""
    issue = _quoted(f"line {found.line}: {found.root_cause}" if found.line else found.root_cause)
    return {
        "root_cause": (found.root_cause, _quoted(found.root_cause)),
        "artifacts": (issue[1:-1], f"{{path: {_quoted(found.file)}, issue: {issue}}}"),
        "missing": (found.missing, _quoted(found.missing)),
        "debug_session": (found.debug_session, _quoted(found.debug_session)),
    }


def _yaml_value(key: str, value: str) -> str:
    return f"[{value}]" if key in _LISTS else value


def _new_gap(check: UatCheck, found: GapDiagnosis) -> str:
    values = {
        "truth": _quoted(check.values.get("expected") or check.name),
        "status": "failed",
        "reason": _quoted(check.values.get("reported") or check.values["result"]),
        "severity": _quoted(check.values.get("severity") or "major"),
        "test": str(check.number),
        **{key: _yaml_value(key, value) for key, (_, value) in _gap_values(found).items()},
    }
    return "\n\n- " + "\n  ".join(f"{key}: {value}" for key, value in values.items())


def _content_end(document: Document, start: int, end: int) -> int:
    """The end of the last line with content, before any rule or comment that follows it."""
    lines = document.text[start:end].split("\n")
    while len(lines) > 1 and re.fullmatch(r"\s*(?:-{3,}|<!--.*-->)?\s*", lines[-1]):
        lines.pop()
    at = start + len("\n".join(lines))
    return at - document.raw.startswith("\r\n", at - 1) if at > start else at


def _fill(document: Document, gap: Gap, found: GapDiagnosis) -> Iterator[Edit]:
    text, base = document.text, gap.span.start
    spans = {span.name: span for span in markdown.keys(text[base : gap.span.end], uat.GAP_KEYS)}
    marker = re.match(r"[ \t]*\S+[ \t]+", text[base : base + 100])
    indent = " " * len(marker[0]) if gap.in_list and marker else ""
    added = ""
    for key, (words, value) in _gap_values(found).items():
        if key not in spans:
            added += f"\n{indent}{key}: {_yaml_value(key, value)}"
            continue
        start = base + spans[key].start
        end = start + len(text[start : _content_end(document, start, base + spans[key].end)].rstrip())
        old = " ".join(text[start:end].split())
        if not any(
            spelling in old for spelling in (" ".join(words.split()), value.strip('"'), _plain(value))
        ):
            yield _added_to(text, start, end, key, value)
    if added:
        at = _content_end(document, base, gap.span.end)
        yield at, at, added


def _added_to(text: str, start: int, end: int, key: str, value: str) -> Edit:
    """The edit that replaces an empty value, or appends to a value that somebody wrote."""
    old = text[start:end]
    if empty := re.match(r"""\s*(?:""|''|\[\s*\]|null|~)?(?=[ \t]*(?:#.*)?\Z)""", old):
        return start, start + empty.end(), f" {_yaml_value(key, value)}"
    if block := re.match(r"\s*[|>][-+]?\s*?\n([ \t]*)\S", old):
        return end, end, f"\n{block[1]}{value}"
    if commented := re.fullmatch(r'(?s)(\s*["\[].*["\]])[ \t]+#[^\n"\]]*', old):
        old, end = commented[1], start + commented.end(1)
    entries = markdown.items(old)
    if key in _LISTS and entries:
        return end, end, f"\n{old[entries[0].head : entries[0].start]}{value}"
    if old.endswith("]") and old.lstrip().startswith("["):
        return end - 1, end - 1, f", {value}"
    if old.endswith('"') and old.lstrip().startswith('"') and value.startswith('"'):
        return end - 1, end - 1, f" / {value[1:-1]}"
    return end, end, f" / {_plain(value)}"


def _plain(value: str) -> str:
    """The value without the characters that have a meaning in unquoted YAML."""
    return re.sub(r'[\\"{}#]|:(?= )', "", value)
