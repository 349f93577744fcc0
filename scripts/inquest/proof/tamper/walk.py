"""Follows a test's statements without running them, and notes what it checks and under what conditions.

Each name is replaced by the code that gave it its value, each call of a helper by the helper's body, and
each loop over a written-out table by its rows. So two spellings of one test give the same facts.
"""

from __future__ import annotations

import re
from collections import ChainMap
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Union

from inquest.proof.tamper import effects
from inquest.proof.tamper.assertions import claims_of, raised
from inquest.proof.tamper.conditions import Predicate, condition, truth_of
from inquest.proof.tamper.facts import CALLED_BACK, CAUGHT, EXPECTED_TO_RAISE, Assertion, Facts, PlainCall
from inquest.proof.tamper.strength import cannot_fail
from inquest.proof.tamper.values import as_operand, bindings, field_of, rows_of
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
)
from inquest.syntax.tokens import Code, Token, all_tokens, call, group, key, split, text_at, word

Meaning = Union[Code, Definition, Import]

_DEEPEST_CALL = 5
_MOST_CALLS = 400
_CALLS_AT_ONCE = {"Run", "assertAll", "step", "forEach"}
_PROMISED = re.compile(r"\. (then|rejects|resolves)\b")
_ALWAYS_TRUE = re.compile(r'__name__ == "__main__"|require \. main ===? module')


@dataclass(frozen=True)
class WalkState:
    """Where the walk is. `line` is that of the test's own statement, when the walk is in a helper."""

    scope: ChainMap[str, Meaning]
    guards: tuple[str, ...] = ()
    failing: tuple[Predicate, ...] = ()  # what a failure here shows to be false
    line: int = 0
    callers: tuple[int, ...] = ()
    in_table: bool = False

    def under(self, guard: str, failing: Iterable[Predicate] = ()) -> WalkState:
        return replace(self, guards=(*self.guards, guard), failing=tuple(failing))


@dataclass
class _Call:
    """The state of one function's body. `passed` holds the early returns that weren't taken."""

    returned: list[Code] = field(default_factory=list)
    last: Code = ()
    passed: list[str] = field(default_factory=list)


