"""What goes into a proof, and what comes out of it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum
from typing import Optional

from inquest.execution.costs import Measure
from inquest.execution.signature import Signature
from inquest.execution.workspace import RunSpec
from inquest.proof.edits import RoleOverrides
from inquest.system.commands import TIMEOUT, Command

CHECKS = ("red", "green", "revert", "suite", "tamper", "leftovers")
SUITE_STAGE = "Running the suite"


@dataclass(frozen=True)
class Reproduction(RunSpec):
    """A command that shows the bug. With `hang`, a timeout is the bug. `once` marks side effects.

    With `measure`, it exits 0 on both sides, and the bug is its time or its peak memory.
    """

    hang: bool = False
    once: bool = False


@dataclass(frozen=True)
class Red:
    """A record that the reproduction failed on `tree`, in `failures` of `runs` runs.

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
    """The flags of `verify` and `prove`. Paths are relative to the project's root."""

    suite: Optional[Command] = None
    no_suite: str = ""
    runs: int = 1
    only: tuple[str, ...] = ()
    test_was_wrong: str = ""
    tests: tuple[str, ...] = ()
    timeout: Optional[float] = None
    rerun: bool = False

    @property
    def names_suite(self) -> bool:
        """Whether the flags say which suite to run, or to run none."""
        return bool(self.suite or self.no_suite)


class ChallengeResult(Enum):
    HOLDS = "holds"
    REGRESSION = "regression"
    INCOMPLETE = "incomplete"
    INVALID = "invalid"


@dataclass(frozen=True)
class Challenge:
    """A challenge that a case has recorded, for the proof to run again. `stands` if it failed last time.

    `tests` failed then, and `test_files` are run as they were in `tree`. `edited_scripts` maps each of its
    scripts that has since changed to a copy of the original.
    """

    id: str
    claim: str
    spec: Reproduction
    stands: bool
    fails_without_fix: bool
    tree: str = ""
    tests: tuple[str, ...] = ()
    test_files: tuple[str, ...] = ()
    edited_scripts: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Claim:
    """The claim that the changes from `baseline` to `tree` fix the reproduction.

    `red` is the failure that a case recorded earlier. Without it, the proof has to see the failure itself.
    `suite_was_found` says that Inquest, not the user, chose the suite in `options`, or found none.
    `suite_budget` is the most seconds to spend on one run of a suite, with 0 for no limit.
    """

    reproduction: Reproduction
    baseline: str
    tree: str
    options: Options = field(default_factory=Options)
    red: Optional[Red] = None
    suite_was_found: bool = False
    roles: RoleOverrides = field(default_factory=RoleOverrides)
    challenges: tuple[Challenge, ...] = ()
    known_gaps: tuple[str, ...] = ()
    suite_budget: float = 0.0

    @property
    def suite(self) -> RunSpec | None:
        return self.suite_spec(self.options.suite) if self.options.suite else None

    def suite_spec(self, command: Command) -> RunSpec:
        timeout = self.options.timeout or max(TIMEOUT, self.reproduction.timeout)
        return RunSpec(command, timeout, build=self.reproduction.build)


class Verdict(Enum):
    """A proof's answer. Where several apply, the first in this order wins."""

    RUNNING = "running"
    TAMPERED = "tampered"
    NOT_FIXED = "not_fixed"
    NOT_REPRODUCED = "not_reproduced"
    REGRESSED = "regressed"
    INCONCLUSIVE = "inconclusive"
    TEST_CORRECTED = "test_corrected"
    PROVED = "proved"

    @property
    def holds(self) -> bool:
        return self in (Verdict.TEST_CORRECTED, Verdict.PROVED)


class CheckStatus(Enum):
    PASS = "pass"
    FAIL = "fail"
    WARN = "warn"
    SKIPPED = "skipped"


@dataclass(frozen=True)
class Caveat:
    """A reason to trust the verdict less. `name` is part of the command's contract."""

    name: str
    detail: str
    file: Optional[str] = None
    line: Optional[int] = None


@dataclass(frozen=True)
class Check:
    """The result of one of the six checks.

    `allows` is the best verdict that it leaves possible, and `advice` says how to get past it.
    `blames_tests` says that something other than a fix, such as an edited test, made the reproduction pass.
    `tests_to_declare` are those that `--test-was-wrong` would have to name to get past it.
    """

    name: str
    status: CheckStatus
    detail: str
    allows: Verdict = Verdict.PROVED
    advice: str = ""
    caveats: tuple[Caveat, ...] = ()
    blames_tests: bool = False
    tests_to_declare: tuple[str, ...] = ()


def passed(name: str, detail: str) -> Check:
    return Check(name, CheckStatus.PASS, detail)


def warned(name: str, detail: str) -> Check:
    return Check(name, CheckStatus.WARN, detail)


def failed(name: str, verdict: Verdict, detail: str, advice: str) -> Check:
    return Check(name, CheckStatus.FAIL, detail, verdict, advice)


def skipped(name: str, detail: str, allows: Verdict = Verdict.PROVED, advice: str = "") -> Check:
    return Check(name, CheckStatus.SKIPPED, detail, allows, advice)


def all_six(checks: Iterable[Check | None]) -> tuple[Check, ...]:
    """The checks in their order. One that is missing is filled in as skipped, and prevents a proof."""
    made = {check.name: check for check in checks if check}
    not_run = "Not run: the verdict was already decided."
    return tuple(made.get(name) or skipped(name, not_run, Verdict.INCONCLUSIVE) for name in CHECKS)


def deciding_check(checks: Iterable[Check | None]) -> Check:
    """The check whose verdict applies first. Among equals, one that failed, then one that has advice."""
    order = list(Verdict)
    return min(
        all_six(checks),
        key=lambda check: (order.index(check.allows), check.status is not CheckStatus.FAIL, not check.advice),
    )


@dataclass(frozen=True)
class Excerpt:
    """The end of what the `red`, `green` or `revert` run printed, and its page as a JPEG in base64."""

    name: str
    exit_code: int
    output: str
    picture: str = ""


@dataclass(frozen=True)
class SourceLine:
    file: str
    line: int


@dataclass(frozen=True)
class ChallengeRerun:
    """What a challenge came to when a proof ran it again, and how it failed."""

    result: ChallengeResult
    failure: str = ""


@dataclass(frozen=True)
class Proof:
    """The six checks of a claim about `tree`, and what else the runs showed.

    `written` are the files that the runs themselves wrote. `observed` says that the reproduction was seen to
    fail and then to pass with no weakened test, even if the fix could not be taken out again.
    """

    tree: str
    checks: tuple[Check, ...]
    fix_files: tuple[str, ...] = ()
    caveats: tuple[Caveat, ...] = ()
    unneeded_hunks: tuple[SourceLine, ...] = ()
    excerpts: tuple[Excerpt, ...] = ()
    warnings: tuple[str, ...] = ()
    written: tuple[str, ...] = ()
    clean_runs: int = 0
    observed: bool = False
    challenges: dict[str, ChallengeRerun] = field(default_factory=dict)
    measure: Optional[Measure] = None

    @property
    def verdict(self) -> Verdict:
        return deciding_check(self.checks).allows

    @property
    def caveat_names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(caveat.name for caveat in self.caveats))
