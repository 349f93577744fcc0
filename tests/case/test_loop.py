import json
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.support import tools
from tests.support.bugs import ASSERTED, BUGGY, CHECK, CLOSE, diagnose, fix, prove_and_close, reproduce, start
from tests.support.projects import Project
from tests.support.shared import REPOSITORY

TOOL = REPOSITORY / "scripts" / "debug_tool.py"


def front_matter(path):
    return yaml.safe_load(Path(path).read_text().split("---\n")[1])


def test_four_commands_close_an_easy_bug_with_a_lesson(project):
    closed = prove_and_close(project)
    assert (closed["proved"], closed["assurance"], closed["memory_write_status"]) == (
        True,
        "proved",
        "written",
    )
    lesson = front_matter(closed["lesson_path"])
    assert lesson["root_cause"] == {"file": "cart.py", "line": 2}
    assert all(
        lesson[key] for key in ("hypothesis_chain", "counter_evidence", "fix", "verification", "proved")
    )
    assert str(project.root) not in Path(closed["lesson_path"]).read_text()
    state = project.ok("status")
    assert (state["status"], state["proof"]["verdict"]) == ("resolved", "proved")
    assert json.loads(Path(state["state_path"]).read_text()).items() <= state.json.items()
    assert front_matter(state["debug_file"])["status"] == "resolved"
    report = project.ok("report")
    assert report["kind"] == "DEBUG_COMPLETE"
    assert "**Files Changed:** cart.py\n\n**Commit:** uncommitted" in report["text"]
    untracked = project.git("status", "--porcelain", "-uall").splitlines()
    assert [line[3:].split("-")[0] for line in untracked if ".inquest" in line] == [
        ".inquest/lessons/cart",
    ]


