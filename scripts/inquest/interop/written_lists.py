"""Lists of bugs as people write them: bullets, numbers, a heading for each bug, a table, or a line each.

A list under a heading may be the steps of one bug, or the bugs of one area. Where nothing says which, the
file is refused.
"""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from inquest.interop import markdown
from inquest.interop.model import Bug, BugList, digest
from inquest.system.text import listed, one_line

# Other ways to write a bullet, a number or a heading, and Markdown's way.
_RESPELLINGS = (
    (r"^([ \t]*)(?:[-*][ \t]+)?[☑☒✓✔✅]\ufe0f?[ \t]*", r"\1- [x] "),
    (
        r"^([ \t]*)(?:[•◦▪▫‣⁃·・･●○■□◆◇▶►➢➤→☐※❌\uf0b7\uf0a7]\ufe0f?[ \t\u3000]*|[–—－＊][ \t\u3000]+)(?=\S)",
        r"\1- ",
    ),
    (r"^([ \t]*)(?:[①-⑳]|[(（]\d{1,4}[)）]|\d{1,4}[、．）])[ \t\u3000]*(?=\S)", r"\g<1>1. "),
    (r"^(\w.{0,200})\n={3,}[ \t]*$", r"# \1"),
    (r"(?:\A|(?<=\n\n))(\w.{0,200})\n-{3,}[ \t]*$", r"## \1"),
    (r"^\*\*([^*\n]{1,200})\*\*[ \t]*$", r"###### \1"),
)
# What labels one part of a bug's report.
_PART = (
    r"(?:steps?(?: to reproduce)?|(?:how )?to reproduce|repro(?:duction|duce)?(?: steps)?|description|details"
    r"|(?:expected|actual)(?: results?| behaviou?r)?"
    r"|(?:再現)?手順|期待(?:する)?(?:結果|値|動作)|実際の?(?:結果|動作)|(?:复现)?步骤)"
)
_PART_LINE = rf"(?im)^(?:[-*+] )?[*_]*(?P<part>{_PART})[*_]*[ \t]*(?:[:：]|$)"
# Headings that name a group of bugs, and headings above text that is not open bugs.
_GROUP = (
    r"(?i).*\b(?:bugs|issues|problems|defects|regressions|findings|feedback|priority|severity)\b.*|.*(?:一覧|リスト|列表)"
    r"|バグ|不具合|(?:front|back).?end|critical|major|minor|high|medium|low|p\d|open|to.?do|other"
)
_NOT_BUGS = (
    r"(?i)(?:fixed|done|resolved|closed|won.?t fix)(?: bugs| issues)?|notes?|environment|summary|対応済み?"
)
_DONE = r"(?i)\W*(?:fixed|done|resolved|closed|pass(?:ed)?|ok|won.?t ?fix|完了|対応済み?|修正済み?)\W*|[✅✓✔]"
# A table's columns, the likeliest first.
_TITLE_COLUMNS = (
    "title summary subject bug issue problem defect symptom description test_case test check scenario "
    "件名 タイトル 概要 不具合 現象 内容 标题 问题"
)
_STATUS_COLUMNS = ("status", "state", "result", "ステータス", "状態", "結果", "状态")


@dataclass(frozen=True)
class _Entry:
    """A bug's text, whose first line is its title. With `left_out`, the reason why it gets no case."""

    text: str
    left_out: str = ""


@dataclass(frozen=True)
class _Section:
    title: str
    body: str
    whole: str
    children: tuple[_Section, ...]


def read(text: str) -> BugList:
    """The open bugs in the text. Raises ValueError, with the cause, where they can't be told apart."""
    text = re.sub(r"\A---\n(?:[\w-]+:.*\n(?:[ -].*\n)*)+---\n", "", text)
    text = re.sub(r"(?s)\A\s*```\w*\n((?:(?!```).)*)```\s*\Z", r"\1", text)  # Pasted whole in a code block.
    for other, plain in _RESPELLINGS:
        text = _outside_code(other, plain, text)
    top = _section("", text, markdown.headings(text), 0, len(text))
    if len(top.children) == 1 and not top.body.strip():
        top = top.children[0]  # The document's title.
    entries = list(_spreadsheet(top.whole) or _entries(top, is_top=True))
    texts = {digest(entry.text)[:8]: entry.text for entry in entries if entry.text and not entry.left_out}
    if not texts and not any(entry.left_out == "Marked as done" for entry in entries):
        raise ValueError("it has no checks, no failed tests and no list")
    left_out: dict[str, list[str]] = {}
    for entry in entries:
        if entry.left_out and entry.text:
            left_out.setdefault(entry.left_out, []).append(repr(_title(entry.text)))
    return BugList(
        tuple(Bug(key, _title(one), one) for key, one in texts.items()),
        tuple(f"{why}, so no case was opened: {listed(titles, 10)}." for why, titles in left_out.items()),
    )


