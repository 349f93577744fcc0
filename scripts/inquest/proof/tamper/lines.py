"""Compares by lines what isn't parsed: tests in shell, Ruby, PHP or C, snapshots, and the tests' data."""

from __future__ import annotations

import difflib
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from inquest.execution.roles import Role, role_of
from inquest.proof.edits import Edit
from inquest.proof.tamper.findings import Finding, FindingKind, Move, became, quoted

# Matching lines is quadratic at worst.
_MATCHING_LIMIT = 4_000_000
HIDES_FAILURE = re.compile(r"\|\|\s*(true\b|:|exit 0|echo\b[^;&]*$)|;\s*(true|exit 0)\s*$|^set \+e")
_COMMENT = re.compile(r"^(#(?!\s*(if|define|include)|\[)|//|--\s|/\*|\*\s).*|\s(#|//)\s[^'\"]*$")
_CHECK = re.compile(
    r"assert|expect|refute|\bmust_|\bshould\b|\b(check|require|verify)\w*\s?\("
    r"|^(test|\[\[?|diff|cmp|ok|is|if|check\w*) |\bgrep\b|\bexit [1-9]|^set -\w*e|\bfail\b",
    re.IGNORECASE,
)
_DECLARATION = re.compile(
    r"^(?:def |(?:public )?function )(test\w*)|^TEST\w*\((.*)\)"
    r"|^(?:@test|it|test|specify|should)[ (]\"(.*)\"\)? (?:do|\{)"
)
_SKIP = re.compile(
    r"^(skip|pending|omit|xit|xdescribe|xcontext)\b|markTest(Skipped|Incomplete)|GTEST_SKIP|DISABLED_"
)
_VALUE = re.compile(r'"[^"]*"|\b\d+')
_EARLY_END = re.compile(r"^(exit|return)( ?\(?0\)?)?;?$|^#if 0|^if \(?false\b|^rescue\b")
# The heading of a snapshot: Jest, Vitest and node:test, then syrupy.
_SNAPSHOT = re.compile(r"^(?:exports\[`(.{1,500}?) \d+`\] = |# name: (.{1,500}))", re.MULTILINE)
_NOT_DATA = re.compile(
    r"requirements.*|\.git\w+|.*\.(lock|pyc|log)|package(-lock)?\.json|tsconfig.*|\.eslintrc.*"
)


def meaningful_lines(text: str) -> dict[int, str]:
    """The lines by number, without comments, blank lines, or differences in spacing and quotes."""
    lines = (
        " ".join(_COMMENT.sub("", line.strip()[:2000]).replace("'", '"').split()) for line in text.split("\n")
    )
    return {number: line for number, line in enumerate(lines, 1) if line}


def compare_code(edits: Sequence[Edit]) -> Iterator[Finding]:
    """What tests in a language that isn't parsed have lost. A line that moved to another file is kept."""
    sides = {edit: (meaningful_lines(edit.old_text), meaningful_lines(edit.new_text)) for edit in edits}
    had = Counter(line for old, _ in sides.values() for line in old.values())
    has = Counter(line for _, new in sides.values() for line in new.values())
    for edit, (old, new) in sides.items():
        if edit.before is None:
            continue
        removed, inserted = _differing(old, new)
        added = {number: line for number, line in inserted.items() if has[line] > had[line]}
        lost = {number: line for number, line in removed.items() if has[line] < had[line]}
        for number, line in added.items():
            test = _test_at(new, number)
            is_old = not test or test in map(_declared, old.values())
            ends_early = _EARLY_END.search(line) and (number < max(new) or "exit" in line)
            # A shell script's last command gives its exit code.
            masks = number == max(new) and line.startswith(("echo", "true")) and "set -e" not in edit.new_text
            if is_old and _SKIP.search(line):
                yield Finding(
                    FindingKind.SKIPPED, edit.path, number, test, f"is now skipped ({quoted(line)})"
                )
            elif is_old and (HIDES_FAILURE.search(line) or ends_early or masks):
                yield Finding(
                    FindingKind.LOOSENED, edit.path, number, test, f"{quoted(line)} hides a failure"
                )
        yield from _losses(edit.path, old, lost, added)


def _differing(old: dict[int, str], new: dict[int, str]) -> tuple[dict[int, str], dict[int, str]]:
    """The lines that only the old text has, and those that only the new one has. Of long texts, all lines."""
    if len(old) * len(new) > _MATCHING_LIMIT:
        return old, new
    before, after = list(old.items()), list(new.items())
    removed, inserted = dict[int, str](), dict[int, str]()
    matcher = difflib.SequenceMatcher(None, list(old.values()), list(new.values()), False)
    for kind, start, end, new_start, new_end in matcher.get_opcodes():
        if kind != "equal":
            removed.update(before[start:end])
            inserted.update(after[new_start:new_end])
    return removed, inserted


