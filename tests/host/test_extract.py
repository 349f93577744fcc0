"""`prompt extract` against the real host."""

import json
import os
import re
import stat
from pathlib import Path

import pytest

from inquest.host.inspect import capture
from inquest.host.inspect.messages import texts
from inquest.system.errors import Refused
from tests.host.definitions import definition
from tests.support.host import STALL, agent, bash
from tests.support.limits import with_enough_time
from tests.support.shared import REPOSITORY


def hook(event, command):
    return {event: [{"hooks": [{"type": "command", "command": command}]}]}


def context_of(request):
    return "\n\n".join(text for message in request.messages for text in texts(message["content"]))


def assert_same(extracted, request):
    assert extracted["systemPrompt"] == request.system
    assert extracted["context"] == context_of(request)
    assert extracted["toolDefinitions"] == request.body["tools"]
    assert (extracted["tools"], extracted["model"]) == (request.tools, request.model)


def files_under(*folders):
    return {path for folder in folders for path in Path(folder).rglob("*") if not path.is_dir()}


def is_alive(pid):
    status = Path(f"/proc/{pid}/stat")
    return status.exists() and status.read_text().split()[2] != "Z"


def test_the_main_prompt_equals_what_a_conversation_sends(host, project, inquest):
    project.commit({"CLAUDE.md": "PROJECT RULE"})
    host.plugin = REPOSITORY
    sent = host.run("-p is a flag", flags=["--model", "sonnet"]).requests[0]
    inside_a_conversation = {"CLAUDECODE": "1", "CLAUDE_CODE_ENTRYPOINT": "cli"}
    words = ("--prompt", "-p is a flag", "--model", "sonnet")
    extracted = inquest("prompt", "extract", "main", *words, env=inside_a_conversation)
    assert_same(extracted, sent)
    assert "PROJECT RULE" in extracted["context"]
    assert "inquest:debug" in extracted["context"]
    assert extracted["sizes"]["systemPrompt"] == len(sent.system)


@pytest.mark.parametrize("name", ["inquest:debugger", "helper", "Explore"])
def test_an_agents_prompt_equals_what_the_subagent_sends(host, project, inquest, name):
    project.commit({"CLAUDE.md": "PROJECT RULE"})
    host.write({".claude/agents/a.md": definition("helper", "background: true\nmodel: haiku")})
    host.plugin = REPOSITORY
    sent = host.run("Hello.", [agent(name, "/look around", run_in_background=False)]).agent_requests[0]
    host.write({".claude/settings.json": {"permissions": {"defaultMode": "auto"}}})
    assert_same(inquest("prompt", "extract", "agent", name, "--prompt", "/look around"), sent)


def test_the_scope_decides_which_of_two_definitions_is_captured(host, project, inquest):
    project.commit({"CLAUDE.md": "PROJECT RULE", ".gitignore": ".claude"})
    keys = 'tools: Read, Bash\nomitClaudeMd: "true"\nmodel: haiku\nmaxTurns: 3\ncolor: red\nother: 1'
    host.write({".claude/agents/a.md": definition("helper", keys, body="user")})
    sent = host.run("Hello.", [agent("helper", "Hello.", run_in_background=False)]).agent_requests[0]
    project.write({".claude/agents/a.md": definition("helper", body="project")})

    users = inquest("prompt", "extract", "agent", "helper")
    assert_same(users, sent)
    assert "would win" in users["warnings"][0]
    both = inquest("prompt", "extract", "agent", "helper", "--scope", "both")
    assert both["source"] == "project"
    assert "BODY<project>" in both["systemPrompt"]


