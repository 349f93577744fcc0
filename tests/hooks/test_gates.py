"""What a case holds back, and whom it leaves alone."""

import sys

import pytest

from inquest.host.transcripts.invocations import invocations
from tests.support.projects import Project

DIAGNOSE = ("--goal", "find_root_cause_only")
REPRO = ("repro", "--", sys.executable, "-B", "-m", "tests.test_shop")


def debugger(name, kind="inquest:debugger"):
    return {"agent_id": name, "agent_type": kind}


def ran(chat, agent, command, output=""):
    given = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_response": {"stdout": output}}
    assert chat.send("PostToolUse", **given, **agent).out == ""


def refusal(chat, agent, command):
    return chat.send("PreToolUse", tool_name="Bash", tool_input={"command": command}, **agent).refusal


def stop(chat, **fields):
    return chat.send("Stop", **{"last_assistant_message": "Fixed.", "background_tasks": [], **fields}).hold


def test_diagnose_only_refuses_source_edits_until_the_goal_changes(chat):
    case = chat.start(*DIAGNOSE)
    for tool in ("Edit", "Write", "MultiEdit", "NotebookEdit"):
        assert f"inquest resume --debug-id {case} --goal find_and_fix" in chat.edit("shop.py", tool)
    chat.inquest("resume", "--debug-id", case, "--goal", "find_and_fix")
    assert chat.edit("shop.py") == ""


def test_what_a_mode_leaves_alone(chat):
    case = chat.start(*DIAGNOSE)
    for path in (
        f".inquest/cases/{case}/scratch/probe.py",
        "../outside.py",
        "tests/test_new.py",
        "README.md",
    ):
        assert chat.edit(path) == ""
    assert chat.another().edit("shop.py") == ""
    assert chat.edit("shop.py", env={"INQUEST_MODES": "0"}) == ""


def test_a_path_is_judged_by_where_it_leads(chat):
    case = chat.start(*DIAGNOSE)
    (chat.home / "link").symlink_to(chat.project.root)
    assert chat.edit(chat.home / "link" / "shop.py")
    assert chat.edit(f".inquest/cases/{case}/scratch/../../../../shop.py")
    assert chat.edit("../shop.py", cwd=str(chat.project.root / "tests")) == ""


def test_test_first_waits_for_a_failing_test(chat):
    chat.start("--tdd")
    assert "inquest repro" in chat.edit("shop.py")
    assert chat.edit("tests/test_shop.py") == ""
    chat.inquest(*REPRO)
    assert chat.edit("shop.py") == ""


def test_a_case_in_another_project_still_binds_its_conversation(chat, tmp_path):
    other = Project(tmp_path / "other")
    other.commit({"app.py": ""})
    chat.start(*DIAGNOSE, "--workdir", other.root)
    assert chat.edit(other.root / "app.py")
    assert chat.edit("shop.py") == ""


def test_a_debuggers_mode_binds_that_debugger_alone(chat):
    diagnosing, fixing = chat.start(*DIAGNOSE), chat.start(title="Another")
    ran(chat, debugger("a"), f"inquest brief --debug-id {diagnosing}")
    ran(chat, debugger("b"), "inquest start --title Another --symptom x", f"Opened {fixing}.")
    assert chat.edit("shop.py", **debugger("a"))
    assert chat.edit("shop.py", **debugger("b")) == ""
    assert chat.edit("shop.py") == ""


def test_a_case_in_a_cycle_binds_the_debugger_and_frees_the_conversation(chat):
    chat.start(*DIAGNOSE)
    assert chat.edit("shop.py", **debugger("helper", "general-purpose"))
    chat.inquest("cycle", "begin")
    assert chat.edit("shop.py", **debugger("a"))
    assert chat.edit("shop.py") == ""
    chat.inquest("resume")
    assert chat.edit("shop.py")


def test_a_specialist_takes_no_case(chat):
    case = chat.start(*DIAGNOSE)
    ran(chat, debugger("s", "inquest:specialist"), f"inquest brief --debug-id {case}")
    assert chat.edit("shop.py")


