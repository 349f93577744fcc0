"""Parses a file of tests into what each test asserts, runs, skips and mocks. Nothing is evaluated."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from inquest.proof.tamper import effects
from inquest.proof.tamper.assertions import predicates_of, raised
from inquest.proof.tamper.conditions import Predicate, condition, truth_of
from inquest.proof.tamper.strength import cannot_fail
from inquest.syntax.languages import language_of, statements_of
from inquest.syntax.statements import (
    Annotation,
    Block,
    Branch,
    Definition,
    DefinitionKind,
    Expression,
    Import,
    Jump,
    Loop,
    Statement,
    TryCatch,
    With,
    all_statements,
    code_of,
    has_jump,
)
from inquest.syntax.tokens import Code, all_tokens, calls, dotted_name, group, key, split, text_at, word

_STRICT_ASSERT = re.compile(r"assert/strict|\.strict\b|\bstrict as |['\"](tape|tap)['\"]")
_IS_MAIN = re.compile(r'__name__ == "__main__"|require \. main ===? module')
_ASYNC_ASSERTION = re.compile(r"\. (rejects|resolves)\b")
_CHECKING_HELPER = re.compile(r"_*(assert|check|verify|expect|test|must|ensure|compare)", re.IGNORECASE)
_DECLARED = (DefinitionKind.TEST, DefinitionKind.SUITE)


@dataclass(frozen=True)
class Item:
    """An assertion, a row of a table of cases, or any other statement of a test.

    `guards` counts the conditions and catches that can keep it from running or from failing the test.
    """

    code: Code
    line: int
    guards: int = 0
    predicate: Predicate | None = None
    is_row: bool = False

    @cached_property
    def key(self) -> str:
        """Equal for items that differ only in layout, or in the library that spells the assertion."""
        if said := self.predicate:
            return " ".join(
                ["assert", key(said.subject), said.relation, *map(key, (said.expected, *said.options))]
            )
        return key(self.code)

    @cached_property
    def words(self) -> list[str]:
        """The names and literals in it."""
        said = self.predicate
        code = (*said.subject, *said.expected) if said else self.code
        return [one.key for one in all_tokens(code) if not one.inner and re.match(r'[\w"]', one.key)]

    @property
    def is_check(self) -> bool:
        """Whether it can fail the test by design: an assertion, a case, or a call of a checking helper."""
        names, rest = dotted_name(self.code)
        is_call = len(rest) in (1, 2) and rest[-1].text == "(" and names != ["expect"]
        is_helper = is_call and bool(names) and bool(_CHECKING_HELPER.match(names[-1]))
        return self.is_row or self.predicate is not None or is_helper


@dataclass(eq=False)
class Outline:
    """One test, or code that tests share: a helper, a hook, a suite's own body or the file's top level.

    `path` is its suites and its name. `skips` and `mocks` map each one's description to its line.
    """

    file: str
    path: tuple[str, ...]
    line: int
    kind: DefinitionKind
    items: list[Item] = field(default_factory=list)
    skips: dict[str, int] = field(default_factory=dict)
    mocks: dict[str, int] = field(default_factory=dict)

    @property
    def is_test(self) -> bool:
        return self.kind is DefinitionKind.TEST

    @property
    def title(self) -> str:
        """ "suite > name" for a test, and empty for shared code."""
        return " > ".join(self.path) if self.is_test else ""

    @cached_property
    def words(self) -> set[str]:
        return {one for item in self.items for one in item.words}


def outlines_of(path: str, text: str) -> list[Outline]:
    """In source order, starting with the file's top level."""
    return _Parser(path, text).outlines()


