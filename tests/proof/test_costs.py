"""`--slow` and `--memory`: the rule as tables, then real runs whose gains no load can hide."""

import shlex
import sys

import pytest

from inquest.execution import runners
from inquest.execution.costs import Cost, Metric, judge, metrics_for, run_pairs
from inquest.proof.checks.gain import output_change
from inquest.system.processes import Outcome, Usage
from inquest.workflow.suggestions import hint_for

TIME, SERVED, MEMORY = (
    metrics_for(Cost.TIME, False),
    metrics_for(Cost.TIME, True),
    metrics_for(Cost.MEMORY, False),
)
PYTHON = shlex.quote(sys.executable)
WASTEFUL = "def total():\n    return len(b'x' * 200_000_000) // 200_000_000\n"
FRUGAL = "def total():\n    return 1\n"
JOB = "import report\nprint(report.total())\n"
needs_wait4 = pytest.mark.skipif(sys.platform == "win32", reason="it needs wait4")


def pairs(count, before, after):
    """Each side is its elapsed seconds, processor seconds and peak bytes."""
    return [(Usage(*before), Usage(*after))] * count


def ran(output="", code=0, digest=""):
    return runners.TestRun(Outcome(code, output, 1, usage=Usage(1, 1, 1, digest)))


@pytest.mark.parametrize(
    ("metrics", "made", "expected"),
    [
        (TIME, [], None),
        (TIME, pairs(4, (2, 2), (1, 1)), None),
        (TIME, pairs(5, (2, 2), (1, 1)), (Metric.CPU_TIME, True)),
        (TIME, pairs(1, (1, 1), (1, 1)), (Metric.CPU_TIME, False)),
        (TIME, pairs(4, (2, 2), (1, 1)) + pairs(1, (1, 1), (1, 0.95)), (Metric.CPU_TIME, False)),
        # One slow start of the after side says nothing against its processor time.
        (TIME, pairs(1, (2, 2), (9, 1)) + pairs(4, (2, 2), (1, 1)), (Metric.CPU_TIME, True)),
        (TIME, pairs(5, (2, 2), (3, 0.1)), (Metric.WALL_TIME, False)),
        (TIME, pairs(6, (2, 0.1), (1, 0.1)), None),
        (TIME, pairs(7, (2, 0.1), (1, 0.1)), (Metric.WALL_TIME, True)),
        (TIME, pairs(6, (2, 0.1), (1, 0.1)) + pairs(1, (2, 0.1), (1.9, 0.1)), (Metric.WALL_TIME, False)),
        (TIME, pairs(1, (0.004, 0.004), (0.001, 0.001)), (Metric.CPU_TIME, False)),
        (SERVED, pairs(5, (2, 2), (1, 1)), None),
        (SERVED, pairs(13, (0.2,), (0.1,)), None),
        (SERVED, pairs(14, (0.2,), (0.1,)), (Metric.WALL_TIME, True)),
        (MEMORY, pairs(5, (1, 1, 9e7), (5, 5, 8e7)), (Metric.PEAK_MEMORY, True)),
        (MEMORY, pairs(1, (5, 5, 9e7), (1, 1, 8.5e7)), (Metric.PEAK_MEMORY, False)),
    ],
)
def test_a_gain_is_clear_only_if_every_pair_shows_it(metrics, made, expected):
    measure = judge(metrics, made)
    assert (measure and (measure.kind, measure.is_clear)) == expected


def test_the_sides_take_turns_and_a_failed_run_ends_the_series():
    order = []

    def attempt(is_after, pair):
        order.append(is_after)
        usage = Usage(1, 1) if is_after else Usage(2, 2)
        return runners.TestRun(Outcome(int(pair == 3 and is_after), "", 1, usage=usage))

    paired = run_pairs(TIME, attempt, lambda run: not run.outcome.ok)
    assert (order, paired.measure) == ([False, True, True, False, False, True], None)


@pytest.mark.parametrize(
    ("before", "after", "words"),
    [
        ([ran("1\n")] * 2, [ran("1\n")] * 2, ""),
        ([ran("1249975000\n")] * 2, [ran("1249975001\n")] * 2, "'1249975000' becomes '1249975001'"),
        ([ran("id 1\nsum 5\n"), ran("id 2\nsum 5\n")], [ran("id 3\nsum 6\n"), ran("id 4\nsum 6\n")], "sum 6"),
        ([ran("0.93\n"), ran("0.97\n")], [ran("0.00\n")] * 2, ""),
        ([ran("== 1 passed in 12.0s ==\n")] * 2, [ran("=== 1 passed in 0.1s ===\n")] * 2, ""),
        ([ran("a\nb\n")] * 2, [ran("b\na\n")] * 2, "'a' becomes 'b'"),
        ([ran("a\nb\n")] * 2, [ran("a\n")] * 2, "'b' becomes ''"),
        ([ran("a\n"), ran("a\nb\n")], [ran("c\n")] * 2, ""),
        ([ran("cut", digest="x")] * 2, [ran("cut", digest="y")] * 2, "the middle"),
    ],
)
def test_only_output_that_is_steady_on_each_side_counts_as_changed(before, after, words):
    change = output_change(before, after)
    assert words in change
    assert bool(change) == bool(words)


