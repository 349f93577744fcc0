"""The events of a case. They are the journal's format, so add fields with defaults and change none.

A `str` field is masked in the journal. One that is compared later is a `Key`, a `ProjectPath` or a `Regex`.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum
from typing import Annotated, Any, Optional

from inquest.system.records import Key, ProjectPath, Regex


class Goal(str, Enum):
    FIX = "find_and_fix"
    DIAGNOSE = "find_root_cause_only"


class HypothesisStatus(str, Enum):
    OPEN = "open"
    TESTING = "testing"
    CONFIRMED = "confirmed"
    REFUTED = "refuted"


class CheckpointType(str, Enum):
    VERIFY = "human-verify"
    ACTION = "human-action"
    DECISION = "decision"


class Assurance(str, Enum):
    PROVED = "proved"
    OBSERVED = "observed"
    USER_CONFIRMED = "user_confirmed"
    NONE = "none"


@dataclass(frozen=True)
class Event:
    """One line of the journal, whose kind is the class's name. Paths are from the project's root."""


@dataclass(frozen=True)
class Started(Event):
    """The case was opened.

    `baseline` is a snapshot. `source` names the file or check that a case was made from, if any.
    `commit` is HEAD, or the revision given with `--base`. `heads` and `reflog_entry` say where git stood.
    """

    title: str
    symptom: str
    slug: Key = ""
    workdir: ProjectPath = "."
    baseline: Key = ""
    commit: Key = ""
    goal: Goal = Goal.FIX
    tdd: bool = False
    max_cycles: int = 6
    specialist: bool = True
    time_budget_minutes: float = 30
    issue_id: str = ""
    expected: str = ""
    actual: str = ""
    errors: str = ""
    reproduction: str = ""
    timeline: str = ""
    source: ProjectPath = ""
    batch: ProjectPath = ""
    heads: tuple[Key, ...] = ()
    reflog_entry: Key = ""


@dataclass(frozen=True)
class Resumed(Event):
    """The case now belongs to the conversation that wrote this. A `goal` reopens a diagnosed case."""

    goal: Optional[Goal] = None
    max_cycles: int = 0
    baseline: Key = ""


@dataclass(frozen=True)
class Step(Event):
    """A note by the investigator. Inquest has not seen for itself what it says."""

    hypothesis: str
    action: str
    evidence: str = ""
    counter_evidence: str = ""
    implication: str = ""
    next: str = ""
    category: str = ""
    spec: str = ""
    friction: bool = False


@dataclass(frozen=True)
class Proposed(Event):
    id: Key
    text: str
    score: float = 0.5
    cost: float = 3
    test: str = ""
    expecting: str = ""


@dataclass(frozen=True)
class Judged(Event):
    id: Key
    fate: HypothesisStatus
    evidence: str = ""


@dataclass(frozen=True)
class Captured(Event):
    """Evidence that Inquest itself saw: an experiment's output, or an instrument's finding."""

    source: Key
    checked: str
    found: str
    log: Key = ""
    exit_code: Optional[int] = None


@dataclass(frozen=True)
class Diagnosed(Event):
    """The error, its category and its origin, as read from its text."""

    error: str
    category: str = ""
    specialist_hint: str = ""
    file: ProjectPath = ""
    line: int = 0


@dataclass(frozen=True)
class Reproduced(Event):
    """A run of `repro`. Commands are masked text for people; their keys (`system.trust`) replay them."""

    command: str
    key: Key
    reproduced: bool
    failures: int = 0
    runs: int = 1
    signature: str = ""
    fingerprint: Annotated[dict[str, Any], "key"] = field(default_factory=dict)
    tests: tuple[Key, ...] = ()
    tree: Key = ""
    folder: ProjectPath = "."
    match: Regex = ""
    hang: bool = False
    once: bool = False
    timeout: float = 600
    serve: str = ""
    serve_key: Key = ""
    ready: str = ""
    suite: str = ""
    suite_key: Key = ""
    output: str = ""
    log: Key = ""
    suite_was_found: bool = False
    own_files: dict[ProjectPath, Key] = field(default_factory=dict)
    written: tuple[ProjectPath, ...] = ()
    build: str = ""
    build_key: Key = ""
    measure: Key = ""


@dataclass(frozen=True)
class CheckResult:
    name: Key
    status: Key
    detail: str


@dataclass(frozen=True)
class RunResult:
    """One of the proof's three runs: `red`, `green` or `revert`. `picture` is the file with its page."""

    name: Key
    exit_code: int
    output: str
    picture: Key = ""


