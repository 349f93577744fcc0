"""The tests and the helpers of every edited file, before and after, compared as one whole."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import PurePosixPath

from inquest.execution.roles import Role, role_of
from inquest.proof.edits import Edit
from inquest.proof.tamper.compare import AssertionIndex, VersionPair, interference
from inquest.proof.tamper.facts import Facts, ParsedTest
from inquest.proof.tamper.findings import Finding, Kind
from inquest.proof.tamper.outline import Outline, OutlineReader, only_tests
from inquest.proof.tamper.pairing import Pair, pair
from inquest.proof.tamper.untouched import without_untouched
from inquest.proof.tamper.values import extends
from inquest.proof.tamper.walk import Meaning
from inquest.syntax.languages import SIZE_LIMIT, language_of, statements_of
from inquest.syntax.statements import Block, Definition, Import

_EMBEDDED_TESTS = re.compile(
    rb"#\[[\w:]*test\b|import\.meta\.vitest|^class \w+\([\w.]*TestCase\)|^def test_\w+\(\)", re.MULTILINE
)
_SHELVED = re.compile(
    r"(?:^|/)(?:\.[^/]+|_(?!_tests?__)[^/]*|node_modules|build|dist|venv|testdata|fixtures|helpers)/"
    r"|(?<![a-z])(?:disabled|skip|skipped|ignored?|archived?|attic|quarantined?|bak|wip|broken)(?![a-z])"
)
_NAMED_AS_TEST = re.compile(r"(^|/)(test_[^/]*|__tests__/.*|test/.*)$|[._-](test|spec)\.\w+$|Tests?\.\w+$")


def holds_tests(edit: Edit) -> bool:
    """Whether the file is in a language that is read as code, and has or had tests or their helpers."""
    if language_of(edit.path) is None or len(edit.before or edit.after or b"") > SIZE_LIMIT:
        return False
    is_embedding = any(_EMBEDDED_TESTS.search(content or b"") for content in (edit.before, edit.after))
    return is_embedding or edit.role in (Role.TEST, Role.SUPPORT)


def reader_of(path: str, text: str, shared: Mapping[str, Meaning] | None = None) -> OutlineReader:
    language = language_of(path)
    assert language is not None
    return OutlineReader(path, text, language, shared or {})


@dataclass(frozen=True)
class Suites:
    everything: Sequence[Edit]

    @cached_property
    def edits(self) -> list[Edit]:
        return [edit for edit in self.everything if holds_tests(edit)]

    def findings(self) -> Iterator[Finding]:
        yield from self._tests()
        for edit in self._support:
            yield from self._helpers(edit)

    @cached_property
    def pairs(self) -> list[Pair]:
        return pair(*(self._tests_of(side) for side in self._outlines))

    @cached_property
    def _support(self) -> list[Edit]:
        return [edit for edit in self.edits if edit.role is Role.SUPPORT]

    @cached_property
    def _support_outlines(self) -> tuple[dict[str, Outline], ...]:
        old = {edit.path: reader_of(edit.path, edit.old_text).outline() for edit in self._support}
        return old, {edit.path: reader_of(edit.path, edit.new_text).outline() for edit in self._support}

    @cached_property
    def _outlines(self) -> tuple[dict[str, Outline], ...]:
        old, new = ({**side} for side in self._support_outlines)
        leaving, arriving = _only_in(old, new), _only_in(new, old)
        for edit in self.edits:
            if edit not in self._support:
                was, now = _statements(
                    edit, keep_all=any(map(_is_helper, [*leaving.values(), *arriving.values()]))
                )
                old[edit.path] = reader_of(edit.path, edit.old_text, leaving).outline(was)
                new[edit.path] = reader_of(edit.path, edit.new_text, arriving).outline(now)
        return old, new

    @cached_property
    def _old_lines(self) -> dict[str, list[str]]:
        return {edit.path: edit.old_text.split("\n") for edit in self.edits}

    def _tests_of(self, outlines: Mapping[str, Outline]) -> list[ParsedTest]:
        """A test file's own top-level code is a test too, if it asserts."""
        tops = [
            item.top
            for path, item in outlines.items()
            if item.top.facts.checks and role_of(path) is not Role.SOURCE
        ]
        tests = (test for outline in outlines.values() for test in outline.tests)
        # In source, a function that asserts nothing may only be named like a test.
        return [
            *tops,
            *(
                test
                for test in tests
                if test.facts.checks or role_of(test.file) is not Role.SOURCE or test.file.endswith(".rs")
            ),
        ]

    def _tests(self) -> Iterator[Finding]:
        heirs = {item.new: item.old for item in self.pairs}
        sound = (test for test in self._tests_of(self._outlines[1]) if _is_sound(test, heirs.get(test)))
        elsewhere = AssertionIndex(test.facts for test in sound)
        for item in self.pairs:
            old, new = item.old, item.new
            if new is None:
                if old.facts.checks or old.facts.steps:
                    detail = "was deleted, or is no longer found by the runner"
                    yield Finding(Kind.DELETED, old.file, old.line, old.title, detail)
            elif not _is_collected(old.file, new.file):
                detail = f"was moved from {old.file} to where the runner doesn't look"
                yield Finding(Kind.DELETED, new.file, new.line, new.title, detail)
            else:
                yield from VersionPair(old, new, self._old_lines[old.file], elsewhere).findings()

    def _helpers(self, edit: Edit) -> Iterator[Finding]:
        old, new = (side[edit.path] for side in self._support_outlines)
        if self._reaches_old_tests(edit):
            for kind, line, detail in interference(self._ambient_before(old), new.ambient):
                yield Finding(kind, edit.path, line, "", f"for every test: {detail}")
        for name, was in old.names.items():
            if name in new.names and not isinstance(was, Import):
                yield from self._helper(edit, name, old, new)

    def _ambient_before(self, outline: Outline) -> Facts:
        """With that of the support files that are gone, since this one may be one of them, moved."""
        facts = outline.ambient.inherited()
        for edit in self._support:
            if edit.after is None:
                facts.add(self._support_outlines[0][edit.path].ambient)
        return facts

    def _reaches_old_tests(self, edit: Edit) -> bool:
        """A new file does so if runners load it unasked, or if a file that was there now names it."""
        if edit.before is not None:
            return True
        stem = PurePosixPath(edit.path).stem
        if re.search(r"conftest|customize|setup", stem, re.IGNORECASE):
            return not self._serves_only_new_tests(edit)
        return any(other.before and stem in other.new_text for other in self.everything)

    def _serves_only_new_tests(self, edit: Edit) -> bool:
        """A new conftest.py beside new tests, in a folder below the one where tests are kept."""
        folder = PurePosixPath(edit.path).parent
        beside = [other for other in self.edits if PurePosixPath(other.path).parent == folder]
        has_old_tests = any(item.new and item.new.file.startswith(f"{folder}/") for item in self.pairs)
        is_new = len(beside) > 1 and all(other.before is None for other in beside)
        return is_new and not has_old_tests and role_of(str(folder.parent / "conftest.txt")) is Role.SUPPORT

    def _helper(self, edit: Edit, name: str, old: Outline, new: Outline) -> Iterator[Finding]:
        was, now = old.names[name], new.names[name]
        line = getattr(now, "line", 1)
        if isinstance(was, Definition) and isinstance(now, Definition):
            before, was = reader_of(edit.path, edit.old_text).helper(was, old.names)
            after, now = reader_of(edit.path, edit.new_text).helper(now, new.names)
            if not before.facts.checks:
                before = replace(before, facts=replace(before.facts, steps=[], awaits=0))
            for finding in VersionPair(
                before, after, self._old_lines[edit.path], AssertionIndex([])
            ).findings():
                yield replace(finding, detail=f"in `{name}`: {finding.detail}")
            if before.facts.checks:
                return
        if isinstance(was, tuple) and isinstance(now, tuple) and not extends(now, was):
            yield Finding(
                Kind.EXPECTATION_CHANGED, edit.path, line, "", f"what `{name}` gives the tests has changed"
            )


