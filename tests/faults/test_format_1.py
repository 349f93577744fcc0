"""A store as the first release wrote it. Every release must open it whole, so it is never edited."""

import shutil
from pathlib import Path

import pytest

from inquest.case import events, journal
from tests.support.bugs import BUGGY, CLOSE, fix

STORE = Path(__file__).with_name("format-1")


@pytest.fixture
def old(project):
    shutil.copytree(STORE, project.write({"cart.py": BUGGY}).root / ".inquest")
    return project


def test_every_line_of_every_kind_is_read():
    journals = [journal.read(path) for path in STORE.glob("cases/*/journal.jsonl")]
    assert not any(one.damaged or one.torn for one in journals)
    kinds = {type(entry.event) for one in journals for entry in one.entries}
    assert len(kinds) == 21
    assert events.Unknown not in kinds


def test_its_cases_lessons_and_notes_open(old):
    assert [case["status"] for case in old.ok("list", "--all")["cases"]] == [
        "resolved",
        "abandoned",
        "awaiting_user",
    ]
    state = old.ok("status", "--debug-id", "cart-total-is-short")
    assert (state["assurance"], state["passes"], state["cycle"]) == ("proved", 1, 1)
    assert state["root_cause"] == "The slice drops the first price (cart.py:2)"
    assert state["hypotheses"][0]["evidence"] == "They are integers"
    assert state["user_decisions"][0]["answer"] == "No"
    assert (
        "return sum(prices)" in old.ok("report", "--debug-id", state["debug_id"], "--format", "html")["text"]
    )
    assert old.ok("friction", "list")["notes"][0]["text"] == "The editor hides line numbers"
    [lesson] = old.ok("lessons", "search", "first item missing")["lessons"]
    assert old.inquest("lessons", "check", "--allow", lesson["id"])["results"][0]["status"] == "back"


def test_its_open_case_can_be_finished(old):
    scratch = old.ok("resume")["scratch_dir"]
    old.ok("answer", "Restarted")
    assert old.inquest("verify").code == 1
    old.ok("repro", "--", "python", f"{scratch}/check.py")
    fix(old)
    old.ok("verify")
    assert old.ok(*CLOSE)["proved"]
