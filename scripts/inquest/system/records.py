"""Frozen dataclasses to JSON values and back, and masking the credentials in them.

A class that is read back spells its optional fields `Optional[X]`: Python 3.9 can't evaluate `X | None`.
"""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Callable
from enum import Enum
from functools import cache
from pathlib import PurePath
from typing import Annotated, Any, TypeVar, Union, cast, get_args, get_origin, get_type_hints

from inquest.system.redaction import MASK, mask

Record = TypeVar("Record")

# A plain `str` field is prose or output, and is masked. One that is compared later has one of these types.

# An id, a digest, a word of Inquest's own, or text that was masked when it was captured. Never changed.
Key = Annotated[str, "key"]
# The name of a file or folder in the project. It is stored as it is, and masked when it is shown.
ProjectPath = Annotated[str, "path"]
# A regular expression that is run again. See `mask_pattern`.
Regex = Annotated[str, "regex"]

# In a regular expression: a class or a count, which are passed over, or a run of literal characters.
_REGEX_PART = r"\\\w|\[(?:\\.|[^\]\\])*\]|\{[\d,]*\}|(?P<literal>(?:\\\W|[^\\\[{()|*+?^$])+)"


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


def with_masked_prose(record: Record, masker: Callable[[str], str] = mask) -> Record:
    """The record as it is stored: with its prose masked, and its keys and paths as they are."""
    return cast(Record, _masked(type(record), record, {str: masker, Regex: mask_pattern}))


def with_masked_paths(record: Record) -> Record:
    """A stored record as it is shown: with its paths masked too."""
    return cast(Record, _masked(type(record), record, {ProjectPath: mask}))


def mask_pattern(pattern: str) -> str:
    """The regular expression with each credential in it replaced, so that it matches the masked output.

    `password=\\w+` and `password: wrong` stay as they are: syntax and plain words are not credentials.
    """

    def masked_part(part: re.Match[str]) -> str:
        text = re.sub(r"\\(\W)", r"\1", part["literal"] or "")
        safe = mask(text)
        hidden = (word for word in re.findall(r"[^\s=:,.'\"]+", text) if word not in safe)
        if all(word.isalpha() and len(word) < 16 for word in hidden):
            return part.group()
        return re.escape(safe).replace("\\.", ".")

    return re.sub(_REGEX_PART, masked_part, pattern)


def has_masked_part(pattern: str) -> bool:
    """Whether `mask_pattern` took a credential out of the regular expression."""
    return re.escape(MASK) in pattern


def _masked(kind: Any, value: Any, maskers: dict[Any, Callable[[str], str]]) -> Any:
    if isinstance(value, str):
        return maskers[kind](value) if value and kind in maskers else value
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is tuple:
        return tuple(_masked(arguments[0], item, maskers) for item in value)
    if origin is dict:
        return {key: _masked(arguments[1], item, maskers) for key, item in value.items()}
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        hints = _hints(type(value), with_marks=True)
        changes = {name: _masked(hint, getattr(value, name), maskers) for name, hint in hints.items()}
        return dataclasses.replace(value, **changes)
    return value


@cache
def _hints(kind: type, with_marks: bool = False) -> dict[str, Any]:
    return get_type_hints(kind, include_extras=with_marks)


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
