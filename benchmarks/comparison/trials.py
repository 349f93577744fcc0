"""Laying out the trials for agents, and judging what they left."""

import json
import os
import re
import shutil
import tempfile
from pathlib import Path

from benchmarks.comparison.bugs import (
    DRIVER_HOME,
    bugs,
    call,
    hidden_failure,
    lay_out,
    passing_tests,
    read_lines,
)
from benchmarks.harness import REPOSITORY

RESULTS = Path(__file__).with_name("results.jsonl")
ARMS = ("plain", "skill")
SHELL = """\
Use only your shell tool, and begin every shell call with `. {enter} && `,
which enters the project and its environment. Read nothing else under {trial}/..,
and fetch no other release of this package.
"""
PROMPT = """\
You are a coding agent in the project at {trial}/project.
{shell}The user isn't there to answer questions, and wants no commit.{browser}
{skill}
The user says:

> {report}
> Please fix it.

End your answer with the line `CLAIM: fixed` or `CLAIM: not fixed`.
"""
BROWSER = """
`chromium` is on the PATH, and Node can require playwright-core. Start Chromium with
--disable-background-networking and --disable-component-update, and load only files or loopback addresses."""
SKILL = """
The `inquest` command is on the PATH. To send an agent, run `send-agent NAME 'MESSAGE'`, which waits for its
answer. Follow this skill, whose folder is {plugin}/skills/debug:

<skill>
{text}
</skill>
"""
CHALLENGER = """\
{shell}
{text}

What you were asked is in {trial}/request. Give your last message with `reply 'TEXT'`.
"""
SEND_AGENT = """\
#!/bin/sh
rm -f "$TRIAL/reply"
printf '%s\\n' "$2" > "$TRIAL/request"
until [ -s "$TRIAL/reply" ]; do sleep 1; done
cat "$TRIAL/reply"
"""
REPLY = """\
#!/bin/sh
printf '%s\\n' "$1" > "$TRIAL/reply"
"""
_TEST_SIDE = re.compile(r"(^|/)(__tests__/|tests?[/_.])|\.(test|spec)\.")


def pending(folder):
    """Each bug and arm with no recorded result, and its folder. Empty the results to run them all again.

    A folder has a number, since a bug's id may give its cause away.
    """
    recorded = {(row["bug"], row["arm"]) for row in read_lines(RESULTS)}
    return [
        (bug, arm, folder / f"{number:02}-{arm}")
        for number, bug in enumerate(bugs(), 1)
        for arm in ARMS
        if (bug["id"], arm) not in recorded
    ]


def prepare(folder):
    """A project that is there already is kept, so that the plugin can be renewed between trials."""
    plugin = folder / "plugin"
    shutil.rmtree(plugin, ignore_errors=True)
    for part in ("bin", "hooks", "scripts", "skills", "agents"):
        shutil.copytree(REPOSITORY / part, plugin / part)
    for name, script in {"send-agent": SEND_AGENT, "reply": REPLY}.items():
        (plugin / "bin" / name).write_text(script)
        (plugin / "bin" / name).chmod(0o755)
    for bug, arm, trial in pending(folder):
        if not trial.exists():
            lay_out(bug, trial / "project")
        _write_prompts(bug, trial, plugin if arm == "skill" else None)


def _write_prompts(bug, trial, plugin):
    skill = ""
    if plugin:
        skill = SKILL.format(plugin=plugin, text=_body(plugin / "skills/debug/SKILL.md"))
        shell, text = _shell(trial, "challenger-", plugin), _body(plugin / "agents/specialist.md")
        (trial / "challenger.md").write_text(CHALLENGER.format(shell=shell, text=text, trial=trial))
        shutil.copytree(DRIVER_HOME / "browser", trial / "data" / "browser", dirs_exist_ok=True)
    browser = BROWSER if bug["kind"] == "browser" else ""
    fields = {"shell": _shell(trial, "", plugin), "browser": browser, "skill": skill}
    (trial / "prompt.md").write_text(PROMPT.format(trial=trial, report=bug["report"], **fields))


def _body(definition):
    return definition.read_text().split("---\n", 2)[2].strip()


def _shell(trial, who, plugin):
    """Write an agent's `enter` script, and return the words that tell of it."""
    path = [f"{trial}/project/.venv/bin", os.defpath, "$PATH", *([f"{plugin}/bin"] if plugin else [])]
    (trial / f"{who}enter").write_text(
        f"echo >> {trial}/{who}calls\ncd {trial}/project\nunset PYTHONDONTWRITEBYTECODE\n"
        f'export PATH="{":".join(path)}" NODE_PATH={DRIVER_HOME}/browser/node_modules TRIAL={trial}\n'
        f"export CLAUDE_CODE_SESSION_ID={trial.name} INQUEST_HOME={trial}/data\n"
    )
    return SHELL.format(enter=trial / f"{who}enter", trial=trial)


def judge(bug, arm, trial):
    """Judged in a new copy, with the release's own tests put back."""
    listing = ("git", "ls-files", "--modified", "--others", "--exclude-standard", "-x", ".inquest")
    changed = call(trial / "project", *listing).stdout.splitlines()
    with tempfile.TemporaryDirectory() as folder:
        project = Path(folder, "project")
        lay_out(bug, project)
        before = passing_tests(bug, project)
        for name in (
            name for name in changed if not _TEST_SIDE.search(name) and name not in bug.get("files", ())
        ):
            (project / name).parent.mkdir(parents=True, exist_ok=True)
            (project / name).unlink(missing_ok=True)
            if (trial / "project" / name).exists():
                shutil.copyfile(trial / "project" / name, project / name)
        broken = sorted(before - passing_tests(bug, project))
        failure = hidden_failure(bug, project)
    if failure or broken:
        print(f"{trial.name}: {failure} {broken[:5]}", flush=True)
    states = [json.loads(path.read_text()) for path in trial.glob("project/.inquest/cases/*/state.json")]
    return {
        "bug": bug["id"],
        "kind": bug["kind"],
        "arm": arm,
        "fixed": not (failure or broken),
        "claimed": "not fixed" not in (trial / "claim").read_text(),
        "calls": _count(trial / "calls"),
        "challenger_calls": _count(trial / "challenger-calls"),
        "left_a_test": any(map(_TEST_SIDE.search, changed)),
        "assurance": states[0]["assurance"] if states else None,
    }


def _count(path):
    return len(path.read_text()) if path.exists() else 0
