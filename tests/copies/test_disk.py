"""What copies and snapshots take on disk, and when they give it back."""

import io
import os
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

from inquest.execution.copies import discard_copy, disk, ignored, mirror, open_copy
from inquest.readers.traces import excerpts
from inquest.system.errors import BadInput
from inquest.system.snapshots import Snapshots, survey
from tests.proof.samples import BUG, FIX, PLAIN_LINE, reproduce

MB = 2**20


def copies():
    return [path for path in Path(tempfile.gettempdir()).glob("inquest-copies*/*") if path.is_dir()]


def fill(snapshots, keep="case"):
    with open_copy(snapshots, keep=keep) as copy:
        copy.show(snapshots.take())
    return copy.root


def test_the_least_recently_used_copies_go_at_the_cap(project, snapshots, monkeypatch):
    project.commit({".gitignore": "data", "data/rows": os.urandom(MB)})
    monkeypatch.setenv("INQUEST_KEEP_GB", f"{3 / 1024:f}")
    roots = {name: fill(snapshots, name) for name in ("a", "b", "a", "c")}
    assert {name for name, root in roots.items() if root.exists()} == {"a", "c"}
    monkeypatch.setenv("INQUEST_KEEP_GB", "0")
    fill(snapshots)
    assert copies() == []


def test_a_copy_goes_when_its_case_does(project, snapshots):
    project.commit({"a": "a"})
    project.write({".inquest/open/lost": "", ".inquest/open/open": ""})
    lost, still_open = fill(snapshots, "lost"), fill(snapshots, "open")
    (project.root / ".inquest/open/lost").unlink()
    assert len(project.ok("clean")["removed"]) == 1
    assert (lost.exists(), still_open.exists()) == (False, True)


def test_discarding_does_not_wait_for_the_deletion(project, snapshots, tmp_path, monkeypatch):
    project.commit({"a": "a"})
    root = fill(snapshots)
    os.mkfifo(gate := tmp_path / "gate")
    (tmp_path / "rm").write_text(f'#!/bin/sh\nread line < "{gate}"\nexec /bin/rm "$@"\n')
    (tmp_path / "rm").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    discard_copy(project.root, "case")
    assert not root.exists() and len(copies()) == 1
    gate.write_text("\n")
    deadline = time.monotonic() + 120
    while copies():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.mark.parametrize(("ignore", "named"), [("data", "INQUEST_SHARE=data"), ("", "TMPDIR")])
def test_a_copy_that_does_not_fit_is_removed(project, snapshots, small_disk, monkeypatch, ignore, named):
    project.commit({".gitignore": ignore, "data/rows": os.urandom(3 * MB)})
    monkeypatch.setattr(tempfile, "tempdir", str(small_disk.root))
    with pytest.raises(BadInput) as refusal:
        fill(snapshots)
    assert refusal.value.code == "no_room"
    assert str(small_disk.root) in refusal.value.message and named in refusal.value.next
    assert copies() == []


def test_an_untracked_file_is_stored_once(project, snapshots):
    project.commit({"a": "a"})
    project.write({"dump": os.urandom(MB)})
    for _ in range(2):
        snapshots.take()
        snapshots.of_revision("HEAD")
    assert MB <= disk.size_of(str(snapshots.home)) < 1.5 * MB


def test_a_large_sparse_file_is_not_stored_and_stays_sparse_in_a_copy(project, snapshots):
    project.commit({"a": "a"})
    with (project.root / "image").open("wb") as file:
        for at in (0, 100 * MB):
            file.seek(at)
            file.write(b"data")
        file.truncate(200 * MB)
    copied = fill(snapshots) / "image"
    assert snapshots.paths(snapshots.take()) == ("a",)
    assert copied.stat().st_size == 200 * MB and disk.allocated(copied.stat()) < MB
    with copied.open("rb") as file:
        assert [os.pread(file.fileno(), 5, at) for at in (0, 100 * MB)] == [b"data\0"] * 2


def test_a_large_file_that_is_stored_already_does_not_seem_deleted(project, snapshots, monkeypatch):
    project.write({"dump": "x" * 20})
    os.utime(project.root / "dump", (1, 1))
    before = snapshots.take()
    monkeypatch.setattr(survey, "LARGEST_UNTRACKED", 10)
    assert snapshots.take() == before


def test_a_large_ignored_folder_is_named_before_it_is_copied(project):
    project.commit({"calc.py": BUG, ".gitignore": "my data"})
    (project.root / "my data").mkdir()
    (project.root / "my data/0").write_bytes(bytes(MB))
    for number in range(1, ignored.LARGE // MB):
        os.link(project.root / "my data/0", project.root / f"my data/{number}")
    assert "INQUEST_SHARE='my data'" in reproduce(project, changes_files=True)["warnings"][0]
    assert copies() == []
    project.write({"calc.py": FIX})
    shared = project.ok("prove", "--repro", PLAIN_LINE, env={"INQUEST_SHARE": "my data"}, changes_files=True)
    assert not any("INQUEST_SHARE" in warning for warning in shared.json.get("warnings", ()))


@pytest.mark.parametrize(
    ("module", "limit", "ignore"),
    [
        (survey, "MOST_UNTRACKED_FILES", ""),
        (survey, "MOST_UNTRACKED_BYTES", ""),
        (survey, "DEEPEST", ""),
        (mirror, "DEEPEST", "runaway"),
        (mirror, "MOST_COPIED", "runaway"),
    ],
)
def test_a_project_past_a_limit_is_refused_by_name(project, snapshots, monkeypatch, module, limit, ignore):
    project.commit({".gitignore": ignore})
    project.write({f"runaway/a/b/c/{name}": "text" for name in "xyz"})
    monkeypatch.setattr(module, limit, 2)
    monkeypatch.setattr(disk, "_clone", lambda source, target: False)
    with pytest.raises(BadInput, match="runaway"):
        fill(snapshots)
    assert copies() == []


def test_a_run_that_nests_folders_past_the_longest_path_is_cleaned_up(project, tmp_path):
    project.commit({"a": "a"})
    snapshots = Snapshots(project.root, tmp_path / "home")
    with open_copy(snapshots) as copy:
        copy.show(snapshots.take())
        subprocess.run(["mkdir", "-p", "folder/" * 1200], cwd=copy.root, check=True)
        copy.show(snapshots.take())
        assert sorted(os.listdir(copy.root)) == [".git", "a"]


def test_a_log_past_the_limit_is_refused(project, monkeypatch):
    with (project.root / "huge.log").open("wb") as file:
        file.truncate(excerpts.LARGEST + 1)
    assert project.inquest("diagnose", "huge.log", changes_files=True).error["code"] == "too_large"
    monkeypatch.setattr(excerpts, "LARGEST", 2 * MB)
    with pytest.raises(BadInput, match="limit of 2 MB"):
        excerpts.read_excerpt(io.BytesIO(b"x" * 3 * MB))
