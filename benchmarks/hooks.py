"""How long each hook takes, as a ratio to `python3 -c pass`.

Each command in hooks.json runs through `sh -c`, as the host runs it, taking turns with the bare start of
the same interpreter: a new virtual environment with no packages. Figures are ratios of medians. The
conversation has a 5 MB transcript, and bytecode is cached, as it is from a hook's second run on.
"""

import json
import os
import subprocess
import sys
import tempfile
import venv
from functools import partial
from pathlib import Path

from benchmarks.harness import INQUEST, REPOSITORY, figure, medians

ROUNDS = 60
WIRING = json.loads((REPOSITORY / "hooks" / "hooks.json").read_text())["hooks"]
ORDINARY = "Add a page about pricing, and link to it from the footer."
PASTE = "Summarise this log.\n" + "2026-01-01 12:00:00 INFO served /index.html in 12 ms\n" * 20_000


def prepare(folder):
    venv.create(folder / "python", symlinks=True)
    for name in ("project", "busy", "configured"):
        (folder / name / "src").mkdir(parents=True)
    (folder / "configured" / ".inquest").mkdir()
    (folder / "configured" / ".inquest" / "config.toml").write_text("[patterns]\ndebugging = ['on fire']\n")
    message = {"content": [{"type": "text", "text": "word " * 200}], "stop_reason": "end_turn"}
    (folder / "chat.jsonl").write_text((json.dumps({"type": "assistant", "message": message}) + "\n") * 5000)
    env = {
        "PATH": f"{folder / 'python' / 'bin'}{os.pathsep}{os.defpath}",
        "HOME": str(folder),
        "CLAUDE_PLUGIN_ROOT": str(REPOSITORY),
        "CLAUDE_CODE_SESSION_ID": "chat",
    }
    start = [*INQUEST, "start", "--title", "Total", "--symptom", "It is wrong"]
    subprocess.run(start, cwd=folder / "busy", env=env, check=True, capture_output=True)
    return env


def hook(folder, env, event, group=0, project="project", **fields):
    cwd = str(folder / project)
    payload = {"session_id": "chat", "transcript_path": str(folder / "chat.jsonl"), "cwd": cwd, **fields}
    words = ["/bin/sh", "-c", WIRING[event][group]["hooks"][0]["command"]]
    return action(words, json.dumps(payload).encode(), cwd, {**env, "CLAUDE_PROJECT_DIR": cwd})


def action(words, data, cwd, env):
    return partial(subprocess.run, words, input=data, cwd=cwd, env=env, check=True, capture_output=True)


def rivals(call):
    """Each measurement's name, action and target."""
    prompt = partial(call, "UserPromptSubmit")
    return [
        ("prompt, ordinary", prompt(prompt=ORDINARY), 2),
        ("prompt, a bug report", prompt(prompt="The app crashes when the list is empty"), 2),
        ("prompt, Japanese", prompt(prompt="料金のページを追加して、フッターからリンクしてください。"), 2),
        ("prompt, with settings", prompt(project="configured", prompt=ORDINARY), 2),
        ("prompt, with a case open", prompt(project="busy", prompt=ORDINARY), 2),
        ("prompt, a 1 MB paste", prompt(prompt=PASTE), 3),
        ("bare /debug", call("UserPromptExpansion", command_name="debug", command_source="bundled"), 0.3),
        ("session start", call("SessionStart", source="compact"), 0.3),
        ("before an edit", call("PreToolUse", tool_input={"file_path": "a.py"}), 0.3),
        ("before a 1 MB write", call("PreToolUse", tool_input={"file_path": "a", "content": PASTE}), 0.3),
        ("before a command", call("PreToolUse", 1, tool_input={"command": "ls"}), 0.3),
        ("after a command", call("PostToolUse", tool_input={"command": "ls"}), 0.3),
        ("stop", call("Stop"), 0.3),
        ("a debugger's stop", call("SubagentStop"), 0.3),
        ("before a command, with a case open", call("PreToolUse", 1, "busy", tool_input={}), None),
        (
            "before an edit, with a case open",
            call("PreToolUse", 0, "busy", tool_input={"file_path": "a.py"}),
            None,
        ),
    ]


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        env = prepare(folder)
        measured = rivals(partial(hook, folder, env))
        bare = action([folder / "python" / "bin" / "python3", "-c", "pass"], b"", folder, env)
        times = medians({"bare": bare, **{name: run for name, run, _ in measured}}, ROUNDS)
    figure(f"python3 -c pass, on Python {sys.version.split()[0]}", times["bare"] * 1000, unit=" ms")
    for name, _, target in measured:
        figure(name, times[name] / times["bare"], at_most=target, unit="x")


if __name__ == "__main__":
    main()
