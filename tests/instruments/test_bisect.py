import json
import subprocess
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inquest.instruments.bisect.reduction import minimise, shrink
from tests.support.tools import need

CHECK = ("--", "sh", "-c", "exit $(cat state)")
PYTEST = ("--", "python", "-m", "pytest", "-q")


def history(project, contents, name="state"):
    """One commit for each content, oldest first."""
    commit = (
        "commit refs/heads/main\ncommitter T <t@example.invalid> {0} +0000\ndata 0\nM 100644 inline {1}\n"
    )
    stream = "".join(
        f"{commit.format(at, name)}data {len(text)}\n{text}\n" for at, text in enumerate(contents)
    )
    subprocess.run(["git", "fast-import", "--quiet"], cwd=project.root, input=stream.encode(), check=True)
    project.git("reset", "-q", "--hard")
    return project.git("rev-list", "--reverse", "HEAD").split()


@pytest.mark.parametrize("culprit", [1, 617, 1000])
def test_a_thousand_commits_take_at_most_thirteen_runs(project, culprit):
    commits = history(project, "0" * culprit + "1" * (1001 - culprit))
    answer = project.ok("bisect", "--good", commits[0], *CHECK)
    assert answer["first_bad"] == commits[culprit]
    assert answer["runs"] == answer.err.count("… run ") <= 13


def test_skipped_commits_are_passed_over_or_named(project):
    commits = history(project, ["0", "0", "125", "125", "125", "0", "1", "125", "1"])
    assert project.ok("bisect", "--good", commits[0], *CHECK)["first_bad"] == commits[6]
    line = "[ $(git rev-parse HEAD) != %s ] || exit 125; exit $(cat state)"
    hidden = project.inquest("bisect", "--good", commits[0], "--", "sh", "-c", line % commits[5])
    assert (hidden.code, hidden["first_bad"], hidden["candidates"]) == (1, None, commits[2:7])


def test_a_fault_that_came_in_on_a_branch(project):
    start = project.commit({"state": "0"})
    project.git("checkout", "-qb", "side")
    project.commit({"a": "1"})
    culprit = project.commit({"state": "1"})
    project.commit({"a": "2"})
    project.git("checkout", "-q", "main")
    for number in "123":
        project.commit({"b": number})
    project.git("merge", "-q", "--no-edit", "side")
    for good in (start, "HEAD^"):
        assert project.ok("bisect", "--good", good, *CHECK)["first_bad"] == culprit


def test_a_build_that_was_broken_for_a_while_is_not_blamed(project):
    commits = history(project, ["x = 1"] * 2 + ["x = ("] * 5 + ["x = 2", "assert 0", "assert 0, 2"], "a.py")
    assert project.ok("bisect", "--good", commits[0], "--", "python", "a.py")["first_bad"] == commits[8]
    morphed = project.commit({"a.py": "None()"})
    answer = project.ok("bisect", "--good", commits[7], "--", "python", "a.py")
    assert answer["first_bad"] == commits[8] and morphed[:10] in answer["warnings"][0]


@pytest.mark.parametrize("committed", [False, True])
def test_todays_test_is_carried_along(project, committed):
    commits = history(project, ["N = 1", "N = 1 ", "N = 2", "N = 3"], "shop.py")
    project.write({"tests/test_n.py": "import shop\ndef test_n():\n    assert shop.N == 1\n"})
    if committed:
        project.commit()
    project.write({"shop.py": "N = 1  # An uncommitted fix stays behind."})
    assert project.ok("bisect", "--good", commits[0], *PYTEST, "tests/test_n.py")["first_bad"] == commits[2]


def test_a_flaky_failure_and_a_pattern(project, tmp_path):
    commits = history(project, "00011")
    third = f"echo >> {tmp_path}/n; [ $(cat state) = 0 ] || [ $(( $(wc -l < {tmp_path}/n) % 3 )) != 0 ]"
    assert (
        project.ok("bisect", "--good", commits[0], "--runs", 3, "--", "sh", "-c", third)["first_bad"]
        == commits[3]
    )
    assert (
        project.ok("bisect", "--good", commits[0], "--match", "^1", "--", "cat", "state")["first_bad"]
        == commits[3]
    )


@pytest.mark.parametrize(
    ("words", "exit_code", "code"),
    [
        (("--good", "HEAD~1", *CHECK), 1, "good_is_bad"),
        (("--good", "HEAD~3", "--bad", "HEAD~2", *CHECK), 1, "bad_is_good"),
        (("--good", "HEAD", "--bad", "HEAD~3", *CHECK), 2, "no_range"),
        (("--good", "nowhere", *CHECK), 2, "unknown_revision"),
        (("--good", "HEAD~3", "--", "no-such-program"), 2, "untestable"),
        (("--changes", *CHECK), 1, "no_changes"),
        (("--changes", "--order", "x", *CHECK), 2, "usage"),
        (("--good", "HEAD~3"), 2, "usage"),
        (("--input", "absent", *CHECK), 2, "no_input"),
        (("--input", "state", "--", "false"), 2, "no_placeholder"),
        (("--input", "state", "--", "cat", "{}"), 1, "bad_is_good"),
        (("--order", "x", *CHECK), 2, "unknown_runner"),
    ],
)
def test_plain_answers(project, words, exit_code, code):
    history(project, "0011")
    answer = project.inquest("bisect", *words)
    assert (answer.code, answer.error["code"]) == (exit_code, code)


