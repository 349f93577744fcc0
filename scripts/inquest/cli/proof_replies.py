"""A proof as JSON fields, as text for a terminal, and as Markdown for a pull request."""

from __future__ import annotations

import shlex
from collections.abc import Iterator, Sequence
from typing import Any

from inquest.case.challenges import Challenges, ChallengeStatus
from inquest.proof.model import ChallengeResult, CheckStatus, Proof, Verdict, deciding_check
from inquest.proof.tamper.names import group_of
from inquest.system.redaction import mask
from inquest.system.text import code_block, fenced, last_lines, listed, markdown_cell, one_line

_MEANINGS = {
    Verdict.RUNNING: "the proof is still under way",
    Verdict.TAMPERED: "a test or a runner's setting was weakened",
    Verdict.NOT_FIXED: "the reproduction still fails",
    Verdict.NOT_REPRODUCED: "the reproduction was never seen to fail",
    Verdict.REGRESSED: "a test that passed now fails",
    Verdict.INCONCLUSIVE: "it could not be decided",
    Verdict.TEST_CORRECTED: "only the named tests changed, and they pass",
    Verdict.PROVED: "it fails without the fix and passes with it",
}
_MOST_TESTS_NAMED = 8


def fields(proof: Proof) -> dict[str, Any]:
    return {
        "verdict": proof.verdict,
        "checks": [{"name": one.name, "status": one.status, "detail": one.detail} for one in proof.checks],
        "fix_files": proof.fix_files,
        "caveats": proof.caveat_names,
        "caveat_details": proof.caveats,
        "unneeded_hunks": proof.unneeded_hunks,
        "challenges": [
            {"challenge_id": name, "result": one.result} for name, one in proof.challenges.items()
        ],
        "measure": proof.measure,
        "clean_runs": proof.clean_runs,
        "tree": proof.tree,
    }


def exit_code(proof: Proof, strict: bool = False) -> int:
    return 0 if proof.verdict.holds and not (strict and proof.caveats) else 1


def advice(proof: Proof) -> str:
    return deciding_check(proof.checks).advice


def suite_advice(proof: Proof) -> str:
    """What to do first when the fix holds, but a suite was run and showed nothing."""
    was_run = any(one.name == "suite" and one.status is CheckStatus.WARN for one in proof.checks)
    if proof.verdict.holds and was_run and "no_suite" in proof.caveat_names:
        return "No regression was looked for. If another command runs the tests, repeat with --suite CMD. "
    return ""


def declaration(proof: Proof, typed: Sequence[str]) -> str:
    """The whole command that declares the failing tests wrong, as a sentence. `typed` is the last one."""
    tests = list(dict.fromkeys(test for check in proof.checks for test in check.tests_to_declare))
    if not (tests and deciding_check(proof.checks).tests_to_declare):
        return ""
    if len(tests) > _MOST_TESTS_NAMED:
        tests = list(dict.fromkeys(map(group_of, tests)))
    has_reason = any(word.startswith("--test-was-wrong") for word in typed)
    words = ["inquest", *typed, *([] if has_reason else ["--test-was-wrong", "WHY"])]
    words += (word for test in tests for word in ("--test", test))
    first = "correct the tests and run" if proof.verdict is Verdict.REGRESSED else "run"
    return f" If the old expectation was wrong, {first} `{mask(shlex.join(words))}`."


def headline(proof: Proof) -> str:
    places = [
        caveat.name + (f" at {caveat.file}:{caveat.line}" if caveat.file else "") for caveat in proof.caveats
    ]
    caveats = f", with caveats ({listed(list(dict.fromkeys(places)))})" if places else ""
    meaning = _MEANINGS[proof.verdict]
    if proof.verdict is Verdict.PROVED and proof.measure:
        meaning = f"with the fix, {proof.measure.text}"
    if proof.verdict is not Verdict.TAMPERED and any(one.failure for one in proof.challenges.values()):
        meaning = "a counterexample fails"
    return f"{proof.verdict.value.upper()}{caveats}: {meaning}."


def as_text(proof: Proof) -> str:
    if proof.verdict is Verdict.RUNNING:
        return f"{headline(proof)}\n{proof.checks[0].detail}"
    rows = [f"  {one.status.value:<7} {one.name:<9} {one.detail}" for one in proof.checks]
    output = _failing_output(proof)
    return "\n".join(
        [headline(proof), *rows, *_remarks(proof), *([fenced("Output", output)] if output else [])]
    )


def as_markdown(proof: Proof, command: str, challenges: Challenges) -> str:
    rows = [f"| {one.name} | {_status(one.status)} | {_escaped(one.detail)} |" for one in proof.checks]
    remarks = [*_remarks(proof), *proof.warnings, *filter(None, [advice(proof)])]
    output = _failing_output(proof)
    sections = [
        f"### Inquest: {_escaped(headline(proof))}",
        f"Reproduction:\n\n{code_block(command, 'sh')}",
        "\n".join(["| Check | Status | Detail |", "|---|---|---|", *rows]),
        "\n".join(f"- {_escaped(remark)}" for remark in remarks),
        code_block(output, "text") if output else "",
        *_challenge_sections(challenges),
    ]
    return "\n\n".join(filter(None, sections))


def _challenge_sections(challenges: Challenges) -> Iterator[str]:
    if counterexamples := challenges.with_status(ChallengeStatus.STANDING, ChallengeStatus.DISMISSED):
        yield "#### Counterexamples\n\nEach fails with this fix. Paste it into a shell at the project's root."
        for one in counterexamples:
            event = one.latest
            without = (
                "It fails without the fix too" if event.fails_without_fix else "It passes without the fix"
            )
            dismissed = f" Dismissed: {one.why}" if one.why else ""
            yield _escaped(f"{event.id}, expected: {event.claim.rstrip('.')}. {without}.{dismissed}")
            yield code_block(one.latest.script, "sh")
    if challenges.held:
        yield "#### Challenged and held\n\n" + "\n".join(f"- {_escaped(text)}" for text in challenges.held)


def _remarks(proof: Proof) -> list[str]:
    said = {check.detail for check in proof.checks}
    remarks = [f"Fix: {listed(proof.fix_files, 10)}"] if proof.fix_files else []
    remarks += [
        f"Caveat {caveat.name}: {caveat.detail}" for caveat in proof.caveats if caveat.detail not in said
    ][:12]
    if held := [name for name, one in proof.challenges.items() if one.result is ChallengeResult.HOLDS]:
        remarks.append(f"Challenges that pass: {listed(held, 10)}.")
    if proof.unneeded_hunks:
        hunks = listed([f"{hunk.file}:{hunk.line}" for hunk in proof.unneeded_hunks], 8)
        remarks.append(
            f"The reproduction passes without these hunks: {hunks}. Keep those that other inputs need."
        )
    return remarks


def _failing_output(proof: Proof) -> str:
    failing = proof.excerpts if proof.verdict is Verdict.NOT_FIXED else ()
    return next((last_lines(one.output, 12) for one in failing if one.name == "green"), "")


def _status(status: CheckStatus) -> str:
    return f"**{status.value}**" if status is CheckStatus.FAIL else status.value


def _escaped(text: str) -> str:
    return markdown_cell(one_line(text, 1000))
