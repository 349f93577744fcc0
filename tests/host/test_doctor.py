"""`doctor` passes a sound install, and names each way of breaking one."""

import json
import shutil
import sys

import pytest

from inquest.host.install import bundle
from tests.support.projects import LAUNCH


@pytest.fixture
def plugin(host, inquest):
    """The folder that the host runs the plugin from."""
    assert inquest("setup").code == 0
    return host.home.joinpath(host.env["INQUEST_HOME"], "plugin")


def by_name(answer):
    return {check["name"]: check for check in answer["checks"]}


def program(folder, name, script):
    folder.mkdir(exist_ok=True)
    (folder / name).write_text(f"#!/bin/sh\n{script}\n")
    (folder / name).chmod(0o755)
    return folder / name


def change_settings(host, **values):
    path = host.home / ".claude/settings.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | values))


def assert_named(answer, name, words, status="fail"):
    check = by_name(answer)[name]
    assert (check["status"], bool(check["remedy"])) == (status, True), check
    assert words in check["detail"]
    assert status != "fail" or (answer.code, answer["ok"]) == (1, False)


def test_a_sound_install_passes_and_nothing_is_changed(project, inquest, plugin, provider):
    project.ok("start", "--title", "Crash", "--symptom", "It crashes")
    before = {path: path.read_bytes() for path in project.root.rglob("*") if path.is_file()}
    provider.heard.clear()
    answer = inquest("doctor")
    checks = by_name(answer)
    assert [name for name, check in checks.items() if check["status"] != "pass"] == ["mcp"], answer.out
    assert answer.code == 0
    assert "UserPromptSubmit" in checks["hooks"]["detail"]
    assert "1 open" in checks["store"]["detail"]
    assert {path: path.read_bytes() for path in project.root.rglob("*") if path.is_file()} == before
    assert provider.heard == []


def test_no_install_no_git_no_host_and_no_library(inquest, tmp_path):
    answer = inquest("doctor", env={"PATH": str(tmp_path)}, program=(sys.executable, "-S", LAUNCH))
    assert_named(answer, "install", "not installed")
    assert_named(answer, "git", "not on the PATH")
    assert_named(answer, "claude", "no `claude`")
    assert_named(answer, "libraries", "yaml", "warn")


def test_an_old_git_and_an_old_host(inquest, tmp_path):
    program(tmp_path / "old", "git", "echo git version 2.17.1")
    program(tmp_path / "old", "claude", "echo '1.0.9 (Claude Code)'")
    answer = inquest("doctor", env={"PATH": str(tmp_path / "old")})
    assert_named(answer, "git", "2.17.1 is older")
    assert_named(answer, "claude", "1.0.9 is older")


def test_a_disabled_plugin(host, inquest, plugin):
    host.cli("plugin", "disable", "inquest@inquest")
    assert_named(inquest("doctor"), "install", "disabled")


def test_a_plugin_whose_folder_is_gone(inquest, plugin):
    shutil.rmtree(plugin)
    assert_named(inquest("doctor"), "install", "missing")
    inquest("setup")
    assert inquest("doctor").code == 0


def test_a_missing_skill_and_a_launcher_that_lost_its_mode(inquest, plugin):
    (plugin / "skills/debug/SKILL.md").unlink()
    (plugin / "bin/inquest").chmod(0o644)
    answer = inquest("doctor")
    assert_named(answer, "install", "skills/debug/SKILL.md")
    assert_named(answer, "conversation", "without the skill")
    assert_named(answer, "launcher", "Permission denied")


def test_damaged_wiring_and_a_stale_version(inquest, plugin):
    (plugin / "hooks/hooks.json").write_text("{")
    (plugin / ".claude-plugin/plugin.json").write_text('{"name": "inquest", "version": "0.0.1"}')
    answer = inquest("doctor")
    assert_named(answer, "hooks", "hooks.json is missing or damaged")
    assert_named(answer, "install", "version 0.0.1", "warn")


def test_a_hook_that_fails_in_silence_and_a_second_copy(host, inquest, plugin):
    handlers = plugin / "scripts/inquest/hooks/handlers.py"
    handlers.write_text(handlers.read_text() + "def on_stop(payload): import gone\n")
    bundle.assemble(host.home / ".claude/skills/inquest")
    answer = inquest("doctor")
    assert_named(answer, "hooks", "The Stop hook fails")
    assert_named(answer, "copies", "inquest@skills-dir")


def test_a_python_that_does_not_work(inquest, plugin, tmp_path):
    answer = inquest("doctor", env={"INQUEST_PYTHON": str(program(tmp_path / "old", "python", "exit 1"))})
    assert_named(answer, "launcher", "Python 3.9")
    assert_named(answer, "hooks", "gives no notice")


def test_hooks_that_are_turned_off_and_a_server_that_fails(host, inquest, plugin):
    change_settings(host, disableAllHooks=True)
    host.cli("mcp", "add", "--scope", "user", "context7", "--", "false")
    answer = inquest("doctor")
    assert_named(answer, "claude settings", "disableAllHooks")
    assert_named(answer, "/debug", "nothing sends it on", "warn")
    assert_named(answer, "mcp", "context7: failed", "warn")


def test_malformed_settings_of_both_kinds(host, project, inquest):
    host.write({".claude/settings.json": '{"a": 1,}'})
    project.write({".inquest/config.toml": "[hooks"})
    answer = inquest("doctor")
    assert_named(answer, "claude settings", "settings.json can't be read")
    assert_named(answer, "settings", "not valid TOML")


def test_a_torn_a_newer_and_a_blocked_store(project, inquest):
    project.ok("start", "--title", "Crash", "--symptom", "It crashes")
    (journal,) = project.root.glob(".inquest/cases/*/journal.jsonl")
    journal.write_text(journal.read_text() + '{"cut')
    assert_named(inquest("doctor"), "store", "cut off", "warn")
    journal.write_text('{"format_version": 99}\n')
    assert_named(inquest("doctor"), "store", "newer Inquest")
    shutil.rmtree(project.root / ".inquest")
    project.write({".inquest": ""})
    assert_named(inquest("doctor"), "store", "not a folder")


def test_the_owner_of_debug_is_the_one_that_the_host_runs(host, project, inquest):
    project.write({".claude/skills/debug/SKILL.md": "THE PROJECT'S"})
    assert "THE PROJECT'S" in host.run("/debug it").requests[0].text
    assert_named(inquest("doctor"), "/debug", str(project.root), "warn")
    host.write({".claude/skills/debug/SKILL.md": "THE USER'S"})
    assert "THE USER'S" in host.run("/debug it").requests[0].text
    assert_named(inquest("doctor"), "/debug", str(host.home), "warn")


def test_a_bundled_debug_that_is_turned_off(host, inquest):
    host.write({".claude/settings.json": {"skillOverrides": {"debug": "off"}}})
    assert_named(inquest("doctor"), "/debug", "skillOverrides", "warn")