def test_the_fewest_hunks_that_break_it_in_the_same_way(project):
    lines = ["a = 1", "", "b = 1", "", "c = 1", "", "d = 1", "", "e = 1", ""]
    project.commit({"shop.py": "\n".join(lines), "notes": "1"})
    lines[0:9:2] = ["import extra; a = 1", "b = extra.TWO", "c = 5", "d = 2", "e = 7"]
    project.write({"shop.py": "\n".join(lines), "notes": "2", "extra.py": "TWO = 2"})
    project.write({"check.py": "import shop\nassert shop.b + shop.d < 4"})
    found = project.ok("bisect", "--changes", "--", "python", "check.py")["hunks"]
    assert [tuple(hunk.values()) for hunk in found] == [("extra.py", 1), *(("shop.py", n) for n in (1, 3, 7))]


def test_a_hunk_in_a_fixture_and_the_record_in_the_case(project):
    project.commit({"tests/check.sh": "exit $(cat tests/code)", "tests/code": "0", "a": "1"})
    project.ok("start", "--title", "Broken", "--symptom", "It exits 1")
    project.write({"tests/code": "1", "a": "2"})
    assert "tests/code:1" in project.text("bisect", "--changes", "--", "sh", "tests/check.sh").out
    assert "tests/code:1" in next(project.root.glob(".inquest/cases/*/journal.jsonl")).read_text()


@pytest.mark.parametrize("words", [("python", "-S", "read.py", "{}"), ("sh", "-c", "python -S read.py {}")])
def test_the_smallest_input_that_fails_the_same_way(project, words):
    reader = """
        import sys
        text = open(sys.argv[1], encoding="utf-8").read()
        assert text.startswith("v"), "no header"
        if "é" in text:
            raise ValueError(f"bad letter at {text.index('é')}")
    """
    rows = "".join(f"row {number}\n" for number in range(200))
    project.commit({"read.py": reader, "my data.txt": f"v1\n{rows}café\n{rows}"})
    reduced = Path(project.ok("bisect", "--input", "my data.txt", "--", *words)["reduced_path"])
    assert (reduced.read_text(encoding="utf-8"), reduced.suffix) == ("vé", ".txt")


def test_an_input_outside_the_project_and_a_limit_on_runs(project, tmp_path):
    (tmp_path / "in").write_bytes(b"\xff\n" * 50 + b"X\n" + b"\x00\n" * 50)
    answer = project.ok(
        "bisect", "--input", tmp_path / "in", "--max-runs", 5, "--", "sh", "-c", "! grep -aq X {}"
    )
    assert answer["runs"] == 5 and "--max-runs" in answer["warnings"][0]
    assert b"X" in Path(answer["reduced_path"]).read_bytes() and answer["size"] < 202


def test_json_is_shrunk_member_by_member():
    def fails(data):
        try:
            return any(row["price"] is None for row in json.loads(data)["rows"])
        except (ValueError, KeyError, TypeError):
            return False

    rows = [{"name": f"n{number}", "price": None if number == 70 else number} for number in range(100)]
    assert shrink(json.dumps({"v": 1, "rows": rows}).encode(), fails) == b'{"rows":[{"price":null}]}'


@given(st.binary(max_size=40), st.binary(max_size=40))
def test_any_bytes_shrink_to_something_that_still_holds(before, after):
    small = shrink(before + b"!" + after, lambda data: b"!" in data)
    assert b"!" in small and len(small) <= 8


@given(
    st.integers(1, 200).flatmap(lambda n: st.tuples(st.just(n), st.sets(st.integers(0, n - 1), max_size=4)))
)
def test_minimise_keeps_exactly_what_is_needed(drawn):
    size, needed = drawn
    assert minimise(range(size), needed.issubset) == sorted(needed)


def test_polluters_alone_together_and_later(project):
    def tests(**bodies):
        return "from state import seen\n" + "".join(
            f"def {name}():\n    {body}\n" for name, body in bodies.items()
        )

    project.commit(
        {
            "state.py": "seen = set()",
            "test_a.py": tests(
                test_x="seen.add('x')", test_fine="pass", test_y="seen.add('y')", test_red="1 / 0"
            ),
            "test_b.py": tests(test_victim="assert not {'x', 'y'} <= seen and 'z' not in seen"),
            "test_c.py": tests(test_z="seen.add('z')"),
        }
    )
    answer = project.ok("bisect", "--order", "test_victim", *PYTEST)
    assert answer["polluters"] == ["test_a.py::test_x", "test_a.py::test_y", "test_c.py::test_z"]
    for name, code in (("test_red", "fails_alone"), ("test_fine", "no_polluter"), ("test_q", "unknown_test")):
        assert project.inquest("bisect", "--order", name, *PYTEST).error["code"] == code


def test_a_polluter_under_unittest_and_under_node(project):
    need("node")
    python = """
        import os, unittest
        class T(unittest.TestCase):
            def test_a(self): os.environ["DIRTY"] = "1"
            def test_b(self): pass
            def test_c(self): self.assertNotIn("DIRTY", os.environ)
    """
    node = """
        const test = require("node:test"); let dirty;
        test("clean", () => {}); test("dirties", () => { dirty = 1; });
        test("victim", () => { if (dirty) throw new Error("dirty"); });
    """
    project.commit({"test_t.py": python, "t.test.js": node})
    found = project.ok("bisect", "--order", "test_t.py::T::test_c", "--", "python", "-m", "unittest")
    assert found["polluters"] == ["test_t.T.test_a"]
    (polluter,) = project.ok("bisect", "--order", "victim", "--", "node", "--test")["polluters"]
    assert polluter.endswith("dirties")
