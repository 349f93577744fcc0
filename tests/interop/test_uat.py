import difflib
import subprocess

import pytest
import yaml

from inquest.interop import uat, write_back
from inquest.interop.bug_lists import bugs_in
from inquest.interop.model import read_document
from tests.support import tools
from tests.support.bugs import BUGGY, diagnose, session
from tests.support.shared import shared_data

UAT = """\
## Tests

### 1. Cart total
expected: Three
result: issue
reported: "Shows two, in café mode"

### 2. Login
**Result:** pass

### 3. Receipt
expected: Lists all
result: issue

### 4. Refund
result: issue

## Gaps

- truth: "The total is three"
  status: failed
  test: 1
  root_cause: ""     # Filled by diagnosis
  artifacts: []
  missing:
    - "Their note"

- truth: "Refunds work"
  status: resolved
  test: 4

---
"""
FOUND = write_back.GapDiagnosis('The "slice": 日本', "cart.py", 2, "Sum all", "debug.md")


def filled(data):
    document = write_back.Document.of(data)
    read = uat.read(document.text)
    return write_back.filled(document, [(check, FOUND) for check in read.failed], read.gaps_end)


def only_adds(before, after):
    """Every character stays, in order, but for an empty value's own quotes."""
    rest = iter(after)
    return all(character in rest for character in before)


