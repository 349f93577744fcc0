"""Checking everything that Inquest needs, from Python to the store. Nothing is changed."""

from __future__ import annotations

import os
import platform
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from inquest.case import store
from inquest.case.layout import Layout
from inquest.host import configuration, executable, plugins
from inquest.host.executable import TESTED_VERSION, dotted, version_in
from inquest.host.inspect.capture import LaunchOptions, record
from inquest.host.install import checks, pinned, run_checks
from inquest.host.install.checks import HealthCheck, HealthStatus
from inquest.system import git, settings
from inquest.system.errors import InquestError, Refused
from inquest.system.folders import STORE, project_root
from inquest.system.settings_sources import environment_switches
from inquest.system.text import counted, one_line

OLDEST_GIT = (2, 30)  # The first whose `rev-parse` takes `--end-of-options`.


@dataclass(frozen=True)
class DoctorOptions:
    cwd: Path
    claude: str | None
    timeout: float


def run_all_checks(options: DoctorOptions) -> list[HealthCheck]:
    root = project_root(options.cwd)
    own = settings.load(root)
    switches, problems = environment_switches()
    switches = {**own.switches, **switches}
    return [
        HealthCheck("python", HealthStatus.PASS, f"{platform.python_version()}, at {sys.executable}."),
        _git(options.cwd),
        _libraries(),
        *_host(options, switches),
        _settings([*own.problems, *problems], switches),
        _store(root),
    ]


def _host(options: DoctorOptions, switches: dict[str, bool]) -> Iterator[HealthCheck]:
    copies = plugins.copies(options.cwd)
    claude, host_settings = _claude(options), checks.host_settings(options.cwd)
    yield from (claude, host_settings, checks.install(copies), checks.second_copy(copies))
    hooks_run = False
    servers: dict[str, str] = {}
    if copies and copies[0].enabled:
        hooks = run_checks.hooks(copies[0])
        yield from (run_checks.launcher(copies[0]), hooks)
        hooks_run = HealthStatus.FAIL not in (hooks.status, host_settings.status)
        if claude.status is not HealthStatus.FAIL:
            check, servers = _conversation(options, copies[0], hooks_run and switches.get("debugging", True))
            yield check
    else:
        yield HealthCheck("hooks", HealthStatus.SKIPPED, "There is no enabled install to run.")
    yield checks.debug_owner(options.cwd, hooks_run and switches.get("redirect", True))
    yield checks.mcp(options.cwd, servers)


def _conversation(
    options: DoctorOptions, copy: plugins.Plugin, expects_notice: bool
) -> tuple[HealthCheck, dict[str, str]]:
    """The check, and the status of each MCP server in that conversation."""
    try:
        launch = LaunchOptions(
            executable.find(options.claude), options.cwd, options.timeout, run_checks.BUG_REPORT
        )
        output = record(launch, None).output
    except InquestError as error:
        status = HealthStatus.SKIPPED if isinstance(error, Refused) else HealthStatus.FAIL
        return HealthCheck("conversation", status, error.message, error.next), {}
    listed = map(configuration.table, output.start.get("mcp_servers", ()))
    servers = {str(server.get("name")): str(server.get("status")) for server in listed}
    return run_checks.conversation(copy, output, expects_notice), servers


def _git(cwd: Path) -> HealthCheck:
    try:
        version = version_in(git.git(cwd, "--version").decode(errors="replace"))
    except InquestError as error:
        return HealthCheck("git", HealthStatus.FAIL, error.message, error.next)
    if version < OLDEST_GIT:
        detail = f"git {dotted(version)} is older than {dotted(OLDEST_GIT)}."
        return HealthCheck("git", HealthStatus.FAIL, detail, "Install a newer git.")
    return HealthCheck("git", HealthStatus.PASS, f"{dotted(version)}.")


def _libraries() -> HealthCheck:
    if missing := pinned.missing():
        detail = f"Missing: {', '.join(missing)}. The hooks and the loop work without them."
        return HealthCheck("libraries", HealthStatus.WARN, detail, "Run `inquest setup --libraries`.")
    return HealthCheck("libraries", HealthStatus.PASS, "All are there.")


def _claude(options: DoctorOptions) -> HealthCheck:
    try:
        path = executable.find(options.claude)
        said = executable.call(path, options.cwd, "--version", timeout=options.timeout)
    except InquestError as error:
        return HealthCheck("claude", HealthStatus.FAIL, error.message, error.next)
    version = version_in(said)
    if not version:
        detail = f"{path} gives no version number: {one_line(said)}"
        return HealthCheck("claude", HealthStatus.FAIL, detail, "Give Claude Code's path with --claude.")
    if version < TESTED_VERSION:
        detail = f"{dotted(version)} is older than {dotted(TESTED_VERSION)}, which Inquest is tested with."
        status = HealthStatus.FAIL if version[:2] < TESTED_VERSION[:2] else HealthStatus.WARN
        return HealthCheck("claude", status, detail, "Run `claude update`.")
    return HealthCheck("claude", HealthStatus.PASS, f"{dotted(version)}, at {path}.")


def _settings(problems: list[str], switches: dict[str, bool]) -> HealthCheck:
    if problems:
        return HealthCheck(
            "settings", HealthStatus.FAIL, " ".join(problems[:10]), "Mend that; the rest still holds."
        )
    off = [name for name, is_on in switches.items() if not is_on]
    return HealthCheck(
        "settings", HealthStatus.PASS, f"Switched off: {', '.join(off)}." if off else "They are valid."
    )


def _store(root: Path) -> HealthCheck:
    folder = root / STORE
    if os.path.lexists(folder) and not folder.is_dir():
        return HealthCheck(
            "store", HealthStatus.FAIL, f"{folder} is not a folder.", "Move it out of the way."
        )
    if not os.access(place := folder if folder.exists() else root, os.W_OK | os.X_OK):
        return HealthCheck(
            "store", HealthStatus.FAIL, f"{place} can't be written.", "Check its owner and permissions."
        )
    try:
        loaded = [store.load(Layout(root, debug_id)) for debug_id in store.case_ids(root)]
    except InquestError as error:
        return HealthCheck("store", HealthStatus.FAIL, error.message, error.next)
    except OSError as error:
        return HealthCheck(
            "store", HealthStatus.FAIL, f"{error.filename}: {error.strerror}.", "Check its permissions."
        )
    if faults := [f"{each.case.debug_id}: {warning}" for each in loaded for warning in each.warnings]:
        return HealthCheck(
            "store", HealthStatus.WARN, " ".join(faults[:5]), "Read `inquest status` for what was kept."
        )
    still_open = sum(each.case.is_open for each in loaded)
    return HealthCheck(
        "store", HealthStatus.PASS, f"{counted(len(loaded), 'case')}, {still_open} open, in {folder}."
    )
