"""Prose is masked in the journal and in lessons. Paths and keys are stored whole, and masked when shown."""

import re

import pytest

from inquest.case import events, journal
from inquest.case.journal import JournalEntry
from inquest.case.layout import Layout
from inquest.case.state import Case
from inquest.case.views import render
from inquest.case.views.brief import brief
from inquest.case.views.page import page
from inquest.case.views.reports import report
from inquest.lessons.lesson import CodeLocation, Lesson
from inquest.system.capture import Capture
from inquest.system.records import mask_pattern, with_masked_prose
from inquest.system.redaction import mask
from tests.support.bugs import CLOSE, start

TOKEN = "ghp_" + "a1B2" * 9
# A file whose name has the shape of an API key.
FILE = f"{TOKEN}.txt"


def stored(tmp_path, *given):
    return journal.append(tmp_path / "journal", 0, [JournalEntry(event, journal.now()) for event in given])


@pytest.mark.parametrize(
    "event",
    [
        events.Started("a", "b", workdir=FILE, source=FILE, batch=FILE, baseline=FILE),
        events.Reproduced("c", FILE, True, tests=(FILE,), fingerprint={"line": FILE}, folder=FILE),
        events.Verified("proved", FILE, fix_files=(FILE,), own_files={FILE: FILE}, written=(FILE,)),
        events.Closed(FILE, 1, "d", files_changed=(FILE,), lesson=FILE),
        events.Salvaged(FILE, path=FILE),
    ],
    ids=lambda event: type(event).__name__,
)
def test_paths_and_keys_come_back_from_the_journal_whole(tmp_path, event):
    assert mask(FILE) != FILE
    assert stored(tmp_path, event)[0].event == event


def test_prose_is_masked_at_any_depth(tmp_path):
    checks, runs = (events.CheckResult("red", "pass", TOKEN),), (events.RunResult("red", 1, TOKEN),)
    stored(tmp_path, events.Verified("proved", "", checks, runs=runs, diff=TOKEN, caveat_details=(TOKEN,)))
    assert (tmp_path / "journal").read_text().count("[masked]") == 4


def test_a_lesson_keeps_its_paths():
    lesson = with_masked_prose(Lesson(TOKEN, root_cause=CodeLocation(FILE, 1), files_changed=(FILE,)))
    assert lesson == Lesson("[masked]", root_cause=CodeLocation(FILE, 1), files_changed=(FILE,))


def test_every_view_masks_paths(tmp_path):
    proof = events.Verified("proved", "", fix_files=(FILE,))
    closed = events.Closed(FILE, 1, "c", files_changed=(FILE,))
    case, layout = (
        Case("dbg", stored(tmp_path, events.Started("a", "b"), proof, closed)),
        Layout(tmp_path, "dbg"),
    )
    views = [brief(layout, case), report(layout, case), page(case, tmp_path), *render(layout, case).values()]
    assert FILE not in "".join(views)


@pytest.mark.parametrize(
    "pattern", [r"password=\w+", "password: wrong", r"token=[0-9a-f]{32}$", r"(?i)secret: .*", "ghp_.+"]
)
def test_a_pattern_with_no_credential_is_kept(pattern):
    assert mask_pattern(pattern) == pattern


@pytest.mark.parametrize(
    ("secret", "line"),
    [
        (TOKEN, f"refused {TOKEN} (401)"),
        ("hunter.2x", "password=hunter.2x in use"),
        ("p4ss", "db://me:p4ss@h"),
    ],
)
def test_a_pattern_loses_its_credential_and_still_matches(secret, line):
    pattern = mask_pattern(f"^{re.escape(line)}$")
    assert secret not in pattern.replace("\\", "")
    assert mask_pattern(pattern) == pattern
    for output, matches in ((line, True), ("all is well", False)):
        capture = Capture(None, pattern, None)
        capture.feed(f"{output}\n".encode())
        assert (capture.matched is not None) == matches


def test_a_proof_goes_stale_whatever_the_name_of_the_fixed_file(project):
    project.commit({FILE: "off\n", "check.sh": f"grep -x on {FILE}\n"})
    start(project)
    project.ok("repro", "--", "sh", "check.sh")
    project.write({FILE: "on\n"}).ok("verify")
    assert project.write({FILE: "off\n"}).inquest(*CLOSE).error["code"] == "stale_proof"


def test_no_credential_gets_in_through_a_test_id_a_pattern_or_a_typed_path(project):
    tests = f"""
        import cart, pytest

        @pytest.mark.parametrize("token", ["{TOKEN}"])
        def test_total(token):
            assert cart.total([1, 2]) == 3, f"refused {{token}}"
    """
    started = start(project.write({"test_cart.py": tests}))
    project.ok("repro", "--", "pytest", "-q")
    project.ok("repro", "--match", f"refused {TOKEN}", "--", "pytest", "-q")
    project.replace("cart.py", "prices[1:]", "prices")
    assert project.ok("verify", "--no-suite", "not the point")["verdict"] == "proved"
    lesson = project.ok("close", "--root-cause-file", TOKEN, *CLOSE[3:])["lesson_path"]
    journal_path = Layout(project.root, started["debug_id"]).journal
    assert TOKEN not in project.read(journal_path) + project.read(lesson)
