"""Frozen dataclasses to JSON values and back.

A class that is read back spells its optional fields `Optional[X]`: Python 3.9 can't evaluate `X | None`.
"""

from __future__ import annotations

import dataclasses
from enum import Enum
from functools import cache
from pathlib import PurePath
from typing import Any, TypeVar, Union, cast, get_args, get_origin, get_type_hints

Record = TypeVar("Record")


def to_json(value: Any) -> Any:
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, PurePath):
        return str(value)
    if isinstance(value, (list, tuple)):
        return [to_json(item) for item in value]
    if isinstance(value, dict):
        return {key: to_json(item) for key, item in value.items()}
    if dataclasses.is_dataclass(value):
        return {field.name: to_json(getattr(value, field.name)) for field in dataclasses.fields(value)}
    return value


def from_json(kind: type[Record], value: Any) -> Record:
    """Unknown keys are passed over and missing ones take their default. A wrong shape is a ValueError."""
    try:
        return cast(Record, _read(kind, value))
    except TypeError as error:
        raise ValueError(str(error)) from error


@cache
def _hints(kind: type) -> dict[str, Any]:
    return get_type_hints(kind)


def _read(kind: Any, value: Any) -> Any:
    if kind in (str, int, bool):
        return _expect(kind, value)
    if kind is float:
        return _expect((int, float), value)
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is Union:
        return None if value is None else _read(arguments[0], value)
    if origin is tuple:
        return tuple(_read(arguments[0], item) for item in _expect(list, value))
    if origin is dict:
        return {key: _read(arguments[1], item) for key, item in _expect(dict, value).items()}
    if isinstance(kind, type) and dataclasses.is_dataclass(kind):
        hints, given = _hints(kind), _expect(dict, value)
        return kind(**{key: _read(hints[key], item) for key, item in given.items() if key in hints})
    return value if kind is Any else kind(value)


def _expect(kind: Any, value: Any) -> Any:
    if not isinstance(value, kind):
        raise ValueError(f"unexpected {type(value).__name__}")
    return value
