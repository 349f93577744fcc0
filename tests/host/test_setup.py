"""`setup` against the real host's subcommands, and real installers."""

import json
import os
import re
import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from inquest.host.install.pinned import PINS
from tests.support.host import bash, tool
from tests.support.index import need_package_index
from tests.support.projects import LAUNCH
from tests.support.shared import REPOSITORY
from tests.support.tools import need, python


def actions(answer):
    assert answer.code == 0, answer.out
    return [(change["action"], change["kind"]) for change in answer["changes"]]


def read(path):
    return json.loads(path.read_text())


def test_it_registers_once_keeps_the_users_settings_and_can_be_undone(host, inquest):
    settings, data = host.home / ".claude/settings.json", Path(host.env["INQUEST_HOME"])
    host.write({".claude/settings.json": {"model": "sonnet"}})
    everything = [("add", "files"), ("add", "marketplace"), ("add", "plugin")]

    assert actions(inquest("setup", "--dry-run")) == everything
    assert (read(settings), data.exists()) == ({"model": "sonnet"}, False)

    assert actions(inquest("setup", program=(sys.executable, "-S", LAUNCH))) == everything
    assert host.run("Hello", [bash("inquest --version")], allow=["Bash"]).results[0].startswith("inquest 0")
    assert {action for action, _ in actions(inquest("setup"))} == {"keep"}

    assert actions(inquest("setup", "--undo")) == [("remove", kind) for _, kind in reversed(everything)]
    assert {key: value for key, value in read(settings).items() if value} == {"model": "sonnet"}
    assert not (data / "plugin").exists()
    assert "inquest:debug" not in host.run("Hello").requests[0].text
    assert actions(inquest("setup", "--undo")) == []


def test_a_projects_settings_get_no_path_of_this_machine(host, project, inquest, tmp_path):
    actions(inquest("setup", "--scope", "project"))
    assert read(project.root / ".claude/settings.json") == {"enabledPlugins": {"inquest@inquest": True}}
    assert "inquest:debug" in host.run("Hello").requests[0].text
    host.cwd = tmp_path
    assert "inquest:debug" not in host.run("Hello").requests[0].text
    assert ("remove", "plugin") in actions(inquest("setup", "--undo"))
    assert "inquest" not in project.read(".claude/settings.json")


def test_the_alias_replaces_the_bundled_debug_and_reaches_the_skill(host, inquest):
    assert "debug log" in host.run("/debug it crashes").requests[0].text.lower()
    actions(inquest("setup", "--debug-alias"))
    turn = host.run("/debug it crashes", [tool("Skill", skill="inquest:debug", args="it crashes")])
    assert "debug log" not in turn.requests[0].text.lower()
    assert "for this problem:\n\nit crashes" in turn.requests[0].text
    assert turn.denials == []
    assert "inquest repro" in turn.requests[1].latest

    alias = host.home / ".claude/skills/debug/SKILL.md"
    alias.write_text(alias.read_text() + "My own line.\n")
    assert ("keep", "alias") in actions(inquest("setup", "--undo"))
    assert alias.exists()


def test_what_the_user_already_has_is_neither_overwritten_nor_undone(host, inquest):
    host.install()
    host.write({".claude/commands/debug.md": "Mine"})
    host.cli("mcp", "add", "--scope", "user", "context7", "--", "my-own")

    def servers():
        return {
            name: each["command"] for name, each in read(host.home / ".claude.json")["mcpServers"].items()
        }

    kept = [("keep", kind) for kind in ("marketplace", "plugin", "alias")]
    assert actions(inquest("setup", "--debug-alias", "--mcp")) == [*kept, ("add", "mcp"), ("keep", "mcp")]
    assert servers() == {"context7": "my-own", "sequential-thinking": "npx"}
    assert actions(inquest("setup", "--undo")) == [("remove", "mcp")]
    assert servers() == {"context7": "my-own"}
    assert host.installed().is_dir()
    assert not (host.home / ".claude/skills").exists()


def test_a_missing_host_changes_nothing_and_a_failing_one_says_what_was_done(host, inquest):
    assert inquest("setup", "--claude", "/nowhere").error["code"] == "missing_claude"
    assert not Path(host.env["INQUEST_HOME"]).exists()
    failed = inquest("setup", "--claude", shutil.which("false"))
    assert failed.code == 2
    assert "Changed before that: the plugin's files" in failed.error["message"]
    assert ("remove", "files") in actions(inquest("setup", "--undo"))


def test_the_pins_are_the_locks_for_the_dependencies_and_theirs():
    declared = re.search(
        r"^dependencies = \[(.*?)^]", (REPOSITORY / "pyproject.toml").read_text(), re.M | re.S
    )
    names, waiting = set(), [Requirement(each) for each in re.findall('"(.+)"', declared[1])]
    while waiting:
        names.add(name := waiting.pop().name.lower().replace("_", "-"))
        needs = [Requirement(each) for each in metadata.requires(name) or () if "extra ==" not in each]
        waiting += (each for each in needs if each.name not in names and name != "coverage")
    locked = (REPOSITORY / "requirements.lock").read_text().splitlines()
    assert PINS.read_text().splitlines() == [line for line in locked if line.partition("==")[0] in names]


@pytest.fixture
def bare_python(tmp_path):
    """The oldest Python, with no pip and no library."""
    subprocess.run([python("3.9"), "-m", "venv", "--without-pip", tmp_path / "bare"], check=True)
    return tmp_path / "bare/bin/python"


def run(interpreter, *words, **env):
    done = subprocess.run([interpreter, LAUNCH, *words, "--json"], env=os.environ | env, capture_output=True)
    return json.loads(done.stdout)


@pytest.mark.parametrize("installer", ["uv", "ensurepip"])
def test_libraries_arrive_by_whichever_installer_there_is(bare_python, tmp_path, installer):
    need("uv")
    need_package_index()
    (tmp_path / "bin").mkdir()
    if installer == "uv":
        (tmp_path / "bin/uv").symlink_to(shutil.which("uv"))
    look = ("prompt", "show", "inquest:debugger")
    assert run(bare_python, *look, HOME=str(tmp_path))["error"]["code"] == "missing_library"

    installed = run(bare_python, "setup", "--libraries", PATH=str(tmp_path / "bin"))

    assert [change["action"] for change in installed.get("changes", ())] == ["add"], installed
    assert run(bare_python, *look, HOME=str(tmp_path))["mode"] == "replace"
    assert run(bare_python, "setup", "--libraries")["changes"][0]["action"] == "keep"
    assert list(bare_python.parents[1].glob("lib/*/site-packages/*")) == []


def test_a_failed_install_quotes_pip_and_leaves_nothing():
    offline = {"PIP_NO_INDEX": "1", "PIP_CONFIG_FILE": os.devnull, "PIP_FIND_LINKS": os.environ["TMPDIR"]}
    error = run(python("3.9"), "setup", "--libraries", **offline)["error"]
    assert error["code"] == "install_failed"
    assert "No matching distribution" in error["message"]
    assert os.listdir(Path(os.environ["INQUEST_HOME"], "libraries")) == []
