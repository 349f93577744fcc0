"""Git moves during a case. Other people's commits are never the fix, tampering or something to undo."""

import subprocess
import sys

import pytest

from inquest.case import events
from inquest.system.errors import Refused
from inquest.workflow import freshness
from inquest.workflow.cases import OpenCase
from inquest.workflow.start import start as open_a_case
from tests.proof.samples import BUG, FIX, PLAIN, close, start, verdict
from tests.support.projects import LAUNCH
from tests.support.teams import Team

OLD_TEST = "def test_old():\n    assert 1 + 1 == 2\n"
TRIPLE = "\n\ndef triple(a):\n    return a * 3\n"


@pytest.fixture
def team(project):
    return Team(project, {"calc.py": BUG, "test_old.py": OLD_TEST, "notes.txt": "one\ntwo\nthree\n"})


def begin(project, base=None):
    return open_a_case(project.root, events.Started("Sums are wrong", "2 + 3 is -1"), base)


def edits(case):
    """Each edited file, with what the baseline has in it."""
    baseline, snapshots = freshness.baseline_of(case), case.snapshots
    changes = snapshots.changes(baseline, snapshots.take())
    return {one.path: (snapshots.read(baseline, one.path) or b"").decode() for one in changes}


def run(project, line):
    subprocess.run(["sh", "-ec", line], cwd=project.root, check=True, capture_output=True)


@pytest.mark.parametrize(
    "line",
    [
        "git pull --rebase --autostash",
        "git stash -u; git pull; git stash pop",
        "git commit -am Fix; git pull --rebase",
        "git commit -am Fix; git pull --no-rebase --no-edit",
        "git commit -am Fix; git pull --no-rebase --no-commit",
        "git commit -am Fix; git fetch; git cherry-pick origin/main",
        "git commit -am Fix; git commit --amend -m Better; git pull --rebase",
        "GIT_REFLOG_ACTION='another tool' git commit -am Fix; git pull --rebase",
        "git fetch; git switch -m -c theirs origin/main",
        "git switch -c fix; git commit -am Fix; git switch main; git pull; git merge --no-edit fix",
        "rm -r .git/logs; git config core.logAllRefUpdates false; git commit -am Fix; git pull --rebase",
    ],
)
def test_only_the_fix_is_an_edit(project, team, line):
    case = begin(project.write({"notes.txt": "mine\ntwo\nthree\n", "draft.txt": "mine\n"}))
    team.push({"calc.py": BUG + TRIPLE, "test_old.py": None, "theirs.py": "X = 1\n"})
    run(project.write({"calc.py": FIX}), line)
    assert edits(case) == {"calc.py": BUG + TRIPLE}
    assert edits(case) == {"calc.py": BUG + TRIPLE}
    assert len(case.case.all(events.Moved)) == len(case.warnings) == 1


@pytest.mark.parametrize(
    "line", ["git commit -am Fix", "git commit -a --amend -m Both", "git reset HEAD~; git commit -am Both"]
)
def test_the_users_own_commit_moves_nothing(project, line):
    project.commit({"calc.py": "", "other.py": ""}, "First")
    project.commit({"calc.py": BUG, "other.py": "X = 1\n"}, "Second")
    case = begin(project)
    run(project.write({"calc.py": FIX}), line)
    assert (edits(case), case.warnings) == ({"calc.py": BUG}, [])


def test_a_pulled_commit_is_not_the_users_even_under_their_name(project, team):
    case = begin(project)
    team.push({"elsewhere.py": ""}, author="Tests <tests@example.invalid>")
    project.git("pull")
    assert edits(case) == {}


def test_a_pushed_fix_stays_the_fix_when_others_edit_and_rename_its_file(project, team):
    case = begin(project)
    project.commit({"calc.py": FIX}, "Fix")
    project.git("push")
    team.push({"calc.py": None, "sums.py": FIX.replace("def add(a, b)", "def add(a, b=0)")})
    project.git("pull")
    assert edits(case) == {"sums.py": BUG.replace("def add(a, b)", "def add(a, b=0)")}


def test_a_fix_that_comes_back_squashed_is_still_the_fix(project, team):
    case = begin(project)
    run(project.write({"calc.py": FIX}), "git switch -c fix; git commit -am Fix; git switch main")
    team.push({"calc.py": FIX, "theirs.py": ""})
    project.git("pull")
    assert edits(case) == {"calc.py": BUG}


def test_a_switch_away_and_back_loses_nothing(project, team):
    case = begin(project.write({"notes.txt": "mine\n"}))
    taken = case.case.baseline
    team.push({"notes.txt": "theirs\n"})
    run(project.write({"calc.py": FIX}), "git commit -am Fix; git fetch; git switch --detach origin/main")
    assert edits(case) == {}
    project.git("switch", "main")
    assert (edits(case), case.case.baseline) == ({"calc.py": BUG}, taken)


