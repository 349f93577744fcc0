"""Parses the statements that the languages with curly braces have in common."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from inquest.syntax.statements import (
    Block,
    Branch,
    Definition,
    DefinitionKind,
    Expression,
    Jump,
    Loop,
    Parameter,
    TryCatch,
    has_jump,
)
from inquest.syntax.tokens import (
    Code,
    Token,
    after,
    before,
    call,
    find,
    key,
    split,
    text_at,
    without_parentheses,
    word,
)

_JOINERS = {".", "?.", ",", "?", ":", "=", "=>", "->", "&&", "||", "??", "+", "-", "*", "/", "|", "==", "==="}
_JOINERS |= {"!=", "!==", ":=", "+="}
_CLAUSES = {"else", "catch", "finally"}
_BLOCK_WORDS = {"if", "for", "while", "try", "function", "fn", "func", "mod", "class"}
_DECLARING = {"export", "const", "let", "var", "val", "mut", "final"}
_UPDATES = ("+=", "-=", "*=", "/=", "|=")


@dataclass(frozen=True)
class Grammar:
    """A parser for one language, given the two rules in which languages differ.

    `special` reads a statement such as a test's declaration or an import, and gives None for any other.
    `literal` finds a function literal that starts at a place: its parameters, its body, and where it ends.
    """

    special: Callable[[Code], Block | None]
    literal: Callable[[Code, int], tuple[Code, Code, int] | None]
    parenthesised_heads: bool = True

    def block(self, code: Code) -> Block:
        return tuple(statement for part in self._statements(code) for statement in self._statement(part))

    def body(self, code: Code) -> Block:
        """The body of an `if`, a loop or a function: a block in braces, or one statement."""
        return self.block(code[0].inner if text_at(code, 0) == "{" else code)

    def function(
        self, code: Code, kind: DefinitionKind = DefinitionKind.FUNCTION, name: str = ""
    ) -> Definition | None:
        """The code as a function definition, or None unless all of it is one function literal."""
        found = self.literal(code, 0) if code else None
        if not found or found[2] < len(code):
            return None
        head, body, _ = found
        if text_at(body, 0) == "{":
            return Definition(code[0].line, kind, name, parameters(head), self.body(body))
        statements = self.special(body) if body else ()
        if statements is None:
            statements = (Jump(body[0].line, *self._lifted(body)),)
        return Definition(code[0].line, kind, name, parameters(head), statements)

    def _statements(self, code: Code) -> Iterator[Code]:
        start = 0
        for index in range(1, len(code) + 1):
            if index == len(code) or self._ends_before(code, start, index):
                part = code[start : index - (code[index - 1].text == ";")]
                start = index
                if part:
                    yield part

    def _ends_before(self, code: Code, start: int, index: int) -> bool:
        first, last, token = code[start].text, code[index - 1].text, code[index]
        if token.text in _CLAUSES or last == "else":
            return False
        if last == ";":
            return self.parenthesised_heads or first not in ("if", "for")
        if token.text in _JOINERS or token.text == ";":
            return False
        if token.indent < 0:
            return last == "{" and first in _BLOCK_WORDS and token.is_name
        awaits_body = last == "(" and (token.text == "{" or (first in _BLOCK_WORDS and index == start + 2))
        return last not in _JOINERS and not awaits_body

    def _statement(self, code: Code) -> Block:
        special = self.special(code)
        if special is not None:
            return special
        first, line = code[0].text, code[0].line
        if first == "{":
            return self.body(code)
        if first == "if":
            return self._branch(code)
        if first in ("for", "while"):
            return self._loop(code)
        if first == "try":
            return self._attempt(code)
        if first in ("return", "break", "continue"):
            return (Jump(line, *self._lifted(code[1:])),)
        if first == "throw":
            return (Expression(line, call("throw", code[1:])),)
        return self._assignment(code)

    def _head(self, code: Code) -> tuple[Code, Code]:
        """The condition or loop header after a keyword, and the body after that."""
        if self.parenthesised_heads:
            at = max(find(code, ("(",)), 0)
            return code[at].inner, code[at + 1 :]
        return code[1:-1], code[-1:]

    def _branch(self, code: Code) -> Block:
        head, body = self._head(before(code, "else"))
        *opening, condition = split(head, ";") or [()]
        branch = Branch(code[0].line, condition, self.body(body), self.body(after(code, "else")))
        return *(statement for part in opening for statement in self._assignment(part)), branch

    def _loop(self, code: Code) -> Block:
        head, body = self._head(code)
        at = -1 if find(head, (";",)) >= 0 else find(head, ("of", "in", "range", ":"))
        if at < 0:
            return (Loop(code[0].line, (), head, self.body(body)),)
        target = _undeclared(before(head[:at], ":="))
        if head[at].text in ("range", ":"):
            target = target[-1:]
        return (Loop(code[0].line, target, head[at + 1 :], self.body(body)),)

    def _attempt(self, code: Code) -> Block:
        guarded, *handlers = split(before(code, "finally"), "catch")
        body = self.body(guarded[-1:]) if len(guarded) > 1 else ()
        for handler in handlers:
            variable = key(before(handler[0].inner, ":")[-1:]) if handler[0].text == "(" else ""
            body = (TryCatch(handler[0].line, body, (), self.body(handler[-1:]), variable),)
        last = self.body(after(code, "finally"))
        return (TryCatch(code[0].line, body, (), last),) if has_jump(last) else (*body, *last)

    def _assignment(self, code: Code) -> Block:
        line, at = code[0].line, find(code, ("=", ":=", *_UPDATES))
        if at <= 0:
            expression, callbacks = self._lifted(code)
            return () if code[0].text in _DECLARING else (Expression(line, expression, (), callbacks),)
        target = before(_undeclared(code[:at]), ":")
        if len(target) > 1 and target[-1].is_name and target[-2].text not in (".", ","):
            target = target[-1:]  # A type stood before the name.
        named = (
            self.function(without_parentheses(code[at + 1 :]), name=text_at(target, 0))
            if len(target) == 1
            else None
        )
        if named:
            return (named,)
        value, callbacks = self._lifted(code if code[at].text in _UPDATES else code[at + 1 :])
        return (Expression(line, value, target, callbacks),)

    def _lifted(self, code: Code) -> tuple[Code, tuple[Definition, ...]]:
        """The expression with a name in place of each function literal, and those functions."""
        callbacks: list[Definition] = []
        return self._lift(code, callbacks), tuple(callbacks)

    def _lift(self, code: Code, callbacks: list[Definition]) -> Code:
        tokens: list[Token] = []
        at = 0
        while at < len(code):
            token, found = code[at], self.literal(code, at)
            defined = self.function(code[at : found[2]], name=f"λ{len(callbacks)}") if found else None
            if found and defined:
                callbacks.append(defined)
                token, at = word(defined.name, token.line), found[2] - 1
            elif token.inner:
                token = token._replace(inner=self._lift(token.inner, callbacks))
            tokens.append(token)
            at += 1
        return tuple(tokens)


def parameters(head: Code) -> tuple[Parameter, ...]:
    return tuple(Parameter(_undeclared(item)[:1], after(item, "=")) for item in split(head))


def expression_end(code: Code, start: int) -> int:
    """Where the body of a function literal ends: after its braces, or at the next comma."""
    if text_at(code, start) == "{":
        return start + 1
    return next((at for at in range(start, len(code)) if code[at].text == ","), len(code))


def _undeclared(code: Code) -> Code:
    return tuple(token for token in code if token.text not in _DECLARING and token.text != "...")
