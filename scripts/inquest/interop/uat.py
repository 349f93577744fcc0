"""GSD's acceptance-test files: their failed checks, and the gaps that belong to each."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace

from inquest.interop import markdown
from inquest.interop.markdown import Span, spellings
from inquest.system.text import one_line
from inquest.system.words import terms

CHECK_KEYS = spellings(dict.fromkeys(("expected", "result", "reported", "severity", "reason", "notes"), ""))
GAP_KEYS = spellings(
    {
        **dict.fromkeys(
            ("truth", "status", "reason", "severity", "test", "description", "impact", "fix"), ""
        ),
        **dict.fromkeys(("root_cause", "artifacts", "missing", "debug_session", "resolved_by"), ""),
    }
)

_FAILED = re.compile(r"(?i)\W*(?:issue|fail|bug|broken|error|partial|not ok|ng\b|失敗|不合格)|\s*[❌✗✘×]")
_PASSED = re.compile(r"(?i)\W*(?:pass|ok\b|合格|成功)|\s*[✅✓✔]")
_NOT_RUN = re.compile(r"(?i)\W*(?:skip|pending|blocked|n/a|$)")
_RESOLVED = re.compile(r"(?i)\W*(?:resolved|fixed|closed|pass|done|verified|wontfix|deferred|skipped)")


@dataclass(frozen=True)
class Gap:
    """One entry of a Gaps section: a list item when `in_list`, else a heading with keys below it."""

    span: Span
    values: dict[str, str]
    in_list: bool

    @property
    def title(self) -> str:
        return self.values.get("truth") or self.span.name

    @property
    def is_open(self) -> bool:
        return not _RESOLVED.match(self.values.get("status", ""))


@dataclass(frozen=True)
class UatCheck:
    """One numbered acceptance check, with its open gaps. A gap that belongs to no check gets number 0."""

    number: int
    name: str
    values: dict[str, str]
    gaps: tuple[Gap, ...] = ()


@dataclass(frozen=True)
class UatFile:
    """The failed checks of a UAT file, and the offset where its last Gaps section ends, if it has one.

    `undecided` names each check that has no gap and neither passed nor failed.
    """

    failed: tuple[UatCheck, ...]
    gaps_end: int | None
    undecided: tuple[str, ...] = ()


def read(text: str) -> UatFile | None:
    """The failed checks, or None when the text is not a UAT file. Raises ValueError for an ambiguous one."""
    checks: dict[int, UatCheck] = {}
    gaps: list[Gap] = []
    others: list[UatCheck] = []
    gaps_end, gaps_level = None, 0
    for span in markdown.headings(text):
        body = text[span.start : span.end]
        gaps_level = gaps_level if span.level > gaps_level else 0
        if not gaps_level and markdown.normalise(span.name).split("_")[0] == "gaps":
            gaps_level, gaps_end = span.level, span.end
            gaps += _listed_gaps(text, span)
        elif gaps_level:
            gaps_end = span.end
            listed = _listed_gaps(text, span) if re.search(r"(?im)^\s*- truth:", body) else []
            gaps += listed or [Gap(span, markdown.values(body, GAP_KEYS)[0], in_list=False)]
        else:
            numbered = re.match(r"(?i)(?:test\s*)?(\d{1,6})[.):]?\s+(.+)", span.name)
            values = markdown.values(body, CHECK_KEYS)[0]
            if numbered and "result" in values:
                _add(checks, UatCheck(int(numbered[1]), numbered[2], values))
            elif "result" in values or (numbered and "expected" in values):
                others.append(UatCheck(0, span.name, {"result": "", **values}))
    gaps = [gap for gap in gaps if gap.values]
    results = [check.values["result"] for check in checks.values()]
    if not gaps and not any(kind.match(one) for one in results for kind in (_FAILED, _PASSED, _NOT_RUN)):
        return None
    failed = (*_failed(checks, gaps), *(check for check in others if _FAILED.match(check.values["result"])))
    undecided = [
        f"{check.name} ({one_line(check.values['result'], 30) or 'no result'})"
        for check in (*checks.values(), *others)
        if not (_PASSED.match(check.values["result"]) or _FAILED.match(check.values["result"]))
        and not any(check.number and one.number == check.number for one in failed)
    ]
    return UatFile(failed, gaps_end, tuple(undecided))


def _add(checks: dict[int, UatCheck], check: UatCheck) -> None:
    """A later check with the same number and name is a retest, and replaces the earlier one."""
    earlier = checks.get(check.number, check)
    is_retest = markdown.normalise(check.name).startswith(markdown.normalise(earlier.name))
    if not is_retest and not _PASSED.match(earlier.values["result"]):
        raise ValueError(f"it has two checks with the number {check.number}: {earlier.name}, {check.name}")
    checks[check.number] = check


def _listed_gaps(text: str, section: Span) -> list[Gap]:
    # Some authors fence the list. Blanking the fence lines keeps every offset.
    body = re.sub(r"(?m)^```.*$", lambda line: " " * len(line[0]), text[section.start : section.end])
    gaps = []
    for item in markdown.items(body):
        fence = text.find("\n```", section.start + item.head, section.start + item.end)
        span = Span(
            "",
            section.start + item.head,
            section.start + item.head,
            fence if fence >= 0 else section.start + item.end,
        )
        gaps.append(Gap(span, markdown.values(text[span.start : span.end], GAP_KEYS)[0], in_list=True))
    return gaps


def _failed(checks: dict[int, UatCheck], gaps: list[Gap]) -> tuple[UatCheck, ...]:
    failing = {number: check for number, check in checks.items() if _FAILED.match(check.values["result"])}
    named = [re.search(r"\d{1,6}", gap.values.get("test", "")[:20]) for gap in gaps]
    owners = [int(number[0]) if number else None for number in named]
    unclaimed = [check for number, check in failing.items() if number not in owners]
    by_check: dict[int, list[Gap]] = {}
    for gap, owner in zip(gaps, owners):
        by_check.setdefault(_closest_check(gap, unclaimed) if owner is None else owner, []).append(gap)
    failed = []
    for number in sorted((failing.keys() | by_check.keys()) - {0}):
        own = by_check.get(number, [])
        opened = tuple(gap for gap in own if gap.is_open)
        check = checks.get(number) or UatCheck(number, own[0].title, {"result": ""})
        if (opened or not own) and not _PASSED.match(check.values["result"]):
            failed.append(replace(check, gaps=opened))
    return (*failed, *(UatCheck(0, gap.title, {}, (gap,)) for gap in by_check.get(0, []) if gap.is_open))


def _closest_check(gap: Gap, checks: list[UatCheck]) -> int:
    """The number of the check that shares most words with the gap, or 0 when none shares three."""
    own = set(terms(" ".join([gap.title, *gap.values.values()])))
    shared = [
        (len(own & set(terms(" ".join([one.name, *one.values.values()])))), one.number)
        for one in checks[:200]
    ]
    most, number = max(shared, default=(0, 0))
    return number if most >= 3 else 0
