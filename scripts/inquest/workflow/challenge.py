"""Challenging a fix, and keeping the result: in its case, or with no case in Inquest's own folder."""

from __future__ import annotations

import hashlib
import os
import shlex
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from inquest.case import events, journal, rules
from inquest.case.challenges import Challenges, ChallengeState, ChallengeStatus
from inquest.case.events import Goal
from inquest.case.state import Case
from inquest.execution import servers
from inquest.execution.workspace import Workspace
from inquest.proof import own_files
from inquest.proof.challenge import run_challenge
from inquest.proof.checks.challenge import ChallengeRuns, differences, result_of
from inquest.proof.model import ChallengeResult, Proof, Reproduction
from inquest.system import git, trust
from inquest.system.errors import BadInput, InquestError, Refused
from inquest.system.folders import state_folder
from inquest.system.locks import locked
from inquest.system.redaction import mask
from inquest.system.text import last_lines, listed
from inquest.workflow import freshness, preparation, reproductions, selection
from inquest.workflow.build_lesson import update_coverage
from inquest.workflow.cases import OpenCase
from inquest.workflow.proving import configured_roles
from inquest.workflow.standalone_script import standalone_script

Decide = Callable[[Challenges], Sequence[events.Event]]


@dataclass(frozen=True)
class ChallengeRequest:
    claim: str
    spec: Reproduction
    only: tuple[str, ...] = ()
    dry_run: bool = False


@dataclass(frozen=True)
class ChallengeOutcome:
    """`event` has no id if it was not recorded. `reason` says why the result is `invalid`."""

    event: events.Challenged
    runs: ChallengeRuns
    reason: str = ""


class CaseFix:
    """The fix of a case: all that has changed since its baseline."""

    def __init__(self, open_case: OpenCase) -> None:
        self.open_case, self.root = open_case, open_case.root

    @property
    def challenges(self) -> Challenges:
        return self.open_case.case.challenges

    @property
    def outputs(self) -> tuple[str, ...]:
        """Files that are no part of the fix: the case's scripts, and what its runs wrote."""
        red = self.open_case.case.reproduction
        return (*freshness.written(self.open_case), *(red.own_files if red else ()), *self.challenges.scripts)

    @contextmanager
    def opened(self) -> Iterator[tuple[Workspace, str]]:
        """A workspace, which has the case's copy, and the tree without the fix."""
        case = self.open_case.case
        rules.require_fix_to_challenge(case)
        preparation.wait(self.open_case)
        with Workspace(self.open_case.snapshots, keep=case.debug_id if case.is_open else "") as workspace:
            yield workspace, freshness.baseline_of(self.open_case)

    def with_set_up(self, spec: Reproduction) -> Reproduction:
        """The command with the reproduction's build and, if it has `{port}`, the reproduction's server."""
        red = self.open_case.case.reproduction
        if not (red and (red.serve_key or red.build_key)):
            return spec
        theirs = reproductions.from_event(self.open_case, red)
        if servers.PORT in spec.command.text and not spec.serve:
            spec = replace(spec, serve=theirs.serve, ready=theirs.ready)
        return replace(spec, build=spec.build or theirs.build)

    def stored(self, event: events.Challenged, runs: ChallengeRuns) -> events.Challenged:
        """The event with what `verify` needs to run it again."""
        own_files.keep(runs.scripts, self.root, freshness.cache_of(self.open_case))
        return replace(
            event, reproduction=reproductions.to_event(self.open_case, runs.spec, reproduced=False)
        )

    def earlier_run(self, known: Challenges, event: events.Challenged) -> str:
        """The id of the challenge that this one repeats, or "". A counterexample's files must not change."""
        for one in (state.latest for state in known.standing):
            for path in (
                path
                for path in event.own_files
                if one.own_files.get(path) not in (None, event.own_files[path])
            ):
                saved = self.open_case.short(freshness.cache_of(self.open_case) / one.own_files[path])
                message = f"{path} is the script of {one.id}, which stands, and it has changed."
                restore = shlex.join(("cp", saved, path))
                advice = f"Give the new script a name of its own, and restore this one: `{restore}`."
                raise Refused("script_changed", message, advice)
            if one.key == event.key and one.script != mask(event.script):
                message = f"The tests that {one.id} runs have changed since it failed. Nothing was recorded."
                raise Refused("script_changed", message, f"`inquest verify` runs {one.id} as it was.")
        same = (
            one
            for one in known.by_id.values()
            if (one.latest.key, one.latest.script) == (event.key, mask(event.script))
        )
        return next((one.latest.id for one in same), "")

    def record(self, decide: Decide) -> None:
        """A counterexample reopens a case that was closed, so that it can be mended."""

        def with_reopening(case: Case) -> list[events.Event]:
            new = list(decide(case.challenges))
            stands = Challenges.of([*(entry.event for entry in case.entries), *new]).standing
            was_standing = {one.latest.id for one in case.challenges.standing}
            reopens = case.closed and any(one.latest.id not in was_standing for one in stands)
            return [*new, events.Resumed(Goal.FIX)] if reopens else new

        self.open_case.decide(with_reopening)
        update_coverage(self.open_case)


