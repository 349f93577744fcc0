"""The tests that cover a fix and that the suite didn't run: other packages', and the reproduction's own."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from inquest.execution import packages
from inquest.execution.runners import find_suite
from inquest.execution.runners.registry import selects_behind_script, whole_command
from inquest.execution.workspace import RunSpec
from inquest.proof.observations import Observations
from inquest.system.folders import STORE, relative


def package_suites(seen: Observations, paths: Sequence[str]) -> Iterator[tuple[str, RunSpec]]:
    """In a monorepo, each package that the fix concerns and whose tests haven't run, with its suite.

    `paths` are the files from before the fix: a package that is new since was never named to the user.
    """
    found = packages.packages_in(seen.root, paths)
    if len({one.folder for one in found}) < 2:
        return
    tested = {
        packages.owner_of(one.file, found) for runs in seen.suites for one in runs.now.results if one.file
    }
    commands = [runs.spec.command for runs in seen.suites]
    whole_workspaces = [command.cwd for command in commands if "--workspace" in command.words]
    for folder in packages.affected_folders(seen.changes.fix, found):
        is_cargo_member = (seen.root / folder / "Cargo.toml").exists()
        if folder in tested or (
            is_cargo_member and any(map((seen.root / folder).is_relative_to, whole_workspaces))
        ):
            continue
        command = find_suite(seen.root / folder, seen.root)
        if command and command.cwd not in {one.cwd for one in commands}:
            commands.append(command)
            yield relative(command.cwd, seen.root), seen.claim.suite_spec(command)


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
    """Whether the reproduction runs tests of the project's that no suite has."""
    results = seen.green.run.results if seen.green else ()
    own = [one for one in results if not one.file.startswith((f"{STORE}/", "/"))]
    in_suites = {
        name for runs in seen.suites for one in runs.now.results for name in (one.id, one.file) if name
    }
    is_unread = any(not runs.now.results and runs.now.expected_runner for runs in seen.suites)
    return (
        bool(own) and not is_unread and not any(one.id in in_suites or one.file in in_suites for one in own)
    )
