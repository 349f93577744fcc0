"""`bisect`: each of its four searches, run in a copy and recorded in the open case."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from inquest.instruments.bisect import changes, commits, inputs, order
from inquest.instruments.bisect.bench import Bench, Test
from inquest.system import git, patterns
from inquest.system.copies import passing_copy
from inquest.system.errors import BadInput
from inquest.system.files import decode, write_atomic
from inquest.system.hunks import Hunk
from inquest.system.text import code_block, counted, listed, one_line, plain
from inquest.workflow import findings

_PREVIEW_BYTES = 600
_PREVIEW_LINES = 4


@dataclass(frozen=True)
class Request:
    root: Path
    test: Test
    debug_id: str | None
    say: Callable[[str], None]


@dataclass(frozen=True)
class Answer:
    fields: Mapping[str, object]
    text: str
    next: str
    warnings: tuple[str, ...] = ()
    found: bool = True


def by_commit(request: Request, good: str, bad: str) -> Answer:
    root, handle = request.root, findings.case_for(request.root, request.debug_id)
    ends = git.commit_of(root, good), git.commit_of(root, bad)
    with _bench(request) as bench:
        culprit = commits.first_bad(bench, *ends)
    commit, is_known = culprit.candidates[-1], len(culprit.candidates) == 1
    if is_known:
        lines = [f"First bad commit: {_title(root, commit)}", f"There, {culprit.failure}."]
    else:
        lines = [f"Skipped commits hide the first bad one. It is one of these {len(culprit.candidates)}:"]
        lines += [f"  {_title(root, candidate)}" for candidate in culprit.candidates]
    lines.append(f"{counted(bench.runs, 'run')}, {counted(culprit.skipped, 'commit')} skipped.")
    lines += [f"Carried along: {listed(culprit.carried)}."] * bool(culprit.carried)
    if is_known:
        stat = git.ask(root, "diff-tree", "--stat=100", "--root", "--no-commit-id", "-M", "-c", commit)
        lines += (stat or "").splitlines()
    text = findings.keep(
        handle, "bisect", f"{good}..{bad}: {request.test.command.text}", "\n".join(lines)
    ).text
    fields = {"first_bad": commit if is_known else None, "candidates": culprit.candidates, "runs": bench.runs}
    later = f"It fails there in another way than at the bad end, whose failure begins at {culprit.same_since[:10]}."
    following = (
        f"Read it: `git show {commit[:10]}`." if is_known else "Read those commits, or make them testable."
    )
    return Answer(fields, text, following, (later,) * bool(culprit.same_since), is_known)


def by_hunk(request: Request, revision: str) -> Answer:
    handle = findings.case_for(request.root, request.debug_id)
    git.commit_of(request.root, revision)
    with _bench(request) as bench:
        found = changes.breaking_hunks(bench, revision)
    headline = f"{len(found.hunks)} of {counted(found.total, 'hunk')} will break it ({found.failure}):"
    lines = [headline, *(line for hunk in found.hunks for line in _shown(hunk))]
    text = findings.keep(handle, "bisect", f"changes: {request.test.command.text}", "\n".join(lines)).text
    places = [{"file": hunk.file, "line": hunk.line} for hunk in found.hunks]
    return Answer(
        {"hunks": places, "runs": bench.runs}, text, "Read those lines; the other edits aren't needed."
    )


def by_input(request: Request, file: Path, most_runs: int) -> Answer:
    handle = findings.case_for(request.root, request.debug_id)
    if not file.is_file():
        raise BadInput("no_input", f"There is no file {file}.", "Give --input the file that makes it fail.")
    with _bench(request) as bench:
        reduced = inputs.smallest_input(bench, file.parent.resolve() / file.name, most_runs)
    path, size = findings.output_path(handle, "reduced", file.suffix), len(reduced.content)
    write_atomic(path, reduced.content, mode=0o600)
    lines = [
        f"Reduced from {reduced.original_size:,} to {counted(size, 'byte')} in {counted(bench.runs, 'run')}: {path}",
        f"It still fails in the same way ({reduced.failure}).",
    ]
    if 0 < size <= _PREVIEW_BYTES:
        lines.append(code_block(plain(decode(reduced.content))))
    text = findings.keep(handle, "bisect", f"{file.name}: {request.test.command.text}", "\n".join(lines)).text
    warnings = {
        "It fails on an empty file too, so the input's content may not be the cause. --match narrows it.": not size,
        f"It stopped at {most_runs} runs. Reduce the result again, or raise --max-runs.": not reduced.finished,
    }
    fields = {"reduced_path": path, "size": size, "original_size": reduced.original_size, "runs": bench.runs}
    return Answer(
        fields,
        text,
        "Make it a test, and give that to `inquest repro`.",
        tuple(filter(warnings.get, warnings)),
    )


def by_order(request: Request, test: str) -> Answer:
    handle = findings.case_for(request.root, request.debug_id)
    with _bench(request) as bench:
        found = order.polluters(bench, test)
    lines = [f"{found.victim} passes alone, and fails ({found.failure}) after:"]
    lines += [f"  {' together with '.join(group)}" for group in found.groups]
    text = findings.keep(handle, "bisect", f"order: {request.test.command.text}", "\n".join(lines)).text
    polluters = [polluter for group in found.groups for polluter in group]
    fields = {"polluters": polluters, "test": found.victim, "runs": bench.runs}
    return Answer(
        fields, text, "Find what they, or importing their files, leave behind: a global, a file, a mock."
    )


@contextmanager
def _bench(request: Request) -> Iterator[Bench]:
    if request.test.match:
        patterns.check(request.test.match)
    with passing_copy(request.root) as (snapshots, copy):
        yield Bench(snapshots, copy, request.test, request.say)


def _title(root: Path, commit: str) -> str:
    said = git.ask(
        root, "show", "-s", "--no-show-signature", "--date=short", "--format=%s (%an, %ad)", commit
    )
    return f"{commit[:10]} {one_line(said or '')}"


def _shown(hunk: Hunk) -> Iterator[str]:
    yield f"{hunk.file}:{hunk.line} ({hunk.summary})"
    for sign, rows in (("-", hunk.removed), ("+", hunk.added)):
        yield from (f"  {sign} {one_line(decode(row))}" for row in rows[:_PREVIEW_LINES])
