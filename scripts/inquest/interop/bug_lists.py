"""The bugs in a file: a UAT file's failed checks, a test run's failures, or a plain list."""

from __future__ import annotations

import re
from dataclasses import dataclass
from html import unescape

from inquest.interop import markdown, uat
from inquest.interop.model import digest
from inquest.system.text import one_line, plain

# For each runner, the line that opens one failure's report. Runners repeat failures in a summary, so the
# first pattern that a log has is the only one used.
_FAILURES = (
    r"_{1,200} (?P<name>(?:ERROR (?:at \w+ of|collecting) )?[^\s_].{0,300}?) _{1,200}",  # pytest
    r"(?:FAILED|ERROR) (?P<name>[^\s:]{1,300}\.py(?:::.{1,300}?)?)(?: - .*)?",  # pytest's summary
    r"(?:FAIL|ERROR): (?P<name>\w{1,200} \([\w.]{1,300}\)).*",  # unittest
    r" {0,8}● (?P<name>(?!Console$).{1,300})",  # Jest
    r" {0,4}FAIL {1,3}(?P<name>\S{1,300} > .{1,300})",  # Vitest
    r" {0,40}not ok \d+(?: -)? (?P<name>[^#]{1,300})",  # TAP
    r" {0,40}✖ (?P<name>(?!failing tests).{1,300}?)(?: \([\d.]+m?s\))?",  # node --test
    r" {0,40}--- FAIL: (?P<name>\S{1,300}).*",  # go test
    r"---- (?P<name>.{1,300}) stdout ----",  # cargo test
)
_JUNIT = r'<testcase\b[^>]{0,500}?\sname="([^"]*)"[^>]{0,500}(?<!/)>\s*<(?:failure|error)\b([^>]*)>([^<]*)'
_EPILOGUE = (
    r"(?m)^(?:={3,} .* ={3,}|Ran \d+ tests? in .*|Test Suites: .*|failures:|\s*(?:ok \d+|# Subtest:) .*)$"
)
_PASSED_RUN = (
    r"(?m)^(?:=* ?\d+ passed.* in [\d.]+s|Ran \d+ tests? in|[#ℹ] fail 0|Tests: +\d+ passed|test result: ok)"
)


@dataclass(frozen=True)
class Bug:
    """One reported bug. `key` is unique within its file, and the same each time the file is read."""

    key: str
    title: str
    symptom: str
    expected: str = ""
    errors: str = ""


def bugs_in(text: str) -> list[Bug]:
    """The bugs in a UAT file, a test run or a list. Raises ValueError, with the cause, for other text."""
    if "\0" in text or not text.strip():
        raise ValueError("it is empty" if not text.strip() else "it is not text")
    text = markdown.with_plain_spaces(plain(text))
    if acceptance := uat.read(text):
        return [bug_of(check) for check in acceptance.failed]
    if (failures := _failed_tests(text)) or re.search(_PASSED_RUN, text):
        return failures
    return _listed(text)


def bug_of(check: uat.UatCheck) -> Bug:
    gaps = [gap.values.get("reason") or gap.values.get("description") or gap.title for gap in check.gaps]
    earlier = [
        f"An earlier diagnosis: {gap.values['root_cause']}"
        for gap in check.gaps
        if gap.values.get("root_cause")
    ]
    result = check.values.get("result", "")
    reported = check.values.get("reported") or (result if len(result.split()) > 1 else "")
    reports = [reported, *(gap for gap in gaps if not reported or reported not in gap), *earlier]
    expected = check.values.get("expected") or "; ".join(gap.title for gap in check.gaps)
    symptom = "\n".join(filter(None, reports)) or f"The check failed: {check.name}"
    return Bug(f"{check.number}-{digest(check.name)[:8]}", one_line(check.name, 120), symptom, expected)


def _failed_tests(text: str) -> list[Bug]:
    reports = {unescape(name): unescape(f"{said}\n{body}") for name, said, body in re.findall(_JUNIT, text)}
    for pattern in () if reports else _FAILURES:
        heads = list(re.finditer(f"(?m)^{pattern}$", text))
        for head, end in zip(heads, [one.start() for one in heads[1:]] + [len(text)]):
            report = re.split(_EPILOGUE, text[head.start() : end], maxsplit=1)[0]
            if "subtestsFailed" not in report:  # A suite that failed only because a test in it did.
                name = head["name"].strip()
                reports[name] = max(reports.get(name, ""), report, key=len)
        if reports:
            break
    return [
        Bug(digest(name)[:8], one_line(f"{name} fails", 120), f"The test {name} fails.", errors=report)
        for name, report in reports.items()
    ]


def _listed(text: str) -> list[Bug]:
    entries = [re.split(r"(?m)^#+ ", text[item.start : item.end])[0] for item in markdown.items(text)]
    if not entries:
        entries = [line for line in text.split("\n") if line.strip()]
        if len(entries) < 2 or not all(map(_reads_as_a_report, entries)):
            raise ValueError("it has no checks, no failed tests and no list")
    texts = (
        markdown.value(re.sub(r"^\[ \] ", "", entry))
        for entry in entries
        if not re.match(r"\[[xX]\] ", entry)
    )
    bugs = {digest(one)[:8]: one for one in texts if one}
    return [Bug(key, one_line(one.split("\n")[0], 80), one) for key, one in bugs.items()]


def _reads_as_a_report(line: str) -> bool:
    """Whether a line of a list without bullets is a few words, and not a heading, code or data."""
    has_words = re.search(r"\w\W{1,3}\w|[^\0-\x7f]{2}", line)
    return bool(has_words) and not re.search(r"^[\s#{\[<]|[{;:,]$|^\S+(?: = |,\S)", line.rstrip())
