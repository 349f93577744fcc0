"""Whether a name says that its value is a credential, and whether a value looks like one."""

from __future__ import annotations

import re
from enum import IntEnum
from functools import lru_cache

from inquest.system.redaction import patterns

_PIECES = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+"


class Secrecy(IntEnum):
    """How strongly a name points to a credential. The weaker, the more its value must look like one."""

    NONE = 0
    POSSIBLE = 1  # `key`, `sig`, `session`: only a random value.
    TOKEN = 2  # Parsers have tokens too, so not a short value or one made of words.
    PASSWORD = 3  # Any value.


@lru_cache(maxsize=4096)
def secrecy_of(name: str) -> Secrecy:
    words = [word.lower() for word in re.findall(_PIECES, name) if not word.isdigit()]
    found = Secrecy.NONE
    for index, word in enumerate(words):
        secrecy, after = _of_word(word, words[index - 1] if index else "", name), words[index + 1 :]
        if after and after[-1] in patterns.OTHER_THING_WORDS and words[-2:] != ["session", "id"]:
            continue
        if not patterns.VARIANT_WORDS.issuperset(after):
            secrecy = min(secrecy, Secrecy.TOKEN)
        found = max(found, secrecy)
    return found


def _of_word(word: str, before: str, name: str) -> Secrecy:
    if word.endswith(patterns.PASSWORD_ENDINGS):
        return Secrecy.PASSWORD
    if word in patterns.SHORT_PASSWORD_WORDS:
        is_plain_word = word == "pass" and before and not name.isupper()  # `first_pass`, but also `db_pass`.
        return Secrecy.TOKEN if is_plain_word and before not in ("db", "user", "smtp") else Secrecy.PASSWORD
    if word.endswith(patterns.TOKEN_ENDINGS) or (word == "key" and before in patterns.SECRET_KEY_KINDS):
        return Secrecy.TOKEN
    if word == "key" and before in patterns.PUBLIC_KEY_KINDS:
        return Secrecy.NONE
    if word == "key" and before and name.isupper():
        return Secrecy.TOKEN
    return Secrecy.POSSIBLE if word in patterns.HINT_WORDS else Secrecy.NONE


def is_secret_name(name: str) -> bool:
    """Whether a variable or key of this name usually holds a credential."""
    return secrecy_of(name) >= Secrecy.TOKEN and name not in ("PWD", "pass")


def looks_random(text: str, shortest: int = 16) -> bool:
    """Whether letters and digits alternate as in a generated value. Names are made of longer pieces."""
    pieces = re.findall(_PIECES, text)
    size = sum(map(len, pieces))
    if size < shortest or text.isdigit():
        return False
    if sum(map(len, re.findall(r"(?:[A-Z]|(?<=[._]))[a-z]{3,}", text))) > 0.7 * size:
        return False
    mixed = any(
        len(re.findall(_PIECES, run)) >= 4 for run in re.findall(r"[A-Za-z0-9]{8,}", text)
    )  # Dates and `a_b_1` have short pieces too, but apart.
    return mixed and size / len(pieces) <= (3.6 if re.search(r"\d", text) else 2.8)


def is_made_of_words(text: str) -> bool:
    """Whether the text could be a name or a phrase, such as `next-auth.session` or `newToken2`."""
    return (
        re.fullmatch(r"[^\W\d]{0,40}(?:[ .:/$-]{1,2}[^\W\d]{1,40}){0,20}(?:\d|32|64|256)?[ .:$-]?", text)
        is not None
        and not re.search(r"[a-z]{20}|[A-Z]{20}", text)
        and not looks_random(text)
    )