ROUTES = {
    "gateway": lambda url: {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_AUTH_TOKEN": "a-private-token"},
    "proxy": lambda url: {"HTTPS_PROXY": url, "http_proxy": url, "ALL_PROXY": url, "NO_PROXY": ""},
    **{
        name.lower(): lambda url, name=name: {
            f"CLAUDE_CODE_USE_{name}": "1",
            f"CLAUDE_CODE_SKIP_{name}_AUTH": "1",
            f"ANTHROPIC_{name}_BASE_URL": url,
            "ANTHROPIC_VERTEX_PROJECT_ID": "project",
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_REGION": "us-east-1",
        }
        for name in ("BEDROCK", "VERTEX", "FOUNDRY")
    },
}


@pytest.mark.parametrize("route", ROUTES)
def test_the_provider_in_the_users_settings_hears_nothing(host, project, inquest, provider, route):
    settings = {
        "env": ROUTES[route](provider.url),
        "apiKeyHelper": f"touch {host.home}/asked; echo a-private-key",
    }
    host.write({".claude/settings.json": settings})
    project.write({".claude/settings.local.json": json.dumps(settings)})
    answer = inquest("prompt", "extract", "main", env=settings["env"])
    assert answer["systemPrompt"]
    assert provider.heard == []
    assert "a-private" not in answer.out
    assert not (host.home / "asked").exists()


def test_that_provider_does_hear_an_ordinary_conversation(host, provider):
    host.write({".claude/settings.json": {"env": {"ANTHROPIC_BASE_URL": provider.url}}})
    assert host.run("Hello").seen == []
    assert any(b"/v1/messages" in line for line in provider.heard)


def test_a_route_in_managed_settings_is_refused(tmp_path):
    path = tmp_path / "managed-settings.json"
    path.write_text('{"env": {"CLAUDE_CODE_USE_POWERSHELL_TOOL": "1", "CLAUDE_CODE_USE_VERTEX": "0"}}')
    capture.refuse_if_managed([path])
    path.write_text('{"env": {"CLAUDE_CODE_USE_BEDROCK": "1"}}')
    with pytest.raises(Refused, match="CLAUDE_CODE_USE_BEDROCK"):
        capture.refuse_if_managed([path])


def test_notices_are_shown_and_no_stop_hook_fires(host, inquest):
    hooks = hook("UserPromptSubmit", "echo capture=$INQUEST_CAPTURE") | hook(
        "Stop", f"touch {host.home}/stopped"
    )
    hooks["UserPromptSubmit"].append({"hooks": [{"type": "prompt", "prompt": "Is this polite?"}]})
    host.write({".claude/settings.json": {"hooks": hooks}})
    answer = inquest("prompt", "extract", "main")
    assert answer["notices"] == [{"event": "UserPromptSubmit", "text": "capture=1"}]
    assert "Bash" in answer["tools"]
    assert not (host.home / "stopped").exists()


@pytest.mark.parametrize("keys", ["", "isolation: worktree"])
def test_a_capture_leaves_no_trace(host, project, inquest, keys):
    project.commit({"app.py": ""})
    host.write({".claude/agents/a.md": definition("helper", keys)})
    host.run("Hello", flags=["--no-session-persistence"])
    folders = (host.home, os.environ["TMPDIR"])
    before, state = files_under(*folders), project.state()
    assert "BODY<helper>" in inquest("prompt", "extract", "agent", "helper")["systemPrompt"]
    # The host fills these two of its own folders at moments of its choosing, whatever it was started for.
    assert {path.parent.name for path in files_under(*folders) - before} <= {"store", "backups"}
    assert project.state() == state


def test_a_plugins_isolated_agent_is_captured_with_no_worktree(host, project, inquest):
    project.commit({"app.py": ""})
    plugin = {
        "agents/a.md": definition("helper", "isolation: worktree"),
        ".claude-plugin/plugin.json": {"name": "p"},
    }
    host.write({f".claude/skills/p/{name}": content for name, content in plugin.items()})
    state = project.state()
    answer = inquest("prompt", "extract", "agent", "p:helper")
    assert "BODY<helper>" in answer["systemPrompt"]
    assert "isolation" in answer["warnings"][0]
    assert project.state() == state


def test_a_capture_shows_a_once_only_notice_without_using_it_up(host, project, inquest):
    host.plugin = REPOSITORY
    start = bash("inquest start --title Crash --symptom 'It crashes'")
    host.run("Hello", [start, STALL], allow=["Bash"])
    before = files_under(host.env["INQUEST_HOME"], project.root)
    heavy = (
        "Migrate the entire codebase from JavaScript to TypeScript, across all 200 files and every package"
    )
    for _ in range(2):
        assert "ultracode" in inquest("prompt", "extract", "main", "--prompt", heavy)["notices"][0]["text"]
    assert files_under(host.env["INQUEST_HOME"], project.root) == before


def test_the_output_file_is_private_and_the_prompt_is_printed_too(inquest, tmp_path):
    path = tmp_path / "prompt.txt"
    path.write_text("old")
    printed = inquest("prompt", "extract", "agent", "debugger", "--output", path, text=True).out
    body = inquest("prompt", "show", "inquest:debugger")["body"].splitlines()[0]
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert body in path.read_text()
    assert body in printed
    assert inquest("prompt", "extract", "main", "--output", tmp_path).error["code"] == "bad_output"


def test_an_installed_copy_is_the_only_one_loaded(host, inquest):
    skill = host.install() / "skills/debug/SKILL.md"
    skill.write_text(re.sub("description: .*", "description: The installed one.", skill.read_text(), count=1))
    answer = inquest("prompt", "extract", "main")
    assert answer["context"].count("inquest:debug: ") == 1
    assert "inquest:debug: The installed one." in answer["context"]
    assert "warnings" not in answer.json


def test_an_unknown_agent_starts_nothing(host, inquest, tmp_path):
    answer = inquest("prompt", "extract", "agent", "debuger", "--output", tmp_path / "prompt.txt")
    assert (answer.code, answer.error["code"]) == (2, "unknown_agent")
    assert files_under(host.home) == set()
    assert not (tmp_path / "prompt.txt").exists()


def test_a_missing_executable_is_named(inquest):
    answer = inquest("prompt", "extract", "main", "--claude", "/nowhere/claude")
    assert (answer.code, answer.error["code"]) == (2, "missing_claude")
    assert "/nowhere/claude" in answer.error["message"]


@pytest.mark.parametrize(
    ("settings", "words", "said"),
    [
        ({"hooks": hook("UserPromptSubmit", "echo Not today >&2; exit 2")}, ["main"], "Not today"),
        ({"permissions": {"deny": ["Agent(Explore)"]}}, ["agent", "Explore"], "denied"),
    ],
)
def test_the_hosts_own_refusal_is_quoted(host, inquest, settings, words, said):
    host.write({".claude/settings.json": settings})
    answer = inquest("prompt", "extract", *words)
    assert answer.code == 2
    assert said in answer.error["message"]


@pytest.mark.parametrize(
    ("script", "code"), [("exit 3", "host_failed"), ("trap '' TERM; wait", "timeout")], ids=["crash", "hang"]
)
def test_a_broken_executable_is_quoted_and_leaves_nothing(inquest, tmp_path, script, code):
    broken = tmp_path / "broken"
    broken.write_text(f"#!/bin/sh\nsleep 600 &\necho $! > {tmp_path}/pid\necho Bad luck >&2\n{script}\n")
    broken.chmod(0o755)
    answer = with_enough_time(
        lambda seconds: inquest("prompt", "extract", "main", "--claude", broken, "--timeout", seconds),
        lambda answer: answer.error["code"] == code and "Bad luck" in answer.error["message"],
    )
    assert (answer.code, answer.error["code"]) == (2, code)
    assert "Bad luck" in answer.error["message"]
    assert not is_alive(int((tmp_path / "pid").read_text()))
    assert os.listdir(os.environ["TMPDIR"]) == []


def test_a_timeout_names_the_hook_that_held_the_host_up(host, inquest):
    host.write({".claude/settings.json": {"hooks": hook("SessionStart", "sleep 600")}})
    answer = with_enough_time(
        lambda seconds: inquest("prompt", "extract", "main", "--timeout", 2 * seconds),
        lambda answer: "SessionStart" in answer.error["message"],
    )
    assert answer.error["code"] == "timeout"
    assert "SessionStart" in answer.error["message"]
