"""Parses Java and Kotlin, and recognises the tests of JUnit and TestNG."""

from __future__ import annotations

from inquest.syntax import lexer
from inquest.syntax.languages.braces import Grammar, expression_end
from inquest.syntax.statements import (
    Annotation,
    Block,
    Definition,
    DefinitionKind,
    Loop,
    Parameter,
    Statement,
)
from inquest.syntax.tokens import (
    Code,
    all_tokens,
    before,
    call,
    dotted_name,
    find,
    group,
    joined,
    key,
    split,
    text_at,
)

DIALECT = lexer.Dialect(
    lexer.SLASH_COMMENTS,
    rf"{lexer.TRIPLE_QUOTED}|{lexer.DOUBLE_QUOTED}|{lexer.CHARACTER}|`[^`\n]*`?",
    receivers=("this",),
)
_TESTS = {"Test", "ParameterizedTest", "RepeatedTest", "TestFactory"}
_HOOKS = {"Before", "BeforeEach", "BeforeAll", "BeforeClass", "BeforeMethod", "After", "AfterEach"}
_KEYWORDS = {"if", "for", "while", "try", "switch", "when", "return", "new", "synchronized", "do", "throw"}


def parse(text: str) -> Block:
    return _GRAMMAR.block(_joined_annotations(lexer.read(text, DIALECT)))


def _joined_annotations(code: Code) -> Code:
    """The code with each annotation joined to the member that it applies to, as one statement."""
    tokens, annotated = [], False
    for token in code:
        if token.text == "{":
            token = token._replace(inner=_joined_annotations(token.inner))
        tokens.append(token._replace(indent=-1) if annotated else token)
        annotated = token.text == "@" or (annotated and token.text not in ("{", ";", "="))
    return tuple(tokens)


def _literal(code: Code, at: int) -> tuple[Code, Code, int] | None:
    if text_at(code, at + 1) != "->":
        return None
    end = expression_end(code, at + 2)
    return code[at].inner if code[at].text == "(" else code[at : at + 1], code[at + 2 : end], end


def _special(code: Code) -> Block | None:
    if code[0].text in ("package", "import"):
        return ()
    annotations, code = _annotations(code)
    if text_at(code, -1) != "{" or code[0].text in _KEYWORDS or find(code, ("=",)) >= 0:
        return None
    body = (*(Annotation(item[0].line, _as_mark(item)) for item in annotations), *_GRAMMAR.body(code[-1:]))
    if (at := find(code, ("class", "object"))) >= 0:
        return (Definition(code[0].line, DefinitionKind.SUITE, text_at(code, at + 1), (), body),)
    at = find(code, ("(",))
    if at < 2 or code[at - 2].text == ".":
        return None
    names = {dotted_name(item)[0][-1] for item in annotations}
    kind = (
        DefinitionKind.TEST
        if names & _TESTS
        else DefinitionKind.HOOK
        if names & _HOOKS
        else DefinitionKind.FUNCTION
    )
    if kind is DefinitionKind.TEST and code[0].text == "private":
        body = (Annotation(code[0].line, call("uncollected")), *body)
    parameters = tuple(Parameter(before(item, ":")[-1:]) for item in split(code[at].inner))
    return (
        _for_each_row(annotations, Definition(code[0].line, kind, code[at - 1].content, parameters, body)),
    )


def _annotations(code: Code) -> tuple[list[Code], Code]:
    annotations = []
    while text_at(code, 0) == "@" and (named := dotted_name(code[1:]))[0]:
        end = len(code) - len(named[1]) + (text_at(named[1], 0) == "(")
        annotations.append(code[1:end])
        code = code[end:]
    return annotations, code


def _as_mark(annotation: Code) -> Code:
    options = key(annotation[1:])
    if annotation[0].text == "Test" and ("enabled = false" in options or "expected" in options):
        return call("skipIf", annotation[1:])
    return annotation


def _for_each_row(annotations: list[Code], test: Definition) -> Statement:
    for source in (item for item in annotations if item[0].text in ("CsvSource", "ValueSource")):
        rows = next(
            (token.inner for token in all_tokens(source) if token.text in ("{", "[")), source[-1].inner
        )
        target = joined(parameter.target for parameter in test.parameters)
        return Loop(source[0].line, target, (group("[", rows),), (test,))
    return test


_GRAMMAR = Grammar(_special, _literal)