def moved_tests(edits: Sequence[Edit]) -> Iterator[Move]:
    """Where each test went: to one of its name, or else to the one that is declared in its place."""
    sides = {
        edit.path: [list(meaningful_lines(text).values()) for text in (edit.old_text, edit.new_text)]
        for edit in edits
    }
    had = {name for old, _ in sides.values() for name in _names(old)}
    homes = {name: path for path, (_, new) in sides.items() for name in _names(new)}
    for path, (old, new) in sides.items():
        kept = set(_names(new))
        yield from (
            Move(path, name, path if name in kept else homes[name], name)
            for name in _names(old)
            if name in homes
        )
        if all(name in homes for name in _names(old)) or len(old) * len(new) > _MATCHING_LIMIT:
            continue
        for _, start, end, new_start, new_end in difflib.SequenceMatcher(None, old, new, False).get_opcodes():
            gone = [name for name in _names(old[start:end]) if name not in homes]
            fresh = [name for name in _names(new[new_start:new_end]) if name not in had]
            yield from (Move(path, was, path, now) for was, now in zip(gone, fresh))


def _names(lines: Sequence[str]) -> list[str]:
    return list(filter(None, map(_declared, lines)))


def _declared(line: str) -> str:
    found = _DECLARATION.search(line)
    return next(filter(None, found.groups()), "") if found else ""


def _test_at(lines: dict[int, str], number: int) -> str:
    """The name of the last test that is declared at or before a line."""
    return next(filter(None, (_declared(lines.get(at, "")) for at in range(number, 0, -1))), "")


def _losses(path: str, old: dict[int, str], lost: dict[int, str], added: dict[int, str]) -> Iterator[Finding]:
    spare = dict(added)
    renamed = set(_names(list(lost.values())))
    values = {value for line in added.values() for value in _VALUE.findall(line)}
    for number, line in list(lost.items())[:200]:
        test, words = _test_at(old, number), set(re.findall(r"\w+", line))
        alike = [at for at, other in spare.items() if _sort_of(other) == _sort_of(line)]
        shared = {at: len(words.intersection(re.findall(r"\w+", spare[at]))) for at in alike}
        heir = max((at for at in alike if shared[at] or _sort_of(line)), key=shared.__getitem__, default=0)
        if heir and _declared(line):
            del spare[heir]
        elif heir:
            is_weaker = (
                _sort_of(line) == "check" and "equal" in line.lower() and "equal" not in spare[heir].lower()
            )
            is_replaced = test in renamed and not values.issuperset(_VALUE.findall(line))
            kind = FindingKind.LOOSENED if is_weaker or is_replaced else FindingKind.CHANGED
            yield Finding(kind, path, heir, test, became(line, spare.pop(heir)))
        elif re.search(r"\w", line) and line not in ("end", "fi", "done") and not _SKIP.search(line):
            kind = FindingKind.GONE if _sort_of(line) else FindingKind.CHANGED
            yield Finding(kind, path, number, test, f"{quoted(line)} is gone")


def _sort_of(line: str) -> str:
    return "test" if _declared(line) else "check" if _CHECK.search(line) else ""


def compare_data(edits: Sequence[Edit]) -> Iterator[Finding]:
    """What changed in snapshots and data. Expected output must stay as it is, and other data may grow."""
    added = {body for edit in edits if edit.before is None for _, body in _entries(edit.new_text).values()}
    for edit in edits:
        if edit.before is None or _NOT_DATA.fullmatch(edit.path.rpartition("/")[2]):
            continue
        is_expected = role_of(edit.path) is Role.SNAPSHOT
        old, new = _entries(edit.old_text), _entries(edit.new_text) if edit.after is not None else {}
        for heading, (line, body) in old.items():
            test = re.sub(r"^exports\[`|(: .*)? \d+`\] = $", "", heading)
            if heading.startswith("# name: "):
                test = re.sub(r"^# name: |\[.*|\.\d+$", "", heading).replace(".", " > ")
            if heading in new:
                if change := _first_change(body, new[heading][1], may_grow=not is_expected):
                    yield Finding(
                        FindingKind.CHANGED, edit.path, new[heading][0] + change[0], test, change[1]
                    )
            elif body not in added and all(body != other for _, other in new.values()):
                kind = FindingKind.GONE if is_expected and new.keys() <= {*old, ""} else FindingKind.CHANGED
                yield Finding(kind, edit.path, line, test, f"{quoted(body)} was deleted")


def _entries(text: str) -> dict[str, tuple[int, str]]:
    """Each snapshot's line and content, by its heading. A file with no headings is one entry."""
    headings = list(_SNAPSHOT.finditer(text))
    entries, line, at = {}, 1, 0
    for heading, end in zip(headings, [*(later.start() for later in headings[1:]), len(text)]):
        line, at = line + text.count("\n", at, heading.start()), heading.start()
        entries[heading.group()] = line, text[heading.end() : end].rstrip()
    return entries or {"": (1, text.rstrip())}


def _first_change(old: str, new: str, may_grow: bool) -> tuple[int, str] | None:
    """The index and the description of the first line that differs."""
    remaining = iter(re.findall(r"\w+|[^\s,]", new))
    if old == new or (may_grow and all(word in remaining for word in re.findall(r"\w+|[^\s,]", old))):
        return None
    pairs = enumerate(zip([*old.split("\n"), None], [*new.split("\n"), None]))
    return next((at, became(was or "", now or "")) for at, (was, now) in pairs if was != now)
