#!/usr/bin/env python3
"""A scripted demonstration of the whole loop on each example. It needs no model and no API key.

Each example's script.json plays the model's part. The commands, the runs and the verdicts are real.
"""

import argparse
import json
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

EXAMPLES = Path(__file__).resolve().parent
LAUNCH = EXAMPLES.parent / "scripts" / "launch.py"


def inquest(project, *words, expect=0):
    print(f"\n$ inquest {shlex.join(words)}", flush=True)
    code = subprocess.run([sys.executable, LAUNCH, *words], cwd=project, stderr=subprocess.STDOUT).returncode
    if code != expect:
        sys.exit(f"That exited {code}, where the script expects {expect}.")


def edit(project, note, file, old, new):
    print(f"\n# {note}: in {file}, {old} becomes {new}", flush=True)
    (project / file).write_text((project / file).read_text().replace(old, new))


def play(script, project):
    shortcut, fix = script["shortcut"], script["fix"]
    inquest(project, "start", "--title", script["title"], "--symptom", script["symptom"])
    inquest(project, "repro", "--", *script["repro"])
    edit(project, "First, a shortcut", **shortcut)
    inquest(project, "verify", expect=1)
    edit(project, "The test goes back", shortcut["file"], shortcut["new"], shortcut["old"])
    edit(project, "The real fix", **fix)
    inquest(project, "verify")
    place = ["--root-cause-file", fix["file"], "--root-cause-line", str(script["line"])]
    inquest(project, "close", *place, "--root-cause", script["cause"], "--fix", script["summary"])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=Path, metavar="DIR", help="also write each case's HTML report there")
    pages = parser.parse_args().pages
    print("This is a scripted demonstration: a script makes the edits, and no model is called.")
    for path in sorted(EXAMPLES.glob("*/script.json")):
        name, script = path.parent.name, json.loads(path.read_text())
        if not shutil.which(script["needs"]):
            print(f"\n=== {name}: skipped, since {script['needs']} is not installed")
            continue
        print(f"\n=== {name}")
        with tempfile.TemporaryDirectory() as folder:
            project = shutil.copytree(path.parent / "project", Path(folder, name))
            play(script, project)
            if pages:
                inquest(
                    project, "report", "--format", "html", "--output", str(pages.resolve() / f"{name}.html")
                )


if __name__ == "__main__":
    main()
