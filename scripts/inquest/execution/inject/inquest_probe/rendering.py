"""Values as short text, without running any of the program's code.

A `__repr__` or a property may raise, hang or query a database, so objects are shown by their fields.
"""

from __future__ import annotations

import types
from collections import deque
from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any

from .libraries import Text, stored_fields, view

_ITEMS = 12
_DEPTH = 3
_STRING = 200
_WIDTH = 1000
_VARIABLES = 40
# Their `repr` is quick, and calls no other object's.
_TRUSTED = ("decimal", "datetime", "pathlib", "uuid", "fractions", "re", "ipaddress", "zoneinfo")
_NUMPY_SCALARS = ("number", "bool", "bool_", "character", "datetime64", "dtype")
_PANDAS_SCALARS = ("Timestamp", "Timedelta", "Period", "NaTType", "NAType")
_PLAIN = (type(None), bool, float, complex, range)
_DEFINITIONS = (types.ModuleType, types.FunctionType, types.BuiltinFunctionType, type)
_BRACKETS = ((list, "[]"), (tuple, "()"), (set, "{}"), (frozenset, "{}"), (deque, "[]"))


def variables(scope: Mapping[str, Any], top_level: bool) -> dict[str, str]:
    """A scope's values as text, less Python's and pytest's names and a module's imports and definitions."""
    named = (
        (name, value)
        for name, value in list(scope.items())
        if name.isidentifier() and not name.startswith("__")
        if not (top_level and issubclass(type(value), _DEFINITIONS))
    )
    return {name: render(value) for name, value in islice(named, _VARIABLES)}


def render(value: Any, depth: int = _DEPTH) -> str:
    try:
        return _text(value, depth)
    except Exception:  # Another thread changed it meanwhile, or the stack is full.
        return f"<{type(value).__name__}>"


def error_text(error: BaseException) -> str:
    arguments = BaseException.args.__get__(error)  # type: ignore[attr-defined]
    said = ", ".join(part[:_WIDTH] if type(part) is str else render(part) for part in arguments[:3])
    return f"{type(error).__name__}: {said}".splitlines()[0].rstrip(": ")


def _text(value: Any, depth: int) -> str:
    kind = type(value)  # `isinstance` would ask a lazy proxy for its `__class__`, and wake it.
    if kind in _PLAIN:
        return repr(value)
    if kind is int:
        return repr(value) if value.bit_length() < 600 else f"<int of {value.bit_length()} bits>"
    if kind in (str, bytes, bytearray):
        return repr(value[:_STRING]) + (f"… ({len(value)} long)" if len(value) > _STRING else "")
    if issubclass(kind, _DEFINITIONS):
        return f"<{kind.__name__} {value.__name__}>"
    if kind is Text:
        return str(value)
    if _has_safe_repr(kind):
        return " ".join(repr(value)[:_WIDTH].split())
    if issubclass(kind, BaseException):
        return error_text(value) if depth else kind.__name__
    return _known(value, depth) or _collection(value, depth) or _object(value, depth)


def _has_safe_repr(kind: type) -> bool:
    package = kind.__module__.partition(".")[0]
    if package == "numpy":
        return any(owner.__name__ in _NUMPY_SCALARS for owner in kind.__mro__)
    return package in _TRUSTED or (package == "pandas" and kind.__name__ in _PANDAS_SCALARS)


def _known(value: Any, depth: int) -> str:
    """A library's object by what matters in it, or "" for any other value."""
    seen = view(value)
    if isinstance(seen, tuple):
        return "".join(render(part, depth) for part in seen)
    if seen is None:
        return ""
    pairs = (f"{name}={render(held, depth - 1)}" for name, held in seen.items())
    return f"{type(value).__name__}({_joined(pairs, len(seen), depth + 1 if depth >= 0 else 0)})"


def _collection(value: Any, depth: int) -> str:
    kind = type(value)
    if issubclass(kind, dict):
        pairs = (f"{render(key, depth - 1)}: {render(item, depth - 1)}" for key, item in dict.items(value))
        body = f"{{{_joined(pairs, dict.__len__(value), depth)}}}"
        return body if kind is dict else f"{kind.__name__}({body})"
    base: Any
    for base, ends in _BRACKETS:
        if issubclass(kind, base):
            size = base.__len__(value)
            items = (render(item, depth - 1) for item in base.__iter__(value))
            if base is tuple and (names := getattr(kind, "_fields", None)):
                return f"{kind.__name__}({_joined(map('{}={}'.format, names, items), size, depth)})"
            comma = "," if base is tuple and size == 1 else ""
            body = f"{ends[0]}{_joined(items, size, depth)}{comma}{ends[1]}"
            return body if kind in (list, tuple) or (kind is set and size) else f"{kind.__name__}({body})"
    return ""


def _object(value: Any, depth: int) -> str:
    kind = type(value)
    fields = dict(stored_fields(value))
    if "_name_" in fields and "_value_" in fields:
        return f"{kind.__name__}.{fields['_name_']}"
    for base in (str, int, float, bytes):
        if issubclass(kind, base):
            return f"{kind.__name__}({base.__repr__(value)[:_STRING]})"
    names = sorted((name for name in fields if not name.startswith("__")), key=lambda name: name[:1] == "_")
    pairs = (f"{name}={render(fields[name], depth - 1)}" for name in names)
    return f"{kind.__name__}({_joined(pairs, len(names), depth)})" if names else f"<{kind.__name__}>"


def _joined(parts: Iterable[str], size: int, depth: int) -> str:
    kept: list[str] = []
    for part in islice(parts, _ITEMS if depth > 0 else 0):
        kept.append(part)
        if sum(map(len, kept)) > _WIDTH * depth // 10:
            break
    if size > len(kept):
        kept.append(f"… ({size} in all)")
    return ", ".join(kept)