def test_an_agent_may_read_but_not_write_anothers_case(chat):
    mine, theirs = chat.start(), chat.start("--slug", "theirs")
    ran(chat, debugger("a"), f"inquest brief --debug-id {mine}")
    ran(chat, debugger("b"), f"inquest brief --debug-id {theirs}")
    ran(chat, debugger("a"), f"inquest brief --debug-id {theirs}")
    assert mine in refusal(chat, debugger("a"), "cd src && inquest hypothesis add --debug-id=theirs 'x'")
    assert refusal(chat, debugger("a"), f"inquest status --debug-id {theirs}") == ""
    assert refusal(chat, debugger("a"), f"inquest run --debug-id {mine} -- grep {theirs} log") == ""
    assert refusal(chat, {}, f"inquest abandon --debug-id {theirs} --why x") == ""


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("inquest --json step --debug-id a; /x/inquest verify", [("step", "a"), ("verify", "")]),
        ("ls\nA=1 inquest close \\\n --debug-id 'b' | tail", [("close", "b")]),
        ("inquest run -- inquest step --debug-id c", [("run", "")]),
        ("python3 scripts/debug_tool.py step --debug-id d --action 'it; inquest x", [("step", "d")]),
        ("echo 'inquest step --debug-id e'; cat .inquest/x", []),
    ],
)
def test_commands_are_found_in_a_shell_line(line, expected):
    assert [(one.command, one.case) for one in invocations(line)] == expected


def test_an_unproved_edit_holds_the_stop_twice(chat):
    case = chat.start()
    assert stop(chat) == ""
    chat.project.replace("shop.py", "3", "4")
    assert stop(chat.another()) == ""
    assert stop(chat, background_tasks=[{"id": "a", "type": "subagent", "status": "running"}]) == ""
    assert stop(chat, env={"INQUEST_CAPTURE": "1"}) == ""
    server = [{"id": "b", "type": "shell", "status": "running", "command": "npm run dev"}]
    held = [stop(chat, stop_hook_active=again, background_tasks=server) for again in (False, True, False)]
    assert case in held[0]
    assert "`inquest verify`" in held[0]
    assert "shop.py" in held[1]
    assert held[2] == ""


def test_a_question_to_the_user_or_a_proof_lets_the_turn_end(chat):
    chat.start()
    chat.inquest(*REPRO)
    chat.project.replace("shop.py", "3", "4")
    chat.inquest("checkpoint", "--type", "decision", "--ask", "Go on?")
    assert stop(chat) == ""
    chat.inquest("answer", "Yes")
    chat.inquest("verify", "--no-suite", "there is none")
    assert stop(chat) == ""
    chat.project.replace("shop.py", "4", "2 + 2")
    assert stop(chat)


def test_a_report_that_the_journal_does_not_back_is_sent_back_once(chat):
    case = chat.start()
    chat.inquest("cycle", "begin")

    def hand_back(message, agent="a"):
        return chat.send("SubagentStop", last_assistant_message=message, **debugger(agent)).hold

    assert hand_back("## IN PROGRESS\nI can't yet say DEBUG COMPLETE.") == ""
    assert f"inquest report --debug-id {case}" in hand_back("## DEBUG COMPLETE\nAll done.")
    assert hand_back("## DEBUG COMPLETE\nAll done.") == ""
    assert hand_back("**ROOT CAUSE FOUND**", "b")


def test_a_true_report_passes_while_another_debuggers_case_is_open(chat):
    done, _ = chat.start(*DIAGNOSE), chat.start(*DIAGNOSE, title="Other")
    ran(chat, debugger("a"), f"inquest brief --debug-id {done}")
    chat.inquest("hypothesis", "add", "A wrong constant", "--debug-id", done)
    chat.inquest("hypothesis", "confirm", "H1", "--evidence", "It is 3", "--debug-id", done)
    chat.inquest(
        "close", "--debug-id", done, "--root-cause-file", "shop.py", "--root-cause-line", 2, "--fix", "4"
    )
    assert chat.send("SubagentStop", last_assistant_message="## ROOT CAUSE FOUND", **debugger("a")).out == ""
