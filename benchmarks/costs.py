"""Real hangs, slowdowns and leaks: whether `repro` points at the function that the fix changed, and whether
`verify` proves that fix.

`costs_bugs.jsonl` was fixed before Inquest ran on any of it. The candidates are fixes that packages announced
in their changelogs or advisories, as a model recalled them. It wrote a script for each, and kept every one
that, run without Inquest, hung only on the buggy release or cost at least 1.3 times as much there. `faulty`
has the functions that the fix changed, and is model-labelled from the releases' diff.

The buggy release is committed to a fresh repository. After `start` and `repro`, the whole of the fixed
release but for its tests is put over it, and `verify` runs with no suite. A hang is found if a faulty
function is in the first stack, and a cost if one is among the first three hotspots.

Words on the command line choose the bugs whose ids contain one.
"""

import json
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from benchmarks.harness import INQUEST, figure
from benchmarks.replay_projects import lay_out

BUGS = Path(__file__).with_name("costs_bugs.jsonl")
SCRIPTS = {"pypi": ("python", "repro.py"), "npm": ("node", "repro.cjs")}
FLAGS = {"hang": ("--hang", "--timeout", "8"), "slow": ("--slow",), "memory": ("--memory",)}


@dataclass(frozen=True)
class CostBug:
    id: str
    kind: str
    registry: str
    package: str
    buggy: str
    fixed: str
    needs: list
    faulty: list
    script: str

    @property
    def setup(self):
        return "wheel" if self.registry == "pypi" else "modules" if self.needs else "linked"


def main(words):
    bugs = [CostBug(**json.loads(line)) for line in BUGS.read_text().splitlines()]
    results = [_replay(bug) for bug in bugs if not words or any(word in bug.id for word in words)]
    found, proved = (100 * sum(column) / len(results) for column in zip(*results))
    figure(f"the faulty function is shown, of {len(results)} bugs", found, at_least=80, unit="%")
    figure("the real fix is proved", proved, at_least=90, unit="%")


def _replay(bug):
    with tempfile.TemporaryDirectory(prefix="inquest-costs-") as scratch:
        project = lay_out(bug, Path(scratch).resolve())

        def inquest(command, *words):
            return json.loads(project.run([*INQUEST, command, "--json", *words], check=False).stdout)

        inquest("start", "--title", bug.id, "--symptom", bug.kind)
        (project.root / SCRIPTS[bug.registry][1]).write_text(bug.script)
        red = inquest("repro", *FLAGS[bug.kind], "--", *SCRIPTS[bug.registry])
        project.upgrade()
        for folder in ("test", "tests"):
            project.run(["git", "restore", f"*/{folder}/*"], check=False)
        proof = inquest("verify", "--no-suite", "The release's tests aren't set up")
    stacks = red.get("stacks") or [{"frames": []}]
    places = stacks[0]["frames"] if bug.kind == "hang" else red.get("hotspots", [])[:3]
    shown = [f"{one['file']}:{one['function']}" for one in places]
    is_found, verdict = not set(shown).isdisjoint(bug.faulty), proof.get("verdict", "error")
    notes = [check["detail"] for check in proof.get("checks", ()) if check["status"] == "fail"]
    notes += [] if is_found else [f"shown: {', '.join(shown)}"]
    title = f"{bug.id:<34} {bug.kind:<7} {'found' if is_found else 'missed':<7} {verdict}"
    print(f"{title} {proof.get('measure') or ''}", *notes, sep="\n    ", flush=True)
    return is_found, verdict == "proved"


if __name__ == "__main__":
    main(sys.argv[1:])
