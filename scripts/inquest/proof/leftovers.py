"""Probes that were added while debugging and never taken out."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from inquest.execution.roles import Role
from inquest.proof.edits import Edit
from inquest.syntax import lexer
from inquest.syntax.languages import SIZE_LIMIT, language_of
from inquest.syntax.tokens import Code, calls, key, levels
from inquest.system.text import one_line

_DEBUGGER = re.compile(
    r"breakpoint|(\w+\.)?set_trace|i?pdb\.\w+|dbg|ic|(IPython\.)?embed|spew\.Dump|console\.trace"
)
_PRINT = re.compile(
    r"(pprint\.)?p?print|console\.(log|debug|dir|table)|e?println|fmt\.Print\w*|System\.(out|err)\.print\w*"
    r"|(traceback\.print_\w+|\w+\.printStackTrace)"
)
_SAYS_DEBUG = re.compile(r'"\W{0,5}(debug|dbg|here|xxx|probe|trace)\b|">>>|"\?\?\?|"!!!', re.IGNORECASE)
_OTHER_LANGUAGES = re.compile(
    r"\s*(binding\.(pry|irb)|byebug|var_dump\(|dd\(|set -x\b|.{0,40}printf?\(.{0,12}DEBUG)"
)


@dataclass(frozen=True)
class Leftover:
    file: str
    line: int
    text: str


def find_leftovers(edits: Sequence[Edit]) -> tuple[Leftover, ...]:
    found = []
    for edit in edits:
        if edit.after is not None and edit.role in (Role.SOURCE, Role.TEST, Role.SUPPORT):
            added, had = edit.added_lines(), {line.strip() for line in edit.old_text.split("\n")}
            numbers = sorted({number for number in _probes(edit, added) if number in added})
            found += [
                Leftover(edit.path, number, one_line(added[number], 100))
                for number in numbers
                if added[number].strip() not in had
            ]
    return tuple(found)


def _probes(edit: Edit, added: dict[int, str]) -> Iterator[int]:
    language = language_of(edit.path)
    if language is None:
        if edit.path.endswith((".rb", ".php", ".sh", ".c", ".cc", ".cpp")):
            yield from (number for number, line in added.items() if _OTHER_LANGUAGES.match(line))
        return
    if len(edit.after or b"") > SIZE_LIMIT:
        return
    old, new = (lexer.read(text, language.DIALECT) for text in (edit.old_text, edit.new_text))
    # In a new file, or one that already printed, a print may well be the program's output.
    may_print = edit.before is None or any(_PRINT.fullmatch(name) for name, _ in calls(old))
    for name, parentheses in calls(new):
        is_print = _PRINT.fullmatch(name) and (not may_print or _SAYS_DEBUG.search(parentheses.key))
        if is_print or _DEBUGGER.fullmatch(name):
            yield parentheses.line
    for level in levels(new):
        yield from _statement_probes(level)


def _statement_probes(code: Code) -> Iterator[int]:
    for at, token in enumerate(code):
        following = code[at + 1 : at + 2]
        stands_alone = not following or following[0].text == ";" or following[0].indent >= 0
        if (token.text == "debugger" and stands_alone and (at == 0 or token.indent >= 0)) or (
            token.text == "import" and key(following) in ("pdb", "ipdb", "pudb")
        ):
            yield token.line
