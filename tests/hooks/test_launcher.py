"""Finding a Python, and exiting 0 whatever happens."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inquest.system.bare_json import read_object, write_object
from tests.hooks.calling import BUG, CHAT, RATE_LIMITED, calls
from tests.support.shared import REPOSITORY
from tests.support.tools import need, python

INQUEST = REPOSITORY / "bin" / "inquest"
REAL = os.path.realpath(sys.executable)
EVENTS = [
    ("UserPromptSubmit", ""),
    ("UserPromptExpansion", ""),
    ("SessionStart", ""),
    ("PreToolUse", "Edit"),
    ("PreToolUse", "Bash"),
    ("PostToolUse", "Bash"),
    ("PreToolUse", "PowerShell"),
    ("PostToolUse", "PowerShell"),
    ("Stop", ""),
    ("SubagentStop", ""),
]


def programs(folder, **scripts):
    folder.mkdir()
    for name, body in scripts.items():
        (folder / name).write_text(f"#!/bin/sh\n{body}\n")
        (folder / name).chmod(0o755)
    return str(folder)


def run(*words, cwd=None, **env):
    return subprocess.run(words, cwd=cwd, env={**os.environ, **env}, capture_output=True, text=True)


def copy_of_plugin(folder):
    for name in ("bin", "hooks", "scripts"):
        shutil.copytree(REPOSITORY / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    return folder


@pytest.mark.parametrize(("event", "tool"), EVENTS)
def test_bad_input_and_a_damaged_store_let_the_work_go_on(chat, event, tool):
    case = chat.start()
    chat.write(calls("ls"), RATE_LIMITED)
    chat.env["CLAUDE_PROJECT_DIR"] = str(chat.project.root)
    wrong = json.dumps(dict.fromkeys(["cwd", "prompt", "session_id", "tool_input", "background_tasks"], 7))
    for data in (b"", b'{"prompt": "it cra', b"\xff\xfe\x80", b"[]", b"[" * 100_000, wrong.encode()):
        assert chat.raw(event, data, tool).out == ""
    fields = {"prompt": CHAT, "source": "compact", "tool_name": tool, "tool_input": {"file_path": "shop.py"}}
    (chat.project.root / ".inquest" / "cases" / case / "journal.jsonl").write_bytes(b"\0junk\n")
    assert chat.send(event, **fields).out == ""
    assert chat.send(event, cwd="/no/such/folder", **fields).out == ""
    assert chat.send(event, {"PATH": "/no/such/folder"}, **fields).out == ""
    assert chat.send(event, {"CLAUDE_PLUGIN_ROOT": "/no/such/folder"}, **fields).out == ""


@pytest.mark.parametrize("named", [True, False])
def test_with_no_case_only_the_prompt_hook_starts_python(chat, tmp_path, named):
    chat.env["PATH"] = programs(tmp_path / "bin", python3=f'echo "$5" >> "{tmp_path}/starts"')
    chat.env.update({"CLAUDE_PROJECT_DIR": str(chat.project.root)} if named else {})
    for event, tool in EVENTS:
        chat.send(event, tool_name=tool, command_name="debug", command_source="bundled")
    assert (tmp_path / "starts").read_text() == "prompt\n"


def test_the_quiet_path_imports_nothing_slow(chat):
    chat.start()
    chat.project.write({".inquest/config.toml": "[patterns]\ndebugging = ['plain words']\n"})
    chat.prompt()
    payload = json.dumps({"session_id": chat.id, "cwd": str(chat.project.root), "prompt": CHAT})
    words = [REAL, "-I", "-S", "-X", "importtime", REPOSITORY / "scripts" / "launch.py", "--hook", "prompt"]
    done = subprocess.run(
        words, input=payload, env={**os.environ, **chat.env}, capture_output=True, text=True
    )
    imported = {line.split()[-1] for line in done.stderr.splitlines()}
    assert "inquest.hooks.preferences" in imported
    assert imported.isdisjoint({"re", "json", "pathlib", "typing", "dataclasses", "enum", "collections"})


@pytest.mark.parametrize("version", ["3.9", "newest"])
def test_the_hooks_work_under_bash_on_the_oldest_and_newest_python(chat, version):
    need("bash")
    chat.shell, chat.env["INQUEST_PYTHON"] = "bash", python(version)
    case = chat.start("--tdd")
    chat.project.replace("shop.py", "3", "4")
    chat.write(calls("ls"), RATE_LIMITED)
    assert case in chat.edit("shop.py")
    assert case in chat.send("Stop").hold
    assert case in chat.send("SessionStart", source="resume").context
    assert chat.prompt().markers == {"salvage"}


def test_a_broken_python_is_passed_over(chat, tmp_path):
    broken = programs(tmp_path / "broken", python3="exit 9", python="exit 2")
    path = broken + os.pathsep + programs(tmp_path / "good", py=f'exec "{REAL}" "$@"')
    assert chat.prompt(BUG, {"PATH": path}).markers == {"inquest:debug"}
    assert run(INQUEST, "--version", PATH=path).stdout.startswith("inquest ")


def test_an_old_python_is_passed_over_or_named(chat, tmp_path):
    old = python("3.8")
    path = programs(tmp_path / "bin", python3=f'exec "{old}" "$@"', python=f'exec "{REAL}" "$@"')
    assert chat.prompt(BUG, {"PATH": path, "INQUEST_TRACEBACK": ""}).markers == {"inquest:debug"}
    assert run(INQUEST, "--version", PATH=path).returncode == 0
    refused = run(old, REPOSITORY / "scripts" / "debug_tool.py", "list")
    assert (refused.returncode, json.loads(refused.stdout)["error"]["code"]) == (2, "no_python")


def test_with_no_python_the_command_says_so():
    plain, as_json = (
        run(INQUEST, "list", PATH="/none"),
        run(INQUEST, "list", "--json", INQUEST_PYTHON="/none"),
    )
    assert (plain.returncode, as_json.returncode) == (2, 2)
    assert "Python 3.9" in plain.stderr
    assert "INQUEST_PYTHON names" in json.loads(as_json.stdout)["error"]["message"]


def test_it_runs_through_links_from_a_folder_with_spaces(chat, tmp_path):
    plugin = copy_of_plugin(tmp_path / "the plugin")
    (tmp_path / "first").symlink_to("the plugin/bin/inquest")
    (tmp_path / "second").symlink_to(tmp_path / "first")
    assert run(tmp_path / "second", "--version").returncode == 0
    assert run("sh", "second", "--version", cwd=tmp_path).returncode == 0
    assert chat.prompt(BUG, {"CLAUDE_PLUGIN_ROOT": str(plugin)}).markers == {"inquest:debug"}


@pytest.mark.parametrize("command", [[INQUEST], [sys.executable, REPOSITORY / "scripts" / "debug_tool.py"]])
def test_the_users_modules_shadow_nothing_and_their_commands_keep_them(chat, command):
    chat.project.write(dict.fromkeys(["argparse.py", "json.py", "inquest.py"], "raise SystemExit(9)"))
    chat.start()
    root = str(chat.project.root)
    done = run(*command, "run", "--", "sh", "-c", 'echo "<$PYTHONPATH>"', cwd=root, PYTHONPATH=root)
    assert done.returncode == 0
    assert f"{root}>" in done.stdout


@given(st.dictionaries(st.text(), st.text() | st.dictionaries(st.text(), st.text())))
def test_bare_json_agrees_with_json(value):
    assert json.loads(write_object(value)) == value
    assert read_object(json.dumps(value, ensure_ascii=False).encode()) == value
    assert read_object(json.dumps(value).encode()[:-1]) == {}
