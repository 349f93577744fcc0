import json
import os
import resource
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.support import tools
from tests.support.bugs import ASSERTED, CLOSE, fix, reproduce, start
from tests.support.kills import kill_many
from tests.support.projects import LAUNCH, Project

STEP = ("step", "--hypothesis", "x", "--action", "y")


def journal_of(started):
    return Path(started["state_path"]).with_name("journal.jsonl")


def stored(project):
    return {path: path.read_bytes() for path in (project.root / ".inquest").rglob("*") if path.is_file()}


def test_a_kill_at_any_moment_loses_nothing_that_was_acknowledged(project):
    assert kill_many(project, kills=12, seed=1)[0] >= 12


def test_sixteen_writers_at_once_each_get_their_own_number(project):
    start(project)
    with ThreadPoolExecutor(16) as pool:
        steps = list(pool.map(lambda _: project.ok(*STEP)["step_index"], range(16)))
        names = set(
            pool.map(lambda n: project.ok("hypothesis", "add", f"cause {n}")["hypothesis_id"], range(16))
        )
        slugs = set(pool.map(lambda _: start(project)["slug"], range(16)))
    assert sorted(steps) == list(range(1, 17))
    assert len(names) == len(slugs) == 16


def test_a_torn_line_is_dropped_and_unknown_and_damaged_ones_are_kept(project):
    journal = journal_of(start(project))
    unknown = '{"format_version": 1, "at": "2026-01-01T00:00:00Z", "kind": "Dreamt", "data": {}}\n'
    journal.write_text(journal.read_text() + unknown + 'garbage\n{"format_version": 1, "at": "20')
    for view in ("debug.md", "state.json"):
        journal.with_name(view).unlink()
    assert len(project.ok("status")["warnings"]) == 2
    assert journal.with_name("debug.md").exists()
    assert project.ok(*STEP)["step_index"] == 1
    assert unknown + "garbage\n" in journal.read_text()
    assert len(project.ok("status")["warnings"]) == 1


def test_a_case_that_cannot_be_read_is_named_and_the_others_work(project):
    journal_of(start(project)).write_text("garbage\n")
    assert project.inquest(*STEP).error["code"] == "damaged_journal"
    start(project)
    assert project.ok(*STEP)["step_index"] == 1
    assert "damaged" in project.ok("list")["warnings"][0]


def test_a_store_from_a_newer_release_is_refused_with_no_write(project):
    journal = journal_of(start(project))
    journal.write_text(json.dumps({**json.loads(journal.read_text()), "format_version": 2}) + "\n")
    before = stored(project)
    for words in (STEP, ("status",), ("clean",), ("start", "--title", "t", "--symptom", "s")):
        refused = project.inquest(*words)
        assert (refused.code, refused.error["code"]) == (2, "newer_format")
    assert stored(project) == before


def test_a_moved_project_carries_on_and_a_copied_one_runs_no_stored_command(project, tmp_path):
    reproduce(project, start(project))
    fix(project)
    copied = Project(shutil.copytree(project.root, tmp_path / "copied"), repository=False)
    assert copied.inquest("verify").error["code"] == "untrusted_command"
    moved = Project(project.root.rename(tmp_path / "moved é"), repository=False)
    moved.ok("verify")
    assert moved.ok(*CLOSE)["lesson_path"].startswith(str(moved.root))


def test_a_write_that_is_cut_short_leaves_no_part_of_itself(project):
    journal = journal_of(start(project))
    before = journal.read_bytes()
    done = subprocess.run(
        [sys.executable, "-B", LAUNCH, *STEP],
        cwd=project.root,
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (len(before) + 20,) * 2),
    )
    assert (done.returncode, journal.read_bytes()) == (2, before)
    assert b"journal.jsonl" in done.stderr
    assert project.ok(*STEP)["step_index"] == 1


def test_a_full_disk_is_named_and_loses_nothing(small_disk):
    start(small_disk)
    small_disk.ok(*STEP)
    subprocess.run(
        ["dd", "if=/dev/zero", "of=filler", "bs=4096"], cwd=small_disk.root / ".git", capture_output=True
    )
    for words in (("step", "--hypothesis", "x" * 9000, "--action", "y"), (*CLOSE, *ASSERTED)):
        refused = small_disk.inquest(*words)
        assert refused.code == 2
        assert "No space left" in refused.error["message"]
    assert len(small_disk.ok("status")["steps"]) == 1
    os.unlink(small_disk.root / ".git" / "filler")
    assert small_disk.ok(*CLOSE, *ASSERTED)["closed"]


def test_a_read_only_folder_is_named_and_can_still_be_read(small_disk):
    start(small_disk)
    subprocess.run(["mount", "-o", "remount,ro", small_disk.root], check=True)
    for words in (STEP, ("start", "--title", "t", "--symptom", "s")):
        refused = small_disk.inquest(*words)
        assert refused.code == 2
        assert "Read-only" in refused.error["message"]
    assert small_disk.ok("report")["kind"] == "IN_PROGRESS"


def test_a_clock_that_jumps_changes_no_order_and_no_verdict(project):
    tools.need("faketime")

    def at(offset, *words):
        command = ["faketime", "-f", offset, sys.executable, LAUNCH, *words, "--json"]
        return json.loads(
            subprocess.check_output(command, cwd=project.root, env={**os.environ, "NO_FAKE_STAT": "1"})
        )

    reproduce(project, start(project))
    assert [at(offset, *STEP)["budget_warning"] for offset in ("+400d", "-400d")] == [True, False]
    fix(project)
    project.ok("verify")
    assert at("-400d", *CLOSE)["proved"]
    state = project.ok("status")
    assert state["updated_at"] >= state["created_at"]
