from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inquest.execution.signature import Signature, normalise, same_failure, signature_of
from inquest.execution.workspace import RunSpec, Workspace
from inquest.system.commands import Command
from inquest.system.records import from_json, to_json
from tests.support.projects import Project
from tests.support.tools import need

UNEVEN = """
    import datetime, os, tempfile
    raise ValueError(f"{__file__} {object()} {datetime.datetime.now()} {tempfile.mktemp()} pid {os.getpid()}")
"""


def signature(folder, files, line, **options):
    root = Project(folder, repository=False).write(files).root
    return signature_of(Workspace(root).run(RunSpec(Command.of_line(line, root), **options)), root)


def test_a_copy_fails_the_same_way(tmp_path):
    first = signature(tmp_path / "one", {"a.py": UNEVEN}, "python a.py")
    assert same_failure(first, signature(tmp_path / "two é", {"a.py": "\n" + UNEVEN}, "python a.py"))
    assert not same_failure(first, signature(tmp_path, {"a.py": "raise ValueError('other')"}, "python a.py"))
    assert (first.error_type, from_json(Signature, to_json(first))) == ("ValueError", first)


def test_the_error_line_is_not_the_launchers_epilogue(tmp_path):
    need("npm", "make")
    files = {
        "a.js": "throw Object.assign(new RangeError('too big'), { code: 1 });",
        "package.json": '{"scripts": {"test": "node a.js"}}',
        "Makefile": "test:\n\tnpm test\n",
    }
    assert signature(tmp_path, files, "make test").text == "exit 2: RangeError: too big"


def test_the_error_line_is_not_a_rate(tmp_path):
    line = "echo 1 failure; echo 263.42 tests/s, 1012.10 assertions/s; exit 1"
    assert signature(tmp_path, {}, line).text == "exit 1: 1 failure"


@pytest.mark.parametrize(
    ("output", "text"),
    [
        ("FAIL empty list\nok   one item", "exit 1: FAIL empty list"),
        ("✗ empty list\n✓ raises an error for None", "exit 1: ✗ empty list"),
        ("[FAIL] empty list\n[ OK ] as expected\nPASS: fails early", "exit 1: [FAIL] empty list"),
        ("ok 1 - one item", "exit 1"),
        ("no module for x\nFAIL\tshop [setup failed]\nFAIL", "exit 1: no module for x"),
        ("password is too short", "exit 1: password is too short"),
    ],
)
def test_the_error_line_is_a_scripts_failed_check_and_never_a_passing_one(tmp_path, output, text):
    assert signature(tmp_path, {"out.txt": output}, "cat out.txt; exit 1").text == text


def test_tests_added_later_leave_it_the_same_failure_and_another_error_does_not(tmp_path):
    test = "def test_b(): {}['x']\n"
    first = signature(tmp_path / "1", {"test_a.py": test}, "pytest")
    assert first.text == "test_a.py::test_b fails with KeyError"
    added = signature(tmp_path / "2", {"test_a.py": "def test_a(): assert 0\n" + test}, "pytest")
    assert same_failure(first, added)
    assert not same_failure(first, signature(tmp_path / "3", {"test_a.py": "def test_b(): x"}, "pytest"))


def test_the_pattern_and_a_hang_come_first(tmp_path):
    matched = signature(tmp_path, {}, "echo total 3", match=r"total \d")
    assert same_failure(matched, replace(matched, matched="total 4", exit_code=1))
    assert not same_failure(matched, replace(matched, matched=""))
    hung = signature(tmp_path, {}, "sleep 60", timeout=0.1)
    assert (hung.text, same_failure(hung, replace(hung, hung=False))) == ("it hangs", False)


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("refused 127.0.0.1:40001 after 3ms", "refused 127.0.0.1:5002 after 41ms", True),
        ("thread 'main' (12) panicked at a.rs:3:5", "thread 'main' (345) panicked at a.rs:4:5", True),
        ("bash: line 1: 411 Segmentation fault", "bash: line 1: 5122 Segmentation fault", True),
        ("expected 3, got 4", "expected 3, got 5", False),
    ],
)
def test_evening_out(first, second, same):
    assert (normalise(first, Path("/p")) == normalise(second, Path("/p"))) == same


@given(st.text())
def test_any_text_evens_out_to_one_line(text):
    assert "\n" not in normalise(text, Path("/p"))


@pytest.mark.parametrize(
    ("stored", "fresh", "same"),
    [
        (Signature(tests=("a.py::Password:[masked]",)), Signature(tests=("a.py::Password::test_b",)), True),
        (Signature(tests=("a.py::Password:[masked]",)), Signature(tests=("a.py::Token::test_b",)), False),
        (Signature(line="no token: [masked] here"), Signature(line="no token: self.token here"), True),
        (Signature(line="bad MAPS_KEY=Zk3vQ9xLm2Tb"), Signature(line="bad MAPS_KEY=[masked]"), True),
        (Signature(line="refused [masked]"), Signature(line="refused to start"), False),
    ],
)
def test_a_failure_that_was_stored_under_other_masking_rules_is_still_known(stored, fresh, same):
    assert same_failure(stored, fresh) == same
