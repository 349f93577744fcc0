"""Adding Inquest to Claude Code, keeping a receipt of each addition, and undoing exactly those."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from inquest.host import configuration, executable, plugins
from inquest.host.install import additions
from inquest.host.install.additions import Addition, Client
from inquest.system.errors import InquestError
from inquest.system.files import write_atomic
from inquest.system.folders import data_folder
from inquest.system.locks import locked
from inquest.system.records import from_json, to_json

_KINDS: dict[str, Callable[[Client, str], Addition]] = {
    "files": lambda *_: additions.PluginFolder(),
    "marketplace": lambda client, _: additions.Marketplace(client),
    "plugin": additions.Install,
    "alias": lambda *_: additions.DebugAlias(),
    "mcp": additions.McpServer,
    "libraries": lambda *_: additions.Libraries(),
    "browser": lambda *_: additions.BrowserDriver(),
}


@dataclass(frozen=True)
class ReceiptItem:
    """An addition as the receipt holds it. `project` is set where it belongs to one."""

    kind: str
    name: str = ""
    project: str = ""


class SetupAction(Enum):
    ADD = "add"
    KEEP = "keep"
    REMOVE = "remove"


@dataclass(frozen=True)
class SetupChange:
    action: SetupAction
    kind: str
    what: str
    why: str = ""


def apply(
    client: Client,
    dry_run: bool,
    *,
    scope: str = "",
    alias: bool = False,
    mcp: bool = False,
    libraries: bool,
    browser: bool = False,
) -> list[SetupChange]:
    """Add what is asked for. With no `scope`, the plugin isn't registered."""
    if scope or mcp:
        executable.find(client.given)  # So that a missing host is found before anything is written.
    items = list(_registration(scope, client)) if scope else []
    if alias:
        items.append(ReceiptItem("alias"))
    if mcp:
        items += (ReceiptItem("mcp", name) for name in additions.MCP_SERVERS)
    if libraries:
        items.append(ReceiptItem("libraries"))
    if browser:
        items.append(ReceiptItem("browser"))
    return _perform((_add(item, client, dry_run) for item in items), dry_run)


def undo(client: Client, dry_run: bool) -> list[SetupChange]:
    return _perform((_remove(item, client, dry_run) for item in reversed(_receipt())), dry_run)


def warnings(cwd: Path) -> list[str]:
    copies = plugins.copies(cwd)
    if copies and not copies[0].enabled:
        return [f"Your settings turn {copies[0].id} off. `claude plugin enable {copies[0].id}` turns it on."]
    others = [copy.id for copy in copies if copy.enabled and copy.id != additions.PLUGIN_ID]
    return [f"Inquest is already installed as {id}, so no second copy was added." for id in others]


def _registration(scope: str, client: Client) -> Iterator[ReceiptItem]:
    """What to add to register the plugin. A copy or a marketplace that the user added is used as it is."""
    if any(copy.enabled and copy.id != additions.PLUGIN_ID for copy in plugins.copies(client.cwd)):
        return
    marketplace = additions.Marketplace(client)
    if marketplace.is_ours() or not marketplace.is_present():
        yield ReceiptItem("files")
    yield ReceiptItem("marketplace")
    yield ReceiptItem("plugin", scope, "" if scope == "user" else str(client.cwd))


def _perform(steps: Iterator[SetupChange], dry_run: bool) -> list[SetupChange]:
    """Make the changes. If one fails, the error also says what was changed before it."""
    done: list[SetupChange] = []
    try:
        with nullcontext() if dry_run else locked(data_folder() / "setup.lock"):
            done.extend(steps)
    except InquestError as error:
        if changed := [change.what for change in done if change.action is not SetupAction.KEEP]:
            error.message += f" Changed before that: {'; '.join(changed)}."
        raise
    return done


def _add(item: ReceiptItem, client: Client, dry_run: bool) -> SetupChange:
    addition = _addition(item, client)
    if addition.is_present():
        why = "it is already there" if addition.is_ours() else "you have your own"
        return SetupChange(SetupAction.KEEP, item.kind, addition.title, why)
    if not dry_run:
        # Noted first: undoing passes over what is absent, but could never find what went unrecorded.
        _write_receipt(list(dict.fromkeys([*_receipt(), item])))
        addition.add()
    return SetupChange(SetupAction.ADD, item.kind, addition.title)


def _remove(item: ReceiptItem, client: Client, dry_run: bool) -> SetupChange:
    addition = _addition(item, client)
    is_ours = addition.is_ours()
    if not dry_run:
        if is_ours:
            addition.remove()
        _write_receipt([each for each in _receipt() if each != item])
    if is_ours:
        return SetupChange(SetupAction.REMOVE, item.kind, addition.title)
    return SetupChange(SetupAction.KEEP, item.kind, addition.title, "it was changed or removed since")


def _addition(item: ReceiptItem, client: Client) -> Addition:
    return _KINDS[item.kind](Client(client.given, Path(item.project or client.cwd)), item.name)


def _receipt() -> list[ReceiptItem]:
    try:
        items = from_json(
            tuple[ReceiptItem, ...], configuration.read_object(data_folder() / "setup.json").get("added")
        )
    except ValueError:
        return []
    return [item for item in items if item.kind in _KINDS]


def _write_receipt(items: list[ReceiptItem]) -> None:
    write_atomic(data_folder() / "setup.json", json.dumps({"added": to_json(items)}, indent=2), sync=True)
