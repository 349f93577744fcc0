"""What went wrong in the pages that a run opened."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Optional


@dataclass(frozen=True)
class PageError:
    """An `uncaught` or a `console` error. With no place in the project, `script` has the served one.

    `step` is the one that it followed, with 0 for the load. `callers` are FILE:LINE, innermost first.
    """

    message: str
    file: Optional[str]
    line: Optional[int]
    kind: str
    callers: tuple[str, ...] = ()
    script: str = ""
    step: int = 0
    count: int = 1


@dataclass(frozen=True)
class FailedRequest:
    """A request and the line that made it. `detail` is the body or, with a `status` of 0, the cause."""

    method: str
    url: str
    status: int
    file: Optional[str]
    line: Optional[int]
    detail: str = ""
    callers: tuple[str, ...] = ()
    step: int = 0
    count: int = 1


@dataclass(frozen=True)
class PageEvidence:
    """`unwatched` says where code may have run unseen. `stale` files differ from the page's build."""

    errors: tuple[PageError, ...] = ()
    requests: tuple[FailedRequest, ...] = ()
    unwatched: tuple[str, ...] = ()
    stale: tuple[str, ...] = ()

    @property
    def uncaught(self) -> tuple[PageError, ...]:
        return tuple(error for error in self.errors if error.kind == "uncaught")
