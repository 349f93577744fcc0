"""Traces that were folded into one line: in JSON, in a quoted string, or by a logger."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

_OBJECT_LINES = 200
_TYPE_KEYS = ("errorType", "exception.type", "error.type", "exc_type", "class", "type", "name")
_MESSAGE_KEYS = ("errorMessage", "exception.message", "error.message", "exc_value", "message")
# What follows an escaped line end in a trace. `C:\new\node_modules` has no such thing.
_ESCAPED = (
    r"\\n(?:\\{1,4}t|\s{1,12}(?:at |File |from )|#\d|Traceback|goroutine |Stack trace|\S{1,200}:\d+:in )"
)
_ESCAPES = {"n": "\n", "t": "\t", "r": "", '"': '"', "'": "'", "\\": "\\", "/": "/"}
_NEXT_FRAME = (
    r"(?<!eval) (?=at (?:async |new )?[^\s(]{1,200} ?\(|at \S{1,200}:\d+:\d|File \"[^\"]{1,200}\", line \d"
    r"|#\d+ [/{A-Z]"
    r"|Caused by: |Traceback \(most|(?<!by: )(?<!\" )[A-Z]\w{1,60}(?:Error|Exception): )"
)


def unfolded(line: str) -> str | None:
    """The text that the line holds, or None if it is an ordinary line."""
    if (record := _record(line)) is not None:
        return "\n".join(_texts(record))
    if "#012" in line:  # rsyslog's spelling
        return line.replace("#012", "\n").replace("#011", "\t")
    if "\\n" in line and re.search(_ESCAPED, line):
        return _unescaped(line)
    if "<br" in line or "<b>" in line:  # PHP's errors, in a page
        return re.sub(r"</?b>", "", re.sub(r"<br ?/?>", "\n", line))
    if line.count(" at ") > 1 or line.count(' File "') > 1 or "last): " in line:
        return _unflattened(line)
    return None


def rejoined(lines: Sequence[str]) -> Iterator[str]:
    """The lines, with each indented JSON object put back on one."""
    end = 0
    for start, line in enumerate(lines):
        if start < end:
            continue
        if line.rstrip() == "{" and "}" in (rest := lines[start : start + _OBJECT_LINES]):
            held = rest[: rest.index("}") + 1]
            if _record(joined := "".join(part.strip() for part in held)) is not None:
                line, end = joined, start + len(held)
        yield line


def _record(line: str) -> Any:
    if "\\n" in line and (field := re.match(r'\s*(?:"[^"]{1,80}": ?)?(?=")', line)):
        with suppress(ValueError):  # One string of an indented document
            return json.loads(line[field.end() :].rstrip(", "))
    start = line.find('{"', 0, 200)
    if start < 0 or not line.rstrip(", ").endswith("}"):
        return None
    # An error's own message may end with JSON, and is no record.
    if re.search(r"(?:Error|Exception|panic):|^E |Uncaught", line[:start]):
        return None
    try:
        return json.loads(line[start:].rstrip(", "))
    except (ValueError, RecursionError):
        return None


def _texts(value: Any, depth: int = 8) -> Iterator[str]:
    if isinstance(value, str):
        yield value.rstrip("\r\n")
    elif isinstance(value, list) and depth:
        for item in value:
            yield from _texts(item, depth - 1)
    elif isinstance(value, dict) and depth:
        if len(value) <= 6 and isinstance(own := value.get("log", value.get("Output")), str):
            yield own.rstrip("\r\n")  # One line of the program's output, from Docker or `go test -json`.
        else:
            yield from _fields(value, depth)


def _fields(record: dict[str, Any], depth: int) -> Iterator[str]:
    """The record's message and its stacks. A stack with no heading gets one from the other fields."""
    kind, message = (
        next((record[key] for key in keys if isinstance(record.get(key), str)), "")
        for keys in (_TYPE_KEYS, (*_MESSAGE_KEYS, "MESSAGE", "msg", "textPayload"))
    )
    heading = f"{kind}: {message}" if re.search("Error|Exception", kind) else message
    if heading:
        yield heading.rstrip("\r\n")
    for value in record.values():
        if value is not message and (not isinstance(value, str) or "\n" in value or " at " in value):
            held = "\n".join(_texts(value, depth - 1))
            if held.lstrip().startswith('File "'):
                yield f"Traceback (most recent call last):\n{held}\n{heading}"
            elif held:
                yield held


def _unescaped(line: str) -> str:
    """The line with its escapes decoded, and broken where the quoted string opens and closes."""
    quotes = r"""'(?=Traceback)|'(?=[,)}\]]{0,3}$)""" if 'File "' in line else r"""(?<!\\)"|'(?=,?$)"""
    text = re.sub(quotes, "\n", line)
    return re.sub(r"\\(u[0-9a-fA-F]{4}|.)", _character, text)


def _character(found: re.Match[str]) -> str:
    code = found[1]
    return chr(int(code[1:], 16)) if len(code) == 5 else _ESCAPES.get(code, found[0])


def _unflattened(line: str) -> str | None:
    text, breaks = re.subn(_NEXT_FRAME, "\n", line.strip())
    return text if breaks > 1 else None
