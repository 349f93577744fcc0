"""A lesson, and its file: Markdown whose front matter has JSON values, which is also YAML."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass, field, fields
from typing import Any, Optional

from inquest.readers.front_matter import split_front_matter
from inquest.system.records import Key, ProjectPath, Regex, from_json, to_json
from inquest.system.redaction import mask
from inquest.system.text import encodable

FORMAT_VERSION = 1
ROOT = "<project-root>"

# JSON may hold these raw, but YAML refuses them or takes them for line ends.
_NOT_IN_YAML = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


@dataclass(frozen=True)
class CodeLocation:
    file: ProjectPath = ""
    line: int = 0


@dataclass(frozen=True)
class Replay:
    """A proved reproduction. `ROOT` in it stands for the project. `scripts` are its scratch files."""

    command: str
    folder: ProjectPath = "."
    key: Key = ""
    error_type: Key = ""
    match: Regex = ""
    hang: bool = False
    once: bool = False
    runs: int = 1
    timeout: float = 600
    serve: str = ""
    ready: str = ""
    build: str = ""
    scripts: dict[ProjectPath, str] = field(default_factory=dict)
    measure: Key = ""


@dataclass(frozen=True)
class Lesson:
    """What a closed case found.

    `anchor` is the root-cause line's text, by which moved code is found. `body` is free Markdown.
    """

    title: str
    symptom: str = ""
    signature: str = ""
    root_cause: CodeLocation = field(default_factory=CodeLocation)
    cause: str = ""
    hypothesis_chain: tuple[str, ...] = ()
    counter_evidence: tuple[str, ...] = ()
    ruled_out: tuple[str, ...] = ()
    fix: str = ""
    verification: str = ""
    proved: bool = False
    assurance: Key = "none"
    caveats: tuple[str, ...] = ()
    challenges_held: tuple[str, ...] = ()
    known_gaps: tuple[str, ...] = ()
    files_changed: tuple[ProjectPath, ...] = ()
    anchor: str = ""
    date: Key = ""
    debug_id: Key = ""
    reproduction: Optional[Replay] = None
    body: str = ""


def render(lesson: Lesson) -> str:
    values = {"format_version": FORMAT_VERSION, **to_json(lesson)}
    body = values.pop("body")
    lines = [f"{key}: {_json(value)}\n" for key, value in values.items() if value is not None]
    return encodable(f"---\n{''.join(lines)}---\n\n{mask(body).strip()}\n")


def parse(text: str) -> Lesson:
    """The lesson in a file's text. Raises ValueError, with the cause, for a file that is no lesson."""
    if re.search(r"^<{7} ", text, re.MULTILINE) and re.search(r"^>{7} ", text, re.MULTILINE):
        raise ValueError("it has unresolved merge conflicts")
    values, body = split_front_matter(text)
    version = values.pop("format_version", FORMAT_VERSION)
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise ValueError(f"it has format {version}, from a newer Inquest")
    if not (values.get("title") or values.get("symptom") or values.get("fix")):
        raise ValueError("it has no title, symptom or fix")
    known = {one.name: one.default for one in fields(Lesson)}
    given = {key: _as_typed(value, known[key]) for key, value in values.items() if key in known and value}
    if "root_cause" in given:
        given.update(_root_cause(given["root_cause"]))
    title = given.get("title") or given.get("symptom") or given["fix"]
    return from_json(Lesson, {**given, "title": title, "body": body.strip()})


def _json(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return _NOT_IN_YAML.sub(lambda found: f"\\u{ord(found.group()):04x}", text)


def _as_typed(value: Any, default: Any) -> Any:
    """The value in its field's type. People write one item where a list belongs, and the other way round."""
    items = value if isinstance(value, list) else [value]
    if isinstance(default, bool):
        return isinstance(value, (bool, str)) and str(value).lower() in ("true", "yes")
    if isinstance(default, (str, tuple)):
        texts = [_scalar(item) for item in items]
        return "; ".join(texts) if isinstance(default, str) else texts
    return value


def _scalar(item: Any) -> str:
    pairs = item.items() if isinstance(item, dict) else ()  # `- Ruled out: x` is a mapping in YAML.
    if isinstance(item, list) or any(isinstance(value, (list, dict)) for _, value in pairs):
        raise ValueError("a value is nested deeper than a lesson's are")
    return "; ".join(f"{key}: {value}" for key, value in pairs) or str(item)


def _root_cause(value: Any) -> dict[str, Any]:
    if isinstance(value, dict):
        lowered = {str(key).lower(): item for key, item in value.items()}
        line = _scalar(lowered.get("line"))
        return {
            "root_cause": {
                "file": _scalar(lowered.get("file") or ""),
                "line": int(line) if line.isdecimal() else 0,
            }
        }
    if place := re.fullmatch(r"(\S+):(\d{1,9})", _scalar(value)):
        return {"root_cause": {"file": place[1], "line": int(place[2])}}
    return {"root_cause": {}, "cause": _scalar(value)}