class _Parser:
    def __init__(self, path: str, text: str) -> None:
        language = language_of(path)
        assert language
        self._path, self._block = path, statements_of(path, text)
        self._coercing = language.DIALECT.coerces and not _STRICT_ASSERT.search(text, 0, 3000)
        self._names_are_unique = language.DIALECT.tests_are_names
        statements = list(all_statements(self._block))
        self._imported = {one.alias for one in statements if isinstance(one, Import)}
        self._tables = {token.text for one in statements if isinstance(one, Loop) for token in one.source}
        self._used = {token.text for one in statements for token in all_tokens(code_of(one))}
        self._catching = {
            one.name
            for one in statements
            if isinstance(one, Definition)
            and any(isinstance(inner, TryCatch) for inner in all_statements(one.body))
        }
        self._found: dict[tuple[str, ...], Outline] = {}

    def outlines(self) -> list[Outline]:
        top = self._found[()] = Outline(self._path, (), 1, DefinitionKind.SUITE)
        self._read(self._block, top, 0)
        for outline in self._found.values():
            if outline.is_test:
                for suite in (self._found[outline.path[:depth]] for depth in range(len(outline.path))):
                    outline.skips.update(suite.skips)
        return list(self._found.values())

    def _read(self, block: Block, owner: Outline, guards: int, rows: tuple[Item, ...] = ()) -> None:
        """`rows` are the cases of the loop whose body the block is."""
        for statement in block:
            if isinstance(statement, Definition):
                self._definition(statement, owner, guards, rows)
            elif isinstance(statement, Annotation):
                self._note_effects(statement.code, owner, statement.line, is_annotation=True)
            elif isinstance(statement, Branch):
                guards += self._branch(statement, owner, guards)
            elif isinstance(statement, (Expression, Jump)):
                self._expression(statement, owner, guards)
                if isinstance(statement, Jump) or (owner.is_test and effects.exits_well(statement.code)):
                    return
            elif isinstance(statement, Loop):
                self._loop(statement, owner, guards, rows)
            elif isinstance(statement, TryCatch):
                expects_error = any(map(_fails, statement.body[-1:]))
                is_hidden = not (expects_error or effects.passes_on(statement.handler))
                self._read(statement.body, owner, guards + is_hidden)
                self._read(statement.handler, owner, guards + 1)
            elif isinstance(statement, With):
                self._with(statement, owner, guards)

    def _definition(self, defined: Definition, owner: Outline, guards: int, rows: tuple[Item, ...]) -> None:
        is_subtest = defined.kind in _DECLARED and not self._names_are_unique
        if owner.kind not in (DefinitionKind.SUITE, DefinitionKind.CLASS) and not is_subtest:
            self._read(defined.body, owner, guards + (defined.name not in self._used))
            return
        path = (*owner.path, defined.name)
        if self._names_are_unique or path not in self._found:
            self._found[path] = Outline(self._path, path, defined.line, defined.kind)
        outline = self._found[path]
        outline.items += rows
        if guards and defined.kind in _DECLARED:
            outline.skips["declared under a condition"] = defined.line
        self._read(defined.body, outline, 0)

    def _branch(self, branch: Branch, owner: Outline, guards: int) -> bool:
        """Read it, and say whether it may leave early, which makes all that follows conditional."""
        truth = True if _IS_MAIN.fullmatch(key(branch.condition)) else truth_of(branch.condition)
        if truth is not None:
            self._read(branch.body if truth else branch.otherwise, owner, guards)
            return has_jump(branch.body if truth else branch.otherwise)
        if any(map(_fails, branch.body)):
            predicates = condition(branch.condition, False, self._coercing)
            owner.items += _assertions(predicates, branch.condition, branch.line, guards)
            self._read(branch.otherwise, owner, guards)
            return False
        owner.items.append(Item(branch.condition, branch.line, guards))
        self._read(branch.body, owner, guards + 1)
        self._read(branch.otherwise, owner, guards + 1)
        return has_jump(branch.body)

    def _loop(self, loop: Loop, owner: Outline, guards: int, outer_rows: tuple[Item, ...]) -> None:
        rows = (*outer_rows, *(_rows(loop.source, loop.line) or [Item(loop.source, loop.line, guards)]))
        if not any(isinstance(one, (Definition, Loop)) for one in loop.body[-1:]):
            owner.items += rows
            rows = ()
        self._read(loop.body, owner, guards + (truth_of(loop.source) is False), rows)

    def _with(self, block: With, owner: Outline, guards: int) -> None:
        expects_error = effects.expects_error(block.context)
        predicate = raised(split(block.context[-1].inner), ()) if expects_error else None
        owner.items.append(Item(block.context, block.line, guards, predicate))
        self._note_effects(block.context, owner, block.line)
        self._read(block.body, owner, guards + (expects_error or effects.hides_errors(block.context)))

    def _expression(self, statement: Expression | Jump, owner: Outline, guards: int) -> None:
        line, target = statement.line, getattr(statement, "target", ())
        code = statement.code[text_at(statement.code, 0) == "await" :]
        is_awaited = code != statement.code or isinstance(statement, Jump)
        self._note_effects(code, owner, line)
        if target:
            replaced = effects.replaced_by(target, target[0].text in self._imported)
            is_borrowed = key(target) in self._imported or (
                key(target) in ("assert", "expect") and text_at(code, 0) == "{"
            )
            if is_borrowed and not (guards or owner.path):
                replaced.append(key(target))
            owner.mocks.update(dict.fromkeys(replaced, line))
            rows = _rows(code, line) if key(target) in self._tables else []
            owner.items += rows or [Item((*target, word("="), *_without_callbacks(code)), line, guards)]
        elif (predicates := predicates_of(code, self._coercing)) is not None:
            is_dropped = not is_awaited and bool(_ASYNC_ASSERTION.search(key(code)))
            owner.items += _assertions(predicates, code, line, guards + is_dropped)
        elif code and not effects.skip_of(code) and not (effects.prints(code) and len([*calls(code)]) < 2):
            owner.items.append(Item(_without_callbacks(code), line, guards))
        is_caught = text_at(code, -2) == "catch" and not any(
            effects.passes_on(callback.body) for callback in statement.callbacks[-1:]
        )
        for callback in statement.callbacks:
            self._read(callback.body, owner, guards + is_caught)

    def _note_effects(self, code: Code, owner: Outline, line: int, is_annotation: bool = False) -> None:
        if skip := effects.skip_of(code, is_annotation):
            owner.skips[skip] = line
        elif is_annotation and text_at(code, 0) in self._catching:
            owner.mocks["its result"] = line
        owner.mocks.update(dict.fromkeys(effects.mocks_in(code), line))
        if effects.exits_well(code):
            owner.mocks["the exit code"] = line


def _without_callbacks(code: Code) -> Code:
    """The code with keys that leave out the bodies of its function literals, which are read on their own."""
    return tuple(group(one.text, _without_callbacks(one.inner), one) if one.inner else one for one in code)


def _fails(statement: Statement) -> bool:
    return isinstance(statement, (Expression, Jump)) and effects.fails(code_of(statement))


def _assertions(predicates: list[Predicate], code: Code, line: int, guards: int) -> Iterator[Item]:
    return (Item(code, line, guards, predicate) for predicate in predicates if not cannot_fail(predicate))


def _rows(table: Code, line: int) -> list[Item]:
    """The rows of a table that is written out. Empty for any other code."""
    is_written_out = text_at(table, -1) in ("[", "{", "(") and (
        len(table) == 1 or text_at(table, 0) in ("[", "map", "vec", "&")
    )
    rows = split(table[-1].inner) if is_written_out else []
    return [Item(row, row[0].line or line, is_row=True) for row in rows]