def test_work_from_before_the_case_is_no_edit_while_stashed_or_once_popped(project, team):
    case = begin(project.write({"notes.txt": "mine\n", "test_draft.py": OLD_TEST}))
    team.push({"theirs.py": ""})
    for line in ("git stash -u; git pull", "git stash pop"):
        run(project, line)
        assert edits(case) == {}


def test_a_pull_while_the_proof_runs_records_no_verdict(project, team):
    start(project)
    line = "python -B -c 'import calc; assert calc.add(2, 3) == 5'; s=$?; git pull -q; exit $s"
    project.git("config", "pull.ff", "only")
    subprocess.run([sys.executable, LAUNCH, "repro", "--", "sh", "-c", line], cwd=project.root, check=True)
    team.push({"test_old.py": None})
    project.write({"calc.py": FIX})
    said = subprocess.run(
        [sys.executable, LAUNCH, "verify"], cwd=project.root, capture_output=True, text=True
    )
    assert "Git moved while the proof ran" in said.stderr
    assert project.ok("status")["passes"] == 0


def test_a_conflict_must_be_resolved_and_the_resolution_is_the_users(project, team):
    case = begin(project)
    theirs = BUG.replace("a - b", "a - b + 0")
    team.push({"calc.py": theirs, "theirs.py": ""})
    run(project.write({"calc.py": FIX}), "git commit -am Fix; ! git pull --no-rebase")
    with pytest.raises(Refused, match=r"conflict markers are in calc\.py"):
        edits(case)
    assert freshness.unproved_edits(case) == ()
    project.write({"calc.py": FIX})
    assert edits(case) == {"calc.py": theirs}
    project.commit(message="Merge")
    assert edits(case) == {"calc.py": theirs}


def test_the_commits_after_a_base_stay_the_fix_through_a_rebase(project, team):
    project.commit({"calc.py": FIX}, "Fix")
    case = begin(project, "HEAD~")
    team.push({"calc.py": BUG + TRIPLE, "test_old.py": None})
    project.git("pull", "--rebase")
    assert edits(case) == {"calc.py": BUG + TRIPLE}


def test_files_that_a_move_leaves_as_they_are_do_not_become_edits(project, team):
    team.push({".gitignore": ".env\n", "theirs.py": ""})
    project.git("pull")
    case = begin(project.write({".env": "MODE=live\n", "run.log": ""}))
    team.push({".gitignore": "*.log\n"})
    project.git("pull")
    assert edits(case) == {}
    project.git("reset", "HEAD~2")
    assert edits(case) == {}


def test_a_case_whose_first_commit_is_pruned_says_so(project, team):
    project.commit({"mine.py": ""}, "Mine")
    case = begin(project.write({"draft.txt": ""}))
    team.push({"test_old.py": None})
    run(
        project,
        "git pull --rebase; rm .git/ORIG_HEAD; git reflog expire --expire=now --all; git gc --prune=now",
    )
    assert edits(case) == {}
    assert "is gone" in case.warnings[0]


def test_a_case_from_pull_to_lesson(project, team):
    check = "import calc\nassert calc.add(2, 3) == 5\nassert calc.double(1) == 2\n"
    team.push({"check.py": check})
    project.git("pull")
    debug_id = start(project)["debug_id"]
    project.ok("repro", "--", "python", "-B", "check.py")
    team.push({"test_old.py": None, "calc.py": BUG + TRIPLE, "check.py": check.rpartition("assert")[0]})
    project.git("pull")
    assert freshness.unproved_edits(OpenCase(project.root, debug_id)) == ()
    assert project.ok("undo", "--all")["restored"] == []
    project.commit({"calc.py": FIX + TRIPLE}, "Fix")
    answer = project.inquest("verify", "--no-suite", "None")
    assert (verdict(answer), answer["fix_files"]) == ("proved", ["calc.py"])
    assert "baseline moved" in answer["warnings"][0]

    team.push({"test_new.py": OLD_TEST})
    project.git("pull", "--rebase")
    assert freshness.unproved_edits(OpenCase(project.root, debug_id)) == ()
    assert close(project).error["code"] == "stale_proof"
    project.ok("verify", "--no-suite", "None")
    lesson = project.read(close(project)["lesson_path"])
    assert len(OpenCase(project.root, debug_id).case.all(events.Moved)) == 2
    assert "+    return a + b" in lesson
    assert not any(theirs in lesson for theirs in ("+def triple", "test_old", "test_new"))


def test_a_fix_that_was_pulled_is_not_proved(project, team):
    start(project)
    project.ok("repro", "--", *PLAIN)
    team.push({"calc.py": FIX + TRIPLE})
    project.git("pull")
    answer = project.inquest("verify")
    assert (verdict(answer), answer["fix_files"]) == ("inconclusive", [])