class WorkingTreeFix:
    """A fix with no case: all that has changed since the commit `base`.

    Its challenges are kept outside the project, and count only while the fix's files stay as they were.
    """

    outputs: tuple[str, ...] = ()

    def __init__(self, root: Path, base: str | None) -> None:
        self.root = root
        self.commit = git.commit_of(root, base) if base and base != "HEAD" else git.head(root) or ""

    @cached_property
    def _path(self) -> Path:
        return state_folder("challenges") / f"{hashlib.sha256(os.fsencode(self.root)).hexdigest()[:16]}.jsonl"

    @property
    def challenges(self) -> Challenges:
        return Challenges.of(self._current_events())

    @contextmanager
    def opened(self) -> Iterator[tuple[Workspace, str]]:
        if not self.commit:
            message = "The project has no commit, so there is no version without the fix to try."
            raise BadInput(
                "no_commit",
                message,
                "Commit the code as it was, or `inquest start` a case before you fix it.",
            )
        with Workspace(self.root) as workspace:
            yield workspace, workspace.snapshots.of_revision(self.commit)

    def with_set_up(self, spec: Reproduction) -> Reproduction:
        return spec

    def stored(self, event: events.Challenged, runs: ChallengeRuns) -> events.Challenged:
        return replace(event, base=self.commit, fix_files=own_files.digests(runs.fix_files, self.root))

    def earlier_run(self, known: Challenges, event: events.Challenged) -> str:
        same = (
            one
            for one in known.by_id.values()
            if (one.latest.key, one.latest.claim) == (event.key, mask(event.claim))
        )
        return next((one.latest.id for one in same), "")

    def record(self, decide: Decide) -> None:
        """The file is written anew, without the challenges of earlier fixes."""
        with locked(self._path.with_suffix(".lock")):
            kept = self._current_events()
            every = [*kept, *decide(Challenges.of(kept))]
            journal.append(self._path, 0, [journal.JournalEntry(event, journal.now()) for event in every])

    def _current_events(self) -> list[events.Event]:
        with suppress(OSError):
            history = [entry.event for entry in journal.read(self._path).entries]
            runs = (event for event in history if isinstance(event, events.Challenged))
            if all(
                one.base == self.commit and not own_files.edited(one.fix_files, self.root) for one in runs
            ):
                return history
        return []


def challenge(fix: CaseFix | WorkingTreeFix, request: ChallengeRequest) -> ChallengeOutcome:
    """Run the command on both sides, and record the result unless it is invalid or a dry run."""
    spec, root = fix.with_set_up(request.spec), fix.root
    with fix.opened() as (workspace, baseline):
        runs = run_challenge(workspace, spec, baseline, configured_roles(root), request.only, fix.outputs)
    result, reason = result_of(runs)
    event = events.Challenged(
        id="",
        claim=request.claim,
        result=result.value,
        key=trust.key_of(root, spec.command),
        tree=runs.tree,
        fails_without_fix=bool(runs.failure(runs.without_fix)),
        failure=runs.failure(runs.with_fix),
        output=last_lines(runs.with_fix.run.outcome.output, 30),
        differences=differences(runs),
        tests=tuple(one.id for one in runs.with_fix.run.failures),
        test_files=runs.test_files,
        own_files=own_files.digests(runs.scripts, root),
        script=standalone_script(spec, (*runs.scripts, *runs.test_files), root),
    )
    if result is ChallengeResult.INVALID:
        return ChallengeOutcome(event, runs, reason)
    if request.dry_run:
        return ChallengeOutcome(event, runs)
    recorded = [fix.stored(event, runs)]

    def with_id(known: Challenges) -> list[events.Challenged]:
        recorded[0] = replace(recorded[0], id=fix.earlier_run(known, event) or known.next_id)
        return recorded

    fix.record(with_id)
    return ChallengeOutcome(recorded[0], runs)


def challenges_behind(root: Path, base: str | None, proof: Proof) -> Challenges:
    """The challenges of the fix that `prove` has judged: those of a case with that tree, else of no case."""
    with suppress(InquestError):
        case = selection.find(root, or_ended=True).case
        if case.proof and case.proof.tree == proof.tree and case.challenges.by_id:
            return case.for_display.challenges
    return WorkingTreeFix(root, base).challenges


def dismiss(fix: CaseFix | WorkingTreeFix, name: str, why: str) -> ChallengeState:
    def dismissal(known: Challenges) -> list[events.Event]:
        found = _named(known, name)
        if found.status not in (ChallengeStatus.STANDING, ChallengeStatus.DISMISSED):
            message = f"{found.latest.id} is {found.status.value}, so there is nothing to dismiss."
            raise Refused("not_standing", message, "`inquest challenge --list` shows what stands.")
        return [events.Dismissed(found.latest.id, why)]

    fix.record(dismissal)
    return _named(fix.challenges, name)


def _named(known: Challenges, name: str) -> ChallengeState:
    found = known.by_id.get(name.upper()) or known.by_id.get(f"C{name}")
    if found is None:
        there = (
            f"There are {listed(list(known.by_id), 12)}."
            if known.by_id
            else "None has been made of this fix."
        )
        raise BadInput(
            "unknown_challenge", f"There is no challenge {name!r}. {there}", "`inquest challenge --list`"
        )
    return found
