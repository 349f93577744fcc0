import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.proof.samples import BUG, FIX, PLAIN_LINE, check, close, reproduce, start, verdict

TWIN = "\n\ndef add_all(values):\n    return -sum(values)\n"
MENDED = FIX + TWIN.replace("-sum", "sum")
SCRIPT = "import calc\nassert calc.add_all([2, 3]) == 5\n"


def challenge(project, *command, flags=(), claim="add_all adds too"):
    return project.inquest("challenge", "--claim", claim, *flags, "--", *command)


def asserting(code):
    return "python", "-c", f"import calc; {code}"


@pytest.fixture
def half_fixed(project):
    project.commit({"calc.py": BUG + TWIN})
    return project.write({"calc.py": FIX + TWIN})


@pytest.fixture
def proved(project):
    project.commit({"calc.py": BUG + TWIN})
    reproduce(project)
    assert "inquest:specialist" in project.write({"calc.py": FIX + TWIN}).ok("verify")["next"]
    return project


def test_a_counterexample_stands_until_it_is_mended(proved):
    script = Path(proved.ok("challenge", "--brief")["scripts_dir"], "twin.py")
    script.write_text(SCRIPT)
    command = ("env", "PYTHONPATH=.", "python", script)
    found = challenge(proved, *command)
    assert (found.code, found["result"], found["challenge_id"]) == (1, "incomplete", "C1")
    assert close(proved).error["code"] == "counterexample_stands"
    assert verdict(proved.inquest("verify")) == "not_fixed"

    script.write_text("import calc\n")
    assert challenge(proved, *command).error["code"] == "script_changed"
    weakened = proved.inquest("verify")
    assert verdict(weakened) == "tampered"
    subprocess.run(re.search("`(cp .*?)`", weakened["next"])[1], shell=True, cwd=proved.root, check=True)

    mended = proved.write({"calc.py": MENDED}).ok("verify")
    assert (mended["caveats"], mended["next"].startswith("`inquest close")) == (["no_suite"], True)
    lesson = Path(close(proved)["lesson_path"]).read_text()
    assert 'challenges_held: ["C1 add_all adds too (failed at first' in lesson
    assert "known_gaps: []" in lesson


def test_a_dismissed_counterexample_is_a_known_gap_everywhere(proved):
    challenge(proved, *asserting("assert calc.add_all([2]) == 2"), claim="<b>add_all</b> adds")
    assert proved.inquest("challenge", "--dismiss", "C9", "--why", "x").code == 2
    proved.ok("challenge", "--dismiss", "C1", "--why", "It is deprecated")
    assert proved.ok("verify")["caveats"] == ["no_suite", "known_gap"]
    closed = close(proved, "--known-gap", "Floats still round")
    assert (closed["assurance"], "known_gap" in closed["caveats"]) == ("proved", True)
    page = proved.ok("report", "--format", "html")["text"]
    assert "<b>add_all" not in page
    for text in (Path(closed["lesson_path"]).read_text(), proved.ok("report")["text"], page):
        assert all(words in text for words in ("add_all", "It is deprecated", "Floats still round"))


def test_a_counterexample_in_a_test_file_is_run_as_it_was(proved):
    test = """
        import calc, unittest
        class Sums(unittest.TestCase):
            def test_all(self):
                assert calc.add_all([2]) == 2
    """
    command = ("python", "-m", "unittest", "test_twin")
    assert challenge(proved.write({"test_twin.py": test}), *command)["result"] == "incomplete"
    proved.replace("test_twin.py", "== 2", "== -2")
    assert challenge(proved, *command).error["code"] == "script_changed"
    assert "C1" in check(proved.inquest("verify"), "green")["detail"]


def test_a_counterexample_reopens_a_closed_case_and_reaches_its_lesson(proved):
    closed = close(proved)
    named = ("--debug-id", closed["debug_id"])
    assert challenge(proved, *asserting("assert calc.add(0, 1) == 1"), flags=named)["status"] == "resolved"
    assert challenge(proved, *asserting("assert calc.add_all([2]) == 2"), flags=named)["status"] == "fixing"
    assert 'known_gaps: ["C2 add_all' in Path(closed["lesson_path"]).read_text()
    assert "Mend the counterexample C2" in proved.ok("brief")["next"]
    assert close(proved, "--unproved", "No time")["known_gaps"] == [
        "C2 add_all adds too (incomplete, not mended)"
    ]


