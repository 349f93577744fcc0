"""What a challenge's runs come to, and where that leaves a proof and a case."""

from dataclasses import replace

import pytest

from inquest.case import events
from inquest.case.challenges import Challenges
from inquest.proof import checks
from inquest.proof.checks.challenge import ChallengeRuns, ChallengeSide, differences, result_of
from inquest.proof.model import Challenge
from tests.proof.test_checks import COMMAND, HANG, MISSING, ROOT, VERIFY, claiming, exited, ran

OK, FAILS = exited(0), exited(1, "AssertionError")


def traceback(error, *files):
    frames = "".join(f'  File "{file}", line 1, in f\n    x\n' for file in files)
    return exited(1, f"Traceback (most recent call last):\n{frames}{error}\n")


def runs(*sides):
    sides = (ChallengeSide(run, tuple(run.outcome.output.splitlines())) for run in sides)
    return ChallengeRuns(ROOT, COMMAND, "tree", ("calc.py",), ("/tmp/try.py", "try.sh", "try.js"), (), *sides)


NODE_SYNTAX = (
    "/project/try.js:1\nlet (\n    ^\n\nSyntaxError: Unexpected end\n    at wrapSafe (node:internal/a:1:2)\n"
)


@pytest.mark.parametrize(
    ("sides", "result"),
    [
        ((OK, OK), "holds"),
        ((FAILS, OK, OK), "holds"),
        ((MISSING, OK, OK), "holds"),
        ((OK, FAILS, FAILS, OK), "regression"),
        ((OK, HANG, HANG, OK), "regression"),
        ((OK, MISSING, MISSING, OK), "regression"),
        ((OK, traceback("NameError: x", "/tmp/try.py")), "regression"),
        ((ran(a="passed"), ran(a="skipped")), "regression"),
        ((FAILS, FAILS, FAILS), "incomplete"),
        ((traceback("NameError: x", "/tmp/try.py", "calc.py"),) * 2, "incomplete"),
        ((traceback("SyntaxError: x", "/tmp/try.py", "parser.py"),) * 2, "incomplete"),
        ((traceback("KeyError: x", "/tmp/try.py"),) * 2, "incomplete"),
        ((exited(2, "app.sh: line 3: syntax error near x"),) * 2, "incomplete"),
        ((FAILS, OK, FAILS), "invalid"),
        ((OK, FAILS, OK), "invalid"),
        ((OK, FAILS, FAILS, FAILS), "invalid"),
        ((MISSING, MISSING), "invalid"),
        ((HANG, HANG), "invalid"),
        ((ran(a="skipped"),) * 2, "invalid"),
        ((traceback("NameError: x", "/tmp/try.py"),) * 2, "invalid"),
        ((traceback("ModuleNotFoundError: No module named 'calc'", "<string>"),) * 2, "invalid"),
        (
            (exited(1, '  File "/tmp/try.py", line 1\n    def\n       ^\nSyntaxError: invalid syntax\n'),)
            * 2,
            "invalid",
        ),
        ((exited(1, NODE_SYNTAX),) * 2, "invalid"),
        ((exited(2, "try.sh: 3: Syntax error: end of file unexpected"),) * 2, "invalid"),
        ((exited(2, "bash: -c: line 1: unexpected EOF while looking for matching `\"'"),) * 2, "invalid"),
    ],
)
def test_the_result(sides, result):
    assert result_of(runs(*sides))[0].value == result


@pytest.mark.parametrize(
    ("outputs", "lines"),
    [
        (("a 1\nb 2\nc 3", "a 1\nb 5\nc 3"), ("- b 2", "+ b 5")),
        (("a\nb", "a"), ("- b",)),
        (("a\nb\nc", "x\ny"), ("- a", "+ x", "- b", "+ y", "- c")),
        (("took 0.12 s at 0x7f00aa00", "took 0.31 s at 0x7f11bb11"), ()),
        (("id 17\nb 2", "id 42\nb 5", "id 99\nb 5"), ("- b 2", "+ b 5")),
    ],
)
def test_differences_leave_out_what_varies_by_itself(outputs, lines):
    assert differences(runs(*(exited(0, output) for output in outputs))) == lines


STANDS = Challenge("C1", "it doubles", COMMAND, stands=True, fails_without_fix=False)
HELD = replace(STANDS, stands=False)


@pytest.mark.parametrize(
    ("challenge", "run", "verdict", "result"),
    [
        (STANDS, OK, "proved", "holds"),
        (STANDS, FAILS, "regressed", "regression"),
        (STANDS, MISSING, "regressed", "regression"),
        (replace(STANDS, fails_without_fix=True), FAILS, "not_fixed", "incomplete"),
        (replace(STANDS, tests=("test_t.py::a",)), ran(a="skipped", b="passed"), "regressed", "regression"),
        (replace(STANDS, edited_scripts={"try.py": "saved"}), None, "tampered", None),
        (HELD, FAILS, "regressed", "regression"),
        (HELD, MISSING, "proved", "invalid"),
        (replace(HELD, edited_scripts={"try.py": "saved"}), None, "proved", "invalid"),
    ],
)
def test_a_proof_runs_the_challenges_again(challenge, run, verdict, result):
    proof = checks.decide(
        replace(claiming(VERIFY, challenges=(challenge,)), challenges={"C1": run} if run else {})
    )
    assert proof.verdict.value == verdict
    assert [one.result.value for one in proof.challenges.values()] == ([result] if result else [])
    assert proof.observed == (verdict == "proved")


@pytest.mark.parametrize(
    ("history", "status"),
    [
        ("holds", "held"),
        ("regression", "standing"),
        ("holds incomplete", "standing"),
        ("incomplete holds", "mended"),
        ("incomplete holds incomplete", "standing"),
        ("incomplete dismiss", "dismissed"),
        ("incomplete dismiss incomplete", "dismissed"),
        ("incomplete dismiss holds", "mended"),
        ("holds invalid", "outdated"),
    ],
)
def test_where_a_challenge_stands(history, status):
    made = [
        events.Dismissed("C1", "why") if word == "dismiss" else events.Challenged("C1", "", word)
        for word in history.split()
    ]
    assert Challenges.of(made).by_id["C1"].status.value == status
