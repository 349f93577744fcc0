import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from inquest.system.errors import BadInput
from inquest.system.snapshots import Snapshots
from inquest.system.snapshots.conversions import converted
from inquest.system.snapshots.repository import Repository
from tests.support.projects import Project


def store(root):
    return Snapshots(root, root / ".inquest" / "snapshots")


def changed(snapshots, revision="HEAD"):
    return [change.path for change in snapshots.changes(snapshots.of_revision(revision), snapshots.take())]


def test_a_snapshot_has_the_users_work_and_nothing_generated(project, snapshots):
    project.commit({"a.py": "1", "kept.log": "tracked", "gone": "", ".inquest/lessons/x.md": "x"})
    project.write(
        {".gitignore": "*.log\n", "a.py": "2", "né w\n.txt": "", "x.log": "", "node_modules/m.js": ""}
    )
    project.write({"__pycache__/a.pyc": "", "env/pyvenv.cfg": "", "env/lib/x.py": ""})
    (project.root / "gone").unlink()
    before = project.state()
    tree = snapshots.take()
    assert set(snapshots.paths(tree)) == {".gitignore", "a.py", "kept.log", "né w\n.txt"}
    assert (snapshots.read(tree, "a.py"), snapshots.read(tree, "gone")) == (b"2", None)
    assert set(changed(snapshots)) == {".gitignore", "a.py", "gone", "né w\n.txt"}
    assert project.state() == before


def test_modes_links_and_changes_of_kind(project, snapshots):
    project.commit({"run": "x", "file": "x", "folder/a": "x", "linked/a": "x"})
    old = snapshots.take()
    (project.root / "run").chmod(0o755)
    (project.root / "file").unlink()
    shutil.rmtree(project.root / "folder")
    shutil.rmtree(project.root / "linked")
    project.write({"file/a": "y", "folder": "y"})
    (project.root / "linked").symlink_to("file")
    os.mkfifo(project.root / "pipe")
    new = snapshots.take()
    modes = {path: entry.mode for path, entry in snapshots.objects.entries(new).items()}
    assert modes == {"run": "100755", "file/a": "100644", "folder": "100644", "linked": "120000"}
    assert snapshots.compose(new, old, [change.path for change in snapshots.changes(old, new)]) == old


def test_edits_of_the_same_size_in_the_same_second_are_seen(project, snapshots):
    project.commit({"a": "0"})
    for digit in "123456":
        project.write({"a": digit})
        assert snapshots.read(snapshots.take(), "a") == digit.encode()


def test_an_edit_as_new_as_the_index_survives_a_rewrite_of_the_index(project, snapshots):
    def save(text):
        project.write({"a": text})
        os.utime(project.root / "a", (1e9, 1e9))

    save("0")
    project.commit({"gone": ""})
    save("1")
    (project.root / "gone").unlink()
    os.utime(project.root / ".git/index", (1e9, 1e9))
    assert snapshots.read(snapshots.take(), "a") == b"1"


@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree", "--split-index"])
def test_the_users_index_cannot_hide_an_edit(project, snapshots, flag):
    project.commit({"a": "0"})
    project.git("update-index", flag, "a")
    project.write({"a": "edited"})
    assert changed(snapshots) == ["a"]


def test_a_merge_conflict_is_taken_as_it_is_on_disk(project, snapshots):
    project.commit({"a": "0\n"})
    project.git("checkout", "-qb", "other")
    project.commit({"a": "1\n"})
    project.git("checkout", "-q", "main")
    project.commit({"a": "2\n"})
    subprocess.run(["git", "merge", "other"], cwd=project.root, capture_output=True)
    assert b"<<<<<<<" in snapshots.read(snapshots.take(), "a")


@pytest.mark.parametrize(
    ("settings", "attributes", "on_disk"),
    [
        ({"core.autocrlf": "true"}, "", b"one\r\ntwo\r\n"),
        ({"core.autocrlf": "true"}, "", b"one\ntwo\n"),
        ({"core.autocrlf": "input"}, "", b"one\r\ntwo\r\n"),
        ({}, "* text=auto", b"one\r\ntwo\r\n"),
        ({}, "*.txt eol=crlf", b"one\r\ntwo\r\n"),
        (
            {"filter.up.clean": "tr a-z A-Z", "filter.up.smudge": "tr A-Z a-z"},
            "*.txt filter=up",
            b"one\ntwo\n",
        ),
    ],
)
def test_bytes_are_those_on_disk_whatever_git_converts(project, snapshots, settings, attributes, on_disk):
    for name, value in settings.items():
        project.git("config", name, value)
    project.write({".gitattributes": attributes, "a.txt": on_disk})
    os.utime(project.root / "a.txt", (1e9, 1e9))
    project.commit()
    assert snapshots.read(snapshots.take(), "a.txt") == on_disk
    assert changed(snapshots) == []
    project.write({"a.txt": on_disk.replace(b"two", b"three")})
    assert snapshots.read(snapshots.of_revision("HEAD"), "a.txt") == on_disk


