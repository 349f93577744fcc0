"""The kinds of statement that source in every supported language is parsed into."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from typing import Union

from inquest.syntax.tokens import Code


class DefinitionKind(Enum):
    SUITE = "suite"
    TEST = "test"
    HOOK = "hook"  # runs around every test of its suite
    FIXTURE = "fixture"  # runs for a test that has a parameter of its name
    FUNCTION = "function"
    CLASS = "class"


@dataclass(frozen=True)
class Parameter:
    target: Code
    default: Code = ()


@dataclass(frozen=True)
class Definition:
    """A function, class, test, suite, hook or fixture."""

    line: int
    kind: DefinitionKind
    name: str
    parameters: tuple[Parameter, ...]
    body: Block


@dataclass(frozen=True)
class Expression:
    """An expression statement, or an assignment when it has a `target`.

    Each function literal in `code` is replaced by a name, and is defined in `callbacks`.
    """

    line: int
    code: Code
    target: Code = ()
    callbacks: tuple[Definition, ...] = ()


@dataclass(frozen=True)
class Jump:
    """A `return`, `break` or `continue`. `code` is the value that is returned."""

    line: int
    code: Code = ()
    callbacks: tuple[Definition, ...] = ()


@dataclass(frozen=True)
class Annotation:
    """A decorator, annotation or option. It is kept in the body of the definition that it applies to."""

    line: int
    code: Code


@dataclass(frozen=True)
class Import:
    line: int
    alias: str
    name: str
    module: str


@dataclass(frozen=True)
class Branch:
    line: int
    condition: Code
    body: Block
    otherwise: Block = ()


@dataclass(frozen=True)
class Loop:
    line: int
    target: Code
    source: Code
    body: Block


@dataclass(frozen=True)
class TryCatch:
    """A `try` body with one of its handlers, which takes the errors in `caught` and calls them `variable`."""

    line: int
    body: Block
    caught: Code
    handler: Block
    variable: str = ""


@dataclass(frozen=True)
class With:
    """Python's `with`."""

    line: int
    context: Code
    target: Code
    body: Block


Statement = Union[Definition, Expression, Jump, Annotation, Import, Branch, Loop, TryCatch, With]
Block = tuple[Statement, ...]


def all_statements(block: Block) -> Iterator[Statement]:
    """Every statement in the block, nested ones included, in source order."""
    pending = list(reversed(block))
    while pending:
        statement = pending.pop()
        yield statement
        for inside in ("callbacks", "handler", "otherwise", "body"):
            pending += reversed(getattr(statement, inside, ()))


def code_of(statement: Statement) -> Code:
    """The statement's own tokens, without those of the statements inside it."""
    fields = ("target", "code", "condition", "source", "context")
    return tuple(token for name in fields for token in getattr(statement, name, ()))


def has_jump(block: Block) -> bool:
    """Whether the block has a `return`, `break` or `continue`. In a `finally`, that discards the error."""
    return any(isinstance(statement, Jump) for statement in block)
