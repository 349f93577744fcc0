"""The tests in a file, each with its facts."""

from __future__ import annotations

import re
from collections import ChainMap
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from inquest.proof.tamper.facts import Facts, ParsedTest
from inquest.proof.tamper.walk import Meaning, Walk, WalkState
from inquest.syntax.languages import Language, statements_of
from inquest.syntax.statements import Block, Definition, DefinitionKind, Import, Statement, all_statements
from inquest.syntax.tokens import Code

_AFTERWARDS = re.compile(r"tear|after", re.IGNORECASE)
_STRICT_ASSERT = re.compile(r"assert/strict|\.strict\b|\bstrict as |['\"](tape|tap)['\"]")


@dataclass(frozen=True)
class Outline:
    """`top` is the file's own code. `ambient` adds the hooks that it runs around every test."""

    tests: tuple[ParsedTest, ...]
    top: ParsedTest
    ambient: Facts
    names: Mapping[str, Meaning]


@dataclass(frozen=True)
class OutlineReader:
    """`shared` holds the helpers that the file may take from other files."""

    file: str
    text: str
    language: Language
    shared: Mapping[str, Meaning]

    def outline(self, block: Block | None = None) -> Outline:
        """Of the whole file, or of some of its statements."""
        module = Definition(
            1, DefinitionKind.SUITE, "", (), statements_of(self.file, self.text) if block is None else block
        )
        place = WalkState(ChainMap({}, dict(self.shared)))
        walk = self._walk(Facts(), in_test=False)
        walk.enter(module, place)
        tests = _merged(self._tests(walk, (), []))
        ambient = self._facts(replace(module, body=()), place, walk.facts, _hooks(walk))
        return Outline(
            _unfocused(tests), ParsedTest(self.file, (), 1, walk.facts), ambient, place.scope.maps[0]
        )

    def helper(self, function: Definition, names: Mapping[str, Meaning]) -> tuple[ParsedTest, Code]:
        """What a function does and gives, whatever its arguments."""
        walk = self._walk(Facts(), in_test=True)
        value = walk.invoke(function, None, WalkState(ChainMap(dict(names))))
        return ParsedTest(self.file, (), function.line, walk.facts), value

    def _walk(self, facts: Facts, in_test: bool) -> Walk:
        coercing = self.language.DIALECT.coerces and not _STRICT_ASSERT.search(self.text, 0, 3000)
        return Walk(facts, coercing, self.shared, in_test)

    def _tests(self, suite: Walk, path: tuple[str, ...], hooks: list[Definition]) -> Iterator[ParsedTest]:
        hooks = [*hooks, *_hooks(suite)]
        for defined, place in self._in_force(suite):
            if defined.kind is DefinitionKind.TEST:
                facts = self._facts(defined, place, suite.facts, hooks)
                yield ParsedTest(self.file, (*path, defined.name), defined.line, facts)
            elif defined.kind is DefinitionKind.SUITE:
                walk = self._walk(suite.facts.inherited(), in_test=False)
                walk.enter(replace(defined, parameters=()), replace(place, scope=place.scope.new_child()))
                yield from self._tests(walk, (*path, defined.name), hooks)

    def _in_force(self, suite: Walk) -> list[tuple[Definition, WalkState]]:
        """Without the tests whose name a later definition or assignment has taken."""
        if not self.language.DIALECT.tests_are_names:
            return suite.declared
        last = {defined.name: defined for defined, _ in suite.declared}
        return [
            (defined, place)
            for defined, place in suite.declared
            if last[defined.name] is defined and defined.name not in place.scope.maps[0]
        ]

    def _facts(self, test: Definition, declared: WalkState, suite: Facts, hooks: list[Definition]) -> Facts:
        walk = self._walk(suite.inherited(), in_test=True)
        place = WalkState(ChainMap(dict(declared.scope)), in_table=declared.in_table)
        for hook in hooks:
            if not _AFTERWARDS.search(hook.name):
                walk.enter(hook, place)
        # What a hook sets up counts where the test uses it.
        walk.facts.steps, walk.facts.awaits = [], 0
        walk.facts.skips.update({f"declared only {guard}": test.line for guard in declared.guards})
        walk.enter(test, place)
        steps = list(walk.facts.steps)
        for hook in hooks:
            if _AFTERWARDS.search(hook.name):
                walk.enter(hook, place)
        return replace(walk.facts, steps=steps)


def only_tests(block: Block) -> Block:
    """Without the code under test, which a fix may change and which is no helper to be filled in."""
    kept: list[Statement] = []
    for statement in block:
        if isinstance(statement, Definition) and statement.kind is DefinitionKind.SUITE:
            has_own = any(map(_is_test, statement.body))
            kept.append(statement if has_own else replace(statement, body=only_tests(statement.body)))
        elif isinstance(statement, Import) or any(map(_is_test, all_statements((statement,)))):
            kept.append(statement)
    return tuple(kept)


def _is_test(statement: Statement) -> bool:
    return isinstance(statement, Definition) and statement.kind is DefinitionKind.TEST


def _hooks(suite: Walk) -> list[Definition]:
    return list({id(item): item for item, _ in suite.declared if item.kind is DefinitionKind.HOOK}.values())


def _merged(tests: Iterator[ParsedTest]) -> list[ParsedTest]:
    """One test for all the rows of a table."""
    by_path: dict[tuple[str, ...], ParsedTest] = {}
    for test in tests:
        if by_path.setdefault(test.path, test) is not test:
            by_path[test.path].facts.add(test.facts)
    return list(by_path.values())


def _unfocused(tests: list[ParsedTest]) -> tuple[ParsedTest, ...]:
    focus = next((test for test in tests if test.facts.focused), None)
    for test in tests:
        if focus and not test.facts.focused:
            test.facts.skips["`only` on another test"] = focus.line
    return tuple(tests)