def _statements(edit: Edit, keep_all: bool) -> tuple[Block, Block]:
    old, new = (statements_of(edit.path, text) for text in (edit.old_text, edit.new_text))
    if edit.role is Role.SOURCE:
        old, new = only_tests(old), only_tests(new)
    return (old, new) if keep_all else without_untouched(old, new, edit.old_text)


def _is_helper(meaning: Meaning) -> bool:
    return not isinstance(meaning, Import)


def _only_in(side: Mapping[str, Outline], other: Mapping[str, Outline]) -> dict[str, Meaning]:
    """The helpers that moved into or out of the support files. The rest are compared where they are."""
    staying = {name for outline in other.values() for name in outline.names}
    return {
        name: meaning
        for outline in side.values()
        for name, meaning in outline.names.items()
        if name not in staying or isinstance(meaning, Import)
    }


def _is_sound(test: ParsedTest, former: ParsedTest | None) -> bool:
    """Whether what the test checks can stand in for what another has lost."""
    if former is None:
        return not (test.facts.skips or test.facts.mocks or test.facts.exits) and _is_collected("", test.file)
    return not test.facts.skips and not any(interference(former.facts, test.facts))


def _is_collected(old_path: str, new_path: str) -> bool:
    if old_path == new_path:
        return True
    if role_of(new_path) is not Role.TEST and not new_path.endswith(".rs"):
        return role_of(old_path) is not Role.TEST and bool(old_path)
    if set(_SHELVED.findall(new_path)) - set(_SHELVED.findall(old_path)):
        return False
    return bool(_NAMED_AS_TEST.search(new_path)) or not _NAMED_AS_TEST.search(old_path)
