"""Parses Rust, and recognises `#[test]` functions, beside the source or in a file of their own."""

from __future__ import annotations

from inquest.syntax import lexer
from inquest.syntax.languages.braces import Grammar, expression_end, parameters
from inquest.syntax.statements import Annotation, Block, Definition, DefinitionKind
from inquest.syntax.tokens import Code, call, dotted_name, find, key, text_at

DIALECT = lexer.Dialect(
    lexer.SLASH_COMMENTS,
    rf'b?r#+"[\s\S]*?(?:"#+|\Z)|b?r"[^"]*"?|b?"(?:[^"\\]|\\[\s\S])*"?|b?{lexer.CHARACTER}',
)


def parse(text: str) -> Block:
    return _GRAMMAR.block(joined_attributes(lexer.read(text, DIALECT)))


def joined_attributes(code: Code) -> Code:
    """The code with each attribute joined to the item that it applies to, as one statement."""
    tokens = list(code)
    for at, token in enumerate(code):
        if token.text == "{":
            tokens[at] = token._replace(inner=joined_attributes(token.inner))
        if at > 1 and code[at - 2].text == "#" and code[at - 1].text == "[":
            tokens[at] = tokens[at]._replace(indent=-1)
    return tuple(tokens)


def is_test_attribute(attribute: Code) -> bool:
    return dotted_name(attribute)[0][-1:] in (["test"], ["rstest"], ["test_case"])


def _literal(code: Code, at: int) -> tuple[Code, Code, int] | None:
    if code[at].text not in ("|", "||") or (at and code[at - 1].text not in (",", "move")):
        return None
    body = at + 1 if code[at].text == "||" else at + 2 + find(code[at + 1 : at + 40], ("|",))
    end = expression_end(code, body)
    return code[at + 1 : body - 1], code[body:end], end


def _special(code: Code) -> Block | None:
    attributes = []
    while text_at(code, 0) == "#" and text_at(code, 1 + (text_at(code, 1) == "!")) == "[":
        at = find(code, ("[",))
        attributes.append(code[at].inner)
        code = code[at + 1 :]
    marks = tuple(_mark(attribute) for attribute in attributes if attribute and key(attribute) != "cfg test")
    at = find(code[:6], ("fn", "mod"))
    if at < 0 or code[-1].text != "{":
        if text_at(code, 0) == "impl":
            return (
                Definition(code[0].line, DefinitionKind.CLASS, key(code[:-1]), (), _GRAMMAR.body(code[-1:])),
            )
        return marks if not code else () if code[0].text == "use" else None
    kind = DefinitionKind.TEST if any(map(is_test_attribute, attributes)) else DefinitionKind.FUNCTION
    head = next((token.inner for token in code[at:] if token.text == "("), ())
    body = (*marks, *_GRAMMAR.body(code[-1:]))
    kind = DefinitionKind.SUITE if code[at].text == "mod" else kind
    return (Definition(code[at].line, kind, text_at(code, at + 1), parameters(head), body),)


def _mark(attribute: Code) -> Annotation:
    is_condition = attribute[0].text == "cfg" or (
        attribute[0].text == "cfg_attr" and "ignore" in key(attribute)
    )
    return Annotation(attribute[0].line, call("skipIf", attribute[1:]) if is_condition else attribute)


_GRAMMAR = Grammar(_special, _literal, parenthesised_heads=False)
