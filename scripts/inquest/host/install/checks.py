"""The results of `doctor`, and the checks that only read Claude Code's files."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from functools import partial
from pathlib import Path

from inquest import __version__
from inquest.host import configuration
from inquest.host.install import bundle
from inquest.host.install.additions import ALIAS, MCP_SERVERS, debug_definition
from inquest.host.plugins import MANIFEST, Plugin
from inquest.system.text import listed


class HealthStatus(Enum):
    PASS = "pass"
    WARN = "warn"
    FAIL = "fail"
    SKIPPED = "skipped"


@dataclass(frozen=True)
class HealthCheck:
    """One result of `doctor`, with the remedy if something is wrong."""

    status: HealthStatus
    detail: str
    remedy: str = ""


passed = partial(HealthCheck, HealthStatus.PASS)
warning = partial(HealthCheck, HealthStatus.WARN)
failed = partial(HealthCheck, HealthStatus.FAIL)


def reinstall(copy: Plugin) -> str:
    return f"Run `claude plugin uninstall {copy.id}` and install it again, or run `inquest setup` again."


def install(copies: Sequence[Plugin]) -> HealthCheck:
    if not copies:
        return failed("The plugin is not installed for this folder.", "Run `inquest setup`.")
    copy = copies[0]
    version = copy.manifest.get("version")
    if not copy.enabled:
        return failed(f"{copy.id} is installed, but disabled.", f"Run `claude plugin enable {copy.id}`.")
    if version is None:
        return failed(f"{copy.root / MANIFEST} is missing or damaged.", reinstall(copy))
    if version != __version__:
        detail = f"Claude Code has version {version}, and this command is {__version__}."
        return warning(detail, f"Run `claude plugin update {copy.id}`, or `inquest setup`.")
    if missing := [name for name in (*bundle.PARTS, *bundle.contents()) if not (copy.root / name).exists()]:
        return failed(f"{copy.root} lacks {listed(missing)}.", reinstall(copy))
    return passed(f"{copy.id} {version}, in {copy.root}.")


def second_copy(copies: Sequence[Plugin]) -> HealthCheck:
    enabled = [copy for copy in copies if copy.enabled]
    if len(enabled) < 2:
        return passed("There is no second copy.")
    places = ", ".join(f"{copy.id} in {copy.root}" for copy in enabled)
    detail = f"There is a second copy of the plugin, so an update may miss the one that runs: {places}."
    return failed(detail, f"Run `claude plugin disable {enabled[-1].id}`, or remove it.")


def host_settings(cwd: Path) -> HealthCheck:
    for path in filter(Path.exists, configuration.settings_files(cwd)):
        try:
            configuration.parse_object(path)
        except ValueError as error:
            return failed(f"{path} can't be read: {error}.", "Mend its JSON.")
    for key in ("disableAllHooks", "allowManagedHooksOnly"):
        value, source = configuration.setting(cwd, key)
        if value is True and (key == "disableAllHooks" or source in configuration.managed_files()):
            detail = f"{source} sets {key}, so no notice or gate of Inquest's runs."
            return failed(detail, f"Remove {key}, or ask whoever manages that file.")
    return passed("They are valid, and allow hooks.")


def debug_owner(cwd: Path, redirected: bool) -> HealthCheck:
    """Check which skill answers `/debug`.

    `redirected` says whether Inquest's hook redirects the bundled one.
    """
    remedy = "Type /inquest:debug, or run `inquest setup --debug-alias`."
    folders = (configuration.user_folder(), *configuration.project_folders(cwd))
    if owner := next(filter(None, map(debug_definition, folders)), None):
        if owner.is_file() and owner.read_bytes() == ALIAS.encode():
            return passed(f"{owner} sends it to Inquest.")
        detail = f"{owner} owns it, so it doesn't reach Inquest."
        return warning(detail, "Type /inquest:debug, or rename that file.")
    is_off = configuration.merged(cwd, "skillOverrides").get("debug") == "off"
    if is_off or configuration.setting(cwd, "disableBundledSkills")[0] is True:
        key = "skillOverrides" if is_off else "disableBundledSkills"
        detail = f"{key} turns the bundled /debug off, so Inquest's hook has nothing to send on."
        return warning(detail, f"Type /inquest:debug, or remove {key}.")
    if not redirected:
        return warning("The bundled skill owns it, and nothing sends it on.", remedy)
    return passed("The bundled skill owns it, and Inquest's hook sends it on.")


def mcp(cwd: Path, started: dict[str, str]) -> HealthCheck:
    """Check the MCP servers.

    `started` has each server's status in a real conversation, plugins' servers included.
    """
    servers = {**dict.fromkeys(configuration.mcp_servers(cwd), "declared"), **started}
    states = {
        wanted: next((state for name, state in servers.items() if _plain(wanted) in _plain(name)), "absent")
        for wanted in MCP_SERVERS
    }
    detail = ", ".join(f"{name}: {state}" for name, state in states.items()) + "."
    if "failed" in states.values():
        return warning(detail, "`claude mcp list` says why. Inquest works without them.")
    if "absent" in states.values():
        return warning(detail, "They are optional. `inquest setup --mcp` adds them.")
    return passed(detail)


def _plain(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower()))
