from pathlib import Path

from tests.support.bugs import ASSERTED, BUGGY, CLOSE, fix, prove_and_close, reproduce, start


def test_clean_takes_an_old_cases_working_files_and_leaves_lessons_and_open_cases(project):
    closed = prove_and_close(project)
    old = project.root / ".inquest" / "cases" / closed["debug_id"]
    project.write({"cart.py": f"{BUGGY}# again\n"})
    opened = start(project)
    reproduce(project, opened)
    assert project.ok("clean")["removed"] == []
    removed = project.ok("clean", "--older-than", "0")["removed"]
    assert {str(old / "scratch"), str(old / "logs"), str(old.parents[1] / "snapshots")} <= set(removed)
    assert Path(closed["lesson_path"]).exists()
    assert project.ok("report", "--debug-id", closed["debug_id"])["kind"] == "DEBUG_COMPLETE"
    fix(project)
    assert project.ok("verify")["verdict"] == "proved"


def test_friction_notes_are_counted_and_grouped(project):
    start(project)
    step = ("step", "--hypothesis", "x", "--action", "Ran the linter")
    for note in (
        "docker logs cuts long lines",
        "Docker logs cut long lines again",
        "token=abcd1234efgh5678 leaks",
    ):
        assert project.ok(*step, "--friction-note", note)["friction_logged"]
    project.ok(*step, "--tool-unfriendly")
    assert project.ok(*CLOSE, *ASSERTED)["friction_count"] == 4
    listing = project.ok("friction", "list")
    assert len(listing["notes"]) == 4
    assert [group["count"] for group in listing["groups"]] == [2, 1, 1]
    assert "abcd1234" not in listing.out


def test_inquests_own_failure_is_a_note_and_no_traceback(project):
    start(project)
    project.write({".inquest/exports.json": '{"a": 1}'})
    failed = project.inquest("export", "--format", "gsd", env={"INQUEST_TRACEBACK": ""})
    assert (failed.code, failed.error["code"]) == (2, "internal")
    assert project.ok("friction", "list")["notes"][0]["source"] == "inquest"
