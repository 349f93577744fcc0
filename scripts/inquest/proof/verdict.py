"""The six checks, and the verdict that follows from them."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum
from typing import Optional

CHECKS = ("red", "green", "revert", "suite", "tamper", "leftovers")


class Status(Enum):
    PASS = "pass"
    FAIL = "fail"
    WARN = "warn"
    SKIPPED = "skipped"


class Verdict(Enum):
    """In the order in which they apply."""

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


@dataclass(frozen=True)
class Check:
    """`allows` is the best verdict that this check leaves possible, and `advice` the way past it."""

    name: str
    status: Status
    detail: str
    allows: Verdict = Verdict.PROVED
    advice: str = ""


@dataclass(frozen=True)
class Note:
    """A caveat: its name in the contract, and where it comes from."""

    name: str
    detail: str
    file: Optional[str] = None
    line: Optional[int] = None


def passed(name: str, detail: str) -> Check:
    return Check(name, Status.PASS, detail)


def warned(name: str, detail: str) -> Check:
    return Check(name, Status.WARN, detail)


def failed(name: str, verdict: Verdict, detail: str, advice: str) -> Check:
    return Check(name, Status.FAIL, detail, verdict, advice)


def skipped(name: str, detail: str, allows: Verdict = Verdict.PROVED, advice: str = "") -> Check:
    return Check(name, Status.SKIPPED, detail, allows, advice)


def all_six(checks: Iterable[Check]) -> tuple[Check, ...]:
    """In their order. One that was never reached can't count toward a proof."""
    made = {check.name: check for check in checks}
    unreached = "Not run: the verdict was already decided."
    return tuple(made.get(name) or skipped(name, unreached, Verdict.INCONCLUSIVE) for name in CHECKS)


def deciding(checks: Iterable[Check]) -> Check:
    """The check whose verdict applies first. Among equals, one that failed says the most."""
    order = list(Verdict)
    return min(
        all_six(checks),
        key=lambda check: (order.index(check.allows), check.status is not Status.FAIL, not check.advice),
    )


def verdict_of(checks: Iterable[Check]) -> Verdict:
    return deciding(checks).allows