def _title(text: str) -> str:
    return one_line(text.split("\n")[0], 80)


def _outside_code(pattern: str, replacement: str, text: str) -> str:
    prose = markdown.without_code(text)

    def respelled(found: re.Match[str]) -> str:
        return found.expand(replacement) if prose[found.start() : found.end()].strip() else found[0]

    return re.sub(pattern, respelled, text, flags=re.MULTILINE)


def _section(title: str, text: str, below: Sequence[markdown.Span], start: int, end: int) -> _Section:
    """The section that spans `text[start:end]`, where `below` are the headings inside it."""
    firsts: list[int] = []
    for index, span in enumerate(below):
        if not firsts or span.level <= below[firsts[-1]].level:
            firsts.append(index)
    children = tuple(
        _section(
            below[first].name.rstrip(":："),
            text,
            below[first + 1 : following],
            below[first].start,
            below[following].head if following < len(below) else end,
        )
        for first, following in zip(firsts, [*firsts[1:], len(below)])
    )
    return _Section(title, text[start : below[0].head if below else end], text[start:end], children)


def _entries(section: _Section, *, is_top: bool = False) -> Iterator[_Entry]:
    title, body = section.title, section.body
    whole = f"{title}\n{section.whole.strip()}".strip()
    is_group = is_top or re.fullmatch(_GROUP, title)
    items = markdown.items(body)
    if not is_top and re.fullmatch(_NOT_BUGS, title):
        yield _Entry(whole, "Under a heading that is not for open bugs")
        return
    if _is_one_report(section, items):
        yield _bug(whole)
        return
    if not is_group and not items and not section.children and len(title.split()) > 2:
        yield _bug(whole)
    elif "|" in body and not items and (rows := _table(body)):
        yield from rows
    elif items and (is_group or _holds_bugs(section, items)):
        yield from _items(body, items)
    elif not (is_group or section.children):
        yield _bug(whole)
    elif is_group and not section.children and (lines := _plain_lines(body, title)):
        yield from lines
    else:
        yield _Entry(markdown.value(body), "Not in a list")
    for child in section.children:
        yield from _entries(child)


def _is_one_report(section: _Section, items: Sequence[markdown.Span]) -> bool:
    """Whether the section has labelled parts of its own, such as steps, and so is one bug."""
    labels = list(re.finditer(_PART_LINE, markdown.without_code(section.body)))
    if labels and items and labels[0].start() > items[0].head and not re.match(r"[-*+] ", labels[0][0]):
        # They belong to the items, unless those are the numbered steps of a bug with a heading.
        labels = [] if labels[0].start() < items[-1].head or re.fullmatch(_GROUP, section.title) else labels
    parts = [label["part"].lower() for label in labels]
    parts += [child.title.lower() for child in section.children if re.fullmatch(f"(?i){_PART}", child.title)]
    if len(parts) > len(set(parts)):
        raise ValueError(
            f"it has several bugs with steps {_under(section)}, so give each bug a `## ` heading"
        )
    # An introduction may have a `Description:` too, above headings that are bugs of their own.
    others = [child for child in section.children if child.title.lower() not in parts]
    return bool(parts) and not any(re.search(_PART_LINE, child.whole) or child.children for child in others)


def _holds_bugs(section: _Section, items: Sequence[markdown.Span]) -> bool:
    """Whether a list under an ordinary heading is the bugs of an area, and not the steps of one bug."""
    first = section.body[items[0].head : items[0].end].lstrip()
    is_numbered, is_checklist = first[0].isdigit(), re.match(r"\S+ +\[[ xX]\] ", first)
    words = len(re.findall(r"\w+", section.title)) + len(re.findall(r"[^\0-\u2fff]", section.title)) // 3
    if (
        is_checklist
        or section.children
        or (words <= 2 and not is_numbered and not re.search(r"\d", section.title))
    ):
        return True
    if words > 2 and (is_numbered or re.match(r"\S+ +[*_]*\w+[*_]*:", first)):
        return False
    raise ValueError(
        f"it doesn't say whether the list {_under(section)} is several bugs or the steps of one, "
        "so put `Steps:` above steps, or add the word `bugs` to the heading"
    )


def _under(section: _Section) -> str:
    return f"under {one_line(section.title, 60)!r}" if section.title else "at its top"


