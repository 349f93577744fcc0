import pytest

from tests.proof.samples import BUG, FIX, start


@pytest.fixture
def edited(project):
    project.commit({"calc.py": BUG, "old.bin": b"\0\1", "mine.txt": "committed\n"})
    start(project.write({"mine.txt": "the user's own, from before the case\n"}))
    project.at_start = project.state()
    (project.root / "old.bin").unlink()
    return project.write({"calc.py": FIX, "new/deep/guess.py": "X = 1\n"})


def test_with_no_path_it_only_lists(edited):
    answer = edited.ok("undo")
    assert (answer["restored"], answer["patch_path"]) == ([], None)
    assert [edit["change"] for edit in answer["edits"]] == ["modified", "added", "deleted"]


def test_a_path_is_restored_alone(edited):
    assert edited.ok("undo", "../calc.py", cwd="new", changes_files=True)["restored"] == ["calc.py"]
    assert (edited.read("calc.py"), edited.read("new/deep/guess.py")) == (BUG, "X = 1\n")


def test_all_goes_back_to_the_baseline_and_the_patch_brings_it_forward(edited):
    before = edited.state()
    patch = edited.ok("undo", "--all", changes_files=True)["patch_path"]
    assert edited.state() == edited.at_start
    assert not (edited.root / "new").exists()
    edited.git("apply", patch)
    assert edited.state() == before


@pytest.mark.parametrize("words", [("calc.py", "mine.txt"), ("../outside",), ("--all", "calc.py")])
def test_a_bad_path_undoes_nothing(edited, words):
    assert edited.inquest("undo", *words).code == 2


def test_an_ignored_file_in_the_way_is_not_destroyed(edited):
    edited.write({"old.bin/node_modules/kept.js": "1\n"})
    assert edited.inquest("undo", "--all").error["code"] == "in_the_way"


def test_a_file_that_was_ignored_at_the_start_is_kept_and_a_private_one_stays_private(project):
    start(project.write({"calc.py": BUG, ".gitignore": ".env\n", ".env": "MODE=live\n"}))
    project.write({"calc.py": FIX, ".gitignore": ""})
    (project.root / "calc.py").chmod(0o600)
    answer = project.ok("undo", "--all", changes_files=True)
    assert answer["restored"] == [".gitignore", "calc.py"]
    assert ".env" in answer["warnings"][0]
    assert project.read(".env") == "MODE=live\n"
    assert (project.root / "calc.py").stat().st_mode & 0o777 == 0o600
    project.ok("abandon", "--why", "Done")
    project.ok("clean", "--older-than", "0")
    assert (project.root / answer["patch_path"]).exists()
