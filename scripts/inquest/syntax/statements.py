"""The few kinds of statement that every language's tests are read into."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from typing import Union

from inquest.syntax.tokens import Code


class Part(Enum):
    SUITE = "suite"
    TEST = "test"
    HOOK = "hook"  # runs before each test of its suite, unasked
    FIXTURE = "fixture"  # runs for a test that has a parameter of its name
    FUNCTION = "function"
    CLASS = "class"


@dataclass(frozen=True)
class Parameter:
    target: Code
    default: Code = ()


@dataclass(frozen=True)
class Define:
    line: int
    part: Part
    name: str
    parameters: tuple[Parameter, ...]
    body: Block


@dataclass(frozen=True)
class Do:
    """An expression, or with a `target` an assignment. `callbacks` are the function literals taken out."""

    line: int
    code: Code
    target: Code = ()
    callbacks: tuple[Define, ...] = ()


@dataclass(frozen=True)
class Leave:
    """A return, or a `break` or `continue`, which ends only the loop's body."""

    line: int
    code: Code = ()
    callbacks: tuple[Define, ...] = ()
    loop_only: bool = False


@dataclass(frozen=True)
class Mark:
    """A decorator, annotation or option on the test or suite whose body it stands in."""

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
class Attempt:
    """A body, and one handler of its errors: `caught` is the handler's head."""

    line: int
    body: Block
    caught: Code
    handler: Block


@dataclass(frozen=True)
class Within:
    """Python's `with`."""

    line: int
    context: Code
    target: Code
    body: Block


Statement = Union[Define, Do, Leave, Mark, Import, Branch, Loop, Attempt, Within]
Block = tuple[Statement, ...]


def every(block: Block) -> Iterator[Statement]:
    """Each statement, however deep."""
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


def ends_early(block: Block) -> bool:
    """A `finally` block that returns discards the error."""
    return any(isinstance(statement, Leave) for statement in block)
