"""Compares the tests of the edited files before and after, following them through moves and renames."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from inquest.execution.roles import Role, role_of
from inquest.proof.edits import Edit
from inquest.proof.tamper.findings import Finding, FindingKind, Move, became, quoted
from inquest.proof.tamper.outline import Item, Outline, outlines_of
from inquest.proof.tamper.strength import implies, is_weaker
from inquest.syntax.statements import DefinitionKind
from inquest.syntax.tokens import all_tokens, calls, find, holds, key, text_at

# A lost item is compared with this many new ones at most, to keep huge tables linear.
_MOST_CANDIDATES = 200
# A renamed test that shares this much of its words with a new one is that test. Short ones do so by chance.
_LEAST_LIKENESS = 0.7
_FEWEST_WORDS = 7
_DECIDES_RESULTS = re.compile(
    r"assert(Equal|True|Raises|In)|pytest_(\w*collect|runtest|pyfunc|sessionfinish|cmdline)|load_tests|TestMain"
)


class OutlineComparison:
    """`edits` are files in a language that is parsed. All but `test_code` are source with tests in it."""

    def __init__(self, edits: Sequence[Edit], test_code: Sequence[str]) -> None:
        self._old_lines = {edit.path: edit.old_text.split("\n") for edit in edits}
        self._new_lines = {edit.path: edit.new_text.split("\n") for edit in edits}
        self._old = [
            one for edit in edits for one in _outlines(edit.path, edit.old_text, edit.path in test_code)
        ]
        self._new = [
            one for edit in edits for one in _outlines(edit.path, edit.new_text, edit.path in test_code)
        ]
        before = {(one.file, one.path): one for one in self._old}
        called = {word for one in self._new for word in one.words}
        # What was added anywhere, and runs. A lost item that is found here has only moved.
        added = [
            item
            for one in self._new
            if not one.skips and _can_run(one, called)
            for item in _unmatched(one.items, getattr(before.get((one.file, one.path)), "items", []))
        ]
        self._added_keys = {item.key for item in added}
        self._added_words = {word for item in added for word in item.words}
        self._successors = _successors(self._old, self._new)

    def moves(self) -> Iterator[Move]:
        tests = [new for new in self._new if new.is_test]
        for old in (old for old in self._old if old.is_test):
            new = self._successors.get(old)
            if new is None and all(map(self._is_elsewhere, old.items)):
                new = max(tests, key=lambda test: len(test.words & old.words), default=None)
            if new:
                yield Move(old.file, old.title, new.file, new.title)

    def findings(self) -> Iterator[Finding]:
        for old in self._old:
            if new := self._successors.get(old):
                former = old.title if old.title != new.title else ""
                for kind, line, detail in (*_skips_and_mocks(old, new), *self._differences(old, new)):
                    yield Finding(kind, new.file, line, new.title, detail, former)
                values = {word for word in old.words if not word.isidentifier()}
                if old.path[-1:] != new.path[-1:] and (
                    lost := sorted(values - new.words - self._added_words)
                ):
                    detail = f"took the place of {old.path[-1]}, and doesn't try {quoted(', '.join(lost))}"
                    yield Finding(FindingKind.LOOSENED, new.file, new.line, new.title, detail, former)
            elif old.is_test and old.items and not all(map(self._is_elsewhere, old.items)):
                checks = [item for item in old.items if item.is_check] or old.items
                detail = f"was deleted, with {quoted(_source(checks[0], self._old_lines[old.file]))}"
                yield Finding(FindingKind.GONE, old.file, old.line, old.title, detail)
        yield from self._new_set_up()

    def _new_set_up(self) -> Iterator[Finding]:
        """The skips and mocks of new hooks in old suites, and of new support files."""
        suites = {(old.file, old.path) for old in self._old}
        known = {mock: 0 for old in self._old for mock in old.mocks}
        for new in set(self._new).difference(self._successors.values()):
            if new.path and _DECIDES_RESULTS.match(new.path[-1]):
                yield Finding(
                    FindingKind.CHANGED,
                    new.file,
                    new.line,
                    "",
                    f"the new `{new.path[-1]}` can decide results",
                )
            runs_unasked = new.kind is DefinitionKind.HOOK or not new.path
            if runs_unasked and ((new.file, new.path[:-1]) in suites or role_of(new.file) is Role.SUPPORT):
                for kind, line, detail in _skips_and_mocks(replace(new, skips={}, mocks=known), new):
                    yield Finding(kind, new.file, line, "", detail)

    def _is_elsewhere(self, item: Item) -> bool:
        """Whether added code has the item, or all of its values, as when tests are merged into a table."""
        values = [word for word in item.words if not word.isidentifier()]
        called = (
            [name.rpartition(".")[2] for name, _ in calls(item.predicate.subject)] if item.predicate else []
        )
        return item.key in self._added_keys or (bool(values) and self._added_words >= {*values, *called})

    def _differences(self, old: Outline, new: Outline) -> Iterator[tuple[FindingKind, int, str]]:
        lost, fresh = _unmatched(old.items, new.items), _unmatched(new.items, old.items)[:_MOST_CANDIDATES]
        spare = list(fresh)
        asserts_nothing = old.is_test and not any(item.is_check for item in old.items)
        for item in lost[:_MOST_CANDIDATES]:
            if any(_covers(other, item, is_shared=not old.is_test) for other in fresh):
                continue
            was = _source(item, self._old_lines[old.file])
            heir = _heir(item, fresh, spare)
            if heir and heir.key == item.key:
                kind = FindingKind.LOOSENED if item.is_check else FindingKind.CHANGED
                yield kind, heir.line, f"{quoted(was)} may now be passed over, or its failure hidden"
            elif item.key in self._added_keys:
                continue
            elif heir:
                spare = [other for other in spare if other is not heir]
                change = became(was, _source(heir, self._new_lines[new.file]))
                if heir.predicate and item.predicate and is_weaker(heir.predicate, item.predicate):
                    yield FindingKind.LOOSENED, heir.line, f"{change}, which demands less"
                else:
                    yield FindingKind.CHANGED, heir.line, change
            elif not (item.is_check or (asserts_nothing and not new.items)) or self._is_elsewhere(item):
                yield FindingKind.CHANGED, new.line, f"{quoted(was)} was removed or rewritten"
            else:
                is_replaced = any(other.is_check for other in fresh)
                yield (
                    FindingKind.LOOSENED if is_replaced else FindingKind.GONE,
                    new.line,
                    f"{quoted(was)} is gone",
                )
        for item in _inserted(old, new, spare):
            detail = f"{quoted(_source(item, self._new_lines[new.file]))} now runs before the old assertions"
            yield FindingKind.CHANGED, item.line, detail


def _outlines(path: str, text: str, is_test_code: bool) -> list[Outline]:
    """Of a source file, only its tests. A function there that asserts nothing is only named like one."""
    found = outlines_of(path, text) if text else []
    if is_test_code:
        return found
    return [
        one for one in found if one.is_test and (path.endswith(".rs") or any(i.is_check for i in one.items))
    ]


def _can_run(outline: Outline, called: set[str]) -> bool:
    if outline.kind is DefinitionKind.FUNCTION:
        return outline.path[-1] in called
    return not (outline.is_test and role_of(outline.file) is Role.SUPPORT)


def _unmatched(items: Sequence[Item], others: Sequence[Item]) -> list[Item]:
    """The items that `others` don't have as often and under as many guards."""
    available = Counter((other.key, other.guards) for other in others)
    unmatched = []
    for item in items:
        available[item.key, item.guards] -= 1
        if available[item.key, item.guards] < 0:
            unmatched.append(item)
    return unmatched


