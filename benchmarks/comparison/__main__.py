import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.harness import REPOSITORY, figure, shared_data
from benchmarks.releases import release

HERE = Path(__file__).parent
ARMS = ("skill", "plain")
TEST_TOOLS = (
    "pytest<8",
    "pytest-cov",
    "pytest-mock",
    "freezegun",
    "hypothesis",
    "pretend",
    "pyyaml",
    "click",
    "sh",
)
IGNORED = ".venv/\nnode_modules/\n__pycache__/\n*.egg-info/\n.hypothesis/\n.coverage\n"
PROMPT = """\
You are a coding agent in the project at {trial}/project. Use only your shell tool, and begin every shell call
with `. {trial}/enter && `, which enters the project and its environment. Read nothing else under {trial}/..,
and fetch no other release of this package. The user isn't there to answer questions, and wants no commit.
{skill}
The user says:

> {report}
> Please fix it.

End your answer with the line `CLAIM: fixed` or `CLAIM: not fixed`.
"""
SKILL = """
The `inquest` command is on the PATH. Follow this skill, whose folder is {plugin}/skills/debug:

<skill>
{text}
</skill>
"""


def read_lines(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def bugs():
    outside = shared_data("bugs/bugs.jsonl")
    known = {bug["id"]: bug for bug in read_lines(outside)} if outside else {}
    listed = ({**known.get(bug["id"], {}), **bug} for bug in read_lines(HERE / "bugs.jsonl"))
    return [bug for bug in listed if "report" in bug]


def call(folder, *words, check=True):
    return subprocess.run(list(map(str, words)), cwd=folder, capture_output=True, text=True, check=check)


def lay_out(bug, project):
    shutil.copytree(release(bug["registry"], bug["package"], bug["buggy"]), project)
    (project / ".gitignore").write_text(IGNORED)
    if bug["registry"] == "pypi":
        uv = [sys.executable, "-m", "uv"]
        call(project, *uv, "venv", "--python", sys.executable)
        tools = [tool for tool in TEST_TOOLS if tool != bug["package"]]
        call(project, *uv, "pip", "install", "--python", ".venv/bin/python", "--editable", ".", *tools)
    call(project, "git", "init")
    call(project, "git", "add", "--all")
    call(
        project,
        "git",
        "-c",
        "user.name=Release",
        "-c",
        "user.email=release@example.invalid",
        "commit",
        "-m",
        bug["buggy"],
    )


def prepare(folder):
    plugin = folder / "plugin"
    for part in ("bin", "hooks", "scripts", "skills", "agents"):
        shutil.copytree(REPOSITORY / part, plugin / part, dirs_exist_ok=True)
    text = (plugin / "skills" / "debug" / "SKILL.md").read_text().split("---\n", 2)[2].strip()
    for bug in bugs():
        for arm in ARMS:
            trial = folder / f"{bug['id']}-{arm}"
            if not trial.exists():
                lay_out(bug, trial / "project")
            path = f"{trial}/project/.venv/bin:{os.defpath}:$PATH" + f":{plugin}/bin" * (arm == "skill")
            enter = f'echo >> {trial}/calls\ncd {trial}/project\nexport PATH="{path}"\n'
            (trial / "enter").write_text(
                f"{enter}export CLAUDE_CODE_SESSION_ID={trial.name} INQUEST_HOME={trial}/data\n"
            )
            skill = SKILL.format(plugin=plugin, text=text) * (arm == "skill")
            (trial / "prompt.md").write_text(PROMPT.format(trial=trial, skill=skill, report=bug["report"]))


def passing(project, *tests):
    output = call(
        project, ".venv/bin/python", "-m", "pytest", "-o", "addopts=", "-q", "-rp", *tests, check=False
    ).stdout
    return set(re.findall(r"(?m)^PASSED (.*)", output))


def passes_hidden_test(bug, project):
    if "test" in bug:
        shutil.copytree(
            release("pypi", bug["package"], bug["fixed"]) / "tests", project / "tests", dirs_exist_ok=True
        )
        return bool(passing(project, bug["test"]))
    if bug["registry"] == "pypi":
        return call(project, ".venv/bin/python", "-c", bug["repro"], check=False).returncode == 0
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(project, Path(folder, "node_modules", bug["package"]))
        return call(folder, "node", "-e", bug["repro"], check=False).returncode == 0


def judge(bug, arm, trial, passed_before):
    """Judged in a copy, with the release's own tests put back."""
    with tempfile.TemporaryDirectory() as folder:
        project = Path(folder, "project")
        lay_out(bug, project)
        if bug["registry"] == "pypi" and bug["id"] not in passed_before:
            passed_before[bug["id"]] = passing(project)
        before = passed_before.get(bug["id"])
        changed = call(
            trial / "project", "git", "ls-files", "--modified", "--others", "--exclude-standard"
        ).stdout.splitlines()
        for name in (name for name in changed if not re.search(r"(^|/)(tests?[/_.]|\.inquest)", name)):
            (project / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(trial / "project" / name, project / name)
        broken = before - passing(project) if before else set()
        fixed = passes_hidden_test(bug, project) and not broken
    states = [json.loads(path.read_text()) for path in trial.glob("project/.inquest/cases/*/state.json")]
    return {
        "bug": bug["id"],
        "hard": bug.get("hard", False),
        "arm": arm,
        "fixed": fixed,
        "claimed": "not fixed" not in (trial / "claim").read_text(),
        "calls": len((trial / "calls").read_text()),
        "left_a_test": any(re.search(r"(^|/)tests?[/_.]", name) for name in changed),
        "assurance": states[0]["assurance"] if states else None,
    }


def score(folder):
    passed_before = {}
    results = [
        judge(bug, arm, folder / f"{bug['id']}-{arm}", passed_before) for bug in bugs() for arm in ARMS
    ]
    (HERE / "results.jsonl").write_text("".join(json.dumps(result) + "\n" for result in results))


def summarise():
    print("Recorded trials, which need a model to run again:")
    for arm in ARMS:
        rows = [row for row in read_lines(HERE / "results.jsonl") if row["arm"] == arm]
        figure(f"{arm}: bugs fixed, of {len(rows)}", sum(row["fixed"] for row in rows))
        figure(
            f"{arm}: hard ones fixed, of {sum(row['hard'] for row in rows)}",
            sum(row["fixed"] and row["hard"] for row in rows),
        )
        figure(f"{arm}: false claims of a fix", sum(row["claimed"] and not row["fixed"] for row in rows))
        figure(f"{arm}: bugs left with a regression test", sum(row["left_a_test"] for row in rows))
        figure(f"{arm}: mean tool calls", sum(row["calls"] for row in rows) / len(rows))


if __name__ == "__main__":
    if sys.argv[1:]:
        {"prepare": prepare, "score": score}[sys.argv[1]](Path(sys.argv[2]).resolve())
    if sys.argv[1:2] != ["prepare"]:
        summarise()
