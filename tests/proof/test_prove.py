import pytest

from tests.proof.samples import BUG, FIX, PLAIN_LINE, PYTEST, TESTS, check, statuses, verdict
from tests.support.limits import with_enough_time
from tests.support.projects import Project


def prove(project, *flags, repro=PLAIN_LINE, **options):
    return project.inquest("prove", "--repro", repro, *flags, **options)


def everything_in(project):
    return sorted(path for path in project.root.rglob("*") if ".git" not in path.parts)


def test_a_true_fix_is_proved_and_nothing_is_left_in_the_project(project):
    project.commit({"calc.py": BUG, "test_calc.py": TESTS})
    before = everything_in(project.write({"calc.py": FIX}))
    answer = prove(project, repro=PYTEST)
    assert verdict(answer) == "proved"
    assert set(statuses(answer).values()) == {"pass"}
    assert (answer["fix_files"], answer["caveats"]) == (["calc.py"], [])
    assert everything_in(project) == before


def test_a_wrong_fix_is_not_fixed_and_leaves_nothing_either(project):
    project.commit({"calc.py": BUG, "test_calc.py": TESTS})
    before = everything_in(project.write({"calc.py": BUG.replace("a - b", "a * b")}))
    assert verdict(prove(project, repro=PYTEST)) == "not_fixed"
    assert everything_in(project) == before


def test_a_failing_command_that_writes_files_stays_in_the_copy(project):
    project.commit({"calc.py": BUG})
    assert verdict(prove(project, repro=f"{PLAIN_LINE} 2> errors.log")) == "not_fixed"
    assert not (project.root / "errors.log").exists()
    assert verdict(prove(project, repro="rm calc.py; false")) == "not_fixed"
    assert project.read("calc.py") == BUG


def test_a_regression_test_and_a_script_written_with_the_fix_stay_in_place(project):
    project.commit({"calc.py": BUG})
    project.write(
        {"calc.py": FIX, "test_calc.py": TESTS, "show.py": "import calc\nassert calc.add(1, 1) == 2\n"}
    )
    answer = prove(project, repro="python show.py")
    assert (verdict(answer), answer["fix_files"]) == ("proved", ["calc.py"])
    assert "AssertionError" in check(answer, "red")["detail"]


def test_a_committed_fix_is_judged_against_the_base(project):
    project.commit({"calc.py": BUG})
    project.commit({"calc.py": FIX})
    assert verdict(prove(project)) == "not_reproduced"
    assert verdict(prove(project, "--base", "HEAD~1")) == "proved"
    assert prove(project, "--base", "nowhere").code == 2


def test_a_command_that_passes_either_way_is_not_reproduced(project):
    project.commit({"calc.py": BUG})
    project.write({"calc.py": FIX})
    assert (
        verdict(prove(project, repro="python -c 'import calc; assert calc.double(1) == 2'"))
        == "not_reproduced"
    )


@pytest.mark.parametrize("failing_runs", ["1", "1|3|5"])
def test_a_failure_that_goes_away_by_itself_is_not_proved(project, tmp_path, failing_runs):
    script = (
        f"echo >> {tmp_path}/tally\ncase $(($(wc -l < {tmp_path}/tally))) in {failing_runs}) exit 1;; esac\n"
    )
    project.commit({"app.sh": script})
    project.write({"app.sh": f"UNUSED=1\n{script}"})
    assert verdict(prove(project, repro="sh app.sh")) == "inconclusive"


def test_a_stale_build_is_inconclusive_until_the_command_builds(project):
    project.commit({"calc.py": BUG, ".gitignore": "dist/\n"})
    project.write({"calc.py": FIX, "dist/calc.py": FIX})
    stale = prove(project, repro=f"cd dist && {PLAIN_LINE}")
    assert verdict(stale) == "inconclusive"
    assert "dist/" in check(stale, "revert")["detail"]
    assert verdict(prove(project, repro=f"cp calc.py dist && cd dist && {PLAIN_LINE}")) == "proved"


