"""The hooks in the real Claude Code, against a scripted model."""

import pytest

from tests.hooks.calling import BUG, CHAT, HEAVY
from tests.support.host import RATE_LIMIT, STALL, Heavy, Host, agent, bash, tool

ALLOW = ["Bash", "Edit", "Write", "Agent", "Skill"]
START = "inquest start --title 'Wrong total' --symptom 'total() is 3'"
STEP = bash("inquest step --hypothesis 'The cache is stale' --action 'Probe it'")
NOTICE = "Inquest salvage:"


@pytest.fixture
def host(tmp_path, project):
    return Host(tmp_path / "home", project.root)


def write(project, name, content="def total():\n    return 4\n"):
    return tool("Write", file_path=str(project.root / name), content=content)


def case_of(project):
    return project.ok("list")["cases"][0]["debug_id"]


def recovered(project):
    return "".join(path.read_text() for path in project.root.glob(".inquest/cases/*/logs/*recovered*"))


def until(condition):
    """A command that waits. The host writes its transcript in batches, and a kill drops the last one."""
    return f"until {condition}; do sleep 0.05; done"


def has_written(host, text):
    return any(text in path.read_text() for path in (host.home / ".claude" / "projects").rglob("*.jsonl"))


def test_each_notice_reaches_the_model(host):
    first = host.run(BUG)
    assert "reads like a bug report" in first.requests[0].latest
    assert "/effort ultracode" in host.run(HEAVY, resume=first.session_id).requests[0].latest
    assert "/effort ultracode" not in host.run(HEAVY, resume=first.session_id).requests[0].latest


def test_a_bare_debug_reaches_the_skill_unless_the_user_has_their_own(host):
    turn = host.run("/debug the total is 3", [tool("Skill", skill="inquest:debug", args="x")], allow=ALLOW)
    asked = turn.requests[0].latest
    assert asked.index("the total is 3") < asked.index("Call the Skill tool now")
    assert "inquest verify" in turn.requests[1].latest
    host.write({".claude/skills/debug/SKILL.md": "---\ndescription: Mine\n---\nMy own way.\n"})
    assert "Call the Skill tool now" not in host.run("/debug the total is 3").requests[0].text


def test_a_large_write_with_no_case_fails_no_hook(host, project):
    turn = host.run(CHAT, [write(project, "large.txt", "words\n" * 200_000)], allow=ALLOW)
    outcomes = [event for event in turn.events if event.get("subtype") == "hook_response"]
    assert "PreToolUse" in {event["hook_event"] for event in outcomes}
    assert {event["outcome"] for event in outcomes} == {"success"}


def test_a_claimed_fix_with_no_proof_is_stopped_twice(host, project):
    script = [bash(START), bash("sed -i.old s/3/4/ shop.py && rm shop.py.old"), *["It's fixed."] * 4]
    turn = host.run(CHAT, script, allow=ALLOW)
    assert ["no proof covers" in request.latest for request in turn.requests[3:]] == [True, True]


def test_diagnose_only_holds_until_the_user_asks_for_the_fix(host, project):
    edit = write(project, "helper.py")
    script = [
        bash(f"{START} --goal find_root_cause_only"),
        edit,
        bash("inquest resume --goal find_and_fix"),
        edit,
    ]
    turn = host.run(CHAT, script, allow=ALLOW)
    assert "is diagnose-only" in turn.results[1]
    assert (project.root / "helper.py").exists()


def test_test_first_holds_until_a_test_fails(host, project):
    edit, test = write(project, "helper.py"), write(project, "tests/test_new.py", "assert 3 == 4\n")
    script = [bash(f"{START} --tdd"), edit, test, bash("inquest repro -- python3 tests/test_new.py"), edit]
    turn = host.run(CHAT, script, allow=ALLOW)
    assert "is test-first" in turn.results[1]
    assert (project.root / "helper.py").exists()


def test_a_debuggers_own_case_binds_it_and_not_the_conversation(host, project):
    debugger = [
        bash(f"{START} --goal find_root_cause_only"),
        write(project, "theirs.py"),
        "## ROOT CAUSE FOUND",
        "Sorry.",
    ]
    sent = agent("inquest:debugger", "Look into plums.")
    first = host.run(CHAT, [sent], agents={"plums": debugger}, allow=ALLOW)
    assert "is diagnose-only" in first.agent_requests[2].result
    assert "journal of" in first.agent_requests[3].latest
    second = host.run(CHAT, [write(project, "mine.py")], allow=ALLOW, resume=first.session_id)
    assert NOTICE not in second.requests[0].text
    assert [path.name for path in project.root.glob("[mt]*.py")] == ["mine.py"]


@pytest.mark.parametrize("same", [True, False], ids=["same", "new"])
@pytest.mark.parametrize("ending", [RATE_LIMIT, STALL], ids=["429", "kill"])
def test_the_user_comes_back_after_an_interruption(host, project, ending, same):
    script = [bash(START), STEP, bash("echo $((6 * 7)) entries"), ending]
    killed = (lambda: has_written(host, "42 entries")) if ending is STALL else None
    cut = host.run(CHAT, script, allow=ALLOW, kill_when=killed)

    def obey(request):
        return bash(request.latest.partition("carry on with `")[2].partition("`")[0])

    back = host.run("Go on", [obey], allow=ALLOW, resume=same and cut.session_id)
    assert back.requests[0].latest.count(NOTICE) == 1
    assert "The cache is stale" in back.requests[0].latest
    assert f"Inquest case {case_of(project)}" in back.results[-1]
    assert "42 entries" in recovered(project)
    assert NOTICE not in host.run("Go on", resume=back.session_id).requests[0].latest


def test_a_kill_during_a_command_is_an_interruption(host, project):
    script = [bash(START), bash(until("[ -e ../release ]"))]
    cut = host.run(
        CHAT,
        script,
        allow=ALLOW,
        kill_when=lambda: has_written(host, '"type":"tool_use"') and has_written(host, "../release"),
    )
    (project.root.parent / "release").touch()
    assert NOTICE in host.run("Go on", resume=cut.session_id).requests[0].latest


@pytest.mark.parametrize("same", [True, False], ids=["same", "new"])
def test_a_killed_agents_findings_are_recovered(host, project, same):
    script = [bash(START), agent("inquest:debugger", "Look into plums."), "It is on its way."]
    debugger = [["The tax is added twice.", bash("echo $((6 * 7)) entries")], STALL]

    def is_waiting():
        return has_written(host, "42 entries") and has_written(host, "on its way")

    cut = host.run(CHAT, script, agents={"plums": debugger}, allow=ALLOW, kill_when=is_waiting)
    back = host.run("Go on", resume=same and cut.session_id)
    assert "The tax is added twice." in back.requests[-1].text.partition(NOTICE)[2]
    assert "42 entries" in recovered(project)


def test_a_live_conversation_keeps_its_case(host, project):
    visits = []

    def visit(_):
        visits.append(host.run("Hello"))

    host.run(CHAT, [bash(START), STEP, visit], allow=ALLOW)
    assert case_of(project) not in visits[0].requests[0].text
    assert NOTICE not in host.run("Hello").requests[0].text


def test_the_brief_follows_a_compaction(host, project):
    turn = host.run(CHAT, [bash(START), STEP, Heavy(bash("true")), "Over."], allow=ALLOW)
    assert any(request.is_compaction for request in turn.seen)
    assert "The cache is stale" in turn.requests[-1].text.partition("This conversation has an open case.")[2]
