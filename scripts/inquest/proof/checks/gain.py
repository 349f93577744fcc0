"""The `revert` check for `--slow` and `--memory`: with the fix, each pair of runs is clearly better."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest

from inquest.execution.costs import RULES, Cost, PairedRuns
from inquest.execution.runners import TestRun
from inquest.proof.model import Caveat, Check, Verdict, failed, passed
from inquest.proof.observations import Observations
from inquest.proof.runs import advice_for_invalid
from inquest.system.text import clip

_DURATION = re.compile(r"\b\d+(?:\.\d+)? ?(?:[nµum]?s|secs?|seconds?)\b(?: \(\d+:\d\d:\d\d\))?")


def check_gain(seen: Observations, runs: PairedRuns) -> Check:
    measure = runs.measure
    if measure is None:
        return _could_not_measure(seen, runs)
    rule = RULES[measure.kind]
    if not measure.is_clear:
        detail = (
            f"No clear gain: {measure.text}. Each pair of runs must be better by {rule.factor:g}x, "
            f"and a gain was ruled out by pair {measure.pairs}."
        )
        advice = (
            "There may be a gain, but it wasn't shown. Reproduce it again with a larger input, so that the "
            f"bug is most of the cost, or look again with `inquest profile{_flag(seen)} -- CMD`."
        )
        return failed("revert", Verdict.INCONCLUSIVE, detail, advice)
    times = f" ({measure.before / measure.after:.1f}x)" if measure.after else ""
    detail = f"In a copy, {measure.text}{times}, and each of {measure.pairs} pairs of runs is better."
    change = output_change(runs.before, runs.after)
    return replace(passed("revert", detail), caveats=(Caveat("output_changed", change),) if change else ())


def output_change(before: Sequence[TestRun], after: Sequence[TestRun]) -> str:
    """How the sides' outputs differ, or "". Durations don't count, nor lines that vary within a side."""
    old, new = (_steady_lines(side) for side in (before, after))
    if old is None or new is None:
        return ""
    for was, now in zip_longest(old, new, fillvalue=""):
        if was is not None and now is not None and was != now:
            return f"The fix changes the output: {clip(was, 80)!r} becomes {clip(now, 80)!r}."
    if len(old) != len(new):
        return f"The fix changes the output from {len(old)} lines to {len(new)}."
    # Only the start and the end of a long output are kept.
    digests = [
        {one.outcome.usage and one.outcome.usage.output_digest for one in side} for side in (before, after)
    ]
    is_unseen = before[0].outcome.output == after[0].outcome.output
    if is_unseen and len(digests[0]) == len(digests[1]) == 1 and digests[0] != digests[1]:
        return "The fix changes the middle of a long output."
    return ""


def _steady_lines(runs: Sequence[TestRun]) -> list[str | None] | None:
    """Each line, or None for one that varies. None in all if the number of lines does."""
    outputs = [
        [_DURATION.sub("<time>", line).strip("= ") for line in one.outcome.output.splitlines()]
        for one in runs
    ]
    if len(set(map(len, outputs))) > 1:
        return None
    return [alike[0] if len(set(alike)) == 1 else None for alike in zip(*outputs)]


def _could_not_measure(seen: Observations, runs: PairedRuns) -> Check:
    is_after = bool(runs.after and seen.why_not_green(runs.after[-1]))
    run = (runs.after if is_after else runs.before)[-1]
    detail = f"In a copy {'with' if is_after else 'without'} the fix, {seen.why_not_green(run)}."
    return failed("revert", Verdict.INCONCLUSIVE, detail, advice_for_invalid(run))


def _flag(seen: Observations) -> str:
    return " --memory" if seen.claim.reproduction.measure is Cost.MEMORY else ""
