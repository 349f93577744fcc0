"""The scripted model can bring about each thing that other tests need from the real host."""

import signal

from tests.support.host import RATE_LIMIT, STALL, Heavy, agent, bash


def test_parallel_calls_permission_rules_and_a_subagent(host):
    script = [[bash("echo one"), bash("touch two")], agent("general-purpose", "Count sheep."), "Over."]
    turn = host.run("Hello", script, agents={"sheep": [bash("echo baa"), "Three."]}, allow=["Agent"])
    assert turn.results[0] == "one"
    assert [denial["tool_input"]["command"] for denial in turn.denials] == ["touch two"]
    assert turn.agent_requests[-1].result == "baa"
    assert "Three." in turn.requests[-1].text


def test_a_killed_conversation_can_be_resumed(host):
    killed = host.run("Remember plums", [bash("echo one"), bash("echo two"), STALL])
    assert killed.code == -signal.SIGKILL
    resumed = host.run("Go on", [RATE_LIMIT], resume=killed.session_id)
    assert "plums" in resumed.requests[0].first
    assert "Go on" in resumed.requests[0].latest
    assert (resumed.code, resumed.session_id) == (1, killed.session_id)


def test_compaction_by_usage_and_by_command(host):
    turn = host.run("Hi", [bash("echo 1"), bash("echo 2"), Heavy(bash("echo 3")), "Over."], summary="Plums.")
    assert "Plums." in turn.requests[-1].text
    assert turn.text == "Over."
    assert host.run("/compact", resume=True).seen[0].is_compaction
