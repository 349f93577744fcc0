"""Parses Python, and recognises the tests of pytest and unittest."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace

from inquest.syntax import lexer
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
    Parameter,
    Statement,
    TryCatch,
    With,
    has_jump,
)
from inquest.syntax.tokens import (
    Code,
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
    without_parentheses,
    word,
)

_TRIPLE_SINGLE = lexer.TRIPLE_QUOTED.replace('"', "'")
DIALECT = lexer.Dialect(
    comments=r"#[^\n]*",
    strings=rf"[rRbBuUfFt]{{0,2}}(?:{lexer.TRIPLE_QUOTED}|{_TRIPLE_SINGLE}"
    rf"|{lexer.DOUBLE_QUOTED}|{lexer.SINGLE_QUOTED})",
    interpolation=r"\{([^{}]{1,200})\}",
    interpolation_marks="f",
    bare_keys=False,
    receivers=("self", "cls"),
    tests_are_names=True,
)
_OPENERS = {"def", "class", "if", "elif", "else", "for", "while", "try", "except", "finally", "with"}
_HOOKS = re.compile(r"(async)?(set_?up|tear_?down)_?(class|module|method|function|testdata)?", re.IGNORECASE)
_RUNNER_HOOKS = {"pytest_configure", "pytest_sessionstart", "pytest_runtest_setup", "pytest_runtest_call"}
_RUNNER_METHODS = {"run", "fail", "_callTestMethod"}
_UPDATES = ("+=", "-=", "*=", "/=", "|=", "&=", "%=")


@dataclass
class _Line:
    code: Code
    children: list[_Line] = field(default_factory=list)

    @property
    def first(self) -> str:
        return self.code[0].text


def parse(text: str) -> Block:
    return _inherit(_block(_nest(lexer.read(text, DIALECT))))


def _nest(code: Code) -> list[_Line]:
    """The logical lines, each holding the lines that are indented under it."""
    starts = [index for index, token in enumerate(code) if token.indent >= 0]
    stack = [(-1, _Line(()))]
    for start, end in zip(starts, [*starts[1:], len(code)]):
        while stack[-1][0] >= code[start].indent or len(stack) > lexer.DEEPEST:
            stack.pop()
        lines = _lines(code[start + (code[start].text == "async" and end > start + 1) : end])
        stack[-1][1].children.extend(lines)
        if lines and code[end - 1].text == ":":
            stack.append((code[start].indent, lines[-1]))
    return stack[0][1].children


def _lines(code: Code) -> list[_Line]:
    if code[0].text in _OPENERS or (code[0].text in ("match", "case") and code[-1].text == ":"):
        return [_Line(before(code, ":"), [_Line(part) for part in split(after(code, ":"), ";")])]
    return [_Line(part) for part in split(code, ";")]


def _block(lines: list[_Line]) -> Block:
    statements: list[Statement] = []
    decorators: list[Code] = []
    at = 0
    while at < len(lines):
        line, end = lines[at], at + 1
        while end < len(lines) and lines[end].first in ("elif", "else", "except", "finally"):
            end += 1
        if line.first == "@":
            decorators.append(line.code[1:])
        elif line.first in ("def", "class") and len(line.code) > 1:
            statements.append(_definition(line, [code for code in decorators if code]))
            decorators = []
        else:
            statements.extend(_compound(line, lines[at + 1 : end]) if line.children else _simple(line.code))
        at = end
    return tuple(statements)


def _compound(line: _Line, clauses: list[_Line]) -> Block:
    number, head, body = line.code[0].line, line.code[1:], _block(line.children)
    if line.first == "try":
        for clause in clauses:
            rest = _block(clause.children)
            caught = before(clause.code[1:], "as")
            is_handler = clause.first == "except" or (clause.first == "finally" and has_jump(rest))
            attempt = TryCatch(clause.code[0].line, body, caught, rest, key(after(clause.code, "as")))
            body = (attempt,) if is_handler else (*body, *rest)
        return body
    if line.first == "with":
        items = head[0].inner if len(head) == 1 and head[0].text == "(" else head
        for item in reversed(split(items)):
            body = (With(number, before(item, "as"), after(item, "as"), body),)
        return body
    otherwise: Block = ()
    for clause in reversed(clauses):
        rest = _block(clause.children)
        is_test = clause.first == "elif"
        otherwise = (Branch(clause.code[0].line, clause.code[1:], rest, otherwise),) if is_test else rest
    if line.first == "for":
        return Loop(number, before(head, "in"), after(head, "in"), body), *otherwise
    if line.first == "while":
        return Loop(number, (), head, body), *otherwise
    return (Branch(number, line.code if line.first == "case" else head, body, otherwise),)


def _simple(code: Code) -> Block:
    first, rest, number = code[0].text, code[1:], code[0].line
    if first in ("pass", "...", "global", "nonlocal") or (len(code) == 1 and code[0].is_string):
        return ()
    if first in ("import", "from"):
        return _imports(code)
    if first == "assert":
        return (Expression(number, call("assert", (group("(", before(rest, ",")),))),)
    if first in ("return", "break", "continue"):
        return (Jump(number, rest),)
    if first == "raise":
        ends_well = re.search(r"Skip|SystemExit", key(before(rest, "(")))
        return (Expression(number, rest if ends_well else call("throw", rest)),)
    if first == "yield":
        return (Expression(number, rest, (word("yield"),)),)
    return _assignment(code)


def _assignment(code: Code) -> Block:
    number, at = code[0].line, find(code, ("=", "lambda", *_UPDATES))
    if at <= 0 or code[at].text == "lambda":
        return () if text_at(code, 1) == ":" else (Expression(number, code),)
    target, value = before(code[:at], ":"), code[at + 1 :]
    if key(target) == "pytestmark":
        marks = split(value[0].inner) if text_at(value, 0) in ("[", "(") else [value]
        return tuple(Annotation(number, mark) for mark in marks)
    if key(target[-1:]) == "__test__" and key(value) != "True":
        return (Annotation(number, call("skip")),)
    return (Expression(number, value if code[at].text == "=" else code, target),)


def _imports(code: Code) -> Block:
    source = "".join(token.text for token in before(code, "import")[1:])
    names = after(code, "import")
    imports = []
    for item in split(names[0].inner if text_at(names, 0) == "(" else names):
        name = "".join(token.text for token in before(item, "as"))
        alias = key(after(item, "as")) or name.partition(".")[0]
        real = name if source else name.rpartition(".")[2] if after(item, "as") else alias
        imports.append(Import(code[0].line, alias, real, source or name))
    return tuple(imports)


def _definition(line: _Line, decorators: list[Code]) -> Statement:
    number, name = line.code[0].line, line.code[1].text
    listed = split(next((token.inner for token in line.code if token.text == "("), ()))
    parameters = tuple(
        Parameter(before(item, ":", "=")[-1:], after(item, "="))
        for item in listed
        if item[0].text not in ("self", "cls", "/") and key(item) != "*"
    )
    tables = [code for code in decorators if dotted_name(code)[0][-1:] in (["parametrize"], ["expand"])]
    marks = tuple(Annotation(code[0].line, code) for code in decorators if code not in tables)
    body = (*marks, *_block(line.children))
    if (
        name.startswith("test")
        and not decorators
        and any(key(getattr(item, "target", ())) == "yield" for item in body)
    ):
        body = (Annotation(number, call("uncollected")), *body)  # A runner never starts a generator.
    kind = _class_part(body) if line.first == "class" else _function_part(name, decorators)
    defined: Statement = Definition(number, kind, name, parameters, body)
    for table in tables:
        defined = _for_each_row(table, parameters, defined)
    return defined


def _function_part(name: str, decorators: list[Code]) -> DefinitionKind:
    for code in decorators:
        if "fixture" in dotted_name(code)[0]:
            return DefinitionKind.HOOK if "autouse = True" in key(code) else DefinitionKind.FIXTURE
    if _HOOKS.fullmatch(name) or name in _RUNNER_HOOKS:
        return DefinitionKind.HOOK
    return DefinitionKind.TEST if name.startswith("test") else DefinitionKind.FUNCTION


def _class_part(body: Block) -> DefinitionKind:
    return DefinitionKind.SUITE if any(map(_is_test, body)) else DefinitionKind.CLASS


def _is_test(statement: Statement) -> bool:
    if isinstance(statement, (Loop, Branch)):
        return any(map(_is_test, statement.body))
    return isinstance(statement, Definition) and statement.kind in (DefinitionKind.TEST, DefinitionKind.SUITE)


def _for_each_row(table: Code, parameters: tuple[Parameter, ...], test: Statement) -> Statement:
    arguments = [after(item, "=") if text_at(item, 1) == "=" else item for item in split(table[-1].inner)]
    if dotted_name(table)[0][-1] == "expand":
        return Loop(table[0].line, joined(item.target for item in parameters), joined(arguments[:1]), (test,))
    names = re.findall(r"\w+", key(joined(arguments[:1])))
    return Loop(
        table[0].line,
        joined((word(name),) for name in names),
        without_parentheses(joined(arguments[1:2])),
        (test,),
    )


def _inherit(block: Block) -> Block:
    """Give each class what its bases in this file define, and mark those that no runner collects."""
    bodies: dict[str, Block] = {}
    collected = set()
    statements = list(block)
    for index, defined in enumerate(statements):
        if not isinstance(defined, Definition) or defined.kind not in (
            DefinitionKind.SUITE,
            DefinitionKind.CLASS,
        ):
            continue
        bases = [key(base.target) for base in defined.parameters if key(base.target) != "object"]
        inherited = [item for base in bases for item in bodies.get(base, ())]
        body = bodies[defined.name] = (*{id(item): item for item in inherited}.values(), *defined.body)
        if any(base in collected or base not in bodies for base in bases):
            collected.add(defined.name)
        elif not defined.name.startswith("Test") or "__init__" in (
            getattr(item, "name", "") for item in body
        ):
            body = (Annotation(defined.line, call("uncollected")), *body)
        if any(getattr(item, "name", "") in _RUNNER_METHODS for item in defined.body):
            body = (Annotation(defined.line, call("skipIf", (word("overridden"),))), *body)
        kind = _class_part(body)
        statements[index] = replace(
            defined, kind=kind, body=body if kind is DefinitionKind.SUITE else defined.body
        )
    return tuple(statements)
