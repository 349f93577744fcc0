"""What a test does, with its variables, helpers, fixtures and tables filled in."""

from __future__ import annotations

from dataclasses import dataclass, field

from inquest.proof.tamper.conditions import Predicate

# Guards that aren't conditions of the code. Each reads on from "now runs only" or "now runs".
CAUGHT = "inside a catch that hides its failure"
EXPECTED_TO_RAISE = "where an error is expected"
CALLED_BACK = "in a callback that may never be called"


@dataclass(frozen=True)
class Assertion:
    """`guards` is what must hold for it to run and for its failure to count."""

    claim: Predicate
    guards: frozenset[str]
    line: int


@dataclass(frozen=True)
class PlainCall:
    """Code that runs and asserts nothing. If `kept` in a variable, it matters only where that is used."""

    key: str
    guards: frozenset[str]
    line: int
    kept: bool = False
    prints: bool = False


@dataclass
class Facts:
    """`skips`, `mocks` and `exits` map each one's description to its line."""

    checks: list[Assertion] = field(default_factory=list)
    steps: list[PlainCall] = field(default_factory=list)
    skips: dict[str, int] = field(default_factory=dict)
    mocks: dict[str, int] = field(default_factory=dict)
    exits: dict[str, int] = field(default_factory=dict)
    awaits: int = 0
    focused: bool = False

    def inherited(self) -> Facts:
        """What the tests of a suite get from it."""
        return Facts(
            skips=dict(self.skips), mocks=dict(self.mocks), exits=dict(self.exits), focused=self.focused
        )

    def add(self, other: Facts) -> None:
        self.checks += other.checks
        self.steps += other.steps
        self.skips.update(other.skips)
        self.mocks.update(other.mocks)
        self.exits.update(other.exits)
        self.awaits += other.awaits
        self.focused |= other.focused


@dataclass(frozen=True, eq=False)
class ParsedTest:
    """`path` is its suites and its name; it is empty for a file's own top-level code."""

    file: str
    path: tuple[str, ...]
    line: int
    facts: Facts

    @property
    def title(self) -> str:
        return " > ".join(self.path)
