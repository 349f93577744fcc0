"""`bisect`: each of its four searches, run in a copy and recorded in the open case."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from inquest.execution.copies import passing_copy
from inquest.instruments.bisect import changes, commits, inputs, order
from inquest.instruments.bisect.bench import Bench, Test
from inquest.system import git, patterns
from inquest.system.errors import BadInput
from inquest.system.files import decode, write_atomic
from inquest.system.hunks import Hunk
from inquest.system.text import code_block, counted, listed, one_line, plain
from inquest.workflow import findings
from inquest.workflow.cases import OpenCase

_PREVIEW_BYTES = 600
_PREVIEW_LINES = 4


@dataclass(frozen=True)
class Request:
    root: Path
    test: Test
    case: OpenCase | None
    say: Callable[[str], None]


@dataclass(frozen=True)
class Answer:
    fields: Mapping[str, object]
    text: str
    next: str
    warnings: tuple[str, ...] = ()
    found: bool = True


def by_commit(request: Request, good: str, bad: str) -> Answer:
    ends = git.commit_of(request.root, good), git.commit_of(request.root, bad)
    with _bench(request) as bench:
        culprit = commits.first_bad(bench, *ends)
    text = _kept(request, f"{good}..{bad}", _about_commits(request.root, culprit, bench.runs))
    fields = {"first_bad": culprit.commit, "candidates": culprit.candidates, "runs": bench.runs}
    if culprit.commit is None:
        return Answer(fields, text, "Read those commits, or make them testable.", found=False)
    later = f"It fails there in another way than at the bad end, which begins at {culprit.same_since[:10]}."
    warnings = (later,) if culprit.same_since else ()
    return Answer(fields, text, f"Read it: `git show {culprit.commit[:10]}`.", warnings)


def by_hunk(request: Request, revision: str) -> Answer:
    git.commit_of(request.root, revision)
    with _bench(request) as bench:
        found = changes.breaking_hunks(bench, revision)
    lines = [f"{len(found.hunks)} of {counted(found.total, 'hunk')} will break it ({found.failure}):"]
    lines += [line for hunk in found.hunks for line in _about_hunk(hunk)]
    fields = {"hunks": [{"file": hunk.file, "line": hunk.line} for hunk in found.hunks], "runs": bench.runs}
    return Answer(fields, _kept(request, "changes", lines), "Read those lines. It fails without the others.")


def by_input(request: Request, file: Path, most_runs: int) -> Answer:
    if not file.is_file():
        raise BadInput("no_input", f"There is no file {file}.", "Give --input the file that makes it fail.")
    with _bench(request) as bench:
        reduced = inputs.smallest_input(bench, file.parent.resolve() / file.name, most_runs)
    path, size = findings.output_path(request.case, "reduced", file.suffix), len(reduced.content)
    write_atomic(path, reduced.content, mode=0o600)
    lines = [
        f"Reduced from {reduced.original_size:,} to {counted(size, 'byte')}: {path}",
        f"It still fails in the same way ({reduced.failure}). {counted(bench.runs, 'run')}.",
    ]
    if 0 < size <= _PREVIEW_BYTES:
        lines.append(code_block(plain(decode(reduced.content))))
    fields = {"reduced_path": path, "size": size, "original_size": reduced.original_size, "runs": bench.runs}
    following = "Make it a test, and give that to `inquest repro`."
    return Answer(fields, _kept(request, file.name, lines), following, tuple(_doubts(reduced)))


def by_order(request: Request, test: str) -> Answer:
    with _bench(request) as bench:
        found = order.polluters(bench, test)
    lines = [f"{found.victim} passes alone, and fails ({found.failure}) after:"]
    lines += [f"  {' together with '.join(group)}" for group in found.groups]
    polluters = [polluter for group in found.groups for polluter in group]
    fields = {"polluters": polluters, "test": found.victim, "runs": bench.runs}
    following = "Find what they, or importing their files, leave behind: a global, a file, a mock."
    return Answer(fields, _kept(request, "order", lines), following)


@contextmanager
def _bench(request: Request) -> Iterator[Bench]:
    if request.test.match:
        patterns.check(request.test.match)
    with passing_copy(request.root) as (snapshots, copy):
        yield Bench(snapshots, copy, request.test, request.say)


def _kept(request: Request, searched: str, lines: Iterable[str]) -> str:
    checked = f"{searched}: {request.test.command.text}"
    return findings.keep(request.case, "bisect", checked, "\n".join(lines)).text


def _about_commits(root: Path, culprit: commits.Culprit, runs: int) -> Iterator[str]:
    yield f"{counted(runs, 'run')}, {counted(culprit.skipped, 'commit')} skipped."
    if culprit.carried:
        yield f"Carried along: {listed(culprit.carried)}."
    if culprit.commit is None:
        yield f"Skipped commits hide the first bad one. It is one of these {len(culprit.candidates)}:"
        yield from (f"  {_title(root, candidate)}" for candidate in culprit.candidates)
        return
    yield f"First bad commit: {_title(root, culprit.commit)}"
    yield f"How it fails there: {culprit.failure}"
    yield (
        git.ask(root, "diff-tree", "--stat=100", "--root", "--no-commit-id", "-M", "-c", culprit.commit) or ""
    )


def _doubts(reduced: inputs.Reduced) -> Iterator[str]:
    if not reduced.content:
        yield "It fails on an empty file too, so the content may not be the cause. --match narrows it."
    if not reduced.finished:
        yield "The runs ran out first. Reduce the result again, or raise --max-runs."


def _title(root: Path, commit: str) -> str:
    said = git.ask(
        root, "show", "-s", "--no-show-signature", "--date=short", "--format=%s (%an, %ad)", commit
    )
    return f"{commit[:10]} {one_line(said or '')}"


def _about_hunk(hunk: Hunk) -> Iterator[str]:
    yield f"{hunk.file}:{hunk.line} ({hunk.summary})"
    for sign, rows in (("-", hunk.removed), ("+", hunk.added)):
        yield from (f"  {sign} {one_line(decode(row))}" for row in rows[:_PREVIEW_LINES])
