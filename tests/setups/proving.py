"""A fix in a real set-up, taken through `verify` and `prove` with no flag."""

import shlex

from tests.copies.checks import fingerprint, shell
from tests.proof.samples import check


def assert_proved(project, line, fix, *, files, suite=None, cwd="."):
    """`fix` makes the edit. `suite` is what Inquest should find by itself, and `files` what it takes out."""
    project.ok("start", "--title", "Short total", "--symptom", "The first price is missing", cwd=cwd)
    project.ok("repro", "--", *_words(line), cwd=cwd, changes_files=True)
    fix()

    # `prove` comes first, while the user's build output and bytecode are still those of the bug.
    before = fingerprint(project.root)
    _assert_holds(project.inquest("prove", "--repro", line, cwd=cwd), files, suite)
    assert fingerprint(project.root) == before

    # The green run of `verify` is in the project, so it may write what the user's own run does.
    shell(project, f"cd {shlex.quote(cwd)} && {line}")
    before = fingerprint(project.root)
    _assert_holds(project.inquest("verify", cwd=cwd), files, suite)
    assert fingerprint(project.root) == before


def _words(line):
    return ["sh", "-c", line] if "&&" in line else shlex.split(line)


def _assert_holds(proof, files, suite):
    assert (proof.code, proof.json.get("verdict")) == (0, "proved"), proof.out
    assert sorted(proof["fix_files"]) == sorted(files)
    assert proof["caveats"] == ([] if suite else ["no_suite"]), proof.out
    ran = check(proof, "suite")
    assert not suite or (ran["status"] == "pass" and suite in ran["detail"]), ran


def assert_both_directions(project, source, repro, neighbour, cwd="."):
    """In `source`, `total` gives 2 and should give 3, and `fee` should go on giving 50.

    Changing the first is proved, and changing both has regressed. Returns the first proof.
    """
    project.replace(source, "2", "3")
    proof = project.inquest("prove", "--repro", repro, cwd=cwd)
    assert (proof["verdict"], proof["caveats"]) == ("proved", []), proof.out

    project.replace(source, "50", "60")
    broken = project.inquest("prove", "--repro", repro, cwd=cwd)
    assert broken["verdict"] == "regressed", broken.out
    assert neighbour in check(broken, "suite")["detail"]
    return proof
