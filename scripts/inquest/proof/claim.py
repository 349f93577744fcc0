"""What is put up for proof, and what comes back."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Optional

from inquest.execution.signature import Signature
from inquest.proof.bench import Trial
from inquest.proof.verdict import Check, Note, Verdict, deciding
from inquest.system.commands import Command


@dataclass(frozen=True)
class Reproduction(Trial):
    """With `hang`, running out of time is the bug. `once` marks a command with side effects."""

    hang: bool = False
    once: bool = False


@dataclass(frozen=True)
class Red:
    """The reproduction was seen to fail on `tree`.

    `own_files` has a digest of each of the reproduction's own files, and `written` what its runs wrote.
    """

    tree: str
    signature: Signature
    failures: int = 1
    runs: int = 1
    own_files: dict[str, str] = field(default_factory=dict)
    written: tuple[str, ...] = ()


@dataclass(frozen=True)
class Options:
    """What the user asked of a proof. Paths are from the project's root."""

    suite: Optional[Command] = None
    no_suite: str = ""
    runs: int = 1
    only: tuple[str, ...] = ()
    test_was_wrong: str = ""
    tests: tuple[str, ...] = ()
    timeout: Optional[float] = None
    rerun: bool = False


@dataclass(frozen=True)
class Claim:
    """That what changed from `baseline` to `tree` mends the reproduction.

    `suite_was_found` says that the suite in `options` is Inquest's guess and not the user's word.
    """

    reproduction: Reproduction
    baseline: str
    tree: str
    options: Options
    suite_was_found: bool = False


@dataclass(frozen=True)
class Excerpt:
    """The end of what the `red`, `green` or `revert` run printed."""

    name: str
    exit_code: int
    output: str


@dataclass(frozen=True)
class Spot:
    file: str
    line: int


@dataclass(frozen=True)
class Proof:
    """`observed`: red and then green were seen honestly, whether or not the fix could be taken out."""

    tree: str
    checks: tuple[Check, ...]
    fix_files: tuple[str, ...] = ()
    notes: tuple[Note, ...] = ()
    unneeded_hunks: tuple[Spot, ...] = ()
    excerpts: tuple[Excerpt, ...] = ()
    warnings: tuple[str, ...] = ()
    written: tuple[str, ...] = ()
    clean_runs: int = 0
    observed: bool = False

    @property
    def verdict(self) -> Verdict:
        return deciding(self.checks).allows

    @property
    def caveats(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(note.name for note in self.notes))
