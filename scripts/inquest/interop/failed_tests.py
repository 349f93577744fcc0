"""The failures in a test run: its JUnit report, or what its runner printed."""

from __future__ import annotations

import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from xml.etree import ElementTree

from inquest.execution.runners import junit
from inquest.interop.model import Bug, BugList, digest
from inquest.system.text import counted, one_line

# For each runner, a pattern that its output has, and the line that opens one failure's report. Reports are
# read after the pattern's group `summary` where there is one, since the runner repeats them there.
_PYTEST_REPORT = r"_{1,200} (?P<name>(?:ERROR (?:at \w+ of|collecting) )?[^\s_].{0,300}?) _{1,200}"
_PYTEST_SUMMARY = r"(?:FAILED|ERROR) (?P<name>[^\s:]{1,300}\.py(?:::.{1,300}?)?)(?: - .*)?"
_RUNNERS = (
    ("", r"(?:FAIL|ERROR): (?P<name>\w{1,200} \([\w.]{1,300}\)).*"),  # unittest
    (
        r"^(?P<summary>Summary of all failing tests)|^ ?FAIL |^Tests: |^ +at ",  # Jest
        r" {0,8}● (?P<name>(?!Console$).{1,300})",
    ),
    ("", r" {0,4}FAIL {1,3}(?P<name>\S{1,300} (?:> .{1,300}|\[ .{1,300} \]))"),  # Vitest
    ("", r" {0,40}not ok \d+(?: -)? (?P<name>(?:\\#|[^#\n]){1,300})(?:# time=.*)?"),  # TAP
    (
        r"^(?P<summary>✖ failing tests:)|^ℹ |\dm?s\)$",  # node --test
        r" {0,40}✖ (?P<name>(?!failing tests|\d+ problems? ).{1,300}?)(?: \([\d.]+m?s\))?",
    ),
    ("", r" {0,40}--- FAIL: (?P<name>\S{1,300}).*"),  # go test
    ("", r"FAIL\t(?P<name>\S{1,300}) \[(?:build|setup) failed\]"),
    ("", r"---- (?P<name>.{1,300}) stdout ----"),  # cargo test
    (
        # Mocha, RSpec and PHPUnit
        r"^(?P<summary> +\d+ failing$|Failures:$|There w(?:as|ere) \d+ (?:failure|error)s?:$)",
        r" {0,4}\d{1,4}\) (?P<name>.{1,300}(?:(?:\n {7,}\S.{0,300})*\n {7,}\S.{0,300}:$)?)",
    ),
)
_EPILOGUE = (
    r"(?m)^(?:={3,} .* ={3,}|Ran \d+ tests? in .*|Test Suites: .*|failures:|\s*(?:ok \d+|# Subtest:) .*)$"
)
_PASSED_RUN = (
    r"(?m)^(?:=* ?\d+ passed.* in [\d.]+s|Ran \d+ tests? in|[#ℹ] fail 0|Tests: +\d+ passed|test result: ok"
    r"| +\d+ passing \(|ok  \t)"
)
# A runner's own count of its failures.
_FAILED_RUN = (
    r"(?m)^(?:=* ?(\d+) failed.* in [\d.]+s|=* ?(?:\d+ \w+, )*(\d+) errors? in [\d.]+s|FAILED \(\w+=(\d+)"
    r"|[#ℹ] fail (\d+)| *Tests:? +(\d+) failed|test result: FAILED\. \d+ passed; (\d+) failed"
    r"| +(\d+) failing$)"
)


def in_junit(text: str) -> BugList | None:
    """The failures in a JUnit report, or None when the text is not XML. Raises ValueError for other XML."""
    if not re.match(r"\s*(?:<!--.{0,2000}?-->\s*)?<(?:\?xml|testsuite|!DOCTYPE test)", text, re.DOTALL):
        return None
    failures, tests = [], 0
    try:
        # The text is decoded already, so the encoding that it declares no longer holds.
        for case in junit.cases_in(
            io.BytesIO(re.sub(r"\A\s*<\?xml[^>]*>", "", text).encode(errors="replace"))
        ):
            tests += 1
            if (result := junit.result_of(case)).status.is_failure:
                details = [one for one in case if one.tag in ("failure", "error")]
                report = "\n".join(f"{one.get('message', '')}\n{one.text or ''}" for one in details)
                failures.append((result.id or "(unnamed)", report, result.message))
    except ElementTree.ParseError as error:
        raise ValueError(f"it is XML that is cut off or damaged ({error})") from error
    if not tests:
        raise ValueError("it is XML with no `testcase` in it")
    suites = re.findall(r"<testsuites?\b[^>]*", text)
    counts = (sum(map(int, re.findall(r"""\s(?:failures|errors)=['"](\d{1,9})""", one))) for one in suites)
    return _bug_list(failures, max(counts, default=0))


def in_output(text: str) -> BugList | None:
    """The failures in the output of one or more runs, or None when the text is not a runner's."""
    heads = sorted(_heads(text), key=re.Match.start)
    failures = []
    for head, end in zip(heads, [one.start() for one in heads[1:]] + [len(text)]):
        report = re.split(_EPILOGUE, text[head.start() : end], maxsplit=1)[0]
        if "subtestsFailed" not in report:  # A suite that failed only because a test in it did.
            failures.append((" ".join(head["name"].split()).rstrip(":"), report, ""))
    declared = sum(int("".join(groups)[:9]) for groups in re.findall(_FAILED_RUN, text))
    if failures or declared or re.search(_PASSED_RUN, text):
        return _bug_list(list(dict.fromkeys(failures)), declared)
    return None


def _heads(text: str) -> Iterator[re.Match[str]]:
    has_reports = re.search(r"(?m)^=+ (?:FAILURES|ERRORS) =+$|^E  ", text)
    reports = list(_lines(_PYTEST_REPORT, text, 0)) if has_reports else []
    yield from reports or _lines(_PYTEST_SUMMARY, text, 0)
    for sign, head in _RUNNERS:
        if signs := list(re.finditer(f"(?m){sign}" if sign else r"\A", text)):
            summaries = (one.end() for one in signs if one.groupdict().get("summary"))
            yield from _lines(head, text, next(summaries, 0))


def _lines(pattern: str, text: str, start: int) -> Iterable[re.Match[str]]:
    return re.compile(f"(?m)^{pattern}$").finditer(text, start)


def _bug_list(failures: list[tuple[str, str, str]], declared: int) -> BugList:
    """One bug for each name, report and message. Tests in different files may share a name."""
    if declared and not failures:
        raise ValueError(f"it counts {counted(declared, 'failure')} and names none")
    bugs, seen = [], Counter[str]()
    for name, report, message in failures:
        seen[name] += 1
        label = name if seen[name] == 1 else f"{name} ({seen[name]})"
        symptom = f"The test {label} fails. {one_line(message, 300)}".strip()
        bugs.append(Bug(digest(label)[:8], one_line(f"{label} fails", 120), symptom, errors=report))
    missing = f"The run counts {declared} failures, but only {len(bugs)} could be found in it."
    return BugList(tuple(bugs), (missing,) if declared > len(bugs) else ())
