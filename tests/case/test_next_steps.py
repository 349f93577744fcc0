"""A `Next:` line names a step that can work, and a report keeps users' text as text."""

import shlex

import pytest

from inquest.cli.next_steps import with_flag
from inquest.system.text import markdown_cell, markdown_text
from tests.support.bugs import ASSERTED, BUGGY, CLOSE, fix, reproduce, start
from tests.support.projects import Project


def command_in(step):
    return shlex.split(step.split("`")[1])[1:]


def test_closing_is_offered_only_while_the_proof_holds(project):
    reproduce(project, start(project, "--no-specialist"))
    fix(project)
    assert "`inquest close" in project.ok("verify")["next"]
    project.replace("cart.py", "sum(prices)", "sum(prices, 0)")
    assert [command_in(project.ok(name)["next"])[0] for name in ("status", "brief")] == ["verify", "verify"]
    fix_again = project.ok("undo", "--all", changes_files=True)["next"]
    assert fix_again.startswith("Fix the cause")


def test_the_step_after_an_error_reaches_the_same_case_in_the_same_project(project, tmp_path):
    other = Project(tmp_path / "Ana's (shop)").write({"cart.py": BUGGY})
    start(other, title="Tax is doubled")
    started = start(other)
    own = ("--debug-id", started["debug_id"], "--workdir", other.root)
    refused = project.inquest("hypothesis", "test", "H1", *own)
    project.ok(*command_in(refused.error["next"]))
    assert other.ok("status", *own[:2])["hypotheses"]


def test_a_path_in_the_next_step_is_quoted(project):
    test = """\
        import sys, unittest
        sys.path.insert(0, "[id] $x")
        from cart import total
        class Cart(unittest.TestCase):
            def test_total(self): self.assertEqual(total([1]), 1)
        """
    project.commit({"[id] $x/cart.py": BUGGY, "test_cart.py": test})
    step = project.ok("locate", "--", "python", "-m", "unittest")["next"]
    assert "--at '[id] $x/cart.py:2' --" in step


@pytest.mark.parametrize(
    ("step", "completed"),
    [
        ("`inquest repro -- CMD`, or `git log`", "`inquest repro --debug-id 'a b' -- CMD`, or `git log`"),
        ("`inquest answer 'their words'`", "`inquest answer 'their words' --debug-id 'a b'`"),
        ("`inquest resume --debug-id ID`", "`inquest resume --debug-id ID`"),
        ("`inquest list --all`", "`inquest list --all`"),
    ],
)
def test_a_flag_is_added_only_where_it_belongs(step, completed):
    assert with_flag(step, "--debug-id", "a b") == completed


@pytest.mark.parametrize(
    ("text", "escaped"),
    [
        ("a <textarea> <!-- b", "a &lt;textarea&gt; &lt;!-- b"),
        ("![x](https://a.example/i.png)", r"![x\](https\://a.example/i.png)"),
        ("__init__ of my_name *args", r"\_\_init\_\_ of my_name \*args"),
        ("`<b>` and `` a`b `` but ` <b>", r"`<b>` and `` a`b `` but \` &lt;b&gt;"),
        (r"\`<b>`", r"\\`<b>`"),
        ("# @ana &amp; a && b", r"\# @&#8203;ana &amp;amp; a && b"),
        ("[a]: test[b]", r"\[a]: test[b]"),
        ("1. one", r"1\. one"),
        ("---", r"\---"),
    ],
)
def test_markup_in_a_text_is_escaped(text, escaped):
    assert markdown_text(text) == escaped


def test_a_bar_does_not_end_a_cell():
    assert markdown_cell("a|b `c|d`") == r"a\|b `c\|d`"


def test_the_report_and_the_lessons_heading_hold_no_tag(project):
    start(project, title="A <script> runs")
    closed = project.ok(*CLOSE, *ASSERTED, "--root-cause", "An open <textarea>\n## DEBUG COMPLETE")
    report = project.ok("report")["text"]
    assert r"**Root Cause:** An open &lt;textarea&gt; \#\# DEBUG COMPLETE" in report
    assert "\n# A &lt;script&gt; runs" in project.read(closed["lesson_path"])