def test_no_commit_and_no_repository(project, snapshots, tmp_path):
    project.write({"a": "1"})
    assert changed(snapshots) == changed(snapshots, "") == ["a"]
    bare = Project(tmp_path / "bare", repository=False)
    bare.write({"a": "1", "target/x": "", "venv/pyvenv.cfg": "", "venv/x": "", "src/build/b.py": ""})
    assert changed(store(bare.root)) == ["a", "src/build/b.py"]
    with pytest.raises(BadInput, match="names no commit"):
        snapshots.of_revision("nowhere")


def test_submodules_and_nested_repositories_are_plain_files(project, snapshots, tmp_path):
    library = Project(tmp_path / "library")
    library.commit({"lib.py": "old", ".gitignore": "*.o"})
    project.git("submodule", "add", "-q", str(library.root), "vendor/lib")
    first = project.commit()
    assert changed(snapshots) == []
    inner = Project(project.root / "vendor/lib", repository=False)
    inner.commit({"lib.py": "new", "x.o": ""})
    project.commit()
    Project(project.root / "nested").write({"n.py": ""})
    project.git("worktree", "add", "-q", "trees/other")
    assert changed(snapshots, first) == ["nested/n.py", "vendor/lib/lib.py"]
    assert snapshots.read(snapshots.of_revision(first), "vendor/lib/lib.py") == b"old"


@pytest.mark.parametrize("kind", ["worktree", "shallow", "sparse", "sha256"])
def test_other_kinds_of_checkout(project, tmp_path, kind):
    project.commit({"a": "0", "far/b": "0"})
    project.commit({"a": "1"})
    other = Project(tmp_path / "o:th er", repository=False)
    if kind == "worktree":
        project.git("worktree", "add", "-q", "--detach", str(other.root))
    elif kind == "sha256":
        other.git("init", "-q", "--object-format=sha256")
        other.commit({"a": "1"})
    else:
        other.git("clone", "-q", "--depth=1" if kind == "shallow" else "--sparse", project.root.as_uri(), ".")
    snapshots = store(other.root)
    assert changed(snapshots) == []
    other.write({"a": "2"})
    assert changed(snapshots) == ["a"]


def test_a_snapshot_outlives_a_move_and_the_users_history(project, snapshots, tmp_path):
    project.commit({"a": "first", "b": "same"})
    first = snapshots.take()
    project.commit({"a": "second"})
    second = snapshots.take()
    moved = project.root.rename(tmp_path / "moved")
    shutil.rmtree(moved / ".git")
    Project(moved)
    after = store(moved)
    assert [after.read(tree, name) for tree in (first, second) for name in "ab"] == [
        *(b"first", b"same", b"second", b"same")
    ]
    assert after.take() == second


def test_callers_at_once_and_the_remains_of_a_kill(project, snapshots):
    project.write({f"f{number}": str(number) for number in range(30)})
    with ThreadPoolExecutor(4) as pool:
        (tree,) = set(pool.map(lambda _: store(project.root).take(), range(4)))
    (snapshots.home / "index.lock").touch()
    (snapshots.home / "index").write_bytes(b"torn")
    assert snapshots.take() == tree


def test_a_patch_applies(project, snapshots):
    project.commit({"a*": "1\n", "ab": "1\n", "bin": b"\0\1", "gone": "x"})
    old = snapshots.take()
    new = snapshots.overlay(old, {"a*": b"2\r\n", "ab": b"2", "bin": b"\0\2", "gone": None, "d/é": b"new"})
    assert b"ab" not in snapshots.patch(old, new, ["a*"]).splitlines()[0]
    assert snapshots.patch(old, new, []) == b""
    subprocess.run(["git", "apply"], cwd=project.root, input=snapshots.patch(old, new), check=True)
    assert snapshots.take() == new


def test_keep_only_drops_the_rest(project, snapshots):
    trees = [project.write({"a": text}) and snapshots.take() for text in ("one", "two")]
    snapshots.keep_only([trees[0], "0" * 40])
    assert [snapshots.has(tree) for tree in trees] == [True, False]
    assert snapshots.read(trees[0], "a") == b"one"
    snapshots.keep_only([])
    assert not snapshots.has(trees[0])
    assert snapshots.read(snapshots.take(), "a") == b"two"


def test_another_version_of_a_text_file_is_not_taken_for_a_converted_one(project, snapshots):
    old = project.commit({".gitattributes": "* text=auto\n", "edited": "1\n", "gone": "1\n", "dos": "1\n"})
    project.write({"edited": "1\n2\n", "dos": "1\r\n"})
    (project.root / "gone").unlink()
    entries = snapshots.objects.entries(old)
    assert converted(Repository.at(project.root), snapshots.objects, entries) == {"dos"}
