import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from inquest.execution.copies import discard_copy, open_copy
from inquest.system.commands import Command
from inquest.system.snapshots import Snapshots
from tests.copies.checks import fingerprint, run_in
from tests.support.projects import Project
from tests.support.shared import REPOSITORY


def files(copy):
    found = (path for path in copy.root.rglob("*") if path.is_file() and ".git" not in path.parts)
    return {path.relative_to(copy.root).as_posix(): path.read_text() for path in found}


def test_show_gives_the_tree_and_the_ignored_files_whatever_a_run_did(project, snapshots):
    project.commit({".gitignore": ".env\nout/", "a": "old", "d/b": "b", "same": "s", "gone/x": "x"})
    old = snapshots.take()
    shutil.rmtree(project.root / "gone")
    project.write({"a": "new", "added/c": "c", ".env": "K=1", "out/o": "o"})
    (project.root / "empty").mkdir()
    new = snapshots.take()
    before = fingerprint(project.root)
    common = {".gitignore": ".env\nout/", "d/b": "b", "same": "s", ".env": "K=1", "out/o": "o"}
    with open_copy(snapshots) as copy:
        copy.show(new)
        assert files(copy) == {**common, "a": "new", "added/c": "c"}
        untouched = (copy.root / "same").stat()
        run_in(copy, project, f"echo x > junk; echo K=2 > .env; rm -r out/* d; ln -s {project.root}/../x d")
        copy.show(old)
        assert files(copy) == {**common, "a": "old", "gone/x": "x"}
        assert (copy.root / "empty").is_dir() and not (copy.root / "added").exists()
        assert (copy.root / "same").stat().st_ctime_ns == untouched.st_ctime_ns
        (copy.root / "a").write_text("OLD")
        copy.show(old)
        assert files(copy)["a"] == "old"
        assert copy.root.name == project.root.name and not copy.root.is_relative_to(project.root)
    assert not copy.root.exists()
    assert fingerprint(project.root) == before


def test_a_tree_overrules_what_is_ignored_today(project, snapshots):
    project.commit({"dist/a": "tracked", "thing": "file"})
    old = snapshots.take()
    project.git("rm", "-rq", "dist", "thing")
    project.commit({".gitignore": "dist\nthing", "dist/a": "built", "dist/b": "b", "thing/x": "x"})
    with open_copy(snapshots) as copy:
        for _ in range(2):
            copy.show(old)
            assert files(copy) == {"dist/a": "tracked", "dist/b": "b", "thing": "file"}
            copy.show(snapshots.take())
            assert (files(copy)["dist/a"], files(copy)["thing/x"]) == ("built", "x")


def test_a_kept_copy_follows_both_sides(project, snapshots):
    project.commit({"a": "a"})
    project.write({f"node_modules/{name}": "1" for name in ("edited", "spoiled", "removed", "same")})
    with open_copy(snapshots, keep="case") as first:
        first.show(snapshots.take())
        run_in(first, project, "printf 9 > node_modules/spoiled; touch node_modules/junk")
        with open_copy(snapshots, keep="case") as meanwhile:
            assert meanwhile.root != first.root
    was = (project.root / "node_modules/edited").stat()
    project.write({"node_modules/edited": "2", "node_modules/added": "3"})
    os.utime(project.root / "node_modules/edited", ns=(was.st_atime_ns, was.st_mtime_ns))
    (project.root / "node_modules/removed").unlink()
    untouched = [(first.root / name).stat().st_ctime_ns for name in ("a", "node_modules/same")]
    with open_copy(snapshots, keep="case") as second:
        second.show(snapshots.take())
        held = {name.removeprefix("node_modules/"): text for name, text in files(second).items()}
        assert held == {"a": "a", "edited": "2", "spoiled": "1", "same": "1", "added": "3"}
        assert [(second.root / name).stat().st_ctime_ns for name in ("a", "node_modules/same")] == untouched
    discard_copy(project.root, "case")
    assert not second.root.exists()


HOLDER = """
import sys, pathlib
from inquest.execution.copies import open_copy
from inquest.system.snapshots import Snapshots
root = pathlib.Path(sys.argv[1])
with open_copy(Snapshots(root, root / ".inquest/snapshots"), keep=sys.argv[2]) as copy:
    print(copy.root, flush=True)
    sys.stdin.read()
"""


@pytest.mark.parametrize("keep", ["", "case"])
def test_a_copy_is_swept_once_its_owner_is_killed(project, snapshots, keep):
    words = [sys.executable, "-c", HOLDER, project.root, keep]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(words, cwd=REPOSITORY / "scripts", text=True, **pipes) as owner:
        root = Path(owner.stdout.readline().strip())
        with open_copy(snapshots):
            assert root.is_dir()
        owner.send_signal(signal.SIGKILL)
    with open_copy(snapshots):
        assert not root.exists()


