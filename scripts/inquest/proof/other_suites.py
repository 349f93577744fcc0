"""The tests that cover a fix and that the suite didn't run: other packages', and the reproduction's own."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace

from inquest.execution import packages
from inquest.execution.packages import Package
from inquest.execution.runners import Status, find_suite
from inquest.execution.runners.npm import package_manager
from inquest.execution.runners.registry import selects_behind_script, whole_command
from inquest.execution.workspace import RunSpec
from inquest.proof.checks.suite import compare
from inquest.proof.installs import line_in
from inquest.proof.observations import Observations
from inquest.system.commands import Command
from inquest.system.folders import relative
from inquest.system.places import in_store
from inquest.system.snapshots import Snapshots


def concerned_packages(snapshots: Snapshots, seen: Observations) -> tuple[list[Package], list[str]]:
    """A monorepo's packages, and the folders of those that the fix concerns. Nothing for a single package.

    They are those from before the fix: a package that is new since was never named to the user.
    """
    claim = seen.claim
    found = packages.packages_in(seen.root, snapshots.paths(claim.red.tree if claim.red else claim.baseline))
    if len({one.folder for one in found}) < 2:
        return [], []

    def importers(package: Package) -> list[str]:
        if not package.import_pattern:
            return []
        listing = snapshots.objects.attempt("grep", "-lziIE", "-e", package.import_pattern, claim.tree).stdout
        paths = (row.partition(":")[2] for row in os.fsdecode(listing).split("\0")[:-1])
        return [path for path in paths if package.is_in_language(path)]

    return found, packages.affected_folders(seen.changes.fix, found, importers)


def package_builds(
    snapshots: Snapshots, seen: Observations, found: Sequence[Package], concerned: Sequence[str]
) -> Command | None:
    """The build of each concerned Node package that others load from a folder which no tree holds."""
    lines = []
    used = {word for one in found for word in one.uses}
    names = {one.folder: one.name for one in found if one.manifest == "package.json"}
    for name in packages.needed_first(concerned, found):
        folder = seen.root / name
        manifest = packages.package_manifest(folder)
        scripts = manifest.get("scripts")
        if names.get(name) in used and isinstance(scripts, dict) and "build" in scripts:
            entries = [relative(folder / entry, seen.root) for entry in packages.entry_folders(manifest)]
            if any(not snapshots.objects.git("ls-tree", seen.claim.tree, "--", entry) for entry in entries):
                lines.append(line_in(folder, seen.root, f"{package_manager(folder, seen.root)} run build"))
    if lines and (given := seen.claim.reproduction.build):
        lines.insert(0, line_in(given.cwd, seen.root, given.text))
    return Command.of_line(" && ".join(lines), seen.root) if lines else None


def package_suites(
    seen: Observations, found: Sequence[Package], concerned: Sequence[str]
) -> Iterator[tuple[str, RunSpec]]:
    """Each concerned package whose tests haven't run on both sides, with its suite."""
    tested = _tested_packages(seen, found)
    commands = [runs.spec.command for runs in seen.suites]
    whole_workspaces = [command.cwd for command in commands if "--workspace" in command.words]
    for folder in concerned:
        is_cargo_member = (seen.root / folder / "Cargo.toml").exists()
        if folder in tested or (
            is_cargo_member and any(map((seen.root / folder).is_relative_to, whole_workspaces))
        ):
            continue
        command = find_suite(seen.root / folder, seen.root)
        if command and command.cwd not in {one.cwd for one in commands}:
            commands.append(command)
            yield relative(command.cwd, seen.root), seen.claim.suite_spec(command)


def _tested_packages(seen: Observations, found: Sequence[Package]) -> set[str | None]:
    """A suite that starts above a package may fail to load its tests, or stop before them on the baseline."""
    tested, unjudged = set(), set()
    for runs in seen.suites:
        new = compare(runs).new_failures
        for one in (one for one in runs.now.results if one.file):
            owner = packages.owner_of(one.file, found)
            if one.id in new or one.status is Status.ERROR or (one.status.is_failure and one.id == one.file):
                unjudged.add(owner)
            elif one.status is not Status.SKIPPED:
                tested.add(owner)
    return tested - unjudged if seen.claim.suite_was_found else tested | unjudged


def own_runner_suite(seen: Observations) -> RunSpec | None:
    """The reproduction with its selection of tests taken out, if no suite had its tests."""
    reproduction = seen.claim.reproduction
    command = whole_command(reproduction.command) if _is_outside_suites(seen) else None
    if (
        command is None
        or reproduction.once
        or command.text in {runs.spec.command.text for runs in seen.suites}
    ):
        return None
    return replace(seen.claim.suite_spec(command), serve=reproduction.serve, ready=reproduction.ready)


def own_runner_gap(seen: Observations) -> str:
    """Why the tests beside the reproduction's can't be run, or ""."""
    if not (
        seen.green and _is_outside_suites(seen) and selects_behind_script(seen.claim.reproduction.command)
    ):
        return ""
    return f"The reproduction runs a few {seen.green.run.runner} tests, and the suite runs none of the rest."


def _is_outside_suites(seen: Observations) -> bool:
    """Whether the reproduction passes tests of the project's that pass in no suite."""
    results = seen.green.run.results if seen.green else ()
    own = [one for one in results if not (in_store(one.file) or one.file.startswith("/"))]
    in_suites = [one for runs in seen.suites for one in runs.now.results]
    ids, passing = {one.id for one in in_suites}, [one for one in in_suites if one.status is Status.PASSED]
    names = {name for one in passing for name in (one.id, one.file) if name}
    unread = (runs.now for runs in seen.suites if runs.now.expected_runner and not runs.now.results)
    is_unread = any(run.outcome.ok for run in unread)  # One that failed may never have got to its runner.
    # Two runners give one test different ids, so its file stands for it where the id isn't known.
    is_inside = any(one.id in names or (one.id not in ids and one.file in names) for one in own)
    return bool(own) and not is_unread and not is_inside