def test_failed_checks_become_cases_and_their_diagnoses_are_written_back(project):
    project.write({"cart.py": BUGGY, "01-UAT.md": UAT})
    cases = project.ok("uat", "01-UAT.md")["cases"]
    assert [case["title"] for case in cases] == ["Cart total", "Receipt"]
    assert project.ok("status", "--debug-id", "receipt")["goal"] == "find_root_cause_only"
    assert project.ok("uat", "01-UAT.md", "--write-back")["written_back"] == 0
    for case in cases:
        diagnose(project, case["debug_id"])
    gathered = project.ok("uat", "01-UAT.md")
    assert gathered["shared_causes"] == {"cart.py:2": [case["debug_id"] for case in cases]}
    project.ok("uat", "01-UAT.md", "--write-back", changes_files=True)
    project.ok("uat", "01-UAT.md", "--write-back")
    first, resolved, added = yaml.safe_load(
        project.read("01-UAT.md").split("## Gaps")[1].removesuffix("---\n")
    )
    assert first["root_cause"] == added["root_cause"] == "The slice drops the first price"
    assert first["missing"] == ["Their note", "Sum every price"]
    assert first["artifacts"][0]["path"] == "cart.py"
    assert (project.root / added["debug_session"]).exists()
    assert resolved == {"truth": "Refunds work", "status": "resolved", "test": 4}
    removed = [
        line
        for line in difflib.ndiff(UAT.split("\n"), project.read("01-UAT.md").split("\n"))
        if line[0] == "-"
    ]
    assert [line.split()[1] for line in removed] == ["root_cause:", "artifacts:"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_write_back_keeps_the_encoding_and_the_line_ends(encoding):
    wanted = filled(UAT.encode()).decode().replace("\n", "\r\n")
    assert filled(UAT.replace("\n", "\r\n").encode(encoding)) == wanted.encode(encoding, "backslashreplace")


@pytest.mark.parametrize(
    ("name", "failed"),
    [
        ("climate-manager/03-UAT.md", [7, 8, 9]),
        ("climate-manager/12-HUMAN-UAT.md", [3]),
        ("helix-cli/14-UAT.md", [3, 4, 5]),
        ("claude-restart/09-HUMAN-UAT.md", [1]),
        ("pde/28-UAT.md", [1]),
    ],
)
def test_public_files(name, failed):
    before = shared_data(f"gsd/uat/{name}").read_bytes()
    assert [(check.number, len(check.gaps)) for check in uat.read(before.decode()).failed] == [
        (n, 1) for n in failed
    ]
    after = filled(before)
    assert only_adds(before, after)
    assert filled(after) == after
    assert all("日本" in check.gaps[0].values["root_cause"] for check in uat.read(after.decode()).failed)


PYTHON = {
    "shop.py": "def price(item):\n    return item['price']\n",
    "test_shop.py": """\
        import unittest
        from shop import price
        class Shop(unittest.TestCase):
            def test_one(self): price({})
            def test_two(self): price({'a': 1})
            def test_sum(self): self.assertEqual(1, 2)
            def test_tax(self): self.assertEqual(1, 2)
            def test_fine(self): pass
        """,
}
NODE = {
    "shop.js": "exports.price = (item) => item.price.net;\n",
    "shop.test.js": """\
        const { test } = require("node:test"), assert = require("assert"), { price } = require("./shop");
        test("one", () => price({}));
        test("two", () => price({ a: 1 }));
        test("sum", () => assert.equal(1, 2));
        test("tax", () => assert.equal(1, 2));
        test("fine", () => {});
        """,
}
JEST = {
    **NODE,
    "package.json": "{}",
    "shop.test.js": NODE["shop.test.js"].replace('{ test } = require("node:test"), ', ""),
}


@pytest.mark.parametrize(
    ("files", "command"),
    [
        (PYTHON, "pytest --color=yes"),
        (PYTHON, "python -m unittest"),
        (NODE, "node --test --test-reporter=tap"),
        (NODE, "node --test --test-reporter=spec"),
        (JEST, "jest"),
        (JEST, "mocha --ui tdd shop.test.js"),
        (PYTHON, "pytest --junitxml=a.xml >/dev/null; cat a.xml"),
    ],
)
def test_a_test_runs_failures_are_grouped_by_signature(project, files, command):
    tools.need(command.split()[0])
    subprocess.run(f"{command} > run.log 2>&1", shell=True, cwd=project.write(files).root)
    assert sorted(len(case["bugs"]) for case in project.ok("uat", "run.log")["cases"]) == [1, 1, 2]


def test_a_list_is_dispatched_in_bounded_waves_and_a_bare_command_guesses_no_case(project):
    project.env = session("a")
    project.write(
        {
            "cart.py": BUGGY,
            "bugs.md": "# Bugs\n- Total is short\n- [x] Done\n- Tax is\n  doubled\n- No receipt\n",
        }
    )
    dispatch = ("uat", "bugs.md", "--dispatch", "--parallel", "2")
    first, second = (one["debug_id"] for one in project.ok(*dispatch)["dispatch"])
    diagnose(project, first)
    third, again = (one["debug_id"] for one in project.ok(*dispatch)["dispatch"])
    assert again == second
    diagnose(project, second)
    assert project.inquest("step", "--hypothesis", "x", "--action", "y").error["code"] == "which_case"
    diagnose(project, third)
    assert project.ok(*dispatch)["dispatch"] == []
    assert project.inquest("uat", "bugs.md", "--write-back").error["code"] == "not_uat"


@pytest.mark.parametrize(
    "text",
    ["Hello there\n", "# Notes\n\nSome words.\nMore words.\n", "a,b\n1,2\n", "x = 1\ny = 2\n", '{"a": 1}'],
)
def test_other_text_is_no_list_of_bugs(text):
    with pytest.raises(ValueError, match="no list"):
        bugs_in(text)


@pytest.mark.parametrize(
    "text", ["Total is short\n\n合計が違う\n", "1.\xa0Total is short\n\x1b[31m2) 合計が違う\x1b[0m"]
)
def test_a_list_is_read_as_people_type_it(text):
    assert [bug.symptom for bug in bugs_in(text).bugs] == ["Total is short", "合計が違う"]


@pytest.mark.parametrize("old", ["|\n    One\n    Two", '"Theirs"  # mine', "Theirs, in plain words"])
def test_a_value_that_somebody_wrote_is_only_added_to(old):
    before = f'## Gaps\n- truth: "x"\n  test: 1\n  missing: ["a"]  # mine\n  root_cause: {old}\n'
    after = filled(before.encode()).decode()
    assert only_adds(before, after)
    assert filled(after.encode()).decode() == after
    [gap] = yaml.safe_load(after)
    assert gap["missing"] == ["a", "Sum all"]
    assert "日本" in gap["root_cause"]


def titles(text):
    return [bug.title for bug in bugs_in(text).bugs]


@pytest.mark.parametrize(
    "form",
    [
        "# Bugs\n\n## {}\nSteps:\n1. Log out\n2. Open it\n\n## {}\n**Steps to reproduce:**\n- Export\n",
        "## {}\n1. Log out\n2. Open it\n## {}\nIt is one short.\n",
        "# QA\n## Web\n### {}\n#### Steps\n1. Log out\n#### Expected\nA form\n## API\n### {}\n",
        "## {}\n- Expected: a form\n- Actual: white\n## {}\n1. Export\n\nExpected: 3 rows\n",
        "**{}**\n1. Log out\n2. Open it\n\n**{}**\n1. Export\n",
        "{}\n---\nIt is white.\n\n{}\n---\nOne short.\n",
        "## Web\n- {}\n## Reports\n- {}\n",
        "Web:\n- {}\n1. Log out\n2. Open it\nReports:\n- {}\n  Steps:\n  1. Export\n",
        "1. {}\nSteps: log out\n2. {}\nSteps: export\n",
        "• {}\n• {}\n",
        "● {}\n● {}\n",
        "・{}\n・{}\n",
        "① {}\n② {}\n",
        "- {}\n– {}\n",
        "| # | Bug | Status |\n|---|---|---|\n| 1 | {} | open |\n| 2 | {} | |\n",
        'Sprint 4;\nID;Summary;Steps\n1;{};"Log out;\nopen it"\n;;\n2;{};Export\n',
        "Title\tOwner\n{}\tAna\n{}\tBo\n",
    ],
)
def test_each_bug_of_a_list_is_found_and_no_step_is_taken_for_one(form):
    wanted = ["Login page is blank", "Export drops the last row"]
    assert titles(form.format(*wanted)) == wanted


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("## Login\n1. Log out\n2. Open it\n## Export\n1. Click\n", "'Login' is several bugs or the steps"),
        (
            "Login is blank\nSteps:\n1. Log out\n\nExport is short\nSteps:\n1. Click\n",
            "several bugs with steps",
        ),
        ("Login is blank\n1. Log out\n2. Open it\n\nExport is short\n1. Click\n", "second list at 'Click'"),
        ("| Where | What |\n|---|---|\n| Login | Blank |\n", "no column named"),
        ('<testsuite><testcase name="a"><failure/></testcase><testcase na', "cut off"),
        ('<testsuite errors="1"><error/><testcase name="a"/></testsuite>', "counts 1 failure"),
        ("..F\n1 failed, 2 passed in 0.1s\n", "counts 1 failure"),
        ("### 1. Cart\nresult: issue\n### 1. Tax\nresult: pass\n", "two checks with the number 1"),
    ],
)
def test_a_file_that_could_be_misread_is_refused_with_the_cause(text, cause):
    with pytest.raises(ValueError, match=cause):
        bugs_in(text)


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("- Total is short\n- [x] Tax is doubled\n", "Tax is doubled"),
        ("Title,Status\nTotal is short,open\nTax is doubled,Fixed\n", "Tax is doubled"),
        ("# Bugs\nTax is doubled too.\n\n- Total is short\n", "Tax is doubled"),
        ("## Open\n- Total is short\n## Fixed\n- Tax is doubled\n", "Fixed"),
        ("### 1. Total\nresult: ❌\n### 2. Tax\nresult: blocked\n", "Tax (blocked)"),
        ("FAILED a.py::test_total - assert 0\n3 failed in 0.1s\n", "counts 3 failures"),
    ],
)
def test_what_gets_no_case_is_named(text, named):
    found = bugs_in(text)
    assert len(found.bugs) == 1
    assert named in " ".join(found.warnings)


