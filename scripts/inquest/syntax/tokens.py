"""Code as a tree of tokens, in which layout, comments, quotes and spare parentheses make no difference."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

CLOSERS = {"(": ")", "[": "]", "{": "}", "`": "`"}
_LONGEST_KEY = 4000


class Token(NamedTuple):
    """A word, a literal, an operator, or a pair of brackets with what is inside them.

    `key` is equal for tokens that mean the same. `indent` is -1 unless the token is first on its line.
    """

    text: str
    key: str
    line: int = 0
    indent: int = -1
    start: int = 0
    end: int = 0
    inner: Code = ()

    @property
    def is_name(self) -> bool:
        return not self.inner and self.key.replace("$", "_").isidentifier()

    @property
    def is_string(self) -> bool:
        return self.key.startswith('"') and not self.inner

    @property
    def content(self) -> str:
        """A string's text without its quotes; any other token's own text."""
        return self.key[1:-1] if self.is_string else self.text


Code = tuple[Token, ...]


def word(text: str, line: int = 0) -> Token:
    return Token(text, text, line)


def string(content: str) -> Token:
    return word(f'"{content}"')


def group(bracket: str, inner: Iterable[Token], like: Token | None = None) -> Token:
    """One token for brackets around `inner`. It takes its position in the file from `like`."""
    code = tuple(inner)
    inside = key(code[:-1] if code and code[-1].text == "," else code)
    if len(inside) > _LONGEST_KEY:
        # Values are put in place of their names, which could otherwise double a key at each line.
        inside = "#" + hashlib.sha256(inside.encode("utf-8", "replace")).hexdigest()[:16]
    whole = (inside or "()") if bracket == "(" else f"{bracket} {inside} {CLOSERS[bracket]}"
    if like is None:
        return Token(bracket, whole, inner=code)
    return Token(bracket, whole, like.line, like.indent, like.start, like.end, code)


def call(name: str, *arguments: Code) -> Code:
    return word(name), group("(", joined(arguments))


def joined(parts: Iterable[Code], separator: str = ",") -> Code:
    return tuple(token for part in parts for token in (word(separator), *part))[1:]


def key(code: Iterable[Token]) -> str:
    """The code as normalised text, which is equal for code that differs only in layout."""
    return " ".join([token.key for token in code if token.key])


def holds(whole: str, part: str) -> bool:
    """Whether one key contains another as whole tokens."""
    return f" {part} " in f" {whole} "


def text_at(code: Code, index: int) -> str:
    return code[index].text if -len(code) <= index < len(code) else ""


def find(code: Code, texts: Collection[str]) -> int:
    """The index of the first of these tokens outside brackets, or -1."""
    return next((index for index, token in enumerate(code) if token.text in texts), -1)


def before(code: Code, *texts: str) -> Code:
    at = find(code, texts)
    return code if at < 0 else code[:at]


def after(code: Code, *texts: str) -> Code:
    at = find(code, texts)
    return () if at < 0 else code[at + 1 :]


def split(code: Code, *separators: str) -> list[Code]:
    """The non-empty parts between separators (commas by default) that are outside brackets."""
    cuts = [index for index, token in enumerate(code) if token.text in (separators or (",",))]
    parts = (code[start + 1 : end] for start, end in zip([-1, *cuts], [*cuts, len(code)]))
    return [part for part in parts if part]


def without_parentheses(code: Code) -> Code:
    """The code without its outer parentheses, unless they make a tuple."""
    while len(code) == 1 and code[0].text == "(" and code[0].inner and find(code[0].inner, (",",)) < 0:
        code = code[0].inner
    return code


def all_tokens(code: Code) -> Iterator[Token]:
    for level in levels(code):
        yield from level


def levels(code: Code) -> Iterator[Code]:
    """The code itself, and the inside of each pair of brackets in it, once each."""
    pending, seen = [code], set()
    while pending:
        level = pending.pop()
        yield level
        for token in reversed(level):
            if token.inner and id(token.inner) not in seen:
                seen.add(id(token.inner))
                pending.append(token.inner)


def dotted_name(code: Code) -> tuple[list[str], Code]:
    """The dotted name that the code starts with, and what follows it."""
    if not code or not code[0].is_name:
        return [], code
    end = 1
    while text_at(code, end) in (".", "::") and end + 1 < len(code) and code[end + 1].is_name:
        end += 2
    return [token.text for token in code[:end:2]], code[end:]


def calls(code: Code) -> Iterator[tuple[str, Token]]:
    """Each call in the code, however deep: its dotted name, and its parentheses."""
    for level in levels(code):
        name = ""
        for previous, token in zip((word(""), *level), level):
            if token.text == "(" and name:
                yield name, token
            if token.is_name:
                name = f"{name[-200:]}.{token.text}" if previous.text in (".", "::") else token.text
            elif token.text not in (".", "::", "!"):
                name = ""


def number(text: str) -> float | None:
    spelled = text.replace(" ", "")
    return float(spelled) if re.fullmatch(r"-?\d+(\.\d+)?(e[-+]?\d+)?", spelled) else None