def test_the_brief_has_the_report_and_both_versions_and_none_of_the_authors_reasoning(project):
    project.commit({"calc.py": BUG})
    start(project, "--expected", "It is 5")
    project.ok("step", "--hypothesis", "A sign slipped", "--action", "Read it")
    brief = project.write({"calc.py": FIX}).ok("challenge", "--brief")["brief"]
    assert all(words in brief for words in ("2 + 3 is -1", "It is 5", "+    return a + b"))
    assert "slipped" not in brief
    assert Path(re.search(r"is under (.*)\.", brief)[1], "calc.py.orig").read_text() == BUG


def test_the_brief_leaves_nothing_for_a_runner_that_looks_in_hidden_folders(proved):
    proved.ok("challenge", "--brief")
    collect = (sys.executable, "-m", "pytest", "--collect-only", "--doctest-modules", "-o", "norecursedirs=")
    done = subprocess.run(collect, cwd=proved.root, capture_output=True, text=True)
    assert done.returncode == pytest.ExitCode.NO_TESTS_COLLECTED, done.stdout


@pytest.mark.parametrize("how", ["flag", "setting"])
def test_the_challenger_can_be_switched_off(project, how):
    project.commit({"calc.py": BUG})
    if how == "setting":
        project.write({".inquest/config.toml": "[specialists]\nenabled = false\n"})
    start(project, *(["--no-specialist"] if how == "flag" else []))
    project.ok("repro", "--", *asserting("assert calc.add(2, 3) == 5"))
    assert project.write({"calc.py": FIX}).ok("verify")["next"].startswith("`inquest close")


def test_with_no_case_a_script_that_only_prints_shows_what_changed(half_fixed):
    answer = challenge(half_fixed, *asserting("[print(n, calc.add(2, n)) for n in (0, 1)]"))
    assert (answer.code, answer["result"], answer["differences"]) == (0, "holds", ["- 1 1", "+ 1 3"])
    assert not (half_fixed.root / ".inquest").exists()


def test_a_broken_or_unsteady_script_is_invalid_and_is_not_kept(half_fixed, tmp_path):
    unsteady = f"echo >> {tmp_path}/tally; exit $(($(wc -l < {tmp_path}/tally) % 2))"
    for command in (("python", "nowhere.py"), ("python", "-c", "def"), ("sh", "-c", unsteady)):
        answer = challenge(half_fixed, *command)
        assert (answer.code, answer["result"]) == (2, "invalid")
    assert challenge(half_fixed, "false", flags=["--dry-run"])["challenge_id"] is None
    assert half_fixed.ok("challenge", "--list")["challenges"] == []


def test_the_markdown_for_a_pull_request_has_counterexamples_that_run(half_fixed, tmp_path):
    half_fixed.commit()
    assert challenge(half_fixed, "true").error["code"] == "no_fix"
    script = tmp_path / "a folder" / "try.py"
    script.parent.mkdir()
    script.write_text("import calc\nassert calc.add(5, 3) == 2, '''\nEOF\n```'''\n")
    base = ("--base", "HEAD~1")
    assert (
        challenge(half_fixed, "env", "PYTHONPATH=.", "python", script, flags=base)["result"] == "regression"
    )
    script.unlink()
    prove = ("prove", "--repro", PLAIN_LINE, *base, "--format", "markdown")
    page = half_fixed.text(*prove).out
    assert "known_gap" in page.splitlines()[0]
    pasted = re.search(r"(?s)#### Counterexamples.*?````sh\n(.*)\n````", page)[1]
    done = subprocess.run(["sh", "-c", pasted], cwd=half_fixed.root, capture_output=True, text=True)
    assert "AssertionError" in done.stderr
    assert "Counterexamples" not in half_fixed.write({"calc.py": MENDED}).text(*prove).out