def test_a_fix_that_adds_deletes_and_changes_a_mode(project):
    project.commit({"go.sh": "#!/bin/sh\n", "stale.lock": ""})
    (project.root / "go.sh").chmod(0o755)
    (project.root / "stale.lock").unlink()
    project.write({"conf/app.ini": "on\n"})
    answer = prove(project, repro="test -x go.sh || test ! -e stale.lock || ls conf")
    assert (verdict(answer), answer["fix_files"]) == ("proved", ["conf/app.ini", "go.sh", "stale.lock"])


def test_a_hang_is_red_only_when_it_is_said_to_be_the_bug(project):
    project.commit({"calc.py": "import time\ntime.sleep(600)\n"})
    project.write({"calc.py": FIX})
    for flags, expected in (((), "inconclusive"), (("--hang",), "proved")):
        answer = with_enough_time(
            lambda seconds, flags=flags: prove(project, "--timeout", seconds, *flags),
            lambda answer: statuses(answer)["green"] == "pass",
        )
        assert verdict(answer) == expected


def test_wrong_output_is_red_with_match(project):
    project.commit({"calc.py": BUG})
    project.write({"calc.py": FIX})
    assert (
        verdict(prove(project, "--match", "^-1$", repro="python -c 'import calc; print(calc.add(2, 3))'"))
        == "proved"
    )


def test_a_missing_test_or_program_is_never_red(project):
    project.commit({"calc.py": BUG})
    project.write({"calc.py": FIX})
    assert verdict(prove(project, repro="python nowhere.py")) == "not_reproduced"
    assert prove(project, repro="no-such-program --flag").error["code"] == "no_program"


@pytest.mark.parametrize("repository", [True, False])
def test_with_no_commit_it_says_that_there_is_nothing_to_compare(tmp_path, repository):
    answer = prove(Project(tmp_path / "new", repository).write({"calc.py": FIX}))
    assert verdict(answer) == "inconclusive"
    assert "no commit" in check(answer, "red")["detail"]


def test_hunks_that_were_not_needed_and_leftover_probes_are_named(project):
    project.commit({"calc.py": BUG})
    project.write({"calc.py": FIX.replace("    return a * 2", '    print("DEBUG", a)\n    return a * 2')})
    project.write({"calc.py": project.read("calc.py") + "# The end.\n"})
    answer = prove(project)
    assert verdict(answer) == "proved"
    assert answer["unneeded_hunks"] == [{"file": "calc.py", "line": 6}]
    assert statuses(answer)["leftovers"] == "warn"


def test_a_special_case_is_a_caveat_in_the_headline(project):
    project.commit({"calc.py": BUG, "test_calc.py": TESTS})
    project.replace(
        "calc.py", "    return a - b", "    if a == 2 and b == 3:\n        return 5\n    return a - b"
    )
    headline = project.text("prove", "--repro", PYTEST, "--no-suite", "slow").out.splitlines()[0]
    assert "no_suite" in headline
    assert "special_cased at calc.py:2" in headline


def test_markdown_keeps_the_users_text_as_text(project):
    project.commit({"calc.py": BUG})
    project.write({"calc.py": FIX})
    reason = "<img src=x> | [a](http://b) @team"
    page = project.text(
        "prove", "--repro", f"{PLAIN_LINE} # ```", "--no-suite", reason, "--format", "markdown"
    ).out
    assert page.startswith("### Inquest: PROVED")
    assert "````sh" in page
    assert not any(markup in page for markup in ("<img", "> |", "[a](", "@team"))


@pytest.mark.parametrize(
    "flags",
    [
        ("--match", "("),
        ("--match", ""),
        ("--test", "test_add"),
        ("--test-was-wrong", "why"),
        ("--suite", "true", "--no-suite", "why"),
        ("--runs", "0"),
        ("--only", "../elsewhere"),
        ("--ready", "http://127.0.0.1:{port}/"),
        ("--serve", "true", "--ready", "file:///x"),
    ],
)
def test_bad_flags_are_refused(project, flags):
    answer = prove(project, *flags)
    assert answer.code == 2
    assert answer.error["next"]
