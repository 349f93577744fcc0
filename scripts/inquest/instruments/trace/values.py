"""Masking and cutting the values that the probes rendered."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from inquest.system.redaction import MASK, is_secret_name, mask
from inquest.system.text import clip, encodable, plain

WIDTH = 300

# That a credential is missing is often the bug.
_ABSENT = ("None", "null", "undefined", "''", '""', "b''", "True", "False", "true", "false")


def secrets_among(all_values: Iterable[Mapping[str, str]]) -> list[str]:
    """The strings held under a credential's name, which may turn up under another name too."""
    held = {
        text.removeprefix("b")
        for values in all_values
        for name, text in values.items()
        if _is_secret(name, text)
    }
    return sorted((text[1:-1] for text in held if len(text) >= 8 and text[0] in "'\""), key=len, reverse=True)


def shown(values: Mapping[str, str], secrets: Iterable[str]) -> dict[str, str]:
    return {
        safe(name, ()): MASK if _is_secret(name, text) else safe(text, secrets)
        for name, text in values.items()
    }


def without(secrets: Iterable[str], text: str) -> str:
    for secret in secrets:
        text = text.replace(secret, MASK)
    return text


def safe(text: str, secrets: Iterable[str]) -> str:
    return clip(encodable(mask(plain(without(secrets, text)))).replace("\n", " "), WIDTH)


def _is_secret(name: str, text: str) -> bool:
    name = name.rstrip("'\"])").lower()
    if (
        not text
        or text in _ABSENT
        or text.startswith("<")
        or not (is_secret_name(name) or name in ("pwd", "pw"))
    ):
        return False
    # A parser's tokens are short strings, or objects.
    return not name.endswith("token") or (len(text) >= 10 and text.lstrip("b")[0] in "'\"")
