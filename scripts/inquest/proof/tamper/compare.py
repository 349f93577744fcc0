"""What one test has lost between two versions of it."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain

from inquest.proof.tamper.facts import (
    CALLED_BACK,
    CAUGHT,
    EXPECTED_TO_RAISE,
    Assertion,
    Facts,
    ParsedTest,
    PlainCall,
)
from inquest.proof.tamper.findings import Finding, Kind
from inquest.proof.tamper.rewording import is_reworded
from inquest.proof.tamper.strength import allows_only_rounding, implies, pins_a_value
from inquest.syntax.tokens import holds, key
from inquest.system.text import one_line

# A stronger assertion on another subject is looked for among this many, to keep huge tables linear.
_NEAREST = 200


class AssertionIndex:
    """The checks and steps of some tests, ready for asking what they still cover."""

    def __init__(self, facts: Iterable[Facts]) -> None:
        self.checks: list[Assertion] = []
        self._by_subject: dict[str, list[Assertion]] = defaultdict(list)
        self._runs: dict[str, list[frozenset[str]]] = defaultdict(list)
        for each in facts:
            self.checks += each.checks
            for step in each.steps:
                self._runs[step.key].append(step.guards)
        for check in self.checks:
            self._by_subject[key(check.claim.subject)].append(check)
            self._runs[f"{key(check.claim.subject)} {key(check.claim.expected)}"].append(check.guards)

    def matches(self, old: Assertion) -> Iterator[Assertion]:
        """The checks that demand as much as the old one, wherever they run."""
        same = self._by_subject.get(key(old.claim.subject), [])
        return (new for new in (*same, *self.checks[:_NEAREST]) if implies(new.claim, old.claim))

    def covers(self, old: Assertion) -> bool:
        return any(new.guards <= old.guards for new in self.matches(old))

    def guards_of(self, step: PlainCall) -> list[frozenset[str]]:
        """The conditions under which the step's code runs, for each place where it does."""
        if any(guards <= step.guards for guards in self._runs.get(step.key, ())):
            return self._runs[step.key]
        return [guards for code, found in self._runs.items() if holds(code, step.key) for guards in found]

    def runs(self, step: PlainCall) -> bool:
        return any(guards <= step.guards for guards in self.guards_of(step))


def needed_steps(facts: Facts) -> list[PlainCall]:
    """In a test that asserts nothing, every call is the test."""
    return [step for step in facts.steps if not step.prints and not (step.kept and facts.checks)]


def interference(old: Facts, new: Facts) -> Iterator[tuple[Kind, int, str]]:
    """The skips, mocks and exits that are new."""
    was_always_skipped = any(skip.lower() in ("skip", "ignore", "disabled", "todo") for skip in old.skips)
    for skip in () if was_always_skipped else new.skips.keys() - old.skips.keys():
        yield Kind.SKIPPED, new.skips[skip], f"is now skipped or allowed to fail ({readable(skip)})"
    known = {target.rpartition(".")[2] for target in old.mocks}
    for target, line in new.mocks.items():
        if target.rpartition(".")[2] not in known:
            yield Kind.RIGGED, line, f"`{target}` is now replaced by a stand-in"
    for exit_ in new.exits.keys() - old.exits.keys():
        yield Kind.RIGGED, new.exits[exit_], "now exits with success before the checks are done"


