"""Killing the writing commands at random moments, and checking what is left."""

import json
import os
import random
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from tests.support.bugs import ASSERTED, BUGGY, CLOSE
from tests.support.projects import LAUNCH

# One round of a case. `{}` becomes a mark, by which the event is looked for in the journal.
ROUND = (
    ("start", "--title", "{}", "--symptom", "The total is short"),
    ("step", "--hypothesis", "{}", "--action", "Read it", "--tool-unfriendly"),
    ("hypothesis", "add", "{}"),
    ("run", "--", "echo", "{}"),
    ("repro", "--", "sh", "-c", "! grep 1: cart.py # {}"),
    ("checkpoint", "--type", "decision", "--ask", "{}"),
    ("answer", "{}"),
    ("verify", "--no-suite", "{}"),
    (*CLOSE, *ASSERTED, "--root-cause", "{}"),
)


def journals(project):
    return "".join(path.read_text() for path in project.root.glob(".inquest/cases/*/journal.jsonl"))


def killed(project, words, after):
    """Whether the command said that it was done before the kill."""
    process = subprocess.Popen(
        [sys.executable, LAUNCH, *words], cwd=project.root, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    )
    with suppress(subprocess.TimeoutExpired):
        process.wait(after)
    process.kill()
    return b"Next:" in process.communicate()[0], process.returncode < 0


def kill_many(project, kills, seed):
    """Go round until `kills` commands have died mid-run. Returns how many of those had already written."""
    chance, acknowledged, lasts = random.Random(seed), [], {}
    died = written = number = 0
    while died < kills:
        for template in ROUND:
            number += 1
            mark = f"mark{number}x"
            words = [word.replace("{}", mark) for word in template]
            if words[0] in ("start", "verify"):
                project.write({"cart.py": BUGGY if words[0] == "start" else BUGGY.replace("[1:]", "")})
            # Imports take the first part of a run, and the writing comes at its end.
            started = time.perf_counter()
            done, was_killed = killed(project, words, lasts.get(words[0], 0) * chance.uniform(0.5, 1.05))
            if not was_killed:
                lasts[words[0]] = time.perf_counter() - started
            landed = mark in journals(project)
            assert landed or not done, words
            died, written = died + was_killed, written + (was_killed and landed)
            if not landed:
                started = time.perf_counter()
                project.ok(*words)
                lasts[words[0]] = time.perf_counter() - started
            elif was_killed:
                project.ok("status")
            acknowledged.append(mark)
        state = json.loads(
            max(project.root.glob(".inquest/cases/*/state.json"), key=os.path.getmtime).read_text()
        )
        record = journals(project)
        assert state["assurance"] == "proved"
        assert Path(state["lesson_path"]).exists()
        assert [mark for mark in acknowledged if mark not in record] == []
    return died, written
