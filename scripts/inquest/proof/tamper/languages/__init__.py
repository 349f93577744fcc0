"""The languages whose tests are read as code. A new one is a module here and a line in the table."""

from __future__ import annotations

from typing import Protocol

from inquest.proof.tamper.languages import go, javascript, jvm, python, rust
from inquest.proof.tamper.lexer import Dialect
from inquest.proof.tamper.statements import Block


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
