"""Splits source into tokens. It never fails, even on syntax that is broken or newer than this Python."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from inquest.syntax.tokens import Code, Token, group, split, string, word

DEEPEST = 60

# A string or comment that is never closed still matches, so that no text is scanned twice.
DOUBLE_QUOTED = r'"(?:[^"\\\n]|\\[\s\S])*"?'
SINGLE_QUOTED = r"'(?:[^'\\\n]|\\[\s\S])*'?"
TRIPLE_QUOTED = r'"""(?:[^"\\]|\\[\s\S]|"(?!""))*(?:""")?'
CHARACTER = r"'(?:[^'\\\n]|\\[^\n][^'\n]{0,8})'"
SLASH_COMMENTS = r"//[^\n]*|/\*[\s\S]*?(?:\*/|\Z)"

_NUMBER = r"0[xXbBoO]\w+|(?:\d[\d_]*(?:\.(?![.a-zA-Z_])[\d_]*)?|(?<![\w.)\]])\.\d+)(?:[eE][-+]?\d+)?\w*"
_OPERATOR = r"===|!==|\.\.\.|=>|->|::|:=|&&|\|\||\?\?|\?\.|\+\+|--|\*\*|[-+*/%|&^<>=!]=|\S"
_PATTERN_LITERAL = re.compile(r"/(?:[^/\\\[\n]|\\.|\[(?:[^\]\\\n]|\\.){0,200}\]){1,500}/[a-z]*")
_BEFORE_PATTERN = {",", "=", ":", "!", "&&", "||", "?", ";", "=>", "return"}
_ESCAPE = re.compile(r"\\(?:\\|x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8})")
_STRING_PARTS = re.compile(r"(\w*)#*(\"\"\"|'''|[\"'`])([\s\S]*)")


@dataclass(frozen=True)
class Dialect:
    """How a language writes comments and strings, as regular expressions.

    `interpolation` finds the expressions inside a string. It applies to a string that has one of
    `interpolation_marks` in its prefix or as its quote.
    """

    comments: str
    strings: str
    interpolation: str = ""
    interpolation_marks: str = ""
    pattern_literals: bool = False
    bare_keys: bool = True
    receivers: tuple[str, ...] = ()
    tests_are_names: bool = False  # so a second test of a name replaces the first
    coerces: bool = False  # `==` converts types

    @cached_property
    def scanner(self) -> re.Pattern[str]:
        return re.compile(
            rf"(?P<blank>\s+|\\\n|{self.comments})|(?P<string>{self.strings})"
            rf"|(?P<number>{_NUMBER})|(?P<other>[\w$]+|{_OPERATOR})"
        )


@dataclass
class _Level:
    opener: Token
    tokens: list[Token] = field(default_factory=list)


@lru_cache(maxsize=8)
def read(text: str, dialect: Dialect) -> Code:
    """The tokens of the text. Cached, because several checks read the same few files."""
    return _read(text, dialect, 1)


def _read(text: str, dialect: Dialect, first_line: int) -> Code:
    stack = [_Level(word(""))]
    at, line, line_start = 0, first_line, 0
    while found := dialect.scanner.match(text, at):
        kind, spelled = found.lastgroup, found.group()
        if spelled[0] == "/" and kind == "other" and dialect.pattern_literals:
            spelled = _pattern_literal(text, at, stack[-1].tokens) or spelled
        if kind != "blank":
            indent = at - line_start if line_start >= 0 else -1
            token = Token(spelled, _key(kind, spelled), line, indent, at, at + len(spelled))
            _place(_string(token, dialect) if kind == "string" else token, stack, dialect)
            line_start = -1
        elif "\n" in spelled and spelled[0] != "\\":
            line_start = at + spelled.rindex("\n") + 1
        line += spelled.count("\n")
        at += len(spelled)
    while len(stack) > 1:
        _close(stack, len(text))
    return tuple(stack[0].tokens)


def _pattern_literal(text: str, at: int, earlier: list[Token]) -> str:
    starts_value = not earlier or earlier[-1].text in _BEFORE_PATTERN
    found = _PATTERN_LITERAL.match(text, at) if starts_value else None
    return found.group() if found else ""


def _key(kind: str | None, spelled: str) -> str:
    if kind != "number":
        return "" if spelled == ";" else spelled
    digits = spelled.replace("_", "").lower()
    try:
        return digits if digits.isdigit() else repr(float(digits)).removesuffix(".0")
    except ValueError:
        return digits


def _string(token: Token, dialect: Dialect) -> Token:
    parts = _STRING_PARTS.match(token.text)
    prefix, quote, rest = parts.groups() if parts else ("", "", token.text)
    content = rest.rstrip("#").removesuffix(quote)
    content = content.replace("\\", "\\\\") if "r" in prefix.lower() else content
    content = content.replace("\\'", "'").replace('\\"', '"').replace("\n", "\\n")
    # Formatters change the letter case of an escape's digits.
    content = _ESCAPE.sub(lambda found: found.group()[:2] + found.group()[2:].lower(), content)
    is_template = any(mark in prefix.lower() + quote for mark in dialect.interpolation_marks)
    pieces = re.split(dialect.interpolation, content) if is_template else [content]
    if len(pieces) == 1:
        return token._replace(key=f'"{content}"')
    inner = [
        group("(", _read(piece, dialect, token.line)) if index % 2 else string(piece)
        for index, piece in enumerate(pieces)
    ]
    return group("`", inner, token)


def _place(token: Token, stack: list[_Level], dialect: Dialect) -> None:
    tokens, opener = stack[-1].tokens, stack[-1].opener.text
    last = tokens[-1] if tokens else word("")
    if token.text in ("(", "[", "{") and len(stack) < DEEPEST:
        stack.append(_Level(token))
    elif token.text in (")", "]", "}"):
        if len(stack) > 1:
            _close(stack, token.end)
    elif token.is_string and last.is_string and (opener in ("(", "[") or token.indent < 0):
        tokens[-1] = last._replace(key=last.key[:-1] + token.key[1:], end=token.end)
    elif token.text == ":" and dialect.bare_keys and opener == "{" and _is_key(tokens):
        tokens[-1:] = [last._replace(key=f'"{last.text}"'), token]
    elif token.is_name and last.text == "." and len(tokens) > 1 and tokens[-2].text in dialect.receivers:
        # `self.cart` and a fixture or local named `cart` are the same thing to a test.
        tokens[-2:] = [token._replace(indent=tokens[-2].indent, start=tokens[-2].start)]
    else:
        tokens.append(token)


def _is_key(tokens: list[Token]) -> bool:
    return bool(tokens) and tokens[-1].is_name and (len(tokens) == 1 or tokens[-2].text == ",")


def _close(stack: list[_Level], end: int) -> None:
    level = stack.pop()
    tokens = stack[-1].tokens
    tokens.append(group(level.opener.text, level.tokens, level.opener._replace(end=end)))
    if len(tokens) > 3 and tokens[-2].text == "format" and tokens[-4].is_string:
        tokens[-4:] = _formatted(tokens[-4], tokens[-1]) or tokens[-4:]


def _formatted(template: Token, arguments: Token) -> list[Token]:
    """`"a{}".format(b)` as the f-string that says the same."""
    pieces, values = template.content.split("{}"), split(arguments.inner)
    if len(pieces) != len(values) + 1:
        return []
    holes = [
        token for value, piece in zip(values, pieces[1:]) for token in (group("(", value), string(piece))
    ]
    return [group("`", [string(pieces[0]), *holes], template._replace(end=arguments.end))]
