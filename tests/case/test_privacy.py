"""What is private stays out of git, out of lessons, and inside the project."""

import os
import shutil
from pathlib import Path

import pytest

from inquest.system import git
from inquest.system.places import root_path
from tests.support.bugs import BUGGY, CLOSE, fix, reproduce, start
from tests.support.projects import Project

SECRET = "Zk3vQ9xLm2Tb7RwYc5Hn8JdP"
OLD_RULES = (
    "# Cases are private to this checkout. Settings and lessons are for the team.\n"
    "/*\n!/.gitignore\n!/config.toml\n!/lessons/\n/lessons/.*\n"
)


def stageable(project):
    """The store's files that `git add -A` would take, less locks, which are empty."""
    names = project.git("ls-files", "--others", "--exclude-standard", ".inquest").split()
    return [name for name in names if not name.endswith("lock")]


def as_the_first_release_left_it(project):
    store = project.root / ".inquest"
    for path in list(store.rglob(".gitignore")):
        path.unlink()
    for folder in filter(Path.is_dir, store.iterdir()):
        folder.chmod(0o755)
    (store / ".gitignore").write_text(OLD_RULES)


@pytest.fixture
def with_case(project):
    project.commit({"cart.py": BUGGY, ".gitignore": "__pycache__/\n"})
    reproduce(project, start(project))
    return project


def test_the_store_stays_ignored_whatever_happens_to_its_gitignore(with_case):
    project = with_case
    project.ok("step", "--hypothesis", "x", "--action", "y", "--friction-note", "slow")
    project.write({"notes.txt": "x"}).git("stash", "-u")
    assert project.git("status", "--porcelain") == ""
    project.write({".inquest/.gitignore": "!*\n"})
    assert stageable(project) == [".inquest/.gitignore"]
    project.git("clean", "-fd")
    assert stageable(project) == []
    fix(project)
    assert project.ok("verify")["verdict"] == "proved"


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes")
def test_a_store_from_the_first_release_becomes_private_on_first_use(with_case):
    as_the_first_release_left_it(with_case)
    with_case.ok("list")
    assert with_case.git("status", "--porcelain") == ""
    (with_case.root / ".inquest/.gitignore").unlink()
    assert stageable(with_case) == []
    assert {
        path.stat().st_mode & 0o777 for path in (with_case.root / ".inquest").iterdir() if path.is_dir()
    } == {0o700}


def test_a_gitignore_that_is_stashed_or_committed_is_left_to_git(with_case):
    as_the_first_release_left_it(with_case)
    with_case.git("stash", "-u")
    with_case.ok("status")
    assert stageable(with_case) == []
    with_case.git("stash", "pop")
    with_case.commit()
    with_case.ok("status")
    assert with_case.read(".inquest/.gitignore") == OLD_RULES


def test_a_clone_that_has_only_lessons_keeps_what_it_adds_private(project):
    project.commit({".inquest/lessons/a.md": '---\ntitle: "Cart total is short"\n---\n'})
    assert project.ok("lessons", "search", "cart total is short")["lessons"]
    assert project.git("status", "--porcelain") == ""


def test_a_secret_that_the_program_prints_reaches_no_record(project):
    other = SECRET[::-1]
    check = (
        "import os, cart\nassert cart.total([1]), (open('api/.env').read()[4:], os.environ['API_TOKEN'])\n"
    )
    project.commit({"cart.py": BUGGY, "check.py": check, ".gitignore": ".env\n", "api/a.txt": ""})
    project.write({"api/.env": f"PAY={SECRET}\n"})
    start(project, symptom=f"It refuses {SECRET}")
    said = project.ok("repro", "--", "env", f"API_TOKEN={other}", "python", "check.py").out
    fix(project)
    said += project.ok("verify").out + project.ok(*CLOSE).out + project.ok("lessons", "check").out
    files = [*project.root.glob(".inquest/lessons/*"), *project.root.glob(".inquest/cases/**/*")]
    said += "".join(path.read_text(errors="replace") for path in files if path.is_file())
    assert "[masked]" in said
    assert SECRET not in said
    assert other not in said
    assert '"status": "fixed"' in said


def test_no_text_of_an_encrypted_file_enters_a_lesson(project):
    project.git("config", "filter.crypt.clean", "tr a-z n-za-m")
    project.git("config", "filter.crypt.smudge", "tr a-z n-za-m")
    check = "import cart\nline = open('my vault.txt').read().split(': ')[1]\n"
    check += "assert cart.total([1]) and 'new' in line, line\n"
    files = {".gitattributes": "*vault* filter=crypt\n", "my vault.txt": "bank: old orchard gate\n"}
    project.commit({**files, "cart.py": BUGGY, "check.py": check})
    start(project)
    project.ok("repro", "--", "python", "check.py")
    fix(project)
    project.write({"my vault.txt": "bank: new orchard gate\n"})
    project.ok("verify")
    closed = project.ok("close", "--root-cause-file", "my vault.txt", "--root-cause-line", 1, "--fix", SECRET)
    lesson = Path(closed["lesson_path"]).read_text()
    assert "+    return sum(prices)" in lesson
    assert "orchard" not in lesson
    assert SECRET not in lesson


@pytest.mark.parametrize("marker", [".git", ".inquest"])
def test_the_search_for_a_project_stops_below_the_home_folder(tmp_path, monkeypatch, marker):
    home = tmp_path / "home"
    for folder in (
        tmp_path / marker,
        home / marker,
        home / "script",
        home / "app" / marker,
        home / "app/src",
    ):
        folder.mkdir(parents=True)
    (tmp_path / "link").symlink_to(home)
    monkeypatch.setenv("HOME", str(tmp_path / "link"))
    found = {name: Path(root_path(str(home / name))) for name in ("script", "app/src", ".")}
    assert found == {"script": home / "script", "app/src": home / "app", ".": home}
    shutil.rmtree(home / marker)
    assert root_path(str(home)) == str(home)


def test_a_case_below_a_repository_of_dotfiles_sees_nothing_of_it(tmp_path, monkeypatch):
    home = Project(tmp_path / "home")
    home.commit({".profile": ""})
    monkeypatch.setenv("HOME", str(home.root))
    script = Project(home.root / "script", repository=False)
    reproduce(script, start(script))
    fix(script)
    home.write({"thesis.txt": "Chapter one"})
    assert script.ok("verify")["fix_files"] == ["cart.py"]
    assert script.ok("undo", "--all", changes_files=True)["restored"] == ["cart.py"]
    assert git.head(script.root) is None
    assert not (home.root / ".inquest").exists()
