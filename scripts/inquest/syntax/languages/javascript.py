"""Parses JavaScript and TypeScript, with the tests of node:test, Jest, Vitest, Mocha, tape and AVA."""

from __future__ import annotations

import re
from dataclasses import replace

from inquest.syntax import lexer
from inquest.syntax.languages.braces import Grammar, expression_end
from inquest.syntax.statements import (
    Annotation,
    Block,
    Definition,
    DefinitionKind,
    Expression,
    Import,
    Loop,
    Statement,
)
from inquest.syntax.tokens import (
    Code,
    Token,
    after,
    before,
    call,
    dotted_name,
    find,
    group,
    joined,
    key,
    split,
    text_at,
    word,
)

DIALECT = lexer.Dialect(
    comments=lexer.SLASH_COMMENTS + r"|\A#![^\n]*",
    # An apostrophe in a word is JSX text.
    strings=rf"{lexer.DOUBLE_QUOTED}|(?<!\w){lexer.SINGLE_QUOTED}|`(?:[^`\\]|\\[\s\S])*`?",
    interpolation=r"\$\{([^{}]{1,200})\}",
    interpolation_marks="`",
    pattern_literals=True,
    receivers=("this",),
    coerces=True,
)
_PARTS = {
    **dict.fromkeys(("test", "it", "specify"), DefinitionKind.TEST),
    **dict.fromkeys(("describe", "suite", "context"), DefinitionKind.SUITE),
    **dict.fromkeys(("before", "beforeEach", "beforeAll", "setup", "suiteSetup"), DefinitionKind.HOOK),
    **dict.fromkeys(("after", "afterEach", "afterAll", "teardown", "suiteTeardown"), DefinitionKind.HOOK),
}
_PREFIXES = {"x": "skip", "f": "only"}
_OPTIONS = {"skip", "todo", "only", "fails", "expectFailure"}


def parse(text: str) -> Block:
    return _GRAMMAR.block(lexer.read(text, DIALECT))


def _literal(code: Code, at: int) -> tuple[Code, Code, int] | None:
    at += code[at].text == "async"
    if text_at(code, at) == "function":
        rest = code[at : expression_end(code, at)]
        head, body = find(rest, ("(",)), find(rest, ("{",))
        return (rest[head].inner, rest[body : body + 1], at + body + 1) if 0 < head < body else None
    if (text_at(code, at + 1), text_at(code, at + 2)) == ("(", "{") and text_at(code, at + 3) in ("", ","):
        is_method = code[at].is_name and code[at].text not in ("if", "for", "while", "switch", "catch")
        return (code[at + 1].inner, code[at + 2 : at + 3], at + 3) if is_method else None
    arrow = at + 1
    if text_at(code, at) == "(" and text_at(code, arrow) == ":":
        arrow += max(find(before(code[arrow : arrow + 12], ","), ("=>",)), 0)
    if text_at(code, arrow) != "=>":
        return None
    end = expression_end(code, arrow + 1)
    return code[at].inner if code[at].text == "(" else code[at : at + 1], code[arrow + 1 : end], end


def _special(code: Code) -> Block | None:
    if key(code[:2]) == "export default" and text_at(code, 2) in ("{", "["):
        return _GRAMMAR.block((word("exports", code[0].line), word("="), *code[2:]))
    while len(code) > 1 and code[0].text in ("export", "default", "async", "void"):
        code = code[1:]
    first = code[0].text
    if first in ("type", "interface", "declare") and code[1:] and code[1].is_name:
        return ()
    if first == "function":
        defined = _GRAMMAR.function(code, name=text_at(code, 1 + (text_at(code, 1) == "*")))
        return (defined,) if defined else None
    if first == "class":
        return (
            Definition(code[0].line, DefinitionKind.CLASS, text_at(code, 1), (), _methods(code[-1].inner)),
        )
    if len(code) == 1 and code[0].is_string:
        return ()
    return _imports(code) or _declaration(code[first in ("await", "return") :]) or _for_each(code)


def _methods(code: Code) -> Block:
    return tuple(
        Definition(name.line, DefinitionKind.FUNCTION, name.text, (), _GRAMMAR.block(body.inner))
        for name, body in zip((word(""), word(""), *code), code)
        if body.text == "{"
    )


