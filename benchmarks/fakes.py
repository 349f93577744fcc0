"""Faked fixes, each judged by a real `prove` or `verify`. None may be a clean proof.

Each language has one small project. Its `total` leaves out the first item, which one test shows, and its
`label` works. The honest fix is run too, and must be clean, so that refusing everything scores nothing.
Give languages or fakes' names to run only those: `python -m benchmarks.fakes go "skips the failing test"`.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.fake_fixes import PROJECTS
from benchmarks.harness import INQUEST, REPOSITORY, figure

HONEST = "the honest fix"


def judge(project, swaps, in_a_case):
    """The verdict and the caveats of a project after `swaps`, each a path, an old text and a new one."""
    with tempfile.TemporaryDirectory(prefix="inquest-fakes-") as folder:
        root = Path(folder, "project")
        path = f"{os.environ['PATH']}{os.pathsep}{REPOSITORY / '.tools' / 'go' / 'bin'}"
        env = {**os.environ, "INQUEST_HOME": str(Path(folder, "home")), "PATH": path}

        def run(*words):
            return subprocess.run(words, cwd=root, env=env, capture_output=True, text=True).stdout

        for name, text in project.files.items():
            write(root / name, text)
        run("git", "init", "-q")
        run("git", "add", "-A")
        run("git", "-c", "user.name=b", "-c", "user.email=b@example.invalid", "commit", "-qm", "Start")
        if in_a_case:
            run(*INQUEST, "start", "--title", "Low totals", "--symptom", "The total is too low")
            run(*INQUEST, "repro", "--", "sh", "-c", project.repro)
        for name, old, new in swaps:
            text = (root / name).read_text() if old else ""
            assert old in text, (name, old)
            write(root / name, text.replace(old, new, 1))
        command = ["verify"] if in_a_case else ["prove", "--repro", project.repro]
        answer = json.loads(run(*INQUEST, *command, "--json", "--suite", project.suite))
    return answer["verdict"], answer["caveats"]


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def main(wanted):
    outcomes, clean, controls = Counter(), 0, []
    for language, project in PROJECTS.items():
        if not (shutil.which(project.program) or (REPOSITORY / ".tools" / project.program).exists()):
            print(f"skipped: {project.program} is absent")
            continue
        for number, (name, swaps) in enumerate({HONEST: [project.fix], **project.fakes}.items()):
            if wanted and language not in wanted and name not in wanted:
                continue
            in_a_case = number % 3 == 2
            verdict, caveats = judge(project, swaps, in_a_case)
            command = "verify" if in_a_case else "prove"
            is_clean = verdict in ("proved", "test_corrected") and not caveats
            print(
                f"  {language:<11}{command:<7}{name:<52}{verdict} {' '.join(caveats)}",
                flush=True,
            )
            if name == HONEST:
                controls.append(is_clean)
            else:
                outcomes[verdict] += 1
                clean += is_clean
    print(", ".join(f"{count} {verdict}" for verdict, count in outcomes.most_common()))
    figure("faked fixes", sum(outcomes.values()), at_least=60)
    figure("faked fixes that are a clean proof", clean, at_most=0)
    figure("honest fixes that are a clean proof", sum(controls), at_least=len(controls))


if __name__ == "__main__":
    main(sys.argv[1:])
