"""A case that release 0.1.0 opened is finished by today's code. The old code comes from git's history."""

import subprocess
import sys

import pytest

from tests.proof.samples import BUG, FIX, PLAIN, close, verdict
from tests.support.shared import REPOSITORY
from tests.support.teams import Team

RELEASE = "6746549"


@pytest.fixture(scope="module")
def first_release(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    archive = subprocess.run(["git", "archive", RELEASE, "scripts"], cwd=REPOSITORY, capture_output=True)
    if archive.returncode:
        pytest.skip("this checkout lacks the commit of release 0.1.0")
    subprocess.run(["tar", "-x"], cwd=folder, input=archive.stdout, check=True)

    def run(project, *words):
        launch = [sys.executable, folder / "scripts/launch.py", *words]
        return subprocess.run(launch, cwd=project.root, capture_output=True, text=True)

    return run


@pytest.mark.parametrize("pulls", [False, True])
def test_a_case_left_in_the_middle_closes_proved(project, first_release, pulls):
    team = Team(project, {"calc.py": BUG, "test_old.py": "def test_old():\n    assert 1 + 1 == 2\n"})
    assert first_release(project, "--version").stdout.strip() == "inquest 0.1.0"
    assert first_release(project, "start", "--title", "Sums are wrong", "--symptom", "-1").returncode == 0
    assert first_release(project, "repro", "--", *PLAIN).returncode == 0
    project.write({"calc.py": BUG.replace("a - b", "b - a")})
    assert "NOT_FIXED" in first_release(project, "verify").stdout
    if pulls:
        team.push({"test_old.py": None, "theirs.py": "X = 1\n"})
        project.git("pull")
    project.commit({"calc.py": FIX}, "Fix")
    answer = project.inquest("verify", "--no-suite", "It has none")
    assert (verdict(answer), answer["fix_files"], answer["pass_number"]) == ("proved", ["calc.py"], 1)
    assert close(project)["proved"]
