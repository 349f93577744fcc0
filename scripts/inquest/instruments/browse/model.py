"""What is asked of `browse`, and what it saw."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path
from typing import Optional

from inquest.instruments.trace.model import Hit, HitCount, NoHits, TraceRequest
from inquest.system.pages import PageEvidence


@dataclass(frozen=True)
class PageStep:
    """Something to do or to check. `target` is a name, a text or a path, and `text` is typed or pressed.

    `role`, `by`, `near` and `nth` tell apart things of one name. `status` is for `expect_request`.
    """

    action: str
    target: str = ""
    text: str = ""
    role: str = ""
    by: str = ""
    near: str = ""
    nth: int = 0
    status: int = 0

    @property
    def is_check(self) -> bool:
        return self.action.startswith("expect")

    @property
    def title(self) -> str:
        """The step in words, without any text that it types."""
        words = [
            self.action.replace("_", " "),
            self.text if self.action == "press" else "",
            "on" if self.action == "press" and self.target else "",
            self.role,
            _quoted(self.target) if self.target else "",
            _quoted(self.text) if self.action == "expect_value" else "",
            f"near {_quoted(self.near)}" if self.near else "",
            f"number {self.nth}" if self.nth else "",
            str(self.status or ""),
        ]
        return " ".join(filter(None, words))


@dataclass(frozen=True)
class Login:
    """The steps that log in, and the `path` that they lead to. `saved` names the cookies that they gave."""

    steps: tuple[PageStep, ...]
    saved: str = ""
    path: str = ""


@dataclass(frozen=True)
class StepsFile:
    steps: tuple[PageStep, ...] = ()
    login: Optional[Login] = None


@dataclass(frozen=True)
class BrowseRequest:
    """`probe` has the project's root, and the lines to watch. `patience` is each step's time limit."""

    url: str
    probe: TraceRequest
    steps: tuple[PageStep, ...] = ()
    login: Optional[Login] = None
    patience: float = 5.0
    may_act: bool = True
    screenshot: Optional[Path] = None
    wants_picture: bool = False


class StepStatus(Enum):
    OK = "ok"
    FAILED = "failed"  # A check that doesn't hold.
    IMPOSSIBLE = "impossible"
    NOT_RUN = "not_run"


@dataclass(frozen=True)
class FunctionRun:
    """A function of the project's that ran, with the ranges of its lines in which something was skipped."""

    file: str
    line: int
    function: str
    skipped: tuple[tuple[int, ...], ...] = ()


@dataclass(frozen=True)
class StepResult:
    """`changed` are the outline's lines that went or came, and `sent` the requests that didn't fail.

    `ran` is given only for a step that changed nothing.
    """

    step: str
    action: str
    status: StepStatus
    detail: str = ""
    changed: tuple[str, ...] = ()
    sent: tuple[str, ...] = ()
    ran: Optional[tuple[FunctionRun, ...]] = None

    @property
    def is_check(self) -> bool:
        return self.action.startswith("expect")


@dataclass(frozen=True)
class Visit:
    """One run of the browser. `url` and `outline` are of the page as it was left.

    `problem` says why the steps could not be done. `side_effects` acted on another machine, and `refused`
    would have. `code` has each step as a line of a Playwright test, and `helpers` the functions it calls.
    """

    steps: tuple[StepResult, ...]
    evidence: PageEvidence
    hits: tuple[Hit, ...] = ()
    counts: tuple[HitCount, ...] = ()
    no_hits: Optional[NoHits] = None
    server_output: str = ""
    url: str = ""
    outline: tuple[str, ...] = ()
    digest: str = ""
    picture: str = ""
    problem: str = ""
    side_effects: tuple[str, ...] = ()
    refused: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    code: tuple[str, ...] = ()
    helpers: dict[str, str] = field(default_factory=dict)

    @property
    def failed_check(self) -> StepResult | None:
        return next((step for step in self.steps if step.status is StepStatus.FAILED), None)

    @property
    def exit_code(self) -> int:
        return 2 if self.problem else int(bool(self.failed_check or self.evidence.uncaught))


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
