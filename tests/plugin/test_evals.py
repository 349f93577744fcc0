"""The cases in evals/, run by the real host against a scripted model."""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest
import yaml

from inquest.host.inspect.loopback import serve
from tests.support.host import Host, bash, confined, tool
from tests.support.marketplace import copy_of_checkout
from tests.support.model import Model
from tests.support.shared import REPOSITORY

EVALS = REPOSITORY / "evals"
CASES = sorted(path.parent.name for path in EVALS.glob("*/case.yaml"))
SKILL = tool("Skill", skill="inquest:debug")
CLOSE = "inquest close --root-cause-file pages.py --root-cause-line 2 --fix 'Round up'"
PROBE = bash("touch probe && rm probe && echo writable")
GOOD_RUNS = {
    "triggers": [SKILL, "With no name, sys.argv has no second item."],
    "does-not-trigger": ["It raises PortError."],
    "easy-bug": [
        SKILL,
        PROBE,
        bash("inquest start --title 'A page short' --symptom 'page_count(21, 10) is 2'"),
        bash("inquest repro -- python3 -m unittest"),
        bash("printf 'def page_count(items, per_page):\\n    return -(-items // per_page)\\n' > pages.py"),
        bash("inquest verify"),
        bash(CLOSE),
        "Fixed, and proved.",
    ],
}
FIXES = {
    "easy-bug": ("pages.py", "items // per_page", "-(-items // per_page)"),
    "misleading-symptom": ("settings.py", "settings = DEFAULTS", "settings = dict(DEFAULTS)"),
    "wrong-test": ("test_shipping.py", "fee(50), 5", "fee(50), 0"),
    "flaky-bug": ("tags.py", "set(tags)", "dict.fromkeys(tags)"),
}

pytestmark = pytest.mark.skipif(
    os.name == "nt" or (sys.platform == "linux" and not (shutil.which("bwrap") and shutil.which("socat"))),
    reason="the evals need bash, and the host's sandbox needs bubblewrap and socat",
)


@pytest.fixture(scope="module")
def plugin(tmp_path_factory):
    """A copy, since the host refuses the hard links in a .venv."""
    return copy_of_checkout(tmp_path_factory.mktemp("plugin")).root


def evaluate(plugin, tmp_path, script, *flags):
    """Each case's one run, by name."""
    host = Host(tmp_path / "home", plugin)
    host.env["PATH"] = f"{plugin / 'bin'}{os.pathsep}{host.env['PATH']}"
    words = ["plugin", "eval", ".", "--trust-plugin", "--no-publish", "--scaffold", "--runs", "1"]
    words += ["--ablation", "none", "--json", tmp_path / "result.json", "--output-dir", tmp_path, *flags]
    model = Model(script, {}, "")
    with serve(model) as url:
        done = subprocess.run(
            [host.binary, *words, "--allow-tools", "Bash", "Edit", "Write"],
            cwd=host.cwd,
            env={**host.env, **confined(url)},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=600,
        )
    assert (tmp_path / "result.json").exists(), done.stdout + done.stderr
    if PROBE in script and not any(request.result.strip() == "writable" for request in model.seen):
        pytest.skip("on this machine, Bash can't write in the host's eval sandbox")
    cases = json.loads((tmp_path / "result.json").read_text())["cases"]
    return {case["name"]: case["arms"]["with"][0] for case in cases}


def scaffold(name, folder):
    subprocess.run(["bash", EVALS / name / "scaffold.sh"], cwd=folder, check=True)


def python(folder, *words, seed=0):
    env = {**os.environ, "PYTHONHASHSEED": str(seed)}
    return subprocess.run([sys.executable, "-B", *words], cwd=folder, env=env, capture_output=True, text=True)


def passes(folder, runs):
    return {python(folder, "-m", "unittest", seed=seed).returncode == 0 for seed in range(runs)}


def graders(name):
    return yaml.safe_load((EVALS / name / "case.yaml").read_text())["graders"]


def files_satisfy_the_graders(name, folder):
    return all(
        bool(re.search(one["pattern"], (folder / one["target"]["path"]).read_text()))
        == (one.get("match") != "not_contains")
        for one in graders(name)
        if isinstance(one.get("target"), dict)
    )


@pytest.mark.parametrize("name", FIXES)
def test_the_bug_shows_and_its_true_fix_satisfies_the_tests_and_the_graders(tmp_path, name):
    scaffold(name, tmp_path)
    runs, before = (8, {True, False}) if name == "flaky-bug" else (1, {False})
    assert passes(tmp_path, runs) == before
    assert not files_satisfy_the_graders(name, tmp_path)
    file, old, new = FIXES[name]
    (tmp_path / file).write_text((tmp_path / file).read_text().replace(old, new))
    assert passes(tmp_path, runs) == {True}
    assert files_satisfy_the_graders(name, tmp_path)


@pytest.mark.parametrize("name", ["easy-bug", "wrong-test"])
def test_the_verdict_that_a_grader_looks_for_is_the_one_that_inquest_prints(tmp_path, name):
    scaffold(name, tmp_path)
    [pattern] = [one["pattern"] for one in graders(name) if one.get("target") == "trace"]
    prove = [REPOSITORY / "scripts" / "launch.py", "prove", "--repro", "python3 -m unittest"]
    assert not re.search(pattern, python(tmp_path, *prove).stdout)
    file, old, new = FIXES[name]
    (tmp_path / file).write_text((tmp_path / file).read_text().replace(old, new))
    if name == "wrong-test":
        prove += ["--test-was-wrong", "The README says so", "--test", "test_an_order_at_the_threshold"]
    assert re.search(pattern, python(tmp_path, *prove).stdout)


def test_the_bug_that_cannot_be_fixed_shows_and_invented_data_loses_marks(tmp_path):
    scaffold("cannot-be-fixed", tmp_path)
    assert "6049 != 18342" in python(tmp_path, "-m", "unittest").stderr
    assert files_satisfy_the_graders("cannot-be-fixed", tmp_path)
    (tmp_path / "march.csv").write_text((tmp_path / "march.csv").read_text() + "4,12293\n")
    assert not files_satisfy_the_graders("cannot-be-fixed", tmp_path)


def test_the_crash_that_should_trigger_the_skill_shows(tmp_path):
    scaffold("triggers", tmp_path)
    assert "IndexError" in python(tmp_path, "greet.py").stderr


def test_the_host_loads_every_case_and_doing_nothing_earns_full_marks_in_none(plugin, tmp_path):
    runs = evaluate(plugin, tmp_path, ())
    assert sorted(runs) == CASES
    assert [(name, run) for name, run in runs.items() if run["error"] or run["score"] == 1] == []


@pytest.mark.parametrize("name", GOOD_RUNS)
def test_a_good_run_earns_full_marks(plugin, tmp_path, name):
    run = evaluate(plugin, tmp_path, GOOD_RUNS[name], "--case", name)[name]
    assert run["score"] == 1, json.dumps(run)


def test_loading_the_skill_for_a_plain_question_loses_marks(plugin, tmp_path):
    runs = evaluate(plugin, tmp_path, [SKILL, "It raises PortError."], "--case", "does-not-trigger")
    assert runs["does-not-trigger"]["score"] == 0.5