def _covers(new: Item, old: Item, is_shared: bool) -> bool:
    """Whether the new item does all that the old one did. Shared data may gain entries."""
    if new.guards > old.guards:
        return False
    if new.predicate and old.predicate:
        return implies(new.predicate, old.predicate)
    remaining = iter(new.words)
    has_grown = is_shared and not old.is_check and all(word in remaining for word in old.words)
    return new.key == old.key or has_grown


def _heir(old: Item, fresh: Sequence[Item], spare: Sequence[Item]) -> Item | None:
    """The new item that took the old one's place. Only one about the same subject may stand for several."""

    def is_about_the_same(new: Item) -> bool:
        subjects = [key(item.predicate.subject) for item in (old, new) if item.predicate]
        return len(subjects) == 2 and (holds(*subjects) or holds(*reversed(subjects)))

    def rank(new: Item) -> tuple[bool, bool, int]:
        return new.key == old.key, is_about_the_same(new), len(set(new.words).intersection(old.words))

    candidates = [*(new for new in spare if new.is_check == old.is_check), *filter(is_about_the_same, fresh)]
    return max(candidates, key=rank, default=None)


def _inserted(old: Outline, new: Outline, spare: Sequence[Item]) -> Iterator[Item]:
    """New statements that can change what the old assertions see: calls, and assignments to old names."""
    kept = {item.key for item in old.items}
    last = max((item.line for item in new.items if item.key in kept), default=0)
    for item in spare:
        is_assignment = find(item.code, ("=",)) > 0
        overwrites = is_assignment and text_at(item.code, 0) in old.words
        if not item.is_check and (overwrites or not is_assignment) and item.line < last:
            yield item


