"""What docs/teams.md tells a team to do works as it is written."""

import json
import os
import re
import subprocess

import yaml

from tests.support.host import Host
from tests.support.marketplace import copy_of_checkout, served
from tests.support.shared import REPOSITORY

PLACEHOLDER = "https://git.example.com/tools/inquest.git"


def block(language, url):
    page = (REPOSITORY / "docs/teams.md").read_text()
    return re.search(f"```{language}\n(.*?)```", page, re.DOTALL)[1].replace(PLACEHOLDER, url)


def test_a_teammate_installs_from_the_checked_in_settings(tmp_path, project):
    host = Host(tmp_path / "home", project.root, plugin=None)
    with served(copy_of_checkout(tmp_path / "source").root) as url:
        project.commit({".claude/settings.json": block("json", url)})
        for line in block("sh", url).splitlines():
            host.cli(*line.split()[1:])
        assert "inquest:debug" in host.run("Hello").requests[0].text
    assert json.loads(project.read(".claude/settings.json")) == json.loads(block("json", url))


def test_the_pull_request_job_passes_a_fix_and_fails_a_branch_without_one(tmp_path, project):
    test = "from cart import total\n\n\ndef test_it():\n    assert total({}) == {}\n"
    buggy = {"cart.py": "def total(prices):\n    return sum(prices[1:])\n", ".gitignore": "__pycache__/\n"}
    project.commit({**buggy, "tests/regressions/test_empty.py": test.format([], 0)})
    project.git("update-ref", "refs/remotes/origin/main", "HEAD")
    project.commit({"tests/regressions/test_first.py": test.format([1, 2], 3)})
    source = copy_of_checkout(tmp_path / "source").root.as_uri()
    *_, clone, prove = yaml.safe_load(block("yaml", source))["jobs"]["prove"]["steps"]

    def run(step):
        env = os.environ | {"RUNNER_TEMP": str(tmp_path), "GITHUB_BASE_REF": "main"}
        return subprocess.run(
            ["bash", "-ec", step["run"]], cwd=project.root, env=env, capture_output=True, text=True
        )

    assert run(clone).returncode == 0
    assert run(prove).returncode == 1
    project.commit({"cart.py": "def total(prices):\n    return sum(prices)\n"})
    proved = run(prove)
    assert proved.returncode == 0, proved.stdout + proved.stderr
