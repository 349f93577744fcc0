"""A case's state, computed from its journal. Nothing here reads a file or the clock."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from enum import Enum
from functools import cached_property
from itertools import takewhile
from typing import TypeVar

from inquest.case import events
from inquest.case.challenges import Challenges
from inquest.case.events import Event, Goal, HypothesisStatus
from inquest.case.journal import JournalEntry
from inquest.system.records import with_masked_paths

EventType = TypeVar("EventType", bound=Event)

FAILED_VERDICTS = ("not_fixed", "regressed", "tampered")


class CaseStatus(str, Enum):
    INVESTIGATING = "investigating"
    AWAITING_USER = "awaiting_user"
    FIXING = "fixing"
    RESOLVED = "resolved"
    ABANDONED = "abandoned"


@dataclass(frozen=True)
class Hypothesis:
    id: str
    text: str
    score: float
    cost: float
    test: str
    expecting: str
    at: datetime
    status: HypothesisStatus = HypothesisStatus.OPEN
    evidence: str = ""


@dataclass(frozen=True)
class Decision:
    cycle: int
    asked: events.Asked
    answered: events.Answered


@dataclass(frozen=True)
class Case:
    """A case's journal entries, and all that follows from them. The first entry is always `Started`."""

    debug_id: str
    entries: tuple[JournalEntry, ...]

    def timed(self, kind: type[EventType]) -> Iterator[tuple[EventType, JournalEntry]]:
        return ((entry.event, entry) for entry in self.entries if isinstance(entry.event, kind))

    def all(self, kind: type[EventType]) -> list[EventType]:
        return [event for event, _ in self.timed(kind)]

    def last(self, kind: type[EventType]) -> EventType | None:
        return next((entry.event for entry in reversed(self.entries) if isinstance(entry.event, kind)), None)

    def latest_of(self, *kinds: type[Event]) -> Event | None:
        return next((entry.event for entry in reversed(self.entries) if isinstance(entry.event, kinds)), None)

    @cached_property
    def for_display(self) -> Case:
        """The case with its paths masked. Views show this one, and nothing is compared with it."""
        entries = (replace(entry, event=with_masked_paths(entry.event)) for entry in self.entries)
        return Case(self.debug_id, tuple(entries))

    @cached_property
    def started(self) -> events.Started:
        return next(self.timed(events.Started))[0]

    @property
    def created_at(self) -> datetime:
        return self.entries[0].at

    @property
    def updated_at(self) -> datetime:
        return max(self.created_at, self.entries[-1].at)

    @cached_property
    def bound(self) -> JournalEntry:
        """The entry that tied the case to its conversation: the start, or the latest resume."""
        return [self.entries[0], *(entry for _, entry in self.timed(events.Resumed))][-1]

    @property
    def session(self) -> str:
        """The conversation that the case belongs to, or "" for none."""
        return self.bound.session

    @cached_property
    def goal(self) -> Goal:
        return [self.started.goal, *(event.goal for event in self.all(events.Resumed) if event.goal)][-1]

    @cached_property
    def baseline_entry(self) -> JournalEntry:
        """The entry that took the baseline: the start, or a resume in a checkout that lacked one."""
        return [self.entries[0], *(entry for one, entry in self.timed(events.Resumed) if one.baseline)][-1]

    @property
    def baseline_as_taken(self) -> str:
        event = self.baseline_entry.event
        return event.baseline if isinstance(event, events.Resumed) else self.started.baseline

    @property
    def baseline(self) -> str:
        """The snapshot without the fix. It is "" for an imported case that nobody has resumed."""
        return self.moved(self.baseline_entry.event, self.baseline_as_taken)

    def baseline_before(self, event: Event) -> str:
        """The baseline as it stood when `event` was recorded."""
        earlier = takewhile(lambda entry: entry.event is not event, self.entries)
        return Case(self.debug_id, tuple(earlier)).baseline

    def moved(self, event: Event, tree: str) -> str:
        """A snapshot that `event` recorded, with the commits that git has brought in since."""
        for entry in reversed(self.entries):
            if entry.event is event:
                break
            if isinstance(entry.event, events.Moved):
                return entry.event.trees.get(tree, tree)
        return tree

    @cached_property
    def ending(self) -> events.Closed | events.Abandoned | None:
        for entry in reversed(self.entries):
            if isinstance(entry.event, (events.Closed, events.Abandoned)):
                return entry.event
            if isinstance(entry.event, events.Resumed) and entry.event.goal:
                break
        return None

    @property
    def is_open(self) -> bool:
        return self.ending is None

    @property
    def closed(self) -> events.Closed | None:
        return self.ending if isinstance(self.ending, events.Closed) else None

    @property
    def is_diagnosed(self) -> bool:
        return self.closed is not None and self.goal is Goal.DIAGNOSE

    @property
    def checkpoint(self) -> events.Asked | None:
        """The question that waits for the user."""
        latest = self.latest_of(events.Asked, events.Answered, events.Closed, events.Abandoned)
        return latest if isinstance(latest, events.Asked) else None

    @cached_property
    def status(self) -> CaseStatus:
        if self.ending:
            return CaseStatus.RESOLVED if self.closed else CaseStatus.ABANDONED
        if self.checkpoint:
            return CaseStatus.AWAITING_USER
        has_cause = self.with_status(HypothesisStatus.CONFIRMED) or self.last(events.Closed)
        has_tried = self.last(events.Verified) or any(
            d.answered.confirmed is not None for d in self.decisions
        )
        return (
            CaseStatus.FIXING
            if self.goal is Goal.FIX and (has_cause or has_tried)
            else CaseStatus.INVESTIGATING
        )

    @cached_property
    def hypotheses(self) -> dict[str, Hypothesis]:
        known: dict[str, Hypothesis] = {}
        for entry in self.entries:
            event = entry.event
            if isinstance(event, events.Proposed):
                known[event.id] = Hypothesis(**vars(event), at=entry.at)
            elif isinstance(event, events.Judged) and event.id in known:
                known[event.id] = replace(
                    known[event.id], status=event.fate, evidence=event.evidence, at=entry.at
                )
        return known

    @property
    def next_hypothesis_id(self) -> str:
        """One more than the highest id. Counting won't do, since a damaged line may have lost one."""
        return f"H{max((int(name[1:]) for name in self.hypotheses if name[1:].isdecimal()), default=0) + 1}"

    def with_status(self, status: HypothesisStatus) -> list[Hypothesis]:
        return [hypothesis for hypothesis in self.hypotheses.values() if hypothesis.status is status]

    @property
    def ranking(self) -> list[Hypothesis]:
        """The open hypotheses by likelihood over cost."""
        return sorted(self.with_status(HypothesisStatus.OPEN), key=lambda one: -one.score / max(one.cost, 1))

    @cached_property
    def reproduction(self) -> events.Reproduced | None:
        """The latest command that was seen to fail. One that didn't fail replaces nothing."""
        return next((event for event in reversed(self.all(events.Reproduced)) if event.reproduced), None)

    @cached_property
    def proof(self) -> events.Verified | None:
        """The latest proof, unless the reproduction was replaced after it."""
        for entry in reversed(self.entries):
            if isinstance(entry.event, events.Verified):
                return entry.event
            if entry.event is self.reproduction:
                break
        return None

    def proof_behind(self, assurance: events.Assurance) -> events.Verified | None:
        """The proof, where the assurance rests on it."""
        return self.proof if assurance in (events.Assurance.PROVED, events.Assurance.OBSERVED) else None

    @cached_property
    def challenges(self) -> Challenges:
        return Challenges.of(entry.event for entry in self.entries)

    def known_gaps(self, closed: events.Closed | None = None) -> tuple[str, ...]:
        """What is known to be still wrong: counterexamples that were not mended, and what `close` was told.

        `closed` is a closing that is not recorded yet.
        """
        closings = [*self.all(events.Closed), *filter(None, [closed])]
        told = (gap for closing in closings[-1:] for gap in closing.known_gaps)
        return (*(one.text for one in self.challenges.standing), *self.challenges.dismissed, *told)

    def caveats(self, proof: events.Verified | None, closed: events.Closed | None = None) -> tuple[str, ...]:
        """The proof's caveats, with `known_gap` as it stands now."""
        names = tuple(name for name in (proof.caveats if proof else ()) if name != "known_gap")
        return (*names, "known_gap") if self.known_gaps(closed) else names

    @property
    def awaits_challenge(self) -> bool:
        """Whether the fix should be challenged, and nobody has looked at it yet."""
        return self.started.specialist and not self.latest_of(events.Challenged, events.Reviewed)

    @cached_property
    def passes(self) -> int:
        """The number of failed attempts at a fix: the different trees that `verify` has turned down."""
        seen = {self.baseline_as_taken}
        count = 0
        for entry in self.entries:
            event = entry.event
            if isinstance(event, events.Verified) and event.verdict in FAILED_VERDICTS:
                count += event.tree not in seen
                seen.add(event.tree)
            elif isinstance(event, events.Reproduced) and event.reproduced:
                seen.add(event.tree)
            elif isinstance(event, events.Moved):
                seen.update(new for old, new in event.trees.items() if old in seen)
        return count

    @cached_property
    def decisions(self) -> list[Decision]:
        decisions, cycle, asked = [], 0, None
        for entry in self.entries:
            cycle += isinstance(entry.event, events.CycleBegan)
            if isinstance(entry.event, events.Asked):
                asked = entry.event
            elif isinstance(entry.event, events.Answered) and asked:
                decisions.append(Decision(cycle, asked, entry.event))
        return decisions

    @property
    def confirmation(self) -> Decision | None:
        """The latest `human-verify` checkpoint, if the user confirmed it."""
        checks = [d for d in self.decisions if d.asked.type is events.CheckpointType.VERIFY]
        return checks[-1] if checks and checks[-1].answered.confirmed else None

    @property
    def cycle(self) -> int:
        return len(self.all(events.CycleBegan))

    @property
    def max_cycles(self) -> int:
        raised = [event.max_cycles for event in self.all(events.Resumed) if event.max_cycles]
        return [self.started.max_cycles, *raised][-1]

    @property
    def in_cycle(self) -> bool:
        """Whether a debugger subagent is working on the case."""
        return isinstance(self.latest_of(events.CycleBegan, events.CycleEnded), events.CycleBegan)

    @property
    def out_of_cycles(self) -> bool:
        return self.cycle >= self.max_cycles

    @property
    def category(self) -> str:
        """The error's class: what a step said, else what the error's text suggests."""
        found = [*self.all(events.Diagnosed), *self.all(events.Step)]
        return next(filter(None, (getattr(event, "category", "") for event in reversed(found))), "")
