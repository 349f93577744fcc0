"""Checking everything that Inquest needs, from Python to the store. Nothing is changed."""

from __future__ import annotations

import os
import platform
import sys
from pathlib import Path

from inquest.case import store
from inquest.case.layout import Layout
from inquest.host import executable, plugins
from inquest.host.executable import TESTED_VERSION, dotted, version_in
from inquest.host.inspect.capture import LaunchOptions, record
from inquest.host.install import checks, pinned, run_checks
from inquest.host.install.checks import HealthCheck, HealthStatus, failed, passed, warning
from inquest.system import git, settings
from inquest.system.bare_json import objects_at
from inquest.system.errors import InquestError, Refused
from inquest.system.folders import project_root, store_of
from inquest.system.settings_sources import environment_switches
from inquest.system.text import counted, one_line

OLDEST_GIT = (2, 30)  # The first whose `rev-parse` takes `--end-of-options`.


def run_all_checks(cwd: Path, claude: str | None, timeout: float) -> dict[str, HealthCheck]:
    """Each check's result, by its name. `claude` is the executable, if one was given."""
    root = project_root(cwd)
    own = settings.load(root)
    switches, problems = environment_switches()
    switches = {**own.switches, **switches}
    return {
        "python": passed(f"{platform.python_version()}, at {sys.executable}."),
        "git": _git(cwd),
        "libraries": _libraries(),
        **_host(cwd, claude, timeout, switches),
        "settings": _settings([*own.problems, *problems], switches),
        "store": _store(root),
    }


def _host(cwd: Path, claude: str | None, timeout: float, switches: dict[str, bool]) -> dict[str, HealthCheck]:
    copies = plugins.copies(cwd)
    found = {
        "claude": _claude(cwd, claude, timeout),
        "claude settings": checks.host_settings(cwd),
        "install": checks.install(copies),
        "copies": checks.second_copy(copies),
    }
    hooks_run = False
    servers: dict[str, str] = {}
    if copies and copies[0].enabled:
        found["launcher"], found["hooks"] = run_checks.launcher(copies[0]), run_checks.hooks(copies[0])
        hooks_run = HealthStatus.FAIL not in (found["hooks"].status, found["claude settings"].status)
        if found["claude"].status is not HealthStatus.FAIL:
            launch = LaunchOptions(executable.find(claude), cwd, timeout, run_checks.BUG_REPORT)
            expects_notice = hooks_run and switches.get("debugging", True)
            found["conversation"], servers = _conversation(launch, copies[0], expects_notice)
    else:
        found["hooks"] = HealthCheck(HealthStatus.SKIPPED, "There is no enabled install to run.")
    found["/debug"] = checks.debug_owner(cwd, hooks_run and switches.get("redirect", True))
    found["mcp"] = checks.mcp(cwd, servers)
    return found


def _conversation(
    launch: LaunchOptions, copy: plugins.Plugin, expects_notice: bool
) -> tuple[HealthCheck, dict[str, str]]:
    """The check, and the status of each MCP server in that conversation."""
    try:
        _, output = record(launch, None)
    except InquestError as error:
        status = HealthStatus.SKIPPED if isinstance(error, Refused) else HealthStatus.FAIL
        return HealthCheck(status, error.message, error.next), {}
    listed = objects_at(output.start, "mcp_servers")
    servers = {str(server.get("name")): str(server.get("status")) for server in listed}
    return run_checks.conversation(copy, output, expects_notice), servers


def _git(cwd: Path) -> HealthCheck:
    try:
        version = version_in(git.git(cwd, "--version").decode(errors="replace"))
    except InquestError as error:
        return failed(error.message, error.next)
    if version < OLDEST_GIT:
        detail = f"git {dotted(version)} is older than {dotted(OLDEST_GIT)}."
        return failed(detail, "Install a newer git.")
    return passed(f"{dotted(version)}.")


def _libraries() -> HealthCheck:
    if missing := pinned.missing():
        detail = f"Missing: {', '.join(missing)}. The hooks and the loop work without them."
        return warning(detail, "Run `inquest setup --libraries`.")
    return passed("All are there.")


def _claude(cwd: Path, claude: str | None, timeout: float) -> HealthCheck:
    try:
        path = executable.find(claude)
        said = executable.call(path, cwd, "--version", timeout=timeout)
    except InquestError as error:
        return failed(error.message, error.next)
    version = version_in(said)
    if not version:
        detail = f"{path} gives no version number: {one_line(said)}"
        return failed(detail, "Give Claude Code's path with --claude.")
    if version < TESTED_VERSION:
        detail = f"{dotted(version)} is older than {dotted(TESTED_VERSION)}, which Inquest is tested with."
        status = HealthStatus.FAIL if version[:2] < TESTED_VERSION[:2] else HealthStatus.WARN
        return HealthCheck(status, detail, "Run `claude update`.")
    return passed(f"{dotted(version)}, at {path}.")


def _settings(problems: list[str], switches: dict[str, bool]) -> HealthCheck:
    if problems:
        return failed(" ".join(problems[:10]), "Mend that; the rest still holds.")
    off = [name for name, is_on in switches.items() if not is_on]
    return passed(f"Switched off: {', '.join(off)}." if off else "They are valid.")


def _store(root: Path) -> HealthCheck:
    folder = store_of(root)
    if os.path.lexists(folder) and not folder.is_dir():
        return failed(f"{folder} is not a folder.", "Move it out of the way.")
    if not os.access(place := folder if folder.exists() else root, os.W_OK | os.X_OK):
        return failed(f"{place} can't be written.", "Check its owner and permissions.")
    try:
        loaded = [store.load(Layout(root, debug_id)) for debug_id in store.case_ids(root)]
    except InquestError as error:
        return failed(error.message, error.next)
    except OSError as error:
        return failed(f"{error.filename}: {error.strerror}.", "Check its permissions.")
    if faults := [f"{each.case.debug_id}: {problem}" for each in loaded for problem in each.warnings]:
        return warning(" ".join(faults[:5]), "Read `inquest status` for what was kept.")
    still_open = sum(each.case.is_open for each in loaded)
    return passed(f"{counted(len(loaded), 'case')}, {still_open} open, in {folder}.")