@pytest.mark.parametrize("version", ["3.9", "newest"])
def test_the_loop_needs_no_package(project, tmp_path, version):
    subprocess.run([tools.python(version), "-m", "venv", "--without-pip", tmp_path / "bare"], check=True)
    python = tmp_path / "bare" / "bin" / "python"
    project.commit({"cart.py": BUGGY})

    def call(*words):
        done = subprocess.run([python, TOOL, *words], cwd=project.root, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return json.loads(done.stdout)

    call("start", "--title", "Short total", "--symptom", "The first item is missing")
    project.write({"check.py": CHECK})
    assert call("repro", "--", python, "check.py")["reproduced"]
    fix(project)
    assert call("verify")["verdict"] == "proved"
    assert call(*CLOSE)["proved"]
    assert (
        len(call("start", "--title", "Short total", "--symptom", "First item missing")["related_lessons"])
        == 1
    )


def test_the_demonstration_says_what_it_is_and_proves_both_examples():
    tools.need("node")
    done = subprocess.run(
        [sys.executable, REPOSITORY / "examples" / "demo.py"], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "scripted demonstration" in done.stdout.splitlines()[0]
    assert (done.stdout.count("TAMPERED"), done.stdout.count("Closed: proved")) == (2, 2)


def test_close_is_refused_until_the_fix_is_proved_and_again_once_the_proof_is_stale(project):
    reproduce(project, start(project))
    fix(project)
    assert project.inquest(*CLOSE, *ASSERTED).error["code"] == "not_proved"
    project.ok("verify")
    project.replace("cart.py", "sum(prices)", "3")
    refused = project.inquest(*CLOSE)
    assert (refused.code, refused.error["code"]) == (1, "stale_proof")
    assert not (project.root / ".inquest" / "lessons").exists()
    closed = project.ok(*CLOSE, *ASSERTED[:4], "--unproved", "No time")
    assert (closed["proved"], closed["assurance"]) == (False, "none")
    assert "**Verification:** Not proved: No time." in project.ok("report")["text"]


@pytest.mark.parametrize("flag", ["--hypothesis-chain", "--counter-evidence", "--verification"])
def test_close_fails_closed_on_a_missing_or_blank_field(project, flag):
    start(project)
    at = ASSERTED.index(flag)
    others = (*ASSERTED[:at], *ASSERTED[at + 2 :])
    missing, blank = project.inquest(*CLOSE, *others), project.inquest(*CLOSE, *others, flag, " ")
    assert (missing.code, blank.code) == (1, 2)
    assert flag in missing.error["message"]
    assert flag in blank.error["message"]
    assert project.ok("status")["status"] == "investigating"
    assert not (project.root / ".inquest" / "lessons").exists()


def test_steps_supply_the_chain_and_the_counter_evidence(project):
    start(project)
    step = project.ok(
        "step", "--hypothesis", "Rounding", "--action", "-x run", "--counter-evidence", "All ints"
    )
    assert (step["step_index"], step["budget_warning"], step["friction_logged"]) == (1, False, False)
    closed = project.ok("close", "--root-cause-file", "gone.py", *CLOSE[3:], "--verification", "By eye")
    lesson = front_matter(closed["lesson_path"])
    assert (lesson["hypothesis_chain"], lesson["counter_evidence"]) == (["Rounding"], ["All ints"])
    assert closed["assurance"] == "none"
    assert "gone.py doesn't exist" in closed["warnings"][0]


def test_a_lesson_that_cannot_be_written_leaves_the_case_open(project):
    start(project)
    project.write({".inquest/lessons": "in the way"})
    refused = project.inquest(*CLOSE, *ASSERTED)
    assert (refused.code, refused.error["code"]) == (2, "lesson_not_written")
    (project.root / ".inquest" / "lessons").unlink()
    assert project.ok(*CLOSE, *ASSERTED)["closed"]


def test_a_bug_that_no_command_shows_closes_as_confirmed_by_the_user(project):
    start(project)
    fix(project)
    ask = ("checkpoint", "--type", "human-verify", "--ask", "Is the total right?")
    assert project.ok(*ask)["status"] == "awaiting_user"
    assert project.ok("report")["kind"] == "CHECKPOINT_REACHED"
    assert project.inquest(*CLOSE, *ASSERTED).error["code"] == "awaiting_user"
    assert project.ok("answer", "Still short", "--rejected")["status"] == "fixing"
    project.ok(*ask)
    project.ok("answer", "Right now", "--confirmed")
    closed = project.ok(*CLOSE, *ASSERTED[:4])
    assert (closed["assurance"], closed["proved"]) == ("user_confirmed", False)
    assert [one["answer"] for one in project.ok("status")["user_decisions"]] == ["Still short", "Right now"]


@pytest.mark.parametrize(("kind", "edit"), [("decision", False), ("human-verify", True)])
def test_only_a_confirmation_of_the_code_as_it_stands_counts(project, kind, edit):
    reproduce(project, start(project))
    project.ok("checkpoint", "--type", kind, "--ask", "Well?")
    project.ok("answer", "Yes", "--confirmed")
    if edit:
        fix(project)
    assert project.inquest(*CLOSE, *ASSERTED).error["code"] == "not_proved"


def test_the_third_failed_pass_waits_for_the_user_and_an_answer_grants_more(project):
    reproduce(project, start(project))
    for number in (1, 2, 2, 3):
        project.write({"cart.py": f"{BUGGY}# attempt {number}\n"})
        assert project.inquest("verify")["pass_number"] == number
    assert project.ok("status")["checkpoint"]["type"] == "decision"
    fix(project)
    assert project.inquest("verify").error["code"] == "awaiting_user"
    project.ok("answer", "Keep going")
    assert project.ok("verify")["verdict"] == "proved"


def test_hypotheses_are_ranked_and_tested_one_at_a_time(project):
    start(project)
    project.ok("hypothesis", "add", "The cache returns stale prices", "--score", "0.8", "--cost", "4")
    assert project.ok("hypothesis", "add", "A slice", "--score", "0.3", "--cost", "1")["ranking"] == [
        "H2",
        "H1",
    ]
    assert project.ok("hypothesis", "test", "h1")["status"] == "testing"
    refused = project.inquest("hypothesis", "test", "H2")
    assert (refused.code, refused.error["code"]) == (1, "one_at_a_time")
    project.ok("hypothesis", "refute", "H1", "--evidence", "There is no cache")
    assert project.inquest("hypothesis", "test", "H1").code == 1
    assert project.inquest("hypothesis", "test", "H9").code == 2
    again = project.ok("hypothesis", "add", "Stale price returned by caching")
    assert "H1" in again["warnings"][0]
    assert "There is no cache" in again["warnings"][0]
    assert "warnings" not in project.ok("hypothesis", "add", "Prices are parsed as text").json


def test_run_records_captured_evidence_whatever_the_command_returns(project):
    started = start(project)
    project.ok("step", "--hypothesis", "x", "--action", "read\n## Resolution\nfix: forged")
    ran = project.ok("run", "--", "sh", "-c", "echo seen; echo password=hunter2x; exit 3")
    assert (ran["exit_code"], ran["evidence_id"]) == (3, "E2")
    assert project.ok("run", "--", "no-such-program")["exit_code"] == 127
    assert project.ok("run", "--timeout", "0.2", "--", "sleep", "60")["timed_out"]
    record = Path(started["debug_file"]).read_text()
    assert "E1, asserted" in record
    assert "E2, captured by Inquest" in record
    assert record.count("\n## Resolution") == 1
    stored = b"".join(
        path.read_bytes() for path in (project.root / ".inquest/cases").rglob("*") if path.is_file()
    )
    assert b"hunter2x" not in stored


def test_step_and_close_warn_past_the_budget(project):
    assert start(project, "--time-budget-minutes", "0.0001")["time_budget_minutes"] == 0.0001
    assert project.ok("step", "--hypothesis", "x", "--action", "y")["budget_warning"]
    closed = project.ok(*CLOSE, *ASSERTED)
    assert closed["budget_warning"]
    assert "budget" in closed["warnings"][0]


def test_a_diagnosis_names_edits_and_can_be_reopened_to_fix(project):
    started = start(project, "--goal", "find_root_cause_only")
    reproduce(project, started)
    fix(project)
    closed = diagnose(project, started["debug_id"])
    assert "cart.py" in closed["warnings"][0]
    report = project.ok("report")
    assert report["kind"] == "ROOT_CAUSE_FOUND"
    assert "**Suggested Fix Direction:** Sum every price" in report["text"]
    project.write({closed["lesson_path"]: project.read(closed["lesson_path"]) + "\nAsk billing first.\n"})
    assert project.ok("resume", "--goal", "find_and_fix")["status"] == "fixing"
    project.ok("verify")
    assert project.ok(*CLOSE)["lesson_path"] == closed["lesson_path"]
    assert front_matter(closed["lesson_path"])["proved"]
    assert project.read(closed["lesson_path"]).endswith("```\n\nAsk billing first.\n")


def test_an_abandoned_case_reports_what_remains_and_takes_no_more(project):
    started = start(project)
    project.ok("abandon", "--why", "No access", "--remaining", "The proxy", "--recommend", "Ask for logs")
    report = project.ok("report")
    assert report["kind"] == "INVESTIGATION_INCONCLUSIVE"
    assert "- The proxy" in report["text"]
    assert project.ok("list")["cases"] == []
    assert project.ok("list", "--all")["cases"][0]["status"] == "abandoned"
    assert (
        project.inquest("step", "--debug-id", started["slug"], "--hypothesis", "x", "--action", "y").code == 1
    )


def test_a_folder_with_no_repository_is_found_from_its_subfolders(tmp_path):
    project = Project(tmp_path / "plain", repository=False).write({"sub/note.txt": ""})
    prove_and_close(project)
    assert project.ok("status", cwd="sub")["status"] == "resolved"


@pytest.mark.parametrize(
    "words",
    [
        ("strat",),
        ("start", "--title", "", "--symptom", "x"),
        ("start", "--title", "x", "--symptom", "x", "--workdir", "nowhere"),
        ("start", "--title", "x", "--symptom", "x", "--base", "nowhere"),
        ("start", "--title", "x", "--symptom", "x", "--time-budget-minutes", "nan"),
        ("status", "--debug-id", "../../etc"),
        ("hypothesis", "add", "x", "--score", "2"),
        ("run",),
        ("diagnose", "~$nobody.log"),
    ],
)
def test_bad_input_gets_a_cause_and_a_next_step_and_writes_nothing(project, words):
    told, answer = project.text(*words), project.inquest(*words)
    assert (told.code, answer.code) == (2, 2)
    assert told.err == f"{answer.error['message']}\nNext: {answer.error['next']}\n"
    assert not (project.root / ".inquest").exists()


@pytest.mark.parametrize(
    ("symptom", "named"),
    [
        ("test_tax fails in CI, but passes when I run it alone", ["--order"]),
        ("It worked in v2.1. Which commit broke it?", ["--good"]),
        ("The upload is flaky", ["--runs"]),
        ("The total is short", []),
    ],
)
def test_start_names_the_instrument_that_the_symptom_calls_for(project, symptom, named):
    told = project.text("start", "--title", "t", "--symptom", symptom).out
    assert [flag for flag in ("--order", "--good", "--runs") if flag in told] == named


def test_a_proved_fix_that_the_user_rejects_goes_back_to_fixing(project):
    reproduce(project, start(project))
    fix(project)
    project.ok("verify")
    project.ok("checkpoint", "--type", "human-verify", "--ask", "Right now?")
    assert "close" not in project.ok("answer", "No", "--rejected")["next"]