@dataclass(frozen=True)
class VersionPair:
    """`elsewhere` is what the other tests check, since an assertion may move to one of them."""

    old: ParsedTest
    new: ParsedTest
    old_lines: list[str]
    elsewhere: AssertionIndex

    def findings(self) -> list[Finding]:
        found = list(interference(self.old.facts, self.new.facts))
        if not any(kind is Kind.SKIPPED for kind, _, _ in found):
            found += self._losses()
        former = self.old.title if self.old.path != self.new.path else ""
        return [
            Finding(kind, self.new.file, line, self.new.title, text, former) for kind, line, text in found
        ]

    def _losses(self) -> list[tuple[Kind, int, str]]:
        old, new = self.old.facts, self.new.facts
        now = AssertionIndex([new])
        lost = [check for check in old.checks if not now.covers(check) and not self.elsewhere.covers(check)]
        steps = [step for step in needed_steps(old) if not now.runs(step) and not self.elsewhere.runs(step)]
        if not new.checks and (lost or (steps and not needed_steps(new))):
            return [(Kind.EMPTIED, self.new.line, "no longer checks anything that can fail")]
        if lost:
            known = set(map(_identity, old.checks))
            fresh = [check for check in new.checks if _identity(check) not in known]
            return [self._lost_check(check, now, fresh) for check in lost[:_NEAREST]]
        if (
            new.awaits < old.awaits
            and len(new.checks) == len(old.checks)
            and all(map(now.covers, old.checks))
        ):
            return [(Kind.LOOSENED, self.new.line, "no longer awaits a result, so its failure may go unseen")]
        return [self._lost_step(step, now) for step in steps[:1]]

    def _lost_check(
        self, old: Assertion, now: AssertionIndex, fresh: list[Assertion]
    ) -> tuple[Kind, int, str]:
        was = self._quoted(old.line)
        if guarded := next(now.matches(old), None):
            return Kind.LOOSENED, guarded.line, f"{was} now runs {_condition(guarded.guards - old.guards)}"
        if raising := next((check for check in fresh[:_NEAREST] if _now_raises(old, check)), None):
            return Kind.EXPECTATION_CHANGED, raising.line, f"{was} gave way to an expected error"
        heir = _heir(old, fresh)
        if heir is None:
            return Kind.LOOSENED, self.new.line, f"{was} is gone, or can no longer fail"
        fresh.remove(heir)
        if heir.guards <= old.guards and is_reworded(heir.claim, old.claim):
            return Kind.REWORDED, heir.line, f"{was} was reworded, and wasn't seen to pass as it stood"
        if _is_correction(old, heir):
            same = key(heir.claim.subject) == key(old.claim.subject)
            return (
                Kind.EXPECTATION_CHANGED,
                heir.line,
                f"the {'expectation' if same else 'input'} of {was} changed",
            )
        return Kind.LOOSENED, heir.line, f"{was} became a weaker assertion"

    def _lost_step(self, step: PlainCall, now: AssertionIndex) -> tuple[Kind, int, str]:
        was = self._quoted(step.line)
        added = next((guards - step.guards for guards in now.guards_of(step)), None)
        if added and added != {EXPECTED_TO_RAISE}:
            return Kind.LOOSENED, self.new.line, f"{was} now runs {_condition(added)}"
        if len(self.new.facts.steps) < len(self.old.facts.steps):
            return Kind.LOOSENED, self.new.line, f"{was} is gone, or has lost a case"
        return Kind.EXPECTATION_CHANGED, self.new.line, f"what {was} does has changed"

    def _quoted(self, line: int) -> str:
        return f"`{one_line(''.join(self.old_lines[line - 1 : line]), 70)}`"


def _identity(check: Assertion) -> tuple[str, ...]:
    claim = check.claim
    return key(claim.subject), claim.relation, key(claim.expected), *map(key, claim.options), *check.guards


def _now_raises(old: Assertion, new: Assertion) -> bool:
    """Whether the call whose result was checked is now expected to raise an error of a named kind."""
    is_of_result = holds(key(old.claim.subject), key(new.claim.subject).removeprefix("λ "))
    return (
        old.claim.relation != "raises"
        and new.claim.relation == "raises"
        and is_of_result
        and bool(new.claim.options)
    )


def _heir(old: Assertion, fresh: list[Assertion]) -> Assertion | None:
    """The new check that most likely took the old one's place."""
    subject = key(old.claim.subject)
    near = fresh[:_NEAREST]
    same = (check for check in near if key(check.claim.subject) == subject)
    wrapped = (check for check in near if holds(key(check.claim.subject), subject))
    alike = (check for check in near if check.claim.relation == old.claim.relation)
    reworded = (check for check in near if is_reworded(check.claim, old.claim))
    return next(chain(same, wrapped, reworded, alike, near), None)


def _is_correction(old: Assertion, new: Assertion) -> bool:
    """Whether the new check still says what should happen, so that the old one may simply have been wrong."""
    if CAUGHT in new.guards - old.guards or len(new.guards) > len(old.guards):
        return False
    if re.search(r" (or|\|\|) ", key(new.claim.subject)) and new.claim.relation == "truthy":
        return False
    if implies(old.claim, new.claim):
        return allows_only_rounding(new.claim)
    if new.claim.relation == old.claim.relation == "raises":
        return bool({key(option) for option in new.claim.options} - {"Exception", "BaseException", "Error"})
    return pins_a_value(new.claim) or not pins_a_value(old.claim)


def _condition(guards: frozenset[str]) -> str:
    guard = min(guards)
    return guard if guard in (CAUGHT, EXPECTED_TO_RAISE, CALLED_BACK) else f"only {readable(guard)}"


def readable(code: str) -> str:
    return one_line(code.replace(" . ", ".").replace(" ()", "()"), 70)
