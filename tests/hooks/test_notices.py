"""The debugging and heavy-task notices, the redirect and the brief."""

import json
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from inquest.hooks import prompt
from tests.hooks.calling import BUG, CHAT, HEAVY, says, user

BARE_DEBUG = {"command_name": "debug", "command_args": "it crashes", "command_source": "bundled"}


def test_an_ordinary_prompt_gets_nothing_and_leaves_nothing(chat):
    assert chat.prompt(CHAT).out == ""
    assert not (chat.project.root / ".inquest").exists()
    assert not (chat.home / "data").exists()


def test_a_bug_report_is_pointed_to_the_skill_each_time(chat):
    assert [chat.prompt(BUG).markers for _ in range(2)] == [{"inquest:debug"}] * 2


@pytest.mark.parametrize("notice", [prompt.DEBUGGING, prompt.OWN_CASE, prompt.FREE_CASE])
def test_a_debugging_notice_is_short(notice):
    assert len(notice.format(id="dbg_20260101_000000_abcdef", take=" --take")) <= 300


def test_an_open_case_is_pointed_to_once_and_only_in_its_conversation(chat):
    case = chat.start(title="salvage the ultracode")
    first = chat.prompt(BUG)
    assert case in first.context
    assert first.markers == {"inquest:debug"}
    assert chat.prompt(BUG).out == ""
    assert chat.another().prompt(BUG).context == prompt.DEBUGGING


def test_a_case_that_nobody_owns_is_offered(chat):
    case = chat.project.ok("start", "--title", "Total", "--symptom", "Wrong")["debug_id"]
    assert f"inquest resume --debug-id {case}" in chat.prompt(BUG).context


def test_the_heavy_notice_comes_once_a_conversation_even_in_a_race(chat):
    with ThreadPoolExecutor(4) as pool:
        said = [one.markers for one in pool.map(chat.prompt, [HEAVY] * 4) if one.out]
    assert said == [{"ultracode"}]
    assert chat.another().prompt(HEAVY).markers == {"ultracode"}


def test_a_capture_gives_notices_and_uses_none_up(chat):
    chat.project.write({".inquest/config.toml": "[hooks]\nstop = false\n"})
    assert chat.prompt(HEAVY, {"INQUEST_CAPTURE": "1"}).markers == {"ultracode"}
    assert not (chat.home / "data").exists()
    assert chat.prompt(HEAVY).markers == {"ultracode"}


@pytest.mark.parametrize(
    "text",
    [f"/inquest:debug {BUG}", f"<task-notification>\n{BUG}", f'<cross-session-message from="a">{BUG}', ""],
)
def test_commands_and_notifications_get_nothing(chat, text):
    assert chat.prompt(text).out == ""


def test_only_the_bundled_debug_is_redirected(chat):
    assert chat.send("UserPromptExpansion", **BARE_DEBUG).markers == {"inquest:debug"}
    quoting = {"command_source": "userSettings", "command_args": json.dumps(BARE_DEBUG)}
    for other in ({"command_source": "projectSettings"}, {"command_name": "debugger"}, quoting):
        assert chat.send("UserPromptExpansion", **{**BARE_DEBUG, **other}).out == ""


def test_the_redirect_follows_the_settings(chat):
    plain = chat.send("UserPromptExpansion", **BARE_DEBUG).json
    assert chat.send("UserPromptExpansion", {"INQUEST_REDIRECT": "off"}, **BARE_DEBUG).out == ""
    chat.project.write({".inquest/config.toml": "[hooks]\nredirect = false\n"})
    assert chat.send("UserPromptExpansion", **BARE_DEBUG).out == ""
    assert chat.send("UserPromptExpansion", {"INQUEST_REDIRECT": "on"}, **BARE_DEBUG).json == plain


def test_the_brief_follows_a_compaction_in_the_cases_own_conversation(chat):
    earlier, case = chat.start(title="Earlier"), chat.start()
    said = chat.send("SessionStart", source="compact").context
    assert f"Inquest case {case}" in said
    assert f"Also open: {earlier}" in said
    assert chat.send("SessionStart", source="startup").out == ""
    assert chat.another().send("SessionStart", source="resume").out == ""


def test_after_clear_the_open_case_is_named_unless_its_conversation_still_runs(chat):
    case, fresh = chat.start(), chat.another()
    assert f"inquest resume --debug-id {case} --take" in fresh.send("SessionStart", source="clear").context
    chat.register(os.getpid())
    fresh.register(os.getpid())
    assert fresh.send("SessionStart", source="clear").out == ""
    assert case not in fresh.prompt(BUG).context


def test_a_bug_report_is_pointed_to_the_case_of_a_conversation_that_has_ended(chat):
    case, fresh = chat.start(), chat.another()
    chat.write(user(BUG), says("Here is my plan."))
    fresh.register(os.getpid())
    assert f"inquest resume --debug-id {case} --take" in fresh.prompt(BUG).context


def test_start_names_an_open_case_of_the_same_bug_and_no_other(chat):
    case, session = chat.start(), {"CLAUDE_CODE_SESSION_ID": "two"}

    def start(title, symptom):
        return chat.project.text("start", "--title", title, "--symptom", symptom, env=session).out

    assert case not in start("Login hangs", "The spinner never stops")
    assert f"inquest resume --debug-id {case} --take" in start("The total is wrong", "It gives 3")


def test_a_reply_in_the_middle_of_a_case_brings_the_skill_back_only_where_the_host_would_ask(chat):
    def reply(mode):
        return chat.send("UserPromptSubmit", prompt="Yes, go ahead", permission_mode=mode).context

    assert reply("default") == ""
    chat.start()
    assert reply("bypassPermissions") == ""
    assert "call the `inquest:debug` skill again" in reply("default")
    assert reply("default") == ""
