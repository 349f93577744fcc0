"""The bugs in a file: a UAT file's failed checks, a test run's failures, or a list that somebody wrote."""

from __future__ import annotations

from inquest.interop import failed_tests, markdown, uat, written_lists
from inquest.interop.model import Bug, BugList, digest
from inquest.system.text import listed, one_line, plain


def bugs_in(text: str) -> BugList:
    """The bugs in the text. Raises ValueError, with the cause, where they can't all be told apart."""
    if "\0" in text or not text.strip():
        raise ValueError("it is empty" if not text.strip() else "it is not text")
    text = markdown.with_plain_spaces(plain(text))
    if report := failed_tests.in_junit(text):
        return report
    if acceptance := uat.read(text):
        undecided = f"Neither passed nor failed, so no case was opened: {listed(acceptance.undecided, 20)}."
        return BugList(tuple(map(bug_of, acceptance.failed)), (undecided,) if acceptance.undecided else ())
    return failed_tests.in_output(text) or written_lists.read(text)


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
