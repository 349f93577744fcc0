"""Each way of installing, outside the checkout, runs the whole loop through the real host."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from inquest.host.install import bundle
from tests.support.host import PLUGIN_ID, Host, bash
from tests.support.index import need_package_index
from tests.support.marketplace import copy_of_checkout, release, served
from tests.support.tools import need

BUGGY = {
    ".gitignore": "__pycache__/\n",
    "cart.py": "def total(prices):\n    return sum(prices[1:])\n",
    "check.py": "from cart import total\n\nassert total([1, 2]) == 3\n",
}
BEFORE_THE_FIX = [
    bash("inquest start --title 'Wrong total' --symptom 'The first price is lost' --json"),
    bash("inquest repro --json -- python3 check.py"),
]
FROM_THE_FIX = [
    bash("printf 'def total(prices):\\n    return sum(prices)\\n' > cart.py"),
    bash("inquest verify --json"),
    bash("inquest close --root-cause-file cart.py --root-cause-line 2 --fix 'Sum every price' --json"),
]


@pytest.fixture
def host(tmp_path, project):
    """Its PATH has a bare Python, and nothing of the development environment."""
    project.commit(BUGGY)
    host = Host(tmp_path / "a home", project.root, plugin=None)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "bare"], check=True)
    host.env["PATH"] = os.pathsep.join(
        [str(tmp_path / "bare/bin"), str(Path(shutil.which("git")).parent), os.defpath]
    )
    return host


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return copy_of_checkout(tmp_path_factory.mktemp("source"))


@pytest.fixture(scope="module")
def wheel(source, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", folder]
    subprocess.run(build, cwd=source.root, check=True)
    return next(folder.glob("*.whl"))


def pip_install(environment, *words):
    """Into a new environment. Returns its `inquest` command."""
    need("uv")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", environment], check=True)
    subprocess.run(["uv", "pip", "install", "--python", environment / "bin/python", *words], check=True)
    return environment / "bin/inquest"


def shell(host, *words):
    """A command's JSON answer, run in a conversation, with the test's own Claude Code."""
    line = shlex.join(map(str, [*words, "--claude", host.binary, "--json"]))
    result = host.run("Hello", [bash(line)], allow=["Bash"]).results[0]
    assert result.startswith("{"), result
    return json.loads(result)


def assert_the_loop_runs(host):
    turn = host.run("The total is wrong, fix this bug", BEFORE_THE_FIX + FROM_THE_FIX, allow=["Bash"])
    assert "hook additional context: This reads like a bug report" in turn.requests[0].text
    assert "inquest:debugger" in turn.requests[0].text
    assert_proved(turn)


def assert_proved(turn):
    verified, closed = turn.results[-2:]
    assert '"verdict": "proved"' in verified, turn.results
    assert json.loads(closed)["assurance"] == "proved"
    assert Path(json.loads(closed)["lesson_path"]).suffix == ".md"


def test_from_a_git_marketplace(host):
    cached = host.install()
    assert cached.is_relative_to(host.home)
    assert_the_loop_runs(host)
    assert shell(host, "inquest", "doctor")["ok"]


def test_from_a_wheel_whose_environment_is_then_removed(host, wheel, tmp_path):
    command = pip_install(tmp_path / "environment", "--no-deps", "--offline", wheel)
    shell(host, command, "setup")
    shutil.rmtree(tmp_path / "environment")
    assert_the_loop_runs(host)
    assert shell(host, "inquest", "doctor")["ok"]
    host.cli("plugin", "validate", "--strict", Path(host.env["INQUEST_HOME"], "plugin"))


def test_from_a_git_url(host, source, tmp_path):
    need_package_index()
    command = pip_install(tmp_path / "environment", f"git+{source.root.as_uri()}")
    before_setup = tmp_path / "prompt.txt"
    words = ["prompt", "extract", "main", "--prompt", "It crashes, fix it", "--output", before_setup]
    line = shlex.join(map(str, [command, *words, "--claude", host.binary]))
    host.run("Hello", [bash(line)], allow=["Bash"])
    assert "This reads like a bug report" in before_setup.read_text()
    shell(host, command, "setup")
    host.env["PATH"] = os.pathsep.join([str(command.parent), host.env["PATH"]])
    assert_the_loop_runs(host)


def test_the_wheel_carries_every_file_of_the_package_and_the_plugin(source, wheel):
    tracked = source.git("ls-files", "scripts/inquest", *bundle.PARTS).splitlines()
    wanted = {
        name.removeprefix("scripts/") if name.startswith("scripts/inquest/") else f"inquest/plugin/{name}"
        for name in tracked
    }
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == wanted


def test_an_update_keeps_an_open_case(host, tmp_path):
    source = copy_of_checkout(tmp_path / "source")
    with served(source.root) as url:
        host.cli("plugin", "marketplace", "add", url)
        host.cli("plugin", "install", PLUGIN_ID)
        old = host.installed()
        begun = host.run("The total is wrong", BEFORE_THE_FIX, allow=["Bash"])
        release(source, "99.0.0")
        host.cli("plugin", "marketplace", "update", "inquest")
        host.cli("plugin", "update", PLUGIN_ID)
    shutil.rmtree(old)

    turn = host.run(
        "Go on", [bash("inquest --version"), *FROM_THE_FIX], allow=["Bash"], resume=begun.session_id
    )

    assert "inquest 99.0.0" in turn.results
    assert json.loads(begun.results[0])["debug_id"] in turn.requests[0].latest
    assert_proved(turn)


@pytest.mark.parametrize("manifest", ["plugin.json", "marketplace.json"])
def test_strict_validation_passes(tmp_path, source, manifest):
    host = Host(tmp_path / "home", tmp_path, plugin=None)
    assert "passed" in host.cli("plugin", "validate", "--strict", source.root / ".claude-plugin" / manifest)
