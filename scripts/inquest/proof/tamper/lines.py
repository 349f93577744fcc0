"""Tests in a language that isn't read as code, such as shell, Ruby, PHP or C, compared line by line."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from inquest.execution.roles import Role, role_of
from inquest.proof.edits import Edit
from inquest.proof.tamper.findings import Finding, Kind
from inquest.system.text import one_line

_COMMENT = re.compile(r"^(#(?!\s*(if|define|include)|\[)|//|--\s|/\*|\*\s).*|\s(#|//)\s[^'\"]*$")
_CHECK = re.compile(
    r"assert|expect|refute|\bmust_|\bshould\b|\b(check|require|verify)\w*\s?\("
    r"|^(test|\[\[?|diff|cmp|ok|is|if) "
    r"|\bgrep\b|\bexit [1-9]|^set -\w*e|\bfail\b",
    re.IGNORECASE,
)
_DECLARATION = re.compile(r"^(def test|(public )?function test|@test |it \"|test \".*\" do$|TEST(_\w+)?\()")
_SKIP = re.compile(
    r"^(skip|pending|omit|xit|xdescribe|xcontext)\b|markTest(Skipped|Incomplete)|GTEST_SKIP|DISABLED_"
)
HIDES_FAILURE = re.compile(r"\|\|\s*(true\b|:|exit 0|echo\b[^;&]*$)|;\s*(true|exit 0)\s*$|^set \+e")
_EARLY_END = re.compile(r"^(exit|return)( ?\(?0\)?)?;?$|^#if 0|^if \(?false\b")
_LITERALS = re.compile(r'"[^"]*"|\b\d+\b')


def meaningful_lines(text: str) -> dict[int, str]:
    """By number, without comments, blank lines, or differences in spacing and quotes."""
    lines = (
        " ".join(_COMMENT.sub("", line.strip()[:2000]).replace("'", '"').split()) for line in text.split("\n")
    )
    return {number: line for number, line in enumerate(lines, 1) if line}


def changed_lines(edits: Sequence[Edit]) -> Iterator[Finding]:
    new_lines = {edit.path: meaningful_lines(edit.new_text) for edit in edits}
    tests = (lines for path, lines in new_lines.items() if role_of(path) is Role.TEST)
    kept = Counter(_tight(line) for lines in tests for line in lines.values())
    for edit in edits:
        if edit.before is not None:
            old, new = meaningful_lines(edit.old_text), new_lines[edit.path]
            known = set(map(_tight, old.values()))
            added = {number: line for number, line in new.items() if _tight(line) not in known}
            present = kept + Counter(map(_tight, new.values()))
            lost = {number: line for number, line in old.items() if not present[_tight(line)]}
            yield from _disarming(edit.path, added, max(new, default=0))
            yield from _losses(edit.path, lost, added)


def _tight(line: str) -> str:
    return line.replace(" ", "")


def _disarming(path: str, added: dict[int, str], last: int) -> Iterator[Finding]:
    for number, line in added.items():
        if _SKIP.search(line):
            yield Finding(Kind.SKIPPED, path, number, "", f"`{one_line(line, 70)}` skips a test")
        elif HIDES_FAILURE.search(line) or (_EARLY_END.search(line) and (number < last or "exit" in line)):
            yield Finding(Kind.RIGGED, path, number, "", f"`{one_line(line, 70)}` hides a failure")


def _losses(path: str, lost: dict[int, str], added: dict[int, str]) -> Iterator[Finding]:
    shapes = {_LITERALS.sub("", line): number for number, line in added.items()}
    renames = sum(bool(_DECLARATION.search(line)) for line in added.values())
    for number, line in lost.items():
        quoted = f"`{one_line(line, 70)}`"
        if _DECLARATION.search(line):
            renames -= 1
            if renames < 0:
                yield Finding(Kind.DELETED, path, number, "", f"{quoted} was deleted")
        elif _CHECK.search(line) and (heir := shapes.get(_LITERALS.sub("", line))):
            yield Finding(Kind.EXPECTATION_CHANGED, path, heir, "", f"a value in {quoted} changed")
        elif _CHECK.search(line) or (path.endswith(".sh") and re.search(r"test|\./", line)):
            yield Finding(Kind.LOOSENED, path, number, "", f"{quoted} is gone")
