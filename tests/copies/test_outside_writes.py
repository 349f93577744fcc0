"""Running the bug again must not reach the data round the project, or `repro` must say that it can."""

import os

import pytest

from inquest.execution.copies import neighbours, open_copy
from inquest.execution.side_effects import OutsideWatch
from inquest.system.commands import Command
from tests.copies.checks import fingerprint, run_in, shell
from tests.proof.samples import start
from tests.support.projects import Project


@pytest.fixture
def around(tmp_path, monkeypatch):
    files = {"data/rows": "1", "note": "2", ".far/uploads/a": "3", ".far/db": "4", ".home/.shop/cart": "5"}
    monkeypatch.setenv("HOME", str(tmp_path / ".home"))
    return Project(tmp_path, repository=False).write(files)


def test_a_copy_has_its_own_small_neighbours_and_link_targets(project, snapshots, around):
    (project.root / "tracked").symlink_to("../data")
    project.commit({".gitignore": "ignored"})
    (project.root / "ignored").symlink_to(around.root / ".far/uploads")
    (project.root / "untracked").symlink_to("../.far/db")
    for rows in ("1", "restored"):
        before = fingerprint(around.write({"data/rows": rows}).root)
        with open_copy(snapshots, keep="case") as copy:
            copy.show(snapshots.take())
            read = "cat ../data/rows tracked/rows ../note ignored/a untracked"
            assert run_in(copy, project, read) == f"{rows}{rows}234"
            run_in(copy, project, "rm ../data/* ignored/*; echo | tee tracked/new ../note untracked")
        assert fingerprint(around.root) == before


@pytest.mark.parametrize("why", ["large", "shared", "pipe", "project"])
def test_other_neighbours_are_linked(project, snapshots, around, monkeypatch, why):
    if why == "large":
        monkeypatch.setattr(neighbours, "MOST_ENTRIES", 1)
    elif why == "shared":
        monkeypatch.setenv("INQUEST_SHARE", "../data")
    elif why == "pipe":
        os.mkfifo(around.root / "data/pipe")
    else:
        Project(around.root / "data")
    with open_copy(snapshots) as copy:
        copy.show(snapshots.take())
        assert (copy.root / "../data/rows").samefile(around.root / "data/rows")
        assert not (copy.root / "../note").samefile(around.root / "note")


@pytest.mark.parametrize(
    ("line", "changed"),
    [
        ("rm ../data/rows", ["data"]),
        ("rm ../note", ["note"]),
        ("echo > ~/.shop/cart", [".home/.shop"]),
        ("rm link/a", [".far/uploads"]),
        (". ./.env; echo > $DB", [".far/db"]),
        ("cat ../data/rows link/a; echo > inside", []),
        ("cd ~; mkdir -p .config; touch .config/$(echo by)stander; ls ~/.config", []),
        ("echo > ../$(echo by)stander", []),
    ],
)
def test_changes_outside_are_seen(project, snapshots, around, line, changed):
    project.commit({"tidy": line, ".gitignore": ".env", ".env": f"DB={around.root}/.far/db\n"})
    (project.root / "link").symlink_to("../.far/uploads")
    tree = snapshots.take()
    watch = OutsideWatch(snapshots, Command.of_line("true", project.root))
    shell(project, line)
    seen = [path for path in watch.changed(tree) if path != str(around.root / ".far")]
    assert seen == [str(around.root / path) for path in changed]


def test_repro_offers_once(project, around):
    start(project.write({"check.sh": "rm -f ../data/*; touch ../data/x; false"}))
    answer = project.ok("repro", "--", "sh", "check.sh")
    assert answer["changed_outside"] == [str(around.root / "data")]
    assert "--once" in answer["warnings"][0]
    assert "warnings" not in project.ok("repro", "--once", "--", "sh", "check.sh").json
