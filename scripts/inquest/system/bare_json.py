"""JSON through the standard library's C scanner alone. Importing `json` costs most of a Python start."""

from __future__ import annotations

import _json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _Rules:
    strict = False
    object_hook = object_pairs_hook = array_hook = None  # Python 3.15 asks for `array_hook`.
    parse_float = parse_constant = float
    parse_int = int


_scan = _json.make_scanner(_Rules)  # type: ignore[arg-type]


def read_object(data: bytes) -> dict[str, Any]:
    """The object that `data` holds. Anything else, or anything broken, is an empty one."""
    try:
        value = _scan(data.decode("utf-8", "replace").lstrip("\ufeff \t\r\n"), 0)[0]
    # Some versions raise SystemError on a syntax error while `json` itself is not imported.
    except (StopIteration, ValueError, RecursionError, SystemError):
        return {}
    return value if isinstance(value, dict) else {}


def write_object(value: dict[str, Any]) -> str:
    """ASCII JSON for an object whose values are strings and such objects."""
    quote = _json.encode_basestring_ascii
    fields = [f"{quote(k)}: {quote(v) if isinstance(v, str) else write_object(v)}" for k, v in value.items()]
    return "{" + ", ".join(fields) + "}"


def text_at(value: dict[str, Any], key: str) -> str:
    found = value.get(key)
    return found if isinstance(found, str) else ""


def object_at(value: Any, *keys: str) -> dict[str, Any]:
    """The object at that path in a JSON value, or an empty one where the shape is otherwise."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def objects_at(value: dict[str, Any], key: str) -> list[dict[str, Any]]:
    found = value.get(key)
    return [item for item in found if isinstance(item, dict)] if isinstance(found, list) else []
