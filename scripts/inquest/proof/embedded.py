"""Tests that live in the same file as the code that they test."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from inquest.proof.edits import Edit
from inquest.syntax import lexer
from inquest.syntax.languages import SIZE_LIMIT, javascript, language_of, python, rust
from inquest.syntax.tokens import Code, key, text_at
from inquest.system.files import encoding_of


@dataclass(frozen=True)
class _Region:
    """A stretch of a file that holds tests. An empty one is a place where some could go.

    `name` is the same before and after an edit. With `is_free`, the stretch may go at the end of any file.
    """

    name: str
    start: int
    end: int
    is_free: bool = False


def without_fix(edit: Edit) -> bytes | None:
    """The old code with the new file's tests. It equals `after` when only tests changed."""
    if edit.before is None or edit.after is None or language_of(edit.path) is None:
        return edit.before
    old, new = edit.old_text, edit.new_text
    was, now = _regions(edit.path, old), _regions(edit.path, new)
    if _contents(old, was) == _contents(new, now):
        return edit.before
    if _significant(_blanked(old, was)) == _significant(_blanked(new, now)):
        return edit.after
    tests = {region.name: new[region.start : region.end] for region in now}
    merged = _replaced(old, was, lambda region: tests.get(region.name, ""))
    known = {region.name for region in was}
    merged += "".join(f"\n{tests[item.name]}\n" for item in now if item.is_free and item.name not in known)
    mark, encoding = encoding_of(edit.before)
    return mark + merged.replace("\n", "\r\n" if b"\r\n" in edit.before else "\n").encode(encoding, "replace")


def without_tests(path: str, text: str) -> str:
    """The file's own code, each line still at its number."""
    return _blanked(text, [region for region in _regions(path, text) if region.is_free])


def _contents(text: str, regions: list[_Region]) -> list[str]:
    return [text[region.start : region.end] for region in regions if region.end > region.start]


def _significant(text: str) -> list[str]:
    return [line.rstrip() for line in text.split("\n") if line.strip()]


def _blanked(text: str, regions: list[_Region]) -> str:
    return _replaced(text, regions, lambda region: "\n" * text.count("\n", region.start, region.end))


def _replaced(text: str, regions: list[_Region], replacement: Callable[[_Region], str]) -> str:
    pieces, at = [], 0
    for region in regions:
        pieces += [text[at : region.start], replacement(region)]
        at = region.end
    return "".join([*pieces, text[at:]])


def _regions(path: str, text: str) -> list[_Region]:
    """In order, none inside another, and each name once."""
    finder = _FINDERS.get(language_of(path)) if len(text) <= SIZE_LIMIT else None
    regions: list[_Region] = []
    seen: dict[str, int] = {}
    for region in sorted(finder(text) if finder else (), key=lambda item: (item.start, -item.end)):
        if not regions or region.start >= regions[-1].end:
            seen[region.name] = seen.get(region.name, 0) + 1
            regions.append(
                _Region(f"{region.name} {seen[region.name]}", region.start, region.end, region.is_free)
            )
    return regions


def _line_start(text: str, at: int) -> int:
    return text.rfind("\n", 0, at) + 1


def _line_end(text: str, at: int) -> int:
    return text.find("\n", at) + 1 or len(text)


_RUST_ITEM = re.compile(
    r"^((?:[ \t]*///.*\n){0,500})(?:[ \t]*#\[.*\n){0,20}"
    r"[ \t]*(?:pub(?:\(\w+\))? )?(?:(?:const|async|unsafe) ){0,3}(?:fn|struct|enum|trait) (\w+)",
    re.MULTILINE,
)


def _rust(text: str) -> Iterator[_Region]:
    code = lexer.read(text, rust.DIALECT)
    for at, token in enumerate(code):
        attribute = code[at + 1].inner if token.text == "#" and text_at(code, at + 1) == "[" else ()
        if key(attribute) == "cfg test" or rust.is_test_attribute(attribute):
            end = next((end for end in range(at, len(code)) if code[end].text in ("{", ";")), len(code) - 1)
            end += text_at(code, end + 1) == ";"
            name = next((code[i + 1].text for i in range(at, end) if code[i].text in ("mod", "fn")), "use")
            yield _Region(name, token.start, code[end].end, is_free=True)
    for item in _RUST_ITEM.finditer(text):
        has_example = "```" in item.group(1)
        yield _Region(f"docs of {item.group(2)}", item.start(), item.end(1) if has_example else item.start())


def _python(text: str) -> Iterator[_Region]:
    code = lexer.read(text, python.DIALECT)
    yield from _python_tests(text, code)
    yield from _docstring(text, code, 0, "the module")
    for at, token in enumerate(code):
        if token.text in ("def", "class"):
            body = next((end for end in range(at + 1, len(code)) if code[end].indent >= 0), len(code))
            if code[body - 1].text == ":":
                yield from _docstring(text, code, body, text_at(code, at + 1))


def _docstring(text: str, code: Code, at: int, owner: str) -> Iterator[_Region]:
    if at < len(code):
        start, has_examples = _line_start(text, code[at].start), code[at].is_string and ">>>" in code[at].key
        end = _line_end(text, code[at].end) if has_examples else start
        yield _Region(f"docs of {owner} at {code[at].indent}", start, end)


def _python_tests(text: str, code: Code) -> Iterator[_Region]:
    starts = [at for at, token in enumerate(code) if token.indent == 0]
    first = None
    for at, end in zip(starts, [*starts[1:], len(code)]):
        first = at if first is None else first
        if code[at].text != "@":
            head = key(code[at : at + 4]).removeprefix("async ")
            asserts = re.search(r"\b(assert|raises)", key(code[at:end]))
            if asserts and re.match(r"def test_|class Test[A-Z_]|class \w+ [\w .]{0,40}TestCase", head):
                yield _Region(head.split()[1], code[first].start, code[end - 1].end, is_free=True)
            elif re.match(r"import (pytest|unittest|doctest)\b", head):
                yield _Region(head.split()[1], code[at].start, code[end - 1].end, is_free=True)
            first = None


def _vitest(text: str) -> Iterator[_Region]:
    code = lexer.read(text, javascript.DIALECT) if "import.meta.vitest" in text else ()
    for keyword, condition, body in zip(code, code[1:], code[2:]):
        if keyword.text == "if" and condition.key == "import . meta . vitest":
            yield _Region("vitest", keyword.start, body.end, is_free=True)


_FINDERS: dict[object, Callable[[str], Iterator[_Region]]] = {
    rust: _rust,
    python: _python,
    javascript: _vitest,
}
