"""Salvage, from transcripts written here. test_in_the_host.py has the host's own."""

import json
import os
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inquest.host.transcripts import reading
from inquest.host.transcripts.invocations import invocations
from inquest.host.transcripts.recovery import recover_work
from tests.hooks.calling import ESCAPED, RATE_LIMITED, calls, returns, says, user

WORKING = (user("Fix the total"), calls("python probe.py"), returns("the cache holds 3"))
LAUNCH = (
    calls("", "Agent", "sent"),
    returns("Async agent launched", "sent", toolUseResult={"isAsync": True, "agentId": "a1"}),
)
LATER = int(time.time() * 1000)


@pytest.fixture
def case(chat):
    debug_id = chat.start(title="Ultracode breaks inquest:debug")
    chat.inquest("hypothesis", "add", "Rounding loses a cent")
    chat.inquest("hypothesis", "refute", "H1", "--evidence", "Integers throughout")
    chat.inquest("step", "--hypothesis", "The cache is stale", "--action", "Probe it")
    return debug_id


def saved(folder):
    return "".join(path.read_text() for path in folder.rglob("*.md") if "recovered" in str(path))


def age(chat):
    for path in (*chat.home.rglob("*.jsonl"), *chat.project.root.rglob("*.jsonl")):
        os.utime(path, (time.time() - 3600,) * 2)


def dead_pid():
    with subprocess.Popen(["true"]) as process:
        return process.pid


@pytest.mark.parametrize(
    ("last", "cause"), [([RATE_LIMITED], "rate limit"), ([ESCAPED], "Esc"), ([], "kill")]
)
def test_the_first_prompt_back_gets_one_notice(chat, case, last, cause):
    chat.write(*WORKING, *last)
    said = chat.prompt()
    assert said.markers == {"salvage"}
    for fact in (cause, "The cache is stale", "Rounding loses a cent", f"`inquest resume --debug-id {case}`"):
        assert fact in said.context
    assert "the cache holds 3" in saved(chat.project.root)
    assert chat.prompt().out == ""
    assert chat.another().prompt(env={"CLAUDE_PLUGIN_DATA": str(chat.home / "other")}).out == ""


def test_racing_hooks_give_one_notice(chat, case):
    chat.write(*WORKING, RATE_LIMITED)
    racers = [chat, chat, chat.another("two"), chat.another("three")]
    with ThreadPoolExecutor(4) as pool:
        assert sum(bool(said.out) for said in pool.map(lambda racer: racer.prompt(), racers)) == 1
    assert saved(chat.project.root).count("the cache holds 3") == 1


def test_a_second_notice_needs_work_in_between(chat, case):
    chat.write(*WORKING, RATE_LIMITED)
    assert chat.prompt().out
    chat.write(user("Go on"), RATE_LIMITED)
    assert chat.prompt().out == ""
    chat.write(*WORKING, RATE_LIMITED)
    assert chat.prompt().markers == {"salvage"}


def test_a_turn_that_ended_normally_needs_none(chat, case):
    chat.write(*WORKING, RATE_LIMITED, user("Go on"), says("Which currency?"))
    chat.write(
        user("<command-name>/model</command-name>"), user("Summary", isCompactSummary=True), user("Euros")
    )
    age(chat)
    assert chat.prompt("Euros").out == ""


def test_a_case_that_waits_for_the_user_needs_none(chat, case):
    chat.inquest("checkpoint", "--type", "decision", "--ask", "Which currency?")
    chat.write(*WORKING, ESCAPED)
    assert chat.prompt().out == ""


def test_typing_during_a_turn_is_no_interruption(chat, case):
    chat.write(*WORKING)
    chat.register(os.getpid())
    assert chat.prompt().out == ""
    chat.register(os.getpid(), LATER)
    assert chat.prompt().markers == {"salvage"}


def test_a_live_conversation_is_left_alone_and_a_dead_one_is_not(chat, case):
    chat.write(*WORKING)
    newcomer = chat.another()
    newcomer.register(os.getpid())
    chat.register(os.getppid())
    age(chat)
    assert newcomer.prompt().out == ""
    chat.register(dead_pid())
    command = newcomer.prompt().context.split("`")[-2].split()
    assert newcomer.inquest(*command[1:])["debug_id"] == case


def test_with_no_registry_ten_quiet_minutes_decide(chat, case):
    chat.write(*WORKING)
    assert chat.another().prompt().out == ""
    age(chat)
    assert case in chat.another().prompt().context