@pytest.mark.parametrize(
    ("symptom", "flag"),
    [
        ("The export hangs at the end", "--hang"),
        ("Importing takes about ten minutes now", "--slow"),
        ("The worker's memory keeps growing until it is killed", "--memory"),
        ("It leaks memory and gets slow", "--memory"),
        ("Changing the room gives the wrong total", ""),
        ("The password leaks into the log", ""),
    ],
)
def test_start_names_the_flag_for_the_symptom(symptom, flag):
    assert flag in hint_for(symptom)
    assert bool(hint_for(symptom)) == bool(flag)


@pytest.mark.parametrize(
    "words",
    [
        ("prove", "--repro", "true", "--slow", "--memory"),
        ("prove", "--repro", "true", "--slow", "--hang"),
        ("prove", "--repro", "true", "--memory", "--match", "x"),
        ("bisect", "--slow", "--order", "test_a", "--", "true"),
    ],
)
def test_flags_that_contradict_a_cost_are_refused(project, words):
    assert project.inquest(*words).error["code"] == "usage"


@needs_wait4
def test_a_case_shows_where_the_time_goes_and_proves_the_gain(project):
    spin = "import time\ndef total():\n    while time.process_time() < 0.7: pass\n    return 1\n"
    project.commit({"report.py": spin, "job.py": JOB})
    project.ok("start", "--title", "The report is slow", "--symptom", "It takes ages")
    answer = project.ok("repro", "--slow", "--", sys.executable, "job.py")
    assert answer["signature"].startswith("it takes ")
    assert answer["hotspots"][0]["function"] == "total"
    project.write({"report.py": FRUGAL})
    proof = project.ok("verify")
    assert (proof["verdict"], proof["caveats"]) == ("proved", ["no_suite"])
    assert proof["measure"]["before"] > proof["measure"]["after"]
    project.ok("close", "--root-cause-file", "report.py", "--root-cause-line", "3", "--fix", "No spinning")
    assert "one run can't judge" in project.text("lessons", "check").out


@needs_wait4
def test_a_leak_that_is_too_small_to_prove_is_said_to_be(project):
    leak = (
        "import time\nkept = []\nfor _ in range(40):\n    kept.append(bytes(20_000))\n    time.sleep(0.02)\n"
    )
    project.commit({"job.py": leak})
    project.ok("start", "--title", "It leaks", "--symptom", "Memory grows")
    answer = project.ok("repro", "--memory", "--", sys.executable, "job.py")
    assert "small part of the peak" in answer["warnings"][0]


@needs_wait4
def test_no_gain_is_not_even_observed_and_a_fix_made_before_repro_counts(project):
    project.commit({"report.py": WASTEFUL, "job.py": JOB})
    project.ok("start", "--title", "The report is big", "--symptom", "200 MB")
    project.ok("repro", "--memory", "--", sys.executable, "job.py")
    project.write({"report.py": WASTEFUL + "UNUSED = 1\n"})
    proof = project.inquest("verify")
    assert (proof.code, proof["verdict"], proof["measure"]["is_clear"]) == (1, "inconclusive", False)
    assert "observed" not in proof["next"]
    project.write({"report.py": FRUGAL})
    assert project.ok("repro", "--memory", "--", sys.executable, "job.py")["on_baseline"]


@needs_wait4
@pytest.mark.parametrize(
    ("before", "after", "verdict", "words"),
    [
        (WASTEFUL, FRUGAL.replace("1", "2"), "proved", "Caveat output_changed"),
        (WASTEFUL, "raise SystemExit(3)\n", "not_fixed", "it exits 3"),
        ("raise SystemExit(3)\n", FRUGAL, "inconclusive", "exits 0 on both sides"),
    ],
)
def test_a_smaller_run_must_still_do_the_work(project, before, after, verdict, words):
    project.commit({"report.py": before, "job.py": JOB})
    project.write({"report.py": after})
    said = project.text("prove", "--memory", "--repro", f"{PYTHON} job.py").out
    assert said.startswith(verdict.upper())
    assert words in said


@needs_wait4
def test_with_a_server_the_memory_is_the_servers(project):
    server = "import sys, socket, report\nreport.total()\n"
    server += "s = socket.create_server(('127.0.0.1', int(sys.argv[1])))\n"
    project.commit({"report.py": WASTEFUL, "serve.py": server + "while True: s.accept()\n"})
    project.write({"report.py": FRUGAL})
    proof = project.ok("prove", "--memory", "--serve", f"{PYTHON} serve.py {{port}}", "--repro", "true")
    assert proof["measure"]["before"] > 2e8 > proof["measure"]["after"]


@needs_wait4
def test_bisect_finds_the_commit_and_the_hunk_that_cost_more(project):
    good = project.commit({"report.py": FRUGAL, "job.py": JOB})
    project.commit({"notes.txt": "1"})
    project.commit({"report.py": "broken("})
    mended = project.commit({"report.py": FRUGAL})
    culprit = project.commit({"report.py": WASTEFUL})
    project.commit({"notes.txt": "2"})
    run = ("--memory", "--", sys.executable, "job.py")
    answer = project.ok("bisect", "--good", good, *run)
    assert (answer["first_bad"], answer.json.get("warnings")) == (culprit, None)
    assert answer["measure"]["before"] < 2e8 < answer["measure"]["after"]
    assert project.ok("bisect", "--changes", "--good", mended, *run)["hunks"] == [
        {"file": "report.py", "line": 2}
    ]
    assert project.inquest("bisect", "--good", culprit, *run).error["code"] == "bad_is_good"