def _items(body: str, items: Sequence[markdown.Span]) -> Iterator[_Entry]:
    """The entries of a list. A list of the other kind, bullets or numbers, belongs to the entry above it."""
    markers = [body[item.head : item.start].strip() for item in items]
    own = [item for item, marker in zip(items, markers) if marker[0].isdigit() == markers[0][0].isdigit()]
    for before, item, marker, earlier in zip(items, items[1:], markers[1:], markers):
        gap = body[before.start : item.head]
        changes_kind = (
            marker[0].isdigit() != earlier[0].isdigit() and marker[0].isdigit() != markers[0][0].isdigit()
        )
        starts_again = (
            markers[0][0].isdigit() and marker[:-1] == "1" and earlier[0].isdigit() and earlier[:-1] != "1"
        )
        if starts_again or (changes_kind and gap.endswith("\n\n") and not re.search(_PART_LINE, gap)):
            text = one_line(body[item.start : item.end], 40)
            raise ValueError(f"it starts a second list at {text!r}, which may be steps or more bugs")
    yield _Entry(markdown.value(re.sub(r"(?m)^\S.*[:：]\s*\Z", "", body[: own[0].head])), "Not in a list")
    for item, end in zip(own, [one.head for one in own[1:]] + [len(body)]):
        yield _bug(re.sub(r"\n\S.{0,40}[:：]\s*\Z", "", body[item.start : end]))


def _bug(text: str) -> _Entry:
    is_done = re.match(r"\[[xX]\] |~~.*~~", text)
    return _Entry(markdown.value(re.sub(r"^\[[ xX]\] ", "", text)), "Marked as done" if is_done else "")


def _plain_lines(body: str, title: str) -> list[_Entry]:
    """A list without bullets, where each line is a few words, and not code or data."""
    lines = [line.rstrip() for line in body.split("\n") if line.strip()]
    is_list = len(lines) > 1 and (not title or re.fullmatch(_GROUP, title))
    for line in lines:
        has_words = re.search(r"\w\W{1,3}\w|[^\0-\x7f]{2}", line)
        is_list = is_list and has_words and not re.search(r"^[\s#{\[<]|[{;:,]$|^\S+(?: = |[,;]\S)|\t", line)
    return [_bug(line) for line in lines] if is_list else []


def _table(body: str) -> list[_Entry]:
    """The rows of each Markdown table, and the text around them."""
    entries: list[_Entry] = []
    pattern = r"(?m)^(.*\|.*)\n[ \t]*\|?[ :]*-+[ :]*\|[-|: \t]*$((?:\n.*\|.*)*)"
    for header, lines in re.findall(pattern, body):
        rows = [
            [
                cell.strip().replace("\\|", "|")
                for cell in re.split(r"(?<!\\)\|", line.strip().removeprefix("|"))
            ]
            for line in (header, *lines.strip("\n").split("\n"))
        ]
        if _title_column(rows[0]) is None:
            raise ValueError(
                f"it has a table with no column named Title, Summary or Bug: {one_line(header, 80)}"
            )
        entries += _rows(rows)
    return entries and [*entries, _Entry(markdown.value(re.sub(pattern, "", body)), "Not in a list")]


def _spreadsheet(text: str) -> list[_Entry]:
    """The rows of a CSV or TSV file, whose header may follow a few lines of title."""
    for delimiter in "\t,;":
        try:
            rows = list(csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True))
        except csv.Error:
            continue
        for index, row in enumerate(rows[:6]):
            if len(row) > 1 and _title_column(row) is not None and not re.match(r"[-*+#|] ", row[0]):
                return list(_rows(rows[index:]))
    return []


def _title_column(header: Sequence[str]) -> int | None:
    names = [
        re.sub(r"^(?:bug|issue)_(?=title|summary|desc)", "", markdown.normalise(cell)) for cell in header
    ]
    return next((names.index(name) for name in _TITLE_COLUMNS.split() if name in names), None)


def _rows(rows: Sequence[Sequence[str]]) -> Iterator[_Entry]:
    header, column = [cell.strip() for cell in rows[0]], _title_column(rows[0])
    for row in rows[1:]:
        cells = [
            (header[index] if index < len(header) else "", cell.strip()) for index, cell in enumerate(row)
        ]
        if [cell for _, cell in cells] == header:
            continue
        title = [cell for index, (_, cell) in enumerate(cells) if index == column and cell]
        rest = [f"{name}: {cell}" for index, (name, cell) in enumerate(cells) if index != column and cell]
        is_done = any(
            markdown.normalise(name) in _STATUS_COLUMNS and re.fullmatch(_DONE, cell) for name, cell in cells
        )
        yield _Entry("\n".join([*title, *rest]), "Marked as done" if is_done else "")