def test_every_failure_in_a_junit_report_is_a_bug_of_its_own():
    cases = [
        '<testcase classname="Cart" name="new"><failure message="one"/></testcase>',
        "<testcase name='new' classname='Tax'>"
        "<system-out>x</system-out><error><![CDATA[two]]></error></testcase>",
        '<testcase classname="Cart" name="new"><properties/><failure message="三"/></testcase>',
        '<testcase classname="Cart" name="old"><skipped/></testcase>',
    ]
    bugs = bugs_in(f'<?xml version="1.0" encoding="Shift_JIS"?><testsuite>{"".join(cases)}</testsuite>').bugs
    assert [bug.errors.strip() for bug in bugs] == ["one", "two", "三"]
    assert len({bug.key for bug in bugs}) == 3


def test_a_log_of_several_runs_keeps_failures_that_share_a_name():
    log = "--- FAIL: TestNew (0s)\n  a_test.go:3: one\n"
    log += "--- FAIL: TestNew (0s)\n  b_test.go:3: two\nnot ok 1 - sum\n"
    assert titles(log) == ["TestNew fails", "TestNew (2) fails", "sum fails"]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("合計が違う", "cp932"), ("ログイン画面が白い", "euc_jp"), ("Größe “très” falsch", "cp1252")],
)
def test_a_legacy_encoding_is_read_and_written_back(tmp_path, text, encoding):
    data = f"### 1. {text}\nresult: issue\n".encode(encoding)
    (tmp_path / "a.md").write_bytes(data)
    assert titles(read_document(tmp_path / "a.md")) == [text]
    assert filled(data).startswith(data)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("合计金额错误", "gbk"),
        ("합계가 틀립니다", "cp949"),
        ("Сумма неверна", "cp1251"),
        ("合計金額誤", "cp932"),
    ],
)
def test_an_encoding_that_cannot_be_told_is_refused(tmp_path, text, encoding):
    (tmp_path / "a.md").write_bytes(f"- {text}\n".encode(encoding))
    with pytest.raises(ValueError, match="save it as UTF-8"):
        read_document(tmp_path / "a.md")
