"""Markdown front matter. JSON and one-line values need no library; the rest of YAML needs PyYAML."""

from __future__ import annotations

import json
import re
import textwrap
from typing import Any

from inquest.system.libraries import optional

DEPTH_LIMIT = 50

_KEY = re.compile(r"^([A-Za-z_][\w-]*)[ \t]*:(?=\s|$)", re.MULTILINE)


def split_front_matter(text: str) -> tuple[dict[str, Any], str]:
    """The values by lowered key, and the body. Raises ValueError, with the cause, where there are none."""
    parts = re.split(r"^---[ \t]*$", text, maxsplit=2, flags=re.MULTILINE)
    if len(parts) < 3 or parts[0].strip():
        raise ValueError("it has no front matter between two --- lines")
    _, *pieces = _KEY.split(parts[1])
    return {key.lower(): _value(key, raw) for key, raw in zip(pieces[::2], pieces[1::2])}, parts[2]


def _value(key: str, raw: str) -> Any:
    lines = [line for line in raw.split("\n") if line.strip() and not line.startswith("#")]
    if re.search(rf"(?:[\[{{]\s*){{{DEPTH_LIMIT}}}", raw) and not raw.lstrip().startswith('"'):
        raise ValueError(f"`{key}` is nested deeper than {DEPTH_LIMIT} levels")
    text = "\n".join(lines).strip()
    try:
        return json.loads(text or "null")
    except (ValueError, RecursionError):
        pass
    if raw.startswith("\n") and all(re.match(r"\s*- \S", line) for line in lines):
        return [_value(key, line.strip()[1:]) for line in lines]
    if raw.startswith("\n") and all(
        _KEY.match(line) for line in textwrap.dedent("\n".join(lines)).split("\n")
    ):
        return split_front_matter("---\n" + textwrap.dedent("\n".join(lines)) + "\n---")[0]
    if len(lines) == 1 and text[0] not in "\"'[{|>&*!":
        return text
    return _yaml(key, raw)


def _yaml(key: str, raw: str) -> Any:
    yaml = optional("yaml")
    if yaml is None:
        raise ValueError(f"`{key}` is not JSON, and reading it as YAML needs `inquest setup --libraries`")
    try:
        return yaml.safe_load(f"value:{raw}")["value"]
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        raise ValueError(f"`{key}` is neither JSON nor YAML") from error