def test_kept_copies_are_swept_when_old_or_orphaned(project, snapshots, tmp_path):
    other = Project(tmp_path / "other")
    with open_copy(Snapshots(other.root, tmp_path / "home"), keep="x") as orphan:
        shutil.rmtree(other.root)
    with open_copy(snapshots, keep="old") as old, open_copy(snapshots, keep="recent") as recent:
        pass
    os.utime(old.root.parents[1] / "resting", (0, 0))
    with open_copy(snapshots):
        assert [copy.root.exists() for copy in (orphan, old, recent)] == [False, False, True]


def test_only_the_scratch_folders_of_the_store_are_there(project, snapshots):
    scratch = ".inquest/cases/one/scratch/repro.sh"
    project.commit({"a": "a"})
    project.write({scratch: "1", ".inquest/cases/one/journal.jsonl": "{}"})
    with open_copy(snapshots) as copy:
        copy.show(snapshots.take())
        project.write({scratch: f"cat {project.root}/a"})
        copy.show(snapshots.take())
        assert files(copy) == {"a": "a", scratch: f"cat {copy.root}/a"}


def test_links_lead_to_the_copy_or_to_the_same_place_outside(project, snapshots, tmp_path):
    (tmp_path / "beside").write_text("beside ")
    project.write({".gitignore": "ignored*", "a": "old "})
    for prefix in ("tracked", "ignored"):
        for name, target in {
            "1": "a",
            "2": project.root / "a",
            "3": "../beside",
            "4": "../project/a",
        }.items():
            (project.root / f"{prefix}{name}").symlink_to(target)
    old = snapshots.take()
    project.write({"a": "new "})
    with open_copy(snapshots) as copy:
        for _ in range(2):
            copy.show(old)
            assert (
                run_in(copy, project, "cat tracked? ignored? ../beside")
                == "old old beside old " * 2 + "beside "
            )


@pytest.mark.parametrize("pattern", ["dist", "dist/"])
def test_a_linked_output_folder_is_not_written_through(project, snapshots, tmp_path, pattern):
    elsewhere = Project(tmp_path / "far" / "built", repository=False).write({"x": "theirs"})
    project.commit({".gitignore": pattern})
    (project.root / "dist").symlink_to(elsewhere.root)
    with open_copy(snapshots) as copy:
        copy.show(snapshots.take())
        assert run_in(copy, project, "cat dist/x; rm -rf dist/*") == "theirs"
    assert elsewhere.read("x") == "theirs"


def test_a_workspace_one_level_up_is_not_written_through(project, snapshots, tmp_path):
    above = Project(tmp_path, repository=False).write({"Cargo.toml": "[workspace]", "target/x": "theirs"})
    with open_copy(snapshots) as copy:
        copy.show(snapshots.take())
        assert run_in(copy, project, "cat ../target/x; echo > ../target/x") == "theirs"
    assert above.read("target/x") == "theirs"


def test_a_database_url_and_a_default_value_lead_to_the_copy(project, snapshots):
    settings = "DB=sqlite:///{0}/a.db\nROOT=${{ROOT:-{0}}}\nPAGE=https://host{1}"
    project.commit({".gitignore": ".env", ".env": settings.format(project.root, project.root)})
    with open_copy(snapshots) as copy:
        copy.show(snapshots.take())
        assert files(copy)[".env"] == settings.format(copy.root, project.root)


def test_a_folder_can_be_shared_on_request(project, snapshots, monkeypatch):
    project.commit({".gitignore": "data", "data/large/x": "x", "data/small": "s"})
    monkeypatch.setenv("INQUEST_SHARE", "data/large")
    with open_copy(snapshots) as copy:
        copy.show(snapshots.take())
        assert (copy.root / "data/large/x").samefile(project.root / "data/large/x")
        assert not (copy.root / "data/small").samefile(project.root / "data/small")
    assert project.read("data/large/x") == "x"


