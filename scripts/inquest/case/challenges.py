"""A case's challenges: where each stands, and what they leave covered or uncovered."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum

from inquest.case import events
from inquest.system.text import one_line

_COUNTEREXAMPLES = ("regression", "incomplete")


class ChallengeStatus(str, Enum):
    HELD = "held"  # It has never failed with the fix.
    STANDING = "standing"
    MENDED = "mended"
    DISMISSED = "dismissed"
    OUTDATED = "outdated"  # It passed once, but its script has changed, so later fixes weren't tried on it.


@dataclass(frozen=True)
class ChallengeState:
    """A challenge as of its latest run. `why` is the reason that it was dismissed."""

    latest: events.Challenged
    status: ChallengeStatus
    why: str = ""

    @property
    def text(self) -> str:
        remark = {
            ChallengeStatus.STANDING: f" ({self.latest.result}, not mended)",
            ChallengeStatus.MENDED: " (failed at first, and was mended)",
            ChallengeStatus.DISMISSED: f" ({self.latest.result}, dismissed: {one_line(self.why, 300)})",
        }
        return f"{self.latest.id} {one_line(self.latest.claim, 300)}{remark.get(self.status, '')}"


@dataclass(frozen=True)
class Challenges:
    """Every challenge by its id, in the order that they were made."""

    by_id: dict[str, ChallengeState]

    @classmethod
    def of(cls, history: Iterable[events.Event]) -> Challenges:
        known: dict[str, ChallengeState] = {}
        for event in history:
            if isinstance(event, events.Challenged):
                known[event.id] = _after_run(known.get(event.id), event)
            elif isinstance(event, events.Dismissed) and event.id in known:
                known[event.id] = ChallengeState(known[event.id].latest, ChallengeStatus.DISMISSED, event.why)
        return cls(known)

    def with_status(self, *statuses: ChallengeStatus) -> list[ChallengeState]:
        return [one for one in self.by_id.values() if one.status in statuses]

    @property
    def standing(self) -> list[ChallengeState]:
        return self.with_status(ChallengeStatus.STANDING)

    @property
    def held(self) -> tuple[str, ...]:
        """A line for each challenge that the fix passes."""
        return tuple(one.text for one in self.with_status(ChallengeStatus.HELD, ChallengeStatus.MENDED))

    @property
    def dismissed(self) -> tuple[str, ...]:
        return tuple(one.text for one in self.with_status(ChallengeStatus.DISMISSED))

    @property
    def scripts(self) -> tuple[str, ...]:
        return tuple(path for one in self.by_id.values() for path in one.latest.own_files)

    @property
    def next_id(self) -> str:
        return f"C{max((int(name[1:]) for name in self.by_id if name[1:].isdecimal()), default=0) + 1}"


def _after_run(before: ChallengeState | None, event: events.Challenged) -> ChallengeState:
    was = before.status if before else ChallengeStatus.HELD
    if event.result in _COUNTEREXAMPLES:
        if before and was is ChallengeStatus.DISMISSED:
            return ChallengeState(event, was, before.why)
        return ChallengeState(event, ChallengeStatus.STANDING)
    if event.result != "holds":
        return ChallengeState(event, ChallengeStatus.OUTDATED)
    never_failed = was in (ChallengeStatus.HELD, ChallengeStatus.OUTDATED)
    return ChallengeState(event, ChallengeStatus.HELD if never_failed else ChallengeStatus.MENDED)
