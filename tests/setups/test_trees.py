"""Set-ups that are a matter of git and the file system, whatever the language."""

from tests.setups.proving import assert_proved
from tests.support.projects import Project
from tests.support.tools import need

SOURCE = "def total(prices):\n    return sum(prices[1:])\n"
CHECK = "from lib.shop import total\n\nassert total([1, 2]) == 3\n"
COMMON = {"check.py": CHECK, ".gitignore": "__pycache__\nout\n"}
# The command writes into an ignored folder, so a run without the fix would show there if it got out.
LINE = "mkdir -p out && cat lib/*.py > out/bundle && python check.py"


def mend(project, path):
    return lambda: project.replace(path, "[1:]", "")


def test_a_fix_in_a_submodule(project, tmp_path):
    library = Project(tmp_path / "library")
    library.commit({"shop.py": SOURCE, ".gitignore": "__pycache__\n"})
    project.git("submodule", "add", str(library.root), "lib")
    project.commit(COMMON)
    assert_proved(project, LINE, mend(project, "lib/shop.py"), files=["lib/shop.py"])


def test_a_linked_worktree(project, tmp_path):
    project.commit({**COMMON, "lib/shop.py": SOURCE})
    project.git("worktree", "add", "-q", "-b", "fix", str(tmp_path / "linked"))
    linked, before = Project(tmp_path / "linked", repository=False), project.state()
    assert_proved(linked, LINE, mend(linked, "lib/shop.py"), files=["lib/shop.py"])
    assert project.state() == before


def test_a_worktree_inside_a_checkout_finds_its_node_packages(project):
    need("node")
    project.commit({".gitignore": "node_modules\n.claude\n", "shop.js": 'exports.n = require("one") + 1;'})
    project.commit({"check.js": 'require("assert").equal(require("./shop").n, 3);'})
    project.write({"node_modules/one/index.js": "module.exports = 1;"})
    project.git("worktree", "add", "-q", ".claude/worktrees/fix")
    inner = Project(project.root / ".claude/worktrees/fix", repository=False)
    inner.replace("shop.js", "+ 1", "+ 2")
    assert inner.ok("prove", "--repro", "node check.js")["verdict"] == "proved"


def test_a_partial_clone_fetches_its_base_or_says_that_it_cannot(project, tmp_path):
    project.git("config", "uploadpack.allowFilter", "true")
    project.commit({**COMMON, "lib/shop.py": SOURCE})
    project.commit({"lib/shop.py": SOURCE.replace("[1:]", "")})
    project.git("clone", "-q", "--filter=blob:none", project.root.as_uri(), str(tmp_path / "clone"))
    clone, words = (
        Project(tmp_path / "clone", repository=False),
        ("prove", "--base", "HEAD~", "--repro", LINE),
    )
    away = project.root.rename(tmp_path / "away")
    assert "partial clone" in clone.inquest(*words).out
    away.rename(project.root)
    assert clone.ok(*words)["verdict"] == "proved"


def test_a_fix_behind_a_symbolic_link(project):
    (project.root / "lib").symlink_to(project.root / "vendor")
    project.commit({**COMMON, "vendor/shop.py": SOURCE})
    assert_proved(project, LINE, mend(project, "vendor/shop.py"), files=["vendor/shop.py"])


def test_a_fix_that_repoints_a_symbolic_link(project):
    (project.root / "lib").symlink_to("old")
    project.commit({**COMMON, "old/shop.py": SOURCE, "new/shop.py": SOURCE.replace("[1:]", "")})

    def repoint():
        (project.root / "lib").unlink()
        (project.root / "lib").symlink_to("new")

    assert_proved(project, LINE, repoint, files=["lib"])


def test_a_fix_that_renames_a_file(project):
    project.commit({**COMMON, "lib/shop.py": "from lib.sums import total\n", "lib/Sümme.py": "total = sum\n"})
    assert_proved(
        project,
        LINE,
        lambda: project.git("mv", "lib/Sümme.py", "lib/sums.py"),
        files=["lib/Sümme.py", "lib/sums.py"],
    )


def test_a_fix_that_deletes_a_file(project):
    project.commit({**COMMON, "lib/shop.py": "total = sum\n", "lib/shop/__init__.py": SOURCE})
    shadow = project.root / "lib/shop/__init__.py"
    assert_proved(project, LINE, shadow.unlink, files=["lib/shop/__init__.py"])


def test_a_fix_that_changes_a_mode(project):
    check = "import subprocess\n\nassert subprocess.check_output('bin/total') == b'3\\n'\n"
    project.commit({"check.py": check, "bin/total": "#!/bin/sh\necho 3\n"})
    script = project.root / "bin/total"
    assert_proved(project, "python check.py", lambda: script.chmod(0o755), files=["bin/total"])