def test_every_spelling_of_the_project_leads_to_the_copy(tmp_path, monkeypatch):
    project = Project(tmp_path / "mon projét")
    project.commit({"sub/a": "old"})
    Project(tmp_path / "mon projét-2", repository=False).write({"a": "other"})
    (tmp_path / "alias").symlink_to(project.root)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("DATA", f"{project.root}/sub")
    snapshots = Snapshots(project.root, tmp_path / "home")
    old = snapshots.take()
    project.write({"sub/a": "new"})
    escaped = str(project.root).replace(" ", "\\ ")
    with open_copy(snapshots) as copy:
        copy.show(old)
        for path in (f"'{project.root}'/sub", f"{escaped}/sub", f"{tmp_path}/alias/sub", '"$DATA"'):
            assert run_in(copy, project, f"cat {path}/a") == "old"
        assert run_in(copy, project, 'cat ~/mon\\ projét/sub/a "$HOME/mon projét/sub/a"') == "oldold"
        assert run_in(copy, project, f"cat '{project.root}-2/a'") == "other"
        words = ("cc", f"-I{project.root}", f"--in={project.root}/a", f"/mnt{project.root}")
        assert copy.translate(Command(words, tmp_path / "alias" / "sub")) == Command(
            ("cc", f"-I{copy.root}", f"--in={copy.root}/a", words[3]), copy.root / "sub"
        )
        said = f'File "{copy.root}/a", at {copy.root.as_uri()}/a:1'
        assert copy.restore(said) == f'File "{project.root}/a", at {project.root.as_uri()}/a:1'


@pytest.mark.parametrize("linked", [False, True])
def test_git_works_there_and_cannot_reach_the_users_repository(project, tmp_path, linked):
    first = project.commit({"a": "1"})
    project.git("tag", "-am", "One", "v1")
    project.commit({"a": "2"})
    user = project
    if linked:
        project.git("worktree", "add", "-q", str(tmp_path / "linked"))
        user = Project(tmp_path / "linked", repository=False)
    snapshots = Snapshots(user.root, tmp_path / "home")
    tree = snapshots.take()
    before = fingerprint(project.root)
    with open_copy(snapshots) as copy:
        copy.show(tree)
        assert run_in(copy, user, "git describe --dirty") == user.git("describe") + "\n"
        assert run_in(copy, user, "git rev-parse --show-toplevel") == f"{copy.root}\n"
        run_in(
            copy,
            user,
            "echo 3 > a; git commit -qam x; git tag -d v1; git config a.b c; git gc -q --prune=now",
        )
    with open_copy(snapshots) as copy:
        copy.show(snapshots.of_revision(first), commit=first)
        assert run_in(copy, user, "git describe --dirty") == "v1\n"
    assert fingerprint(project.root) == before


def test_a_submodule_is_reverted_and_has_a_repository_of_its_own(project, snapshots, tmp_path):
    library = Project(tmp_path / "library")
    commit = library.commit({"lib": "old", ".gitignore": "*.o"})
    project.git("submodule", "add", "-q", str(library.root), "vendor")
    project.commit()
    project.write({"vendor/lib": "new", "vendor/x.o": "built"})
    old = snapshots.of_revision("HEAD")
    before = fingerprint(project.root)
    with open_copy(snapshots) as copy:
        copy.show(old)
        line = "cd vendor; cat lib x.o; git rev-parse HEAD; git tag x; echo > x.o"
        assert run_in(copy, project, line) == f"oldbuilt{commit}\n"
    assert fingerprint(project.root) == before


@pytest.mark.parametrize("with_find", [True, False])
@pytest.mark.parametrize(
    "damage",
    [
        "mv blue x; mv green blue; mv x green",
        "mv blue x; ln -s x blue",
        "rm -r blue; ln -s PROJECT/green blue",
        "rm blue/deep/f; mkdir blue/deep/f",
        "cp -p blue/deep/f was; printf BLUE > blue/deep/f; touch -r was blue/deep/f",
        "chmod +x green/deep/f; chmod 500 blue/deep; mkdir -p green/deep/junk/more",
        'rm -rf "$PWD"',
    ],
)
def test_any_damage_is_undone(project, snapshots, monkeypatch, tmp_path, damage, with_find):
    project.commit({"blue/deep/f": "blue", "green/deep/f": "green"})
    if not with_find:
        Project(tmp_path / "bin", repository=False).write({"find": "#!/bin/sh\nexit 1"})
        (tmp_path / "bin/find").chmod(0o755)
        monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}:{os.environ['PATH']}")
    tree, theirs = snapshots.take(), fingerprint(project.root)
    with open_copy(snapshots) as copy:
        copy.show(tree)
        ours = fingerprint(copy.root)
        subprocess.run(["sh", "-c", damage.replace("PROJECT", str(project.root))], cwd=copy.root, check=True)
        copy.show(tree)
        assert fingerprint(copy.root) == ours
    assert fingerprint(project.root) == theirs


def test_a_file_made_after_the_snapshot_is_not_taken_for_an_ignored_one(project, snapshots):
    project.commit({"a": "a"})
    tree = snapshots.take()
    project.write({"later": "not in the tree"})
    with open_copy(snapshots) as copy:
        copy.show(tree)
        assert files(copy) == {"a": "a"}
