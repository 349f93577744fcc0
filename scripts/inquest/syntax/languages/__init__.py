"""The languages whose tests are read as code. A new one is a module here and a line in the table."""

from __future__ import annotations

from functools import lru_cache
from typing import Protocol

from inquest.syntax.languages import go, javascript, jvm, python, rust
from inquest.syntax.lexer import Dialect
from inquest.syntax.statements import Block

# In characters. A longer file is generated or minified, and is compared as lines or not at all.
SIZE_LIMIT = 1_000_000


class Language(Protocol):
    DIALECT: Dialect

    def parse(self, text: str) -> Block: ...


_BY_ENDING: dict[str, Language] = {
    "py": python,
    **dict.fromkeys(("js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts"), javascript),
    "go": go,
    "rs": rust,
    **dict.fromkeys(("java", "kt"), jvm),
}


def language_of(path: str) -> Language | None:
    return _BY_ENDING.get(path.rpartition(".")[2].lower())


@lru_cache(maxsize=16)
def statements_of(path: str, text: str) -> Block:
    """A file's statements. Empty if its language is unsupported, or it is too long or too deeply nested."""
    language = language_of(path)
    try:
        return language.parse(text) if language and len(text) <= SIZE_LIMIT else ()
    except RecursionError:
        return ()
