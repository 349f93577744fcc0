"""Masking credentials before text reaches a disk, a page or a prompt.

A credential is found by its value (`known_values`), by the name before it (`assignments`), or by its own
shape or place (`patterns`).
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from inquest.system.places import root_path
from inquest.system.redaction import known_values, patterns
from inquest.system.redaction.assignments import Span, named_values
from inquest.system.redaction.known_values import add_project
from inquest.system.redaction.names import is_made_of_words, is_secret_name, looks_random

__all__ = [
    "MASK",
    "Masker",
    "StrictMasker",
    "add_command",
    "add_project",
    "is_same_but_for_masks",
    "is_secret_name",
    "mask",
]

MASK = "[masked]"

_KEY_LIMIT = 16_000
# Turns each character that a token may hold into `a`, so that long words are found at the speed of `find`.
_TOKEN_CHARACTERS = bytes(97 if chr(code).isalnum() or chr(code) in "_.+-" else 32 for code in range(256))
_LONG_WORD = b"a" * patterns.SHORTEST_TOKEN
_MENTION = rb"(?:password|secret|token|credential|bearer|api.?key|_key\b)(?![\w.-]*[/\\])[^\n]{0,40}$"


class Masker:
    """Masks a stream, block by block. A private key may span blocks; anything else fits in a line."""

    def __init__(self) -> None:
        self._in_key = False

    def __call__(self, text: str) -> str:
        text = _without_values(self._without_keys(text), known_values.secret_values())
        return _without_spans(text, _credentials(text))

    def pass_over(self, text: str) -> None:
        """Read a block that is being discarded, because a private key may begin in it."""
        self._without_keys(text)

    def _without_keys(self, text: str) -> str:
        if not (self._in_key or "PRIVATE KEY" in text):
            return text
        kept: list[str] = []
        position = 0
        while True:
            if self._in_key:
                end = re.compile(patterns.KEY_END).search(text, position, position + _KEY_LIMIT)
                body = re.compile(r"(?:\s|\\n|[A-Za-z0-9+/=]{16,})*").match(text, position)
                position = end.end() if end else body.end() if body else position
                self._in_key = end is None and position == len(text)
            begin = re.compile(patterns.KEY_BEGIN).search(text, position)
            if begin is None:
                return "".join(kept) + text[position:]
            kept.append(text[position : begin.start()] + MASK)
            position, self._in_key = begin.end(), True


class StrictMasker:
    """Masks text that will be committed, where a miss costs more than a mistake.

    Beyond `mask`, it hides whatever looks random, and the values of the `.env` files and of `private_texts`
    whatever their names.
    """

    def __init__(self, private_texts: Iterable[str] = ()) -> None:
        texts = list(private_texts)
        settings = [setting for text in texts for setting in known_values.settings_in(text)]
        lines = [("", line.strip()) for text in texts for line in text.split("\n") if len(line.strip()) >= 16]
        values = known_values.private_values([*known_values.env_settings(), *settings, *lines])
        self._values = known_values.longest_first([*values, *known_values.secret_values()])

    def __call__(self, text: str) -> str:
        return self.values_only(mask(text))

    def values_only(self, text: str) -> str:
        """Without the rules that go by names, which would spoil a pattern such as `password=\\w+`."""
        text = _without_values(text, self._values)
        words = re.finditer(r"[\w+/=-]{16,}", text)
        return _without_spans(text, [span for word in words for span in _random_parts(word)])


def mask(text: str) -> str:
    """The text with each credential replaced by `MASK`."""
    return Masker()(text)


def is_same_but_for_masks(stored: str, fresh: str) -> bool:
    """Whether two masked texts may have been one text.

    The stored one may have been masked by an earlier release's rules, or before a `.env` file was edited.
    """
    if stored == fresh or MASK not in stored + fresh:
        return stored == fresh
    parts = map(re.escape, mask(stored).split(MASK, 4))
    return re.fullmatch(r"\S+".join(parts), fresh) is not None


def add_command(text: str, cwd: str) -> None:
    """From now on, mask the secrets that this command is given: in its text, and in its project's files."""
    add_project(root_path(cwd), cwd)
    given = (text[start:end] for start, end in _credentials(text))
    known_values.add_values(value for value in given if len(value) >= 8 and not is_made_of_words(value))


def _credentials(text: str) -> list[Span]:
    lowered = text.encode("ascii", "replace").lower()
    return [*_tokens(text, lowered), *_in_context(text, lowered), *named_values(text, lowered)]


def _without_values(text: str, values: Iterable[str]) -> str:
    for value in values:
        if value not in text:
            continue
        if is_made_of_words(value) or value.isdigit():
            # It may also be part of a path, a name or a number, and there it is not the secret.
            text = re.sub(rf"(?<![\w/\\.\[-])(?<!::){re.escape(value)}(?![\w/\\-]|\.\w|::)", MASK, text)
        else:
            text = text.replace(value, MASK)
    return text


def _tokens(text: str, lowered: bytes) -> Iterator[Span]:
    """Long words that have a service's prefix, or that look random and follow a mention of a credential."""
    shapes, end = lowered.translate(_TOKEN_CHARACTERS) + b" ", 0
    if _LONG_WORD not in shapes:
        return
    is_number = re.compile(r"[\da-fTZ.+-]+").fullmatch  # A time, a UUID or a hash.
    is_name = re.compile(r"\D{0,23}|[a-z_.+-]+").fullmatch
    prefixed = re.compile(patterns.PREFIXED_TOKEN).finditer
    short_prefix = re.compile(patterns.SHORT_PREFIX).match
    mention = re.compile(_MENTION).search
    while (start := shapes.find(_LONG_WORD, end)) >= 0:
        end = shapes.find(b" ", start)
        if is_number(text, start, end):
            continue
        for found in prefixed(text, start, end):
            yield found.span()
        if is_name(text, start, end) or text[start - 1 : start] in ("/", "\\", "["):
            continue
        if short_prefix(text, start, end) or mention(lowered, max(start - 60, 0), start):
            word = text[start:end].rstrip(".")
            if looks_random(word) and not re.search(r"\.[a-z]{1,4}$", word):
                yield start, start + len(word)


def _in_context(text: str, lowered: bytes) -> Iterator[Span]:
    for hints, pattern in patterns.IN_CONTEXT:
        if any(hint.encode() in lowered for hint in hints):
            yield from (found.span("secret") for found in re.finditer(pattern, text))


def _random_parts(word: re.Match[str]) -> list[Span]:
    """All of a word that looks like base64. Of a name or a path, only the runs that look random."""
    runs = list(re.compile(r"[A-Za-z0-9]{16,}").finditer(word.string, *word.span()))
    value = re.sub(r"^\w+=(?=[^=])", "", word[0])
    if looks_random(value, 20) and re.search("[A-Z].*[A-Z]", value) and not re.search("[a-z]{5}[/_-]", value):
        return [(word.end() - len(value), word.end())]
    return [run.span() for run in runs if looks_random(run[0])]


def _without_spans(text: str, spans: Iterable[Span]) -> str:
    """The text with one `MASK` for each group of overlapping spans."""
    pieces, position = [], 0
    for start, end in sorted(spans):
        if start >= position:
            pieces += [text[position:start], MASK]
        position = max(position, end)
    return "".join([*pieces, text[position:]])
