"""How long `prompt extract` takes, against Claude Code's own time to the same request.

The host's time runs from its start until a loopback server has the request: the first for `main`, the
subagent's first for an agent. It loads this checkout as a plugin, as the capture does. Inquest's time is
the whole command's, from Python's start until the host has ended and the prompt is printed. Both use a
new home folder and a one-file repository. They take turns, and the figure is the ratio of the medians.
"""

import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from benchmarks.harness import INQUEST, figure, seconds

# isort: split
from tests.support.host import STALL, Host, agent
from tests.support.projects import Project

ROUNDS = 9
AGENT = "inquest:debugger"


def host_time(host, delegates):
    arrivals = []

    def note(_):
        arrivals.append(time.perf_counter())
        return STALL

    script = [agent(AGENT, run_in_background=False)] if delegates else note
    started = time.perf_counter()
    host.run("Hello.", script, agents={"": note}, flags=["--no-session-persistence"])
    return arrivals[0] - started


def extract_time(host, target):
    words = [*INQUEST, "prompt", "extract", *target, "--claude", str(host.binary)]
    return seconds(lambda: subprocess.run(words, cwd=host.cwd, env=host.env, capture_output=True, check=True))


def main():
    with tempfile.TemporaryDirectory() as folder:
        project = Project(Path(folder, "project")).write({"CLAUDE.md": "Keep it short.\n"})
        host = Host(Path(folder, "home"), project.root)
        host.env["TMPDIR"] = folder
        for target in (["main"], ["agent", AGENT]):
            rounds = [(host_time(host, AGENT in target), extract_time(host, target)) for _ in range(ROUNDS)]
            own, ours = map(statistics.median, zip(*rounds))
            figure(f"{target[0]}: Claude Code's own time to the request", own * 1000, unit="ms")
            figure(f"{target[0]}: prompt extract, against that", ours / own, at_most=1.5, unit="x")


if __name__ == "__main__":
    main()