class Walk:
    """`declared` collects the tests, suites and hooks that a suite's body declares."""

    def __init__(self, facts: Facts, coercing: bool, shared: Mapping[str, Meaning], in_test: bool) -> None:
        self.facts, self.coercing, self.shared, self.in_test = facts, coercing, shared, in_test
        self.declared: list[tuple[Definition, WalkState]] = []
        self._call = _Call()
        self._calls_left = _MOST_CALLS
        self._exited = False

    def enter(self, function: Definition, place: WalkState) -> Code:
        """Walk a body in the given scope, after the fixtures that it asks for, and give its value."""
        for name in (key(parameter.target) for parameter in function.parameters):
            fixture = place.scope.get(name)
            if isinstance(fixture, Definition) and fixture.kind is DefinitionKind.FIXTURE:
                place.scope[name] = self.invoke(fixture, [], place)
        outer, self._call = self._call, _Call(passed=list(self._call.passed))
        self.run(function.body, place)
        finished, self._call = self._call, outer
        return tuple(token for value in finished.returned for token in value) or finished.last

    def invoke(self, function: Definition, arguments: list[Code] | None, place: WalkState) -> Code:
        """With no list of arguments, each parameter stands for itself."""
        self._calls_left -= bool(place.callers)
        if id(function) in place.callers or len(place.callers) >= _DEEPEST_CALL or self._calls_left < 0:
            return (word(function.name), group("(", (token for item in arguments or () for token in item)))
        scope = place.scope.new_child()
        named = {item[0].text: item[2:] for item in arguments or () if text_at(item, 1) == "="}
        listed = [item for item in arguments or () if text_at(item, 1) != "="]
        inside = replace(place, scope=scope, failing=(), callers=(*place.callers, id(function)))
        for index, parameter in enumerate(function.parameters):
            value = named.get(key(parameter.target)) or (listed[index] if index < len(listed) else ())
            unknown = (word(f"${index}" if arguments is None else "undefined"),)
            if function.kind is not DefinitionKind.FIXTURE:
                scope.update(
                    bindings(parameter.target, value or self.value(parameter.default, place) or unknown)
                )
        return self.enter(function, inside)

    def run(self, block: Block, place: WalkState) -> bool:
        """Whether the end of the block is reached."""
        for statement in block:
            if isinstance(statement, Definition) and statement.kind is DefinitionKind.FUNCTION:
                place.scope.setdefault(statement.name, statement)  # It may be called above its definition.
        for statement in block:
            here = place if place.callers and place.line else replace(place, line=statement.line)
            if self._exited or not self._statement(statement, here):
                return False
        return True

    def _statement(self, statement: Statement, place: WalkState) -> bool:
        if isinstance(statement, Branch):
            return self._branch(statement, place)
        if isinstance(statement, TryCatch):
            return self._attempt(statement, place)
        if isinstance(statement, With):
            return self._within(statement, place)
        if isinstance(statement, Jump):
            return self._leave(statement, place)
        if isinstance(statement, Loop):
            self._loop(statement, place)
        elif isinstance(statement, Expression):
            self._do(statement, place)
        elif isinstance(statement, Annotation):
            self._mark(statement, place)
        elif isinstance(statement, Import):
            place.scope[statement.alias] = self._shared(statement.name) or statement
        else:
            self._define(statement, place)
        return True

    def _define(self, defined: Definition, place: WalkState) -> None:
        if defined.kind in (DefinitionKind.FUNCTION, DefinitionKind.FIXTURE):
            place.scope[defined.name] = defined
        elif defined.kind is DefinitionKind.CLASS:
            place.scope[defined.name] = (word(f"own_{defined.name}"),)
        elif not self.in_test:
            self.declared.append((defined, replace(place, guards=tuple(self._guards(place)))))
        elif not defined.name.isidentifier() or defined.name not in place.scope:
            place.scope[defined.name] = defined
            self.invoke(defined, None, replace(place, line=0))

    def _branch(self, branch: Branch, place: WalkState) -> bool:
        test = self.value(branch.condition, place)
        truth = True if _ALWAYS_TRUE.fullmatch(key(test)) else truth_of(test)
        if truth is not None:
            return self.run(branch.body if truth else branch.otherwise, place)
        ends = []
        for holds, block in ((True, branch.body), (False, branch.otherwise)):
            guard, checks = f"if {key(test)}" if holds else f"unless {key(test)}", len(self.facts.checks)
            ends.append(self.run(block, place.under(guard, condition(test, not holds, self.coercing))))
            has_failed = any(guard not in check.guards for check in self.facts.checks[checks:])
            if not ends[-1] and not has_failed:
                self._call.passed.append(f"unless {key(test)}" if holds else f"if {key(test)}")
            self._exited = False
        return any(ends)

    def _loop(self, loop: Loop, place: WalkState) -> None:
        source = self.value(loop.source, place)
        rows = rows_of(source) if loop.target else None
        if rows is None or (place.in_table and rows):
            # A table inside a table would multiply the work, so its rows are only listed.
            self.facts.steps += [PlainCall(f"row {key(row)}", frozenset(), place.line) for row in rows or ()]
            is_endless = key(source) in ("True", "true", "")
            inside = place if rows or is_endless else place.under(f"for each of {key(source)}")
            name = key(loop.target).replace(" ", "")
            rows = [] if truth_of(source) is False else [call("each", (word(name),) if rows else source)]
        else:
            inside = replace(place, in_table=True)
        passed = list(self._call.passed)
        for row in rows:
            scope = place.scope if self.in_test else place.scope.new_child()
            scope.update(bindings(loop.target, row))
            self.run(loop.body, replace(inside, scope=scope))
            self._call.passed[:] = passed

    def _attempt(self, attempt: TryCatch, place: WalkState) -> bool:
        last = attempt.body[-1] if len(attempt.body) > 1 else None
        if isinstance(last, Expression) and effects.fails(last.code):
            self._expect_error([attempt.caught] if attempt.caught else [], attempt.body[:-1], place)
            self.run(attempt.handler, place)
            return True
        passes_on = effects.passes_on(attempt.handler)
        ends = self.run(attempt.body, place if passes_on else place.under(CAUGHT))
        if not passes_on:
            self.run(attempt.handler, place.under("after an error"))
            self._exited = False
        return ends or not passes_on

    def _within(self, within: With, place: WalkState) -> bool:
        context = self.value(within.context, place)
        if effects.expects_error(context):
            place.scope.update(bindings(within.target, (word("$error"),)))
            self._expect_error(split(context[-1].inner), within.body, place)
            return True
        self._mocked(effects.mocks_in(within.context), place)
        if "warns" in key(context[-2:-1]).lower():
            self._check([Predicate((word("code"),), "warns", options=tuple(split(context[-1].inner)))], place)
        elif text_at(context, -2) != "subTest":
            self._step(context, place)
        place.scope.update(bindings(within.target, context))
        return self.run(within.body, place.under(CAUGHT) if effects.hides_errors(context) else place)

    def _expect_error(self, errors: list[Code], body: Block, place: WalkState) -> None:
        self.run(body, place.under(EXPECTED_TO_RAISE))
        self._check([raised(errors, self._call.last)], place)

    def _leave(self, leave: Jump, place: WalkState) -> bool:
        if leave.code:
            self.facts.awaits += bool(_PROMISED.search(key(leave.code)))
            self._do(Expression(leave.line, leave.code, callbacks=leave.callbacks), place, is_value=True)
            self._call.returned.append(self._call.last)
        return False

    def _mark(self, mark: Annotation, place: WalkState) -> None:
        code = self.value(mark.code, replace(place, callers=(0,) * _DEEPEST_CALL))
        self.facts.focused |= text_at(code, 0) == "only"
        if skip := effects.skip_of(code, is_mark=True):
            self.facts.skips[skip] = mark.line
        wrapper = place.scope.get(text_at(mark.code, 0))
        if isinstance(wrapper, Definition) and any(
            isinstance(item, TryCatch) for item in all_statements(wrapper.body)
        ):
            self.facts.skips[f"@{wrapper.name} catches its errors"] = mark.line
        if mocks := effects.mocks_in(mark.code):
            self._mocked(mocks, place)
            self._step(code, place)

    def _do(self, do: Expression, place: WalkState, is_value: bool = False) -> None:
        if (
            do.callbacks
            and text_at(do.code, -2) == "catch"
            and key(do.code[-1].inner) == do.callbacks[-1].name
        ):
            place = place if effects.passes_on(do.callbacks[-1].body) else place.under(CAUGHT)
        if do.callbacks:
            place.scope.update({callback.name: callback for callback in do.callbacks})
        self.facts.awaits += sum(token.text == "await" for token in all_tokens(do.code))
        mocks, steps = effects.mocks_in(do.code), len(self.facts.steps)
        self._mocked(mocks, place)
        code = self._call.last = self.value(do.code, place)
        if skip := effects.skip_of(code):
            self.facts.skips[" ".join([skip, *sorted(self._guards(place))])] = place.line
        elif do.target:
            self._step(code, place, kept=not mocks)
            self._assign(do.target, code, place)
        elif not self._decides(code, place) and text_at(code, -2) not in _CALLS_AT_ONCE:
            is_helper = isinstance(place.scope.get(text_at(do.code, 0)), Definition) and len(do.code) <= 2
            if not is_helper or len(self.facts.steps) == steps:
                self._step(code, place, kept=is_value or is_helper)
            self._touch(do.code, code, place)

    def _decides(self, code: Code, place: WalkState) -> bool:
        """Note the statement if it asserts, fails or exits."""
        if effects.exits_well(code):
            self.facts.exits[" ".join(["exit", *sorted(self._guards(place))])] = place.line
            self._exited = self.in_test
        elif effects.fails(code):
            outside = replace(place, guards=place.guards[:-1]) if place.failing else place
            self._check(place.failing or [Predicate((word("this"),), "is never reached")], outside)
        elif key(code) == "recover ()":
            self._call.passed.append(CAUGHT)
        elif (claims := claims_of(code, self.coercing)) is not None:
            self._check(claims, place)
            self._call.last = (word("$asserted"),)
        else:
            return False
        return True

    def _assign(self, target: Code, value: Code, place: WalkState) -> None:
        owner = place.scope.get(target[0].text)
        if key(target) == "yield":
            self._call.returned.append(value)
        elif key(target) == "process . exitCode" and key(value) != "0":
            self._decides(call("exit", value), place)
        elif key(target).startswith(("module . exports", "exports .")):
            place.scope[text_at(target, -1)] = value
        elif bound := bindings(target, value):
            for name, part in bound.items():
                earlier = place.scope.maps[0].get(name)
                is_in_branch = bool(place.failing)
                place.scope[name] = (
                    call("either", earlier, part) if is_in_branch and isinstance(earlier, tuple) else part
                )
        else:
            self._mocked(effects.replaced_by(target, isinstance(owner, Import)), place)
            changed = (*self.value(target, place), word("="), *value)
            self._step(changed, place)
            self._touch(target, changed, place)

    def _touch(self, written: Code, code: Code, place: WalkState) -> None:
        """After `cart.add(3)`, the name `cart` stands for a cart to which 3 was added."""
        name = text_at(written, 0)
        if name == "del":
            place.scope[text_at(written, 1)] = call("deleted", code)
        elif text_at(written, 1) in (".", "[") and not effects.prints(code):
            holder = next((level for level in place.scope.maps if name in level), {})
            value = holder.get(name)
            if isinstance(value, tuple) and not re.fullmatch(r"\$\d+|t", key(value)):
                holder[name] = (group("(", code),)

    def _guards(self, place: WalkState) -> frozenset[str]:
        return frozenset((*place.guards, *self._call.passed))

    def _check(self, claims: Iterable[Predicate], place: WalkState) -> None:
        guards = self._guards(place)
        self.facts.checks += [
            Assertion(claim, guards, place.line) for claim in claims if not cannot_fail(claim)
        ]

    def _step(self, code: Code, place: WalkState, kept: bool = False) -> None:
        if text_at(code, -2) in ("plan", "assertions"):
            code = code[:-1]  # The planned number of assertions goes up with each one that is added.
        if code and (not kept or any(token.text == "(" for token in islice(all_tokens(code), 200))):
            self.facts.steps.append(
                PlainCall(key(code), self._guards(place), place.line, kept, effects.prints(code))
            )

    def _mocked(self, targets: list[str], place: WalkState) -> None:
        self.facts.mocks.update(dict.fromkeys(targets, place.line))

    def _shared(self, name: str) -> Meaning | None:
        meaning = self.shared.get(name)
        is_fixture = isinstance(meaning, Definition) and meaning.kind is DefinitionKind.FIXTURE
        return None if is_fixture or isinstance(meaning, Import) else meaning

    def value(self, code: Code, place: WalkState, callee: str = "") -> Code:
        """The code with each name that is known replaced by what it stands for."""
        tokens: list[Token] = []
        at = 0
        while at < len(code):
            token = code[at]
            found: Code
            is_label = (at and code[at - 1].text in (".", "?.", "::")) or text_at(code, at + 1) == "="
            if token.inner:
                inside = self.value(token.inner, place, text_at(code, at - 1) if at else callee)
                found, at = (group(token.text, inside),), at + 1
            elif token.text in place.scope and token.is_name and not is_label:
                found, at = self._named(code, at, place.scope[token.text], place, callee)
                found = found if len(code) == 1 else as_operand(found)
            else:
                is_cast = token.text == "as" and text_at(code, at + 2) in ("", ",")
                found, at = () if token.text == "await" or is_cast else (token,), at + 1 + is_cast
            tokens += found
        return tuple(tokens)

    def _named(
        self, code: Code, at: int, meaning: Meaning, place: WalkState, callee: str
    ) -> tuple[Code, int]:
        """What the name at a place stands for, and where the code goes on."""
        member = text_at(code, at + 2) if text_at(code, at + 1) == "." else ""
        if isinstance(meaning, Import):
            # `calc.add` and an imported `add` are one function.
            if not member or not meaning.name[:1].islower() or meaning.name in ("assert", "expect", "pytest"):
                return (word(meaning.name),), at + 1
            shared = self._shared(member)
            return self._named(code, at + 2, shared or replace(meaning, name=member), place, callee)
        if isinstance(meaning, Definition):
            if text_at(code, at + 1) == "(":
                arguments = [self.value(item, place) for item in split(code[at + 1].inner)]
                return self.invoke(meaning, arguments, place), at + 2
            if not callee and len(code) == 1:
                return self.invoke(meaning, None, place), at + 1
            inside = place if callee in _CALLS_AT_ONCE else place.under(CALLED_BACK)
            is_literal = meaning.name.startswith("λ") and not place.callers
            return call(
                "λ", self.invoke(meaning, None, replace(inside, line=0) if is_literal else inside)
            ), at + 1
        part = field_of(meaning, member) if member and text_at(code, at + 3) != "(" else ()
        return (part, at + 3) if part else (meaning, at + 1)
