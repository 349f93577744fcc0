"""Reading and telling what `inject/page-watcher.cjs` saw, under `browse` or the project's own tests.

Its events, besides those of `trace`:
    page_error  kind message script step     with `file`, `line` and `callers` if it is in the project
    request     method url status detail step, and the same
    unwatched   why                          code may have run where nothing watched it
    stale       file                         a source map was made from another version of it
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from inquest.execution.injection import RunPlugin
from inquest.system import browser
from inquest.system.files import json_lines
from inquest.system.folders import relative
from inquest.system.pages import FailedRequest, PageError, PageEvidence
from inquest.system.redaction import mask
from inquest.system.text import encodable, listed, one_line

DRIVER = Path(__file__).resolve().parent / "browse" / "driver" / "main.cjs"

_Seen = TypeVar("_Seen", PageError, FailedRequest)
_LOCAL_SITE = re.compile(r"https?://(?:localhost|127\.0\.0\.1|\[::1\])(?::\d+)?(?=/)")


def pages_plugin(folder: Path, start: Path) -> RunPlugin:
    """The plugin that watches the pages which a command opens with Playwright, and writes to `folder`."""
    maps = browser.find_package(browser.SOURCE_MAPS, start)
    return RunPlugin("pages", {"folder": str(folder), "maps": maps and str(maps), "driver": str(DRIVER)})


def page_events(folder: Path) -> list[dict[str, Any]]:
    return [event for path in sorted(folder.glob("*-pages.jsonl")) for event in json_lines(path)]


def page_text(text: str, limit: int = 300) -> str:
    """A page's text as it may be shown: masked, on one line, and cut."""
    return encodable(one_line(mask(text), limit))


def evidence_in(events: Sequence[dict[str, Any]], root: Path) -> PageEvidence:
    def named(name: str) -> list[dict[str, Any]]:
        return [event for event in events if event["event"] == name]

    def place(event: dict[str, Any]) -> dict[str, Any]:
        callers = (f"{relative(Path(one['file']), root)}:{one['line']}" for one in event.get("callers", ()))
        file = relative(Path(event["file"]), root) if "file" in event else None
        return {"file": file, "line": event.get("line"), "callers": tuple(callers), "step": event["step"]}

    errors = (
        PageError(page_text(one["message"]), kind=one["kind"], script=page_text(one["script"]), **place(one))
        for one in sorted(named("page_error"), key=lambda event: event["kind"] != "uncaught")
    )
    requests = (
        FailedRequest(
            one["method"], page_text(one["url"]), one["status"], detail=page_text(one["detail"]), **place(one)
        )
        for one in named("request")
    )
    return PageEvidence(
        _counted(replace(error, script="") if error.file else error for error in errors),
        _counted(requests),
        tuple(dict.fromkeys(page_text(one["why"]) for one in named("unwatched"))),
        tuple(dict.fromkeys(relative(Path(one["file"]), root) for one in named("stale"))),
    )


def _counted(seen: Iterable[_Seen]) -> tuple[_Seen, ...]:
    """Each once, with the step and the callers of its first time."""
    first: dict[_Seen, _Seen] = {}
    counts: Counter[_Seen] = Counter()
    for one in seen:
        key = replace(one, step=0, callers=())
        first.setdefault(key, one)
        counts[key] += 1
    return tuple(replace(one, count=counts[key]) for key, one in first.items())


def evidence_lines(evidence: PageEvidence, most: int | None = None) -> list[str]:
    """A line for each error and request. With `most`, only that many of each."""
    errors = [
        f"{'Uncaught' if one.kind == 'uncaught' else 'console.error'}{_where(one, one.script)}: {one.message}"
        for one in evidence.errors
    ]
    requests = [
        f"Failed request{_where(one)}: {one.method} {one.url} {one.status or 'got no answer'} {one.detail}"
        for one in evidence.requests
    ]
    lines = [*at_most(errors, most, "errors"), *at_most(requests, most, "failed requests")]
    if evidence.stale:
        lines.append(
            f"The page was built from another version of {listed(evidence.stale, 3)}: lines may be off."
        )
    return [without_site(line.rstrip()) for line in lines]


def at_most(lines: Sequence[str], most: int | None, noun: str = "lines") -> list[str]:
    if most is None or len(lines) <= most + 1:
        return list(lines)
    indent = lines[0][: len(lines[0]) - len(lines[0].lstrip())]
    return [*lines[:most], f"{indent}… and {len(lines) - most} more {noun}"]


def without_site(text: str) -> str:
    """The text with each address on this machine cut to its path, since the port differs from run to run."""
    return _LOCAL_SITE.sub("", text)


def _where(one: PageError | FailedRequest, otherwise: str = "") -> str:
    place = f"{one.file}:{one.line}" if one.file else otherwise
    remarks = [
        f"from {', '.join(one.callers)}" if one.callers else "",
        f"step {one.step}" if one.step else "",
        f"{one.count} times" if one.count > 1 else "",
    ]
    return (f" at {place}" if place else "") + (
        f" ({'; '.join(filter(None, remarks))})" if any(remarks) else ""
    )