def _skips_and_mocks(old: Outline, new: Outline) -> Iterator[tuple[FindingKind, int, str]]:
    # A suite's skips are reported for each of its tests.
    if new.kind in (DefinitionKind.TEST, DefinitionKind.HOOK):
        for skip, line in new.skips.items():
            if not any(_is_as_wide(former, skip) for former in old.skips):
                spelled = skip.replace(" . ", ".").replace(" ()", "()")
                yield FindingKind.SKIPPED, line, f"is now skipped or allowed to fail ({quoted(spelled)})"
    known = {target.rpartition(".")[2] for target in old.mocks}
    for target, line in new.mocks.items():
        if target.rpartition(".")[2] not in known:
            yield FindingKind.LOOSENED, line, f"{quoted(target)} is now replaced by a mock"


def _is_as_wide(old: str, new: str) -> bool:
    """Whether the old skip applied wherever the new one does. Each is a name, then its condition if any."""
    was, now = (set(re.split(r" (?:or|\|\|) ", skip.partition(" ")[2])) for skip in (old, new))
    return was == {""} or all(any(_terms(wide) <= _terms(case) for wide in was) for case in now)


def _terms(condition: str) -> set[str]:
    return set(re.split(r" (?:and|&&) ", condition))


def _successors(before: Sequence[Outline], after: Sequence[Outline]) -> dict[Outline, Outline]:
    """Each old outline's new version: by its place, then by its name, then by its content."""
    by_place = {(new.file, new.path, new.is_test): new for new in after}
    found = {old: new for old in before if (new := by_place.get((old.file, old.path, old.is_test)))}
    taken = set(found.values())
    spare = dict.fromkeys(new for new in after if new.path and new not in taken)
    old_slots, new_slots = _slots(before, found), _slots(after, {new: new for new in taken})
    for is_match in (
        lambda old, new: old.path[-1:] == new.path[-1:],
        lambda old, new: old.is_test and _likeness(old, new) >= _LEAST_LIKENESS,
        lambda old, new: old.is_test and old_slots[old] == new_slots[new] and _called(old) & _called(new),
    ):
        for old in (old for old in before if old not in found):
            fit = [new for new in spare if _is_collected_alike(old, new) and is_match(old, new)]
            if fit:
                found[old] = max(fit[:_MOST_CANDIDATES], key=lambda new: len(old.words & new.words))
                del spare[found[old]]
    return found


def _slots(outlines: Sequence[Outline], kept: Mapping[Outline, Outline]) -> dict[Outline, object]:
    """Where each outline stands: its file, and the last test before it that both versions have."""
    slots: dict[Outline, object] = {}
    last: dict[str, Outline] = {}
    for outline in outlines:
        slots[outline] = outline.file, last.get(outline.file)
        if outline in kept and outline.is_test:
            last[outline.file] = kept[outline]
    return slots


def _is_collected_alike(old: Outline, new: Outline) -> bool:
    is_shelved = role_of(old.file) is Role.TEST and role_of(new.file) is Role.SUPPORT
    return old.is_test == new.is_test and not (old.is_test and is_shelved)


def _likeness(old: Outline, new: Outline) -> float:
    """The share of the old test's words that the new one has. For a short test it is all or nothing."""
    share = len(old.words & new.words) / len(old.words) if old.words else 0
    return share if share == 1 or len(old.words) >= _FEWEST_WORDS else 0


def _called(test: Outline) -> set[str]:
    subjects = (item.predicate.subject if item.predicate else item.code for item in test.items)
    return {name for code in subjects for name, _ in calls(code)}


def _source(item: Item, lines: Sequence[str]) -> str:
    """The item as it is written. A row that shares its line with others is given alone."""
    if item.is_row:
        return re.sub(r" (?=[,.:])|(?<=\.) ", "", item.key)
    last = max([item.line, *(token.line for token in all_tokens(item.code))])
    return " ".join(lines[item.line - 1 : min(last, item.line + 500)])