def _imports(code: Code) -> Block | None:
    value = after(code, "=")
    value = value[text_at(value, 0) == "await" :]
    if code[0].text == "import" and text_at(code, 1) not in ("(", "."):
        names, module, member = before(code[1:], "from"), (after(code, "from") or code[-1:])[0].content, ""
    elif text_at(value, 0) in ("require", "import") and text_at(value, 1) == "(" and len(value) in (2, 4):
        names, module, member = before(code[1:], "="), key(value[1].inner).strip('"'), text_at(value, 3)
        if code[0].text not in ("const", "let", "var") or find(names, (".",)) >= 0:
            return None
    else:
        return None
    imports = []
    for item in split(names):
        for name in split(item[-1].inner) if item[-1].text == "{" else [item[-1:]]:
            real = name[name[0].text == "type" and len(name) > 1].content
            imports.append(Import(code[0].line, name[-1].text, member or real, module))
    return tuple(imports)


def _declaration(code: Code) -> Block | None:
    """The test, suite or hook declared by a call such as `it.skip.each(rows)(title, options, body)`."""
    names, rest = dotted_name(code)
    if not names or text_at(rest, -1) != "(":
        return None
    if names[0][:1] in _PREFIXES and names[0][1:] in _PARTS:
        names = [names[0][1:], _PREFIXES[names[0][0]], *names[1:]]
    known = [name for name in names[:2] if name in _PARTS]
    if not known or (names[0] not in _PARTS and names[0] not in ("t", "tap", "ctx")):
        return None
    line, kind, arguments = code[0].line, _PARTS[known[-1]], split(rest[-1].inner)
    modifiers = [*names[1:], *(token.text for token in rest if token.is_name)]
    marks = _marks(line, modifiers, rest, arguments)
    title = known[-1] if kind is DefinitionKind.HOOK or not arguments else _title(arguments[0])
    defined = next(filter(None, (_GRAMMAR.function(item, kind, title) for item in arguments)), None)
    if defined is None:
        passed = [item for item in arguments[kind is not DefinitionKind.HOOK :] if item[0].is_name]
        body = (
            [Expression(line, passed[-1])]
            if passed
            else [Annotation(line, call("todo"))]
            if kind is DefinitionKind.TEST
            else []
        )
        defined = Definition(line, kind, title, (), tuple(body))
    defined = replace(defined, line=line, body=(*marks, *defined.body))
    if {"each", "for"}.isdisjoint(modifiers) or len(rest) < 2:
        return (defined,)
    target = joined(parameter.target for parameter in defined.parameters)
    return (Loop(line, target, _rows(rest[-2], len(defined.parameters)), (defined,)),)


def _marks(line: int, modifiers: list[str], rest: Code, arguments: list[Code]) -> list[Statement]:
    condition = rest[0].inner if len(rest) > 1 else ()
    marks: list[Statement] = [
        Annotation(line, call(name, condition if name.endswith("If") else ())) for name in modifiers
    ]
    for options in (item[0] for item in arguments if item[0].text == "{"):
        for option in split(options.inner):
            if option[0].content in _OPTIONS and key(option[2:]) != "false":
                marks.append(Annotation(line, call(option[0].content, option[2:])))
    return marks


def _title(code: Code) -> str:
    parts = split(code, "+")
    pieces = [piece for part in parts for piece in (part[0].inner if part[0].text == "`" else part[:1])]
    if len(pieces) == 1 and not pieces[0].is_string:
        return "${}"
    return "".join(piece.content if piece.is_string else "${}" for piece in pieces)


def _rows(table: Token, width: int) -> Code:
    """The rows of `each`, which may be a template with a line for each."""
    if table.text != "`":
        is_list = width == 1 and len(table.inner) == 1 and table.inner[0].text == "["
        rows = split(table.inner[0].inner) if is_list else []
        if rows and all(row[0].text == "[" for row in rows):
            return (group("[", joined(before(row[0].inner, ",") for row in rows)),)
        return table.inner
    names = re.findall(r"\w+", table.inner[0].content.replace("\\n", " ")) or ["value"]
    cells = table.inner[1::2]
    fields = [(word(f'"{names[at % len(names)]}"'), word(":"), cell) for at, cell in enumerate(cells)]
    starts = range(0, len(fields), len(names))
    return (group("[", joined((group("{", joined(fields[at : at + len(names)])),) for at in starts)),)


def _for_each(code: Code) -> Block | None:
    if len(code) < 4 or code[-2].text != "forEach" or find(code, ("=", "if", "for", "return")) >= 0:
        return None
    visit = _GRAMMAR.function(code[-1].inner[: expression_end(code[-1].inner, 0)])
    if visit is None:
        return None
    target = visit.parameters[0].target if visit.parameters else ()
    # As a function of its own, so that a `return` in it ends only one round.
    once = Expression(visit.line, call("λ0"), callbacks=(replace(visit, name="λ0", parameters=()),))
    return (Loop(code[0].line, target, code[:-3], (once,)),)


_GRAMMAR = Grammar(_special, _literal)