@dataclass(frozen=True)
class Verified(Event):
    """A proof, and the snapshot that it holds for. `diff` is the fix, cut to size.

    `observed`: red and then green were seen, and no change to the tests brought that about.
    `written` are the files that the runs themselves wrote. `suite_key` is a suite that was given to `verify`.
    """

    verdict: Key
    tree: Key
    checks: tuple[CheckResult, ...] = ()
    fix_files: tuple[ProjectPath, ...] = ()
    caveats: tuple[Key, ...] = ()
    runs: tuple[RunResult, ...] = ()
    diff: str = ""
    caveat_details: tuple[str, ...] = ()
    observed: bool = False
    own_files: dict[ProjectPath, Key] = field(default_factory=dict)
    written: tuple[ProjectPath, ...] = ()
    suite_key: Key = ""


@dataclass(frozen=True)
class Challenged(Event):
    """A command that asserts `claim` was run without the fix and with it, on the snapshot `tree`.

    `verify` appends another with the same `id` when the result changes. `script` is the command and its files
    as one shell script, and `reproduction` is how `verify` runs it again. `tests` failed with the fix.
    With no case, `base` and the digests in `fix_files` say which fix was challenged.
    """

    id: Key
    claim: str
    result: Key
    key: Key = ""
    tree: Key = ""
    fails_without_fix: bool = False
    failure: str = ""
    output: str = ""
    differences: tuple[str, ...] = ()
    tests: tuple[Key, ...] = ()
    test_files: tuple[ProjectPath, ...] = ()
    own_files: dict[ProjectPath, Key] = field(default_factory=dict)
    script: str = ""
    reproduction: Optional[Reproduced] = None
    base: Key = ""
    fix_files: dict[ProjectPath, Key] = field(default_factory=dict)


@dataclass(frozen=True)
class Dismissed(Event):
    """A counterexample is left unmended, as a known gap."""

    id: Key
    why: str


@dataclass(frozen=True)
class Moved(Event):
    """Git moved to `commit`, and the case's snapshots with it.

    `others` is that commit's tree without the user's own commits. `trees` maps each snapshot, as it was
    taken, to the one that now stands for it.
    """

    commit: Key
    others: Key
    trees: dict[Key, Key]
    summary: str = ""


@dataclass(frozen=True)
class Undone(Event):
    paths: tuple[ProjectPath, ...]
    patch: Key


@dataclass(frozen=True)
class Asked(Event):
    """A checkpoint. `after_passes` marks the one that the third failed pass opens."""

    type: CheckpointType
    ask: str
    options: tuple[str, ...] = ()
    after_passes: bool = False


@dataclass(frozen=True)
class Answered(Event):
    """The user's answer to a checkpoint. `tree` is the snapshot that the user confirmed."""

    text: str
    confirmed: Optional[bool] = None
    tree: Key = ""


@dataclass(frozen=True)
class Closed(Event):
    file: ProjectPath
    line: int
    fix: str
    root_cause: str = ""
    hypothesis_chain: tuple[str, ...] = ()
    counter_evidence: tuple[str, ...] = ()
    verification: str = ""
    assurance: Assurance = Assurance.NONE
    files_changed: tuple[ProjectPath, ...] = ()
    commit: Key = ""
    lesson: Key = ""
    known_gaps: tuple[str, ...] = ()


@dataclass(frozen=True)
class Abandoned(Event):
    why: str
    remaining: str = ""
    recommend: str = ""


@dataclass(frozen=True)
class CycleBegan(Event):
    pass


@dataclass(frozen=True)
class CycleEnded(Event):
    returned: Key


@dataclass(frozen=True)
class Delegated(Event):
    """A subagent began to work on the case. `agent` is the host's id for it."""

    agent: Key


@dataclass(frozen=True)
class Reviewed(Event):
    text: str


@dataclass(frozen=True)
class Salvaged(Event):
    """What an interrupted conversation had found and not recorded. `key` names the interruption."""

    key: Key
    text: str = ""
    path: Key = ""


@dataclass(frozen=True)
class StopHeld(Event):
    """The Stop hook asked for a proof."""


@dataclass(frozen=True)
class Imported(Event):
    """The case came from another tool's file.

    `unplaced` is the text that no other event holds, and `path` is a copy of the whole file.
    """

    format: Key
    digest: Key
    path: Key = ""
    unplaced: str = ""


@dataclass(frozen=True)
class Unknown(Event):
    """An event from a later release. Its line stays in the journal."""


KINDS: dict[str, type[Event]] = {kind.__name__: kind for kind in Event.__subclasses__()}
