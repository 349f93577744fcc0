"""How many real fixes come out `proved`. Five get `--test-was-wrong`, and none any other special flag.

The sample was fixed before Inquest ran on any of it: `replay_fixes.jsonl`, whose fixes come with the
package's own suite, and the outside data set's bugs, which come with a script and no suite. Each candidate
was only checked to fail on the buggy release and pass on the fixed one (`--check`). A release that itself
skips or deletes a test was no candidate, since `tampered` is the right verdict on it. Where a release changed
what a test expects, the data file names the test for `--test-was-wrong`; those labels are model-labelled.

The buggy release is committed to a fresh repository and the whole of the fixed release is put over it, so
the fix comes among other fixes, reworked tests, settings and docs. Every third fix also goes through a case:
`start`, the new tests, `repro`, the rest of the release, `verify`, `close`.

Inquest has been mended where it missed, so the sample only guards against a step back.

Words on the command line choose the fixes whose ids contain one.
"""

import argparse
import json
import shlex
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Optional

from benchmarks.harness import INQUEST, figure, shared_data
from benchmarks.replay_projects import lay_out

FIXES = Path(__file__).with_name("replay_fixes.jsonl")
SCRIPTS = {"pypi": ("python", "repro.py"), "npm": ("node", "repro.js")}
CLOSE = ("--root-cause-line", "1", "--fix", "The next release")


@dataclass(frozen=True)
class Fix:
    id: str
    registry: str
    package: str
    buggy: str
    fixed: str
    setup: str
    repro: str
    suite: Optional[str] = None  # With none, Inquest looks for it.
    needs: list = field(default_factory=list)
    wrong_tests: list = field(default_factory=list)
    script: str = ""

    @property
    def suite_flags(self):
        return ["--suite", self.suite] if self.suite else []

    @property
    def excuses(self):
        tests = [word for test in self.wrong_tests for word in ("--test", test)]
        return ["--test-was-wrong", "The release changed it", *tests] if tests else []


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("words", nargs="*")
    parser.add_argument("--check", action="store_true", help="only check the sample, without Inquest")
    args = parser.parse_args()
    proofs, cases = [], []
    for index, fix in enumerate(_sample()):
        if args.words and not any(word in fix.id for word in args.words):
            continue
        if args.check:
            _replay(fix, _check)
            continue
        proofs.append(_replay(fix, _prove))
        if index % 3 == 0:
            cases.append(_replay(fix, _case))
    for name, results in (("prove", proofs), ("start, repro, verify, close", cases)):
        if results:
            share = 100 * sum(results) / len(results)
            figure(f"{name}: proved, of {len(results)} real fixes", share, at_least=95, unit="%")


def _sample():
    fixes = [Fix(**json.loads(line)) for line in FIXES.read_text().splitlines()]
    outside = shared_data("bugs/bugs.jsonl")
    bugs = map(json.loads, outside.read_text().splitlines()) if outside else ()
    return fixes + [_scripted(bug, index) for index, bug in enumerate(bugs)]


def _scripted(bug, index):
    setup = "wheel" if bug["registry"] == "pypi" else ("linked", "workspace")[index % 2]
    names = (bug[name] for name in ("id", "registry", "package", "buggy", "fixed"))
    return Fix(*names, setup, " ".join(SCRIPTS[bug["registry"]]), script=bug["repro"])


def _replay(fix, steps):
    """Whether the fix was proved. Whatever goes wrong on the way is a miss."""
    with tempfile.TemporaryDirectory(prefix="inquest-replay-") as scratch:
        try:
            verdict, notes = steps(fix, lay_out(fix, Path(scratch).resolve()))
        except subprocess.CalledProcessError as error:
            verdict, notes = "failed", [f"{error} {error.stdout}{error.stderr}"]
    print(f"{fix.id:<34} {fix.setup:<10} {steps.__name__[1:]:<6} {verdict}", *notes, sep="\n    ", flush=True)
    return verdict == "proved"


def _check(fix, project):
    _add_tests(fix, project)
    before = project.shell(fix.repro)
    project.upgrade()
    after = project.shell(fix.repro)
    if before.returncode and not after.returncode:
        return "fails, then passes", []
    return f"exit {before.returncode}, then {after.returncode}", [after.stdout + after.stderr]


def _prove(fix, project):
    _add_tests(fix, project)
    project.upgrade()
    return _told(_inquest(project, "prove", "--repro", fix.repro, *fix.suite_flags, *fix.excuses))


def _case(fix, project):
    _inquest(project, "start", "--title", fix.id, "--symptom", f"{fix.repro} fails", check=True)
    _add_tests(fix, project)
    _inquest(project, "repro", *fix.suite_flags, "--", *shlex.split(fix.repro), check=True)
    project.upgrade()
    proof = _inquest(project, "verify", *fix.excuses)
    if proof.get("verdict") != "proved":
        return _told(proof)
    closed = _inquest(project, "close", "--root-cause-file", proof["fix_files"][0], *CLOSE, check=True)
    return closed["assurance"], _told(proof)[1]


def _add_tests(fix, project):
    project.upgrade(only=("test", "tests"))
    if fix.script:
        (project.root / SCRIPTS[fix.registry][1]).write_text(fix.script)


def _inquest(project, command, *words, check=False):
    return json.loads(project.run([*INQUEST, command, "--json", *words], check=check).stdout)


def _told(proof):
    """The verdict, with each caveat and each check that didn't pass."""
    if "error" in proof:
        return "error", [proof["error"]["message"]]
    notes = [
        f"{note['name']}: {note['detail']}" + (f" ({note['file']}:{note['line']})" if note["file"] else "")
        for note in proof["caveat_details"]
    ]
    notes += [
        f"{check['name']} {check['status']}: {check['detail']}"
        for check in proof["checks"]
        if check["status"] in ("fail", "warn")
    ]
    return proof["verdict"], notes


if __name__ == "__main__":
    main()