def test_only_what_was_not_recorded_or_handed_back_is_saved_and_it_is_masked(chat, case):
    token = "ghp_" + "a1B2" * 9
    chat.write(user("Look"), says("It was the import order"), agent="a0")
    chat.write(user("Look"), says(f"The key {token} expired", "tool_use"), calls("cat log"), agent="a1")
    chat.write(calls("", "Agent"), returns("Import order", toolUseResult={"agentId": "a0"}))
    chat.write(calls("inquest step --hypothesis x --action y"), returns("Noted"), *LAUNCH, RATE_LIMITED)
    assert "expired" in chat.prompt().context
    assert "expired" in saved(chat.project.root)
    assert "order" not in saved(chat.project.root)
    assert not [
        path
        for path in chat.project.root.rglob("*.*")
        if path.is_file() and token.encode() in path.read_bytes()
    ]


def test_an_agent_that_died_after_a_normal_turn_is_recovered(chat, case):
    chat.write(user("Look"), *LAUNCH, says("It is on its way."))
    chat.write(user("Look"), says("The tax is added twice", "tool_use"), agent="a1")
    chat.register(os.getpid())
    assert chat.prompt().out == ""
    chat.register(os.getpid(), LATER)
    assert "The tax is added twice" in chat.prompt().context


@pytest.mark.parametrize("name", ["one", "two"])
def test_with_no_case_findings_go_to_the_data_folder(chat, name):
    chat.write(user("Look"), *LAUNCH, RATE_LIMITED)
    chat.write(user("Look"), says("The tax is added twice"), agent="a1")
    assert [chat.another(name).prompt().markers for _ in range(2)] == [{"salvage"}, set()]
    assert "The tax is added twice" in saved(chat.home / "data")
    assert not (chat.project.root / ".inquest").exists()


def test_with_no_case_and_no_agent_an_interruption_is_nobodys_business(chat):
    chat.write(*WORKING, ESCAPED)
    assert chat.prompt().out == ""


def test_a_capture_saves_nothing(chat, case):
    chat.write(*WORKING, RATE_LIMITED)
    assert chat.prompt(env={"INQUEST_CAPTURE": "1"}).markers == {"salvage"}
    assert saved(chat.project.root) == ""
    assert chat.prompt().markers == {"salvage"}


def test_a_store_that_cannot_be_written_loses_nothing(chat, case):
    (chat.project.root / ".inquest" / "cases" / case / "logs").write_text("A file in the folder's way")
    chat.write(*WORKING, RATE_LIMITED)
    assert [case in chat.prompt().context for _ in range(2)] == [True, False]
    assert "the cache holds 3" in saved(chat.home / "data")


@given(
    sizes=st.lists(st.sampled_from([0, 1, 16_300, 16_384, 70_000]), max_size=6),
    ending=st.sampled_from(["", "\n", '\n{"type": "user']),
)
def test_every_row_is_read_whatever_its_size(tmp_path_factory, sizes, ending):
    path = tmp_path_factory.getbasetemp() / "sizes.jsonl"
    path.write_text("\n".join(json.dumps(user("x" * size)) for size in sizes) + ending)
    assert [len(row.text) for row in reading.rows_backwards(str(path))] == sizes[::-1]


_WORDS = st.sampled_from(["user", "assistant", "tool_use", "tool_result", "text", "inquest step", "\ud800"])
_KEYS = st.sampled_from(
    ["type", "message", "content", "text", "id", "name", "input", "command", "isSidechain"]
)
_VALUES = st.recursive(
    st.none() | st.integers() | _WORDS, lambda inner: st.lists(inner) | st.dictionaries(_KEYS, inner)
)


@given(
    rows=st.lists(st.tuples(_WORDS, st.dictionaries(_KEYS, _VALUES)), max_size=6),
    noise=st.binary(max_size=40),
)
def test_odd_rows_are_passed_over(tmp_path_factory, rows, noise):
    path = tmp_path_factory.getbasetemp() / "odd.jsonl"
    lines = [json.dumps({"type": kind, "message": message}) for kind, message in rows]
    path.write_bytes("\n".join([*lines, json.dumps(RATE_LIMITED), ""]).encode() + noise)
    assert reading.ending_of(str(path)).cause == reading.RATE_LIMIT
    assert recover_work(str(path))[0].agent == ""


@given(st.text("inquest -'\"\\;|&()\n#=", max_size=60))
def test_no_shell_line_hides_the_command_before_it(rest):
    assert invocations(f"inquest verify ; {rest}")[0].command == "verify"
