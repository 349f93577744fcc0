"""Which test after an edit is which test before it, through moves, renames and splits."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from inquest.proof.tamper.compare import AssertionIndex, interference, needed_steps
from inquest.proof.tamper.facts import ParsedTest
from inquest.proof.tamper.rewording import likeness
from inquest.syntax.tokens import key


@dataclass(frozen=True)
class Pair:
    """`new` is None for a test that is gone."""

    old: ParsedTest
    new: ParsedTest | None


def pair(before: Sequence[ParsedTest], after: Sequence[ParsedTest]) -> list[Pair]:
    """By place and name first, then by name alone, then by what the tests check, then by likeness."""
    by_place = {(test.file, test.path): test for test in after}
    kept = {old: by_place[old.file, old.path] for old in before if (old.file, old.path) in by_place}
    taken = set(kept.values())
    by_name, by_content = defaultdict(list), defaultdict(list)
    for test in after:
        if test not in taken:
            by_name[_name(test)].append(test)
        for mark in _marks(test):
            by_content[mark].append(test)
    pairs = []
    for old in before:
        alike = dict.fromkeys(test for mark in _marks(old) for test in by_content[mark][:20])
        new = kept.get(old) or _successor(old, by_name[_name(old)], list(alike), taken)
        pairs.append(Pair(old, new))
    spare = set(after).difference(item.new for item in pairs)
    return [item if item.new else _reworked(item.old, after, spare) for item in pairs]


def _reworked(old: ParsedTest, after: Sequence[ParsedTest], spare: set[ParsedTest]) -> Pair:
    """Renamed and edited at once. It takes its heir out of `spare`, so that one test never stands for two."""
    beside = islice((test for test in after if test in spare and test.file == old.file), 50)
    shares = {test: share for test in beside if (share := likeness(old, test))}
    new = max(shares, key=shares.__getitem__, default=None)
    spare.difference_update([new])
    return Pair(old, new)


def _name(test: ParsedTest) -> str:
    return re.sub(r"[\W_]", "", "".join(test.path[-1:]).lower())


def _marks(test: ParsedTest) -> list[str]:
    subjects = [key(check.claim.subject) for check in test.facts.checks]
    return list(dict.fromkeys(subjects or [step.key for step in needed_steps(test.facts)] or [""]))[:50]


def _successor(
    old: ParsedTest, namesakes: list[ParsedTest], alike: list[ParsedTest], taken: set[ParsedTest]
) -> ParsedTest | None:
    """A test that was there before is a successor only if it has taken on all of the old one's work."""
    shares = {new: _share(old, new) for new in (*namesakes[:20], *alike[:50])}
    fit = [new for new, share in shares.items() if new not in taken or share == 1]

    def rank(new: ParsedTest) -> tuple[object, ...]:
        is_clean = not any(interference(old.facts, new.facts))
        return shares[new], is_clean, new not in taken, new in namesakes, new.path == old.path

    return max(fit, key=rank, default=None)


def _share(old: ParsedTest, new: ParsedTest) -> float:
    evidence = AssertionIndex([new.facts])
    kept = [*map(evidence.covers, old.facts.checks), *map(evidence.runs, needed_steps(old.facts))]
    return sum(kept) / len(kept) if kept else 1
