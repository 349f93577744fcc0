"""Calling the commands in hooks.json as the host does, and writing transcripts in its format."""

import json
import os
import re
import subprocess
import uuid
from dataclasses import dataclass

from tests.support.shared import REPOSITORY

WIRING = json.loads((REPOSITORY / "hooks" / "hooks.json").read_text())["hooks"]
MARKERS = ("inquest:debug", "ultracode", "salvage")
BUG = "The app crashes with a TypeError when the list is empty"
HEAVY = "Do a large-scale refactor across multiple files, renaming the API everywhere in the codebase"
CHAT = "Please add a page about pricing"


def command_for(event, tool=""):
    groups = [group for group in WIRING[event] if not tool or re.fullmatch(group["matcher"], tool)]
    return groups[0]["hooks"][0]["command"]


@dataclass
class Said:
    out: str

    @property
    def json(self):
        return json.loads(self.out or "{}")

    @property
    def context(self):
        return self.json.get("hookSpecificOutput", {}).get("additionalContext", "")

    @property
    def markers(self):
        """Those in the notice, apart from its paths, which hold the test's own name."""
        return {marker for marker in MARKERS if marker in re.sub(r" /\S{20,}", "", self.context).lower()}

    @property
    def refusal(self):
        specific = self.json.get("hookSpecificOutput", {})
        assert specific.get("permissionDecision", "deny") == "deny"
        return specific.get("permissionDecisionReason", "")

    @property
    def hold(self):
        return self.json["reason"] if self.json.get("decision") == "block" else ""


class Conversation:
    """One conversation in a project. Only the payload names the project, and the hook starts elsewhere."""

    def __init__(self, project, home, name="one"):
        self.project, self.home, self.id = project, home, name
        self.transcript = home / "projects" / "project" / f"{name}.jsonl"
        self.transcript.parent.mkdir(parents=True, exist_ok=True)
        self.shell = "/bin/sh"
        self.env = {"CLAUDE_PLUGIN_ROOT": str(REPOSITORY), "CLAUDE_PLUGIN_DATA": str(home / "data")}

    def another(self, name="two"):
        return Conversation(self.project, self.home, name)

    def raw(self, event, data, tool="", env=None):
        done = subprocess.run(
            [self.shell, "-c", command_for(event, tool)],
            input=data,
            cwd=self.home,
            env={**os.environ, **self.env, **(env or {})},
            capture_output=True,
        )
        assert (done.returncode, done.stderr.decode()) == (0, "")
        return Said(done.stdout.decode())

    def send(self, event, env=None, **fields):
        common = {
            "session_id": self.id,
            "transcript_path": str(self.transcript),
            "cwd": str(self.project.root),
        }
        data = json.dumps({**common, "hook_event_name": event, **fields}).encode()
        return self.raw(event, data, fields.get("tool_name", ""), env)

    def prompt(self, text=CHAT, env=None):
        return self.send("UserPromptSubmit", env, prompt=text)

    def edit(self, path, tool="Edit", **fields):
        given = {"notebook_path" if tool == "NotebookEdit" else "file_path": str(self.project.root / path)}
        return self.send("PreToolUse", tool_name=tool, tool_input=given, **fields).refusal

    def inquest(self, *words):
        return self.project.ok(*words, env={"CLAUDE_CODE_SESSION_ID": self.id})

    def start(self, *flags, title="Wrong total"):
        return self.inquest("start", "--title", title, "--symptom", "total() is 3", *flags)["debug_id"]

    def write(self, *rows, agent=""):
        path = (
            self.transcript.with_suffix("") / "subagents" / f"agent-{agent}.jsonl"
            if agent
            else self.transcript
        )
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a") as file:
            for row in rows:
                common = {"uuid": str(uuid.uuid4()), "timestamp": "2026-01-01T00:00:00.000Z"}
                file.write(json.dumps({**common, "isSidechain": bool(agent), **row}) + "\n")

    def register(self, pid, started_at=0):
        """The file that a running Claude Code keeps."""
        (self.home / "sessions").mkdir(exist_ok=True)
        entry = {"pid": pid, "sessionId": self.id, "startedAt": started_at}
        (self.home / "sessions" / f"{self.id}.json").write_text(json.dumps(entry))


def user(content, **more):
    return {"type": "user", "message": {"role": "user", "content": content}, **more}


def says(text, stop="end_turn", **more):
    content = [{"type": "text", "text": text}]
    return {"type": "assistant", "message": {"content": content, "stop_reason": stop}, **more}


def calls(command, name="Bash", id="call"):
    content = [{"type": "tool_use", "id": id, "name": name, "input": {"command": command}}]
    return {"type": "assistant", "message": {"content": content, "stop_reason": "tool_use"}}


def returns(text, id="call", **more):
    return user([{"type": "tool_result", "tool_use_id": id, "content": text}], **more)


RATE_LIMITED = says("API Error: Request rejected (429)", "stop_sequence", isApiErrorMessage=True)
ESCAPED = user([{"type": "text", "text": "[Request interrupted by user]"}])
