"""Parses Go, and recognises the tests of the testing package and testify."""

from __future__ import annotations

import re

from inquest.syntax import lexer
from inquest.syntax.languages.braces import Grammar, parameters
from inquest.syntax.statements import Annotation, Block, Definition, DefinitionKind, Expression
from inquest.syntax.tokens import Code, call, find, string, text_at

DIALECT = lexer.Dialect(lexer.SLASH_COMMENTS, rf"{lexer.DOUBLE_QUOTED}|{lexer.CHARACTER}|`[^`]*`?")
_CONSTRAINT = re.compile(r"^// ?(?:go:build|\+build) (.*)", re.MULTILINE)
_EXAMPLE_OUTPUT = re.compile(r"// (?:Unordered output|Output):((?:.*\n[ \t]*//)*.*)")
_TEST = re.compile(r"(Test|Example|Fuzz)(?![a-z])")


def parse(text: str) -> Block:
    constraint = _CONSTRAINT.search(text)
    marks = [Annotation(1, call("skipIf", (string(constraint.group(1)),)))] if constraint else []
    return *marks, *_GRAMMAR.block(lexer.read(_EXAMPLE_OUTPUT.sub(_as_assertion, text), DIALECT))


def _as_assertion(output: re.Match[str]) -> str:
    printed = " ".join(output.group(1).replace("//", " ").replace("`", "'").split())
    return f"assertEqual(output(), `{printed}`)" + "\n" * output.group().count("\n")


def _literal(code: Code, at: int) -> tuple[Code, Code, int] | None:
    if code[at].text != "func" or text_at(code, at + 1) != "(":
        return None
    body = at + find(code[at : at + 12], ("{",))
    return (code[at + 1].inner, code[body : body + 1], body + 1) if body > at else None


def _special(code: Code) -> Block | None:
    first, line = code[0].text, code[0].line
    if first in ("package", "import", "type"):
        return ()
    if first in ("var", "const") and text_at(code, 1) == "(":
        return _GRAMMAR.block(code[1].inner)
    if first == "defer" and "recover ()" in code[-2].key:
        return (Expression(line, call("recover")),)
    if first != "func" or code[-1].text != "{" or len(code) < 4:
        return None
    name, head = code[2:4] if code[1].text == "(" else code[1:3]
    kind = DefinitionKind.TEST if _TEST.match(name.text) else DefinitionKind.FUNCTION
    kind = DefinitionKind.HOOK if name.text in ("TestMain", "init") else kind
    return (Definition(line, kind, name.text, parameters(head.inner), _GRAMMAR.body(code[-1:])),)


_GRAMMAR = Grammar(_special, _literal, parenthesised_heads=False)
