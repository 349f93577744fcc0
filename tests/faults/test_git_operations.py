"""Git's everyday operations and Inquest's commands, mixed in a seeded random order."""

import random
import subprocess

import pytest

from tests.proof.samples import BUG, FIX, PLAIN, close, reproduce
from tests.support.teams import Team

STEPS = 12
THEIRS = "team/"
TEST = "def test_{0}():\n    assert {0} + 1 > {0}\n"


class Session:
    """One user with one case, and a teammate who works only in the folder `THEIRS`."""

    def __init__(self, project):
        self.project, self.edits = project, 0
        files = {"calc.py": BUG, ".gitignore": "__pycache__\n", f"{THEIRS}test_0.py": TEST.format(0)}
        self.team = Team(project, files)
        reproduce(project, *PLAIN)

    def git(self, line):
        """Git may refuse, as it does to stash nothing. No operation here ends in a conflict."""
        subprocess.run(["sh", "-c", line], cwd=self.project.root, capture_output=True)
        assert not self.project.git("ls-files", "--unmerged")

    def push(self):
        """The teammate adds a module, and replaces their test with another."""
        old, new = self.team.pushes, self.team.pushes + 1
        added = {f"{THEIRS}test_{new}.py": TEST.format(new), f"{THEIRS}module_{new}.py": f"X = {new}\n"}
        self.team.push({f"{THEIRS}test_{old}.py": None, **added})

    def pull(self):
        self.push()
        self.git("git pull --no-rebase --no-edit --autostash origin main")

    def rebase(self):
        self.push()
        self.git("git pull --rebase --autostash origin main")

    def switch(self):
        self.push()
        self.git("git switch main" if self.branch != "main" else "git fetch; git switch -C other origin/main")

    def commit(self):
        if self.branch == "main":
            self.edits += 1
            self.project.commit({f"mine_{self.edits}.txt": "mine\n"}, f"Mine {self.edits}")

    def stash(self):
        self.git("git stash -u")

    def clean(self):
        self.git("git clean -fd")

    def fix(self):
        self.project.write({"calc.py": FIX})

    def undo(self):
        restored = self.project.ok("undo", "--all", changes_files=True)["restored"]
        assert not any(path.startswith(THEIRS) for path in restored)

    def verify(self):
        self.fix()
        answer = self.project.inquest("verify", "--no-suite", "It has none")
        assert answer["verdict"] == "proved" and THEIRS not in answer.out, answer.out

    @property
    def branch(self):
        return self.project.git("branch", "--show-current")

    def check(self):
        """No commit is lost, the teammate's files are as committed, and nothing of a case can be staged."""
        subjects = self.project.git("log", "--format=%s", "main").splitlines()
        assert sum(subject.startswith("Mine") for subject in subjects) == self.edits
        assert not self.project.git("status", "--porcelain", "--", THEIRS)
        staged = self.project.git("add", "--all", "--dry-run").splitlines()
        assert not [row for row in staged if ".inquest/" in row and not row.endswith(".gitignore'")]


@pytest.mark.parametrize("seed", range(3))
def test_nothing_is_lost_exposed_or_blamed_on_the_user(project, seed):
    """Each of Inquest's commands also checks that the index, the refs and the stash are as they were."""
    session, chance = Session(project), random.Random(seed)
    moves = [session.pull, session.rebase, session.switch, session.commit, session.stash, session.clean]
    steps = [*moves, session.fix, session.undo, session.verify]
    steps += chance.choices([*moves, session.fix], k=STEPS - len(steps))
    chance.shuffle(steps)
    for step in (*steps, session.verify):
        print(step.__name__)
        step()
        session.check()
    assert THEIRS not in project.read(close(project)["lesson_path"])
    project.git("fsck", "--full")
