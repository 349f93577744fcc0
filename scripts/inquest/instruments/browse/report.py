"""A visit as text, and as a Playwright test."""

from __future__ import annotations

import json
from collections.abc import Sequence
from urllib.parse import urlsplit

from inquest.instruments.browse.model import FunctionRun, StepResult, StepStatus, Visit
from inquest.instruments.pages import at_most, evidence_lines, without_site
from inquest.instruments.trace.report import hit_lines
from inquest.system.text import counted, listed

_STATUSES = {
    StepStatus.FAILED: "does not hold",
    StepStatus.IMPOSSIBLE: "can't be done",
    StepStatus.NOT_RUN: "not run",
}


def verdict(visit: Visit) -> str:
    """One line, which holds nothing of the page's."""
    if visit.problem:
        return "The steps could not all be done, so this says nothing about the bug."
    uncaught, checks = len(visit.evidence.uncaught), sum(step.is_check for step in visit.steps)
    errors = f"{counted(uncaught, 'error')} went uncaught" if uncaught else "no error went uncaught"
    if visit.failed_check:
        return f"A check does not hold, and {errors}."
    return f"{'Every check holds' if checks else 'No check was given'}, and {errors}."


def report(visit: Visit, room: int | None = None) -> str:
    """What was seen. With `room`, each part is cut until all fit in that many lines."""
    lines = _lines(visit, None)
    for most in range(24, 0, -1):
        if room and len(lines) > room:
            lines = _lines(visit, most)
    return without_site("\n".join(lines[-room:] if room else lines))


def _lines(visit: Visit, most: int | None) -> list[str]:
    few = most and (most + 1) // 2
    page = at_most([f"  {line}" for line in visit.outline], most)
    problem = [f"{visit.problem[0].upper()}{visit.problem[1:]}."] if visit.problem else []
    return [
        f"The page at {visit.url} {'ends as:' if page else 'is blank.'}",
        *page,
        *_steps(visit, most),
        *(
            [visit.no_hits.message]
            if visit.no_hits
            else hit_lines(visit.hits, visit.counts, most and 2 * most)
        ),
        *evidence_lines(visit.evidence, few),
        *([] if any(step.status is StepStatus.IMPOSSIBLE for step in visit.steps) else problem),
    ]


def _steps(visit: Visit, most: int | None) -> list[str]:
    """The last steps that were made. Of those, the last that acted gets the most room."""
    made = [step for step in visit.steps if step.status is not StepStatus.NOT_RUN]
    first = 0 if most is None else max(len(made) - most - 3, 0)
    last_action = max((at for at, step in enumerate(made) if not step.is_check), default=0)
    lines = [f"… {counted(first, 'step')} before these"] if first else []
    for at, step in list(enumerate(made))[first:]:
        room = most and (most + 3 if at == last_action else most // 4)
        head, *details = _step(step, visit.evidence.unwatched)
        lines += [
            f"{at + 1}. {head}",
            *(at_most([f"   {line}" for line in details], room) if room != 0 else ()),
        ]
    return lines


def _step(step: StepResult, unwatched: Sequence[str]) -> list[str]:
    sent = [f"sent {line}" for line in step.sent]
    if step.status is not StepStatus.OK:
        return [": ".join(filter(None, (step.step, _STATUSES[step.status], step.detail)))]
    if step.is_check:
        return [f"{step.step}: holds"]
    if step.ran is None:
        return (
            [step.step]
            if step.action == "fill" and len(step.changed) <= 2
            else [step.step, *sent, *step.changed]
        )
    if step.ran:
        named_first = sorted(step.ran, key=lambda run: run.function == "<anonymous>")
        return [f"{step.step}: the outline didn't change", *sent, *map(_function, named_first)]
    ran = f"was seen to run, but {listed(list(unwatched), 2)}" if unwatched else "ran"
    return [f"{step.step}: the outline didn't change, and none of the project's code {ran}", *sent]


def _function(run: FunctionRun) -> str:
    ranges = [str(first) if first == last else f"{first}-{last}" for first, last in run.skipped]
    skipped = f", and skipped code on line {listed(ranges)}" if ranges else ""
    return f"ran {run.function} at {run.file}:{run.line}{skipped}"


def playwright_test(visit: Visit, url: str, title: str) -> str:
    """The steps as a test. An address with `{port}` is left to the project's `baseURL`."""
    parts = urlsplit(url.replace("{port}", "1"))
    address = parts._replace(scheme="", netloc="").geturl() or "/" if "{port}" in url else url
    code = "\n".join(visit.code)
    needs_answers = "isAnswer(" in code
    helpers = [text for name, text in visit.helpers.items() if needs_answers or f"{name}(" in code]
    answers = [
        "const answers = [];",
        'page.on("response", (one) =>',
        "  answers.push({ method: one.request().method(), url: one.url(), status: one.status() }));",
    ]
    body = [
        "const errors = [];",
        'page.on("pageerror", (error) => errors.push(error.message));',
        *(['page.on("dialog", (dialog) => dialog.accept());'] if _had_dialog(visit) else ()),
        *(answers if needs_answers else ()),
        f"await page.goto({json.dumps(address)});",
        *visit.code,
        "expect(errors).toEqual([]);",
    ]
    test = "\n  ".join([f"test({json.dumps(title)}, async ({{ page }}) => {{", *body]) + "\n});\n"
    return "\n\n".join(['import { expect, test } from "@playwright/test";', *helpers, test])


def _had_dialog(visit: Visit) -> bool:
    return any(line.endswith(", accepted") for step in visit.steps for line in step.changed)
