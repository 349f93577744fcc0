"""Front matter as Claude Code reads it: not quite YAML, and less forgiving than Inquest is of its files."""

from __future__ import annotations

import json
import re
from functools import cache
from typing import Any

from inquest.system.libraries import require
from inquest.system.text import one_line

LIMIT = 32 * 2**10

_OPENING = re.compile(r"---[ \t]*\n")
_CLOSING = re.compile(r"^---[ \t]*$", re.MULTILINE)
_ENTRY = re.compile(r"([A-Za-z_-]+):[ \t]+(\S.*)")

# YAML 1.2's plain values. In PyYAML's 1.1, `yes` would be true and `2024-01-01` a date.
_PLAIN_VALUES = {
    "bool": r"true|True|TRUE|false|False|FALSE",
    "null": r"~|null|Null|NULL|",
    "int": r"-?(?:0|[1-9][0-9]{0,17})",
}


def split(text: str) -> tuple[str | None, str]:
    """The front matter, if the very first line opens some, and the body."""
    opening = _OPENING.match(text)
    closing = opening and _CLOSING.search(text, opening.end())
    if not (opening and closing):
        return None, text.strip()
    return text[opening.end() : closing.start()], text[closing.end() :].strip()


def parse(header: str) -> dict[str, Any]:
    """The front matter's values, or a ValueError. Like the host, it retries with common mistakes repaired."""
    if len(header) > LIMIT:
        raise ValueError(f"it is longer than {LIMIT // 1024} KB")
    try:
        value = _load(header)
    except ValueError:
        value = _load("\n".join(map(_repaired, header.split("\n"))))
    return {str(key): item for key, item in value.items()} if isinstance(value, dict) else {}


def _repaired(line: str) -> str:
    """The line indented with spaces, and its value quoted if that isn't YAML (`description: When: x`)."""
    entry = _ENTRY.fullmatch(line)
    if entry is None:
        rest = line.lstrip("\t")
        return "  " * (len(line) - len(rest)) + rest
    try:
        _load(line)
    except ValueError:
        return f"{entry[1]}: {json.dumps(entry[2].strip(), ensure_ascii=False)}"
    return line


def _load(text: str) -> Any:
    yaml = require("yaml")
    try:
        return yaml.load(text, _loader())
    except (yaml.YAMLError, RecursionError, LookupError, AttributeError) as error:
        raise ValueError(one_line(str(getattr(error, "problem", None) or error))) from error


@cache
def _loader() -> type:
    loader: Any = type("Loader", (require("yaml").SafeLoader,), {"yaml_implicit_resolvers": {}})
    for kind, pattern in _PLAIN_VALUES.items():
        loader.add_implicit_resolver(f"tag:yaml.org,2002:{kind}", re.compile(f"(?:{pattern})$"), None)
    return loader  # type: ignore[no-any-return]
