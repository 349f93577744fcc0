import json
from pathlib import Path

import pytest

from inquest.case import events, journal, store
from inquest.case.events import HypothesisStatus
from inquest.workflow.cases import OpenCase
from tests.support.bugs import ASSERTED, CLOSE, session, start
from tests.support.projects import Project

STEP = ("step", "--hypothesis", "x", "--action", "y")


def test_each_conversation_gets_its_own_case(project):
    ids = {name: start(project, env=session(name))["debug_id"] for name in "ab"}
    assert {name: project.ok(*STEP, env=session(name))["debug_id"] for name in "ab"} == ids
    for env in (session("c"), {}):
        refused = project.inquest(*STEP, env=env)
        assert refused.code == 2
        assert all(debug_id in refused.error["message"] for debug_id in ids.values())
    unbound = start(project)["debug_id"]
    assert project.ok(*STEP, env=session("c"))["debug_id"] == unbound
    assert project.ok(*STEP, "--debug-id", "cart-total-is-short-2")["debug_id"] == ids["b"]


def test_next_names_the_case_only_where_a_bare_command_would_miss_it(project):
    assert "--debug-id" not in start(project, env=session("a"))["next"]
    assert "--debug-id" not in start(project, env=session("b"))["next"]
    second = start(project, env=session("a"))
    assert f"--debug-id {second['debug_id']}" in second["next"]


def test_a_case_in_use_elsewhere_is_resumed_only_with_take(project):
    own = ("--debug-id", start(project, env=session("a"))["debug_id"])
    assert project.inquest("resume", *own, env=session("b")).error["code"] == "case_in_use"
    project.ok("resume", *own, "--take", env=session("b"))
    assert project.ok(*STEP, env=session("b"))["step_index"] == 1
    assert project.inquest(*STEP, env=session("a")).code == 2


def test_a_case_left_for_ten_minutes_is_resumed_from_its_state_file(project):
    started = start(project, env=session("a"))
    path = Path(started["state_path"]).with_name("journal.jsonl")
    path.write_text(json.dumps({**json.loads(path.read_text()), "at": "2020-01-01T00:00:00+00:00"}) + "\n")
    assert (
        project.ok("resume", "--from", started["state_path"], env=session("b"))["debug_id"]
        == started["debug_id"]
    )


def test_a_case_opened_with_workdir_is_found_from_where_it_was_opened(project, tmp_path):
    elsewhere = Project(tmp_path / "elsewhere", repository=False)
    project.write({"cart.py": "\n\n"})
    started = elsewhere.ok("start", "--title", "t", "--symptom", "s", "--workdir", project.root)
    assert elsewhere.ok(*STEP)["debug_id"] == started["debug_id"]
    assert elsewhere.ok("run", "--", "ls")["output"] == "cart.py\n"
    assert elsewhere.ok(*CLOSE, *ASSERTED, "--debug-id", started["debug_id"])["closed"]
    assert not list(elsewhere.root.iterdir())


def test_cycles_count_lost_debuggers_and_stop_at_the_cap(project):
    start(project, "--max-cycles", "3")
    assert "inquest:debugger" in project.ok("cycle", "begin")["next"]
    assert project.inquest("cycle", "end", "--return", "DEBUG COMPLETE").error["code"] == "not_complete"
    assert project.ok("cycle", "begin")["cycle"] == 2
    assert project.ok("cycle", "end", "--return", "bananas")["action"] == "begin"
    assert project.inquest("cycle", "end", "--return", "NO_REPORT").code == 1
    project.ok("cycle", "begin")
    assert project.inquest("cycle", "begin").error["code"] == "max_cycles"
    assert project.ok("report")["kind"] == "INVESTIGATION_INCONCLUSIVE"
    project.ok("resume", "--max-cycles", "4")
    assert project.ok("cycle", "begin")["cycle"] == 4
    assert project.ok("resume")["last_debugger_return"] == "NO_REPORT"
    assert project.ok("cycle", "next")["action"] == "report"


@pytest.mark.parametrize(
    ("flags", "settings", "action", "named"),
    [
        ((), "", "review", "inquest:specialist"),
        ((), '[specialists]\npython = "house-review"\n', "review", "house-review"),
        (("--no-specialist",), "", "report", "inquest report"),
    ],
)
def test_a_fixed_case_goes_to_its_reviewer(project, flags, settings, action, named):
    started = start(project, *flags)
    project.write({".inquest/config.toml": settings})
    project.ok("cycle", "begin")
    project.ok(*CLOSE, *ASSERTED)
    ended = project.ok("cycle", "end", "--return", "## DEBUG COMPLETE")
    assert ended["action"] == action
    assert named in ended["next"]
    assert "The review is stored: LOOKS_GOOD" in project.text("review", "LOOKS_GOOD").out
    assert project.ok("cycle", "next")["action"] == "report"
    assert "## Specialist Review\n\n> LOOKS_GOOD" in Path(started["debug_file"]).read_text()


@pytest.mark.parametrize("words", ["the cache key omits the tenant ", "キャッシュのキーにテナントがない"])
def test_the_brief_and_the_report_stay_small_after_500_steps(project, words):
    long = words * 60
    record = [events.Started(long, long, "big", expected=long, errors=long, timeline=long, actual=long)]
    for number in range(1, 501):
        record.append(events.Step(long, long, f"finding {number} {long}", next=long))
    for number in range(1, 101):
        record += [
            events.Proposed(f"H{number}", long),
            events.Judged(f"H{number}", HypothesisStatus.REFUTED, long),
        ]
    created = store.create(project.root, [journal.JournalEntry(event, journal.now()) for event in record])
    OpenCase(project.root, created.case.debug_id).record(events.Asked(events.CheckpointType.DECISION, long))
    brief = project.text("brief").out
    assert len(brief.encode()) < 5500
    assert "H100" in brief
    assert "more are in debug.md" in brief
    assert "finding 500" in brief
    assert len(project.text("report").out.encode()) < 5500


def test_the_brief_gives_an_answer_with_the_options_that_it_chose_from(project):
    started = start(project)
    project.ok(
        "checkpoint", "--type", "decision", "--ask", "Round?", "--option", "A: up", "--option", "B: down"
    )
    project.ok("answer", "B")
    for text in (project.text("brief").out, Path(started["debug_file"]).read_text()):
        assert "B: down" in text
