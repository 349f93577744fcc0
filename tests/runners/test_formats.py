import os
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inquest.execution.injection import Launch
from inquest.execution.runners.cargo import Cargo
from inquest.execution.runners.go import Go
from inquest.execution.runners.tap import Tap
from inquest.system.commands import Command
from tests.runners.statuses import errors, statuses
from tests.support.tools import need

REPORT = """<testsuite>
  <testcase classname="shop.CartTest" name="adds"><system-out>hello</system-out></testcase>
  <testcase classname="shop.CartTest" name="totals"><failure type="java.lang.AssertionError"/></testcase>
  <testcase classname="shop.CartTest" name="later"><skipped/></testcase>
</testsuite>"""
PIECES = [
    *("ok", "not ok", " 1", " - a", " # SKIP", "1..2", "# Subtest: s", "    ", "Bail out!", "\n", "\n", "\r"),
    *("=== RUN   T", "--- FAIL: T (0s)", "FAIL\tp\t1s", "ok  \tp\t1s", "\x16", "panic: x", '{"Time":', "1}"),
    *("running 1 test", "test a ... ", "FAILED", "failures:", "---- a stdout ----", "test result: ", "\0"),
]


def test_junit_is_read_only_when_this_run_wrote_it(project, run):
    project.write({"made": REPORT, "old.xml": REPORT.replace("Cart", "Old")})
    os.utime(project.root / "old.xml", (1, 1))
    done = run("mkdir -p target/surefire-reports && cp made target/surefire-reports/TEST-a.xml")
    assert list(statuses(done).values()) == ["passed", "failed", "skipped"]
    assert (done.runner, errors(done)) == ("junit", {"shop.CartTest.totals": "AssertionError"})


@pytest.mark.parametrize("text", ["<testsuite><testcase", '<!DOCTYPE a [<!ENTITY b "c">]>' + REPORT, "<a/>"])
def test_other_xml_is_passed_over(project, run, text):
    project.write({"made": text})
    assert run("cp made junit.xml").runner is None


def test_a_report_may_quote_a_page_with_a_doctype(project, run):
    project.write({"made": REPORT.replace("hello", "<![CDATA[<!DOCTYPE html><p>basket</p>]]>")})
    assert len(run("cp made junit.xml").results) == 3


def test_what_a_yaml_block_quotes_is_not_tap(project, run):
    output = """\
        not ok 1 - renders
          ---
          actual: |-
            ok 7 - quoted
            ...

            message: quoted too
          message: >-
            the pages differ
          ...
        ok 2 - saves
          ---
          log: |
            not ok 8 - quoted
          ...
        1..2
    """
    project.write({"output": output})
    done = run("cat output")
    assert (statuses(done), done.complete) == ({"renders": "failed", "saves": "passed"}, True)
    assert done.failures[0].message == "the pages differ"


def test_tap_from_perl(project, run):
    need("perl")
    script = """
        use Test::More tests => 4;
        ok(1, "adds"); is(1, 2, "totals");
        SKIP: { skip "later", 1 }
        subtest cart => sub { ok(1, "empty"); done_testing };
    """
    project.write({"a.t": script})
    done = run("perl a.t")
    expected = {"adds": "passed", "totals": "failed", "test 3": "skipped", "cart > empty": "passed"}
    assert (statuses(done), done.complete) == ({**expected, "cart": "passed"}, True)


def test_tapes_assertions_count_toward_their_test(project, run):
    output = """\
        TAP version 13
        # cart
        # adds
        ok 1 should be strictly equal
        ok 2 later # SKIP
        # drains
        ok 3 should be strictly equal
        not ok 4 plan != count

        1..4
        # tests 4
        # pass  3
        # fail  1
    """
    project.write({"output": output})
    done = run("cat output")
    assert (statuses(done), done.complete) == ({"adds": "passed", "drains": "failed"}, True)
    assert done.failures[0].message == "plan != count"


def test_tap_needs_a_plan_and_must_fulfil_it(run):
    assert run("echo ok").runner is None
    assert not run("echo 1..2; echo ok 1").complete


@pytest.mark.parametrize("kind", [Go, Cargo, Tap])
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=60))
def test_any_output_gives_named_results(kind, pieces):
    nowhere = Path("/nowhere")
    reader = kind(Launch(Command.of_line("go test; cargo test", nowhere), nowhere, nowhere, {}, ()))
    reader.feed("".join(pieces))
    assert all(result.id for report in reader.reports() for result in report.results)
