"""`inquest bisect`"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from inquest.cli import flags, progress
from inquest.cli.reply import Reply
from inquest.execution.copies.ignored import large_ignored_notice
from inquest.execution.costs import Measure
from inquest.execution.workspace import RunSpec, Workspace
from inquest.instruments.bisect import changes, commits, inputs, order
from inquest.instruments.bisect.trials import Tester
from inquest.system import git, patterns
from inquest.system.errors import BadInput
from inquest.system.files import decode, write_atomic
from inquest.system.folders import typed_path
from inquest.system.hunks import Hunk
from inquest.system.text import code_block, counted, listed, one_line, plain
from inquest.workflow import findings
from inquest.workflow.cases import OpenCase

_PREVIEW_BYTES = 600
_PREVIEW_LINES = 4


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    flags.add_text(parser, "--good", "REV", "search the commits since this one, where it passed")
    flags.add_text(parser, "--bad", "REV", "with --good, a commit where it fails (default: HEAD)")
    add("--changes", action="store_true", help="search the hunks that differ from HEAD, or from --good")
    flags.add_text(parser, "--input", "FILE", "shrink this input; {} in the command stands for it")
    flags.add_text(parser, "--order", "TEST", "find the tests that make this one fail after them")
    flags.add_count(parser, "--runs", 1, "for a flaky failure: good only after N clean runs")
    add("--match", metavar="REGEX", help="it is bad when the output has this, whatever the exit code")
    flags.add_costs(parser, "with --good or --changes: it exits 0, and is bad when its {} has grown")
    flags.add_count(parser, "--max-runs", 1000, "with --input, stop after this many runs (default: 1000)")
    flags.add_case(parser)
    flags.add_command(parser)


def run(args: Namespace) -> Reply:
    forms = [args.good or args.changes, args.input, args.order]
    if sum(map(bool, forms)) != 1 or (args.bad and (args.changes or not args.good)):
        message = "Give one of --good REV [--bad REV], --changes, --input FILE and --order TEST."
        raise BadInput("usage", message, "For example: `inquest bisect --good v1.2 -- pytest -x`.")
    measure = flags.cost(args, match=args.match, input=args.input, order=args.order)
    spec = RunSpec(flags.command(args), args.timeout, args.match or None, measure=measure)
    root = flags.root(args)
    case = findings.case_for(root, args.debug_id)
    if spec.match:
        patterns.check(spec.match)
    with Workspace(root) as workspace:
        if notice := large_ignored_notice(workspace.snapshots):
            progress.say(notice)
        tester = Tester(workspace, spec, args.runs, progress.say)
        reply = _search(tester, case, args)
    if tester.measure:
        reply = replace(reply, fields={**reply.fields, "measure": _forwards(tester.measure)})
    return replace(reply, warnings=(*reply.warnings, notice)) if notice else reply


def _forwards(measure: Measure) -> Measure:
    """A gain from the bad side to the good one, as the loss that came about."""
    return replace(measure, before=measure.after, after=measure.before)


def _search(tester: Tester, case: OpenCase | None, args: Namespace) -> Reply:
    if args.changes:
        return _by_hunk(tester, case, args.good or "HEAD")
    if args.input:
        return _by_input(tester, case, flags.workdir(args) / typed_path(args.input), args.max_runs)
    if args.order:
        return _by_order(tester, case, args.order)
    return _by_commit(tester, case, args.good, args.bad or "HEAD")


def _by_commit(tester: Tester, case: OpenCase | None, good: str, bad: str) -> Reply:
    ends = git.commit_of(tester.workspace.root, good), git.commit_of(tester.workspace.root, bad)
    culprit = commits.first_bad(tester, *ends)
    text = _recorded(
        tester, case, f"{good}..{bad}", _about_commits(tester.workspace.root, culprit, tester.runs)
    )
    fields = {"first_bad": culprit.commit, "candidates": culprit.candidates, "runs": tester.runs}
    if culprit.commit is None:
        return Reply(fields, text, "Read those commits, or make them testable.", exit_code=1)
    later = f"It fails there in another way than at the bad end, which begins at {culprit.same_since[:10]}."
    warnings = (later,) if culprit.same_since else ()
    if tester.measure and not (culprit.step and culprit.step.is_clear):
        warnings = ("It is not clearly worse than its parent. The cost may have grown over several commits.",)
    return Reply(fields, text, f"Read it: `git show {culprit.commit[:10]}`.", warnings)


def _by_hunk(tester: Tester, case: OpenCase | None, revision: str) -> Reply:
    git.commit_of(tester.workspace.root, revision)
    found = changes.breaking_hunks(tester, revision)
    lines = [f"{len(found.hunks)} of {counted(found.total, 'hunk')} will break it ({found.failure}):"]
    lines += [line for hunk in found.hunks for line in _about_hunk(hunk)]
    fields = {"hunks": [{"file": hunk.file, "line": hunk.line} for hunk in found.hunks], "runs": tester.runs}
    return Reply(
        fields, _recorded(tester, case, "changes", lines), "Read those lines. It fails without the others."
    )


def _by_input(tester: Tester, case: OpenCase | None, file: Path, most_runs: int) -> Reply:
    if not file.is_file():
        raise BadInput("no_input", f"There is no file {file}.", "Give --input the file that makes it fail.")
    reduced = inputs.smallest_input(tester, file.parent.resolve() / file.name, most_runs)
    path, size = findings.output_path(case, "reduced", file.suffix), len(reduced.content)
    write_atomic(path, reduced.content, mode=0o600)
    lines = [
        f"Reduced from {reduced.original_size:,} to {counted(size, 'byte')}: {path}",
        f"It still fails in the same way ({reduced.failure}). {counted(tester.runs, 'run')}.",
    ]
    if 0 < size <= _PREVIEW_BYTES:
        lines.append(code_block(plain(decode(reduced.content))))
    fields = {"reduced_path": path, "size": size, "original_size": reduced.original_size, "runs": tester.runs}
    following = "Make it a test, and give that to `inquest repro`."
    return Reply(fields, _recorded(tester, case, file.name, lines), following, tuple(_warnings(reduced)))


def _by_order(tester: Tester, case: OpenCase | None, test: str) -> Reply:
    found = order.polluters(tester, test)
    lines = [f"{found.victim} passes alone, and fails ({found.failure}) after:"]
    lines += [f"  {' together with '.join(group)}" for group in found.groups]
    polluters = [polluter for group in found.groups for polluter in group]
    fields = {"polluters": polluters, "test": found.victim, "runs": tester.runs}
    following = "Find what they, or importing their files, leave behind: a global, a file, a mock."
    return Reply(fields, _recorded(tester, case, "order", lines), following)


def _recorded(tester: Tester, case: OpenCase | None, searched: str, lines: Iterable[str]) -> str:
    checked = f"{searched}: {tester.spec.command.text}"
    return findings.keep(case, "bisect", checked, "\n".join(lines)).text


def _about_commits(root: Path, culprit: commits.FirstBad, runs: int) -> Iterator[str]:
    yield f"{counted(runs, 'run')}, {counted(culprit.skipped, 'commit')} skipped."
    if culprit.carried:
        yield f"Carried along: {listed(culprit.carried)}."
    if culprit.commit is None:
        yield f"Skipped commits hide the first bad one. It is one of these {len(culprit.candidates)}:"
        yield from (f"  {_title(root, candidate)}" for candidate in culprit.candidates)
        return
    yield f"First bad commit: {_title(root, culprit.commit)}"
    yield (
        f"With it, {_forwards(culprit.step).text}."
        if culprit.step
        else f"How it fails there: {culprit.failure}"
    )
    yield (
        git.ask(root, "diff-tree", "--stat=100", "--root", "--no-commit-id", "-M", "-c", culprit.commit) or ""
    )


def _warnings(reduced: inputs.Reduced) -> Iterator[str]:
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
