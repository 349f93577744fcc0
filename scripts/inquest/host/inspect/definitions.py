"""One agent's definition, as Claude Code understands it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from typing import Any

from inquest.host.inspect import frontmatter
from inquest.system.errors import BadInput
from inquest.system.files import encoding_of, read_bytes

SIZE_LIMIT = 2**20

_LISTS = ("tools", "disallowedTools", "skills")
_SWITCHES = ("omitClaudeMd", "background")
_NOT_FOR_PLUGINS = ("hooks", "mcpServers", "permissionMode")
_OTHERS = ("color", "effort", "experimental", "initialPrompt", "isolation", "maxTurns", "memory", "model")
_KEYS = ("name", "description", *_LISTS, *_SWITCHES, *_NOT_FOR_PLUGINS, *_OTHERS)

_FOREIGN_KEYS = {
    "omit-context-files": "it is Pi's, and the key here is `omitClaudeMd: true`",
    "omit-pi-documentation": "it is Pi's, and has no counterpart here",
    "allowed-tools": "it is for skills, and an agent's key is `tools`",
    "systemPromptMode": "an agent's body always replaces the main prompt",
}


class Source(Enum):
    MANAGED = "managed"
    PROJECT = "project"
    USER = "user"
    PLUGIN = "plugin"


@dataclass(frozen=True)
class Agent:
    """An agent's definition.

    `values` holds the keys that the host honours, as it reads them. `notes` names the rest.
    """

    name: str
    source: Source
    path: Path
    values: dict[str, Any]
    body: str
    notes: tuple[str, ...]

    @property
    def model(self) -> str:
        model = self.values.get("model")
        return model if isinstance(model, str) else "inherit"

    @property
    def tools(self) -> list[str] | None:
        """The agent's tools, or None when it has all of them."""
        tools: list[str] = self.values.get("tools", ["*"])
        return None if "*" in tools else tools


@dataclass(frozen=True)
class Skipped:
    """A file that the host passes over in silence."""

    source: Source
    path: Path
    reason: str


def read(path: Path, source: Source, prefix: str = "") -> Agent | Skipped:
    """The agent in a file, or why the host skips it.

    A plugin's agent, with a `prefix`, needs no front matter.
    """
    try:
        data = read_bytes(path, SIZE_LIMIT)
    except BadInput as error:
        return Skipped(source, path, error.message.rstrip("."))
    header, body = frontmatter.split(data.decode("utf-8-sig", "replace").replace("\r\n", "\n"))
    fields, fault = _fields(header, data)
    if source is not Source.PLUGIN and (reason := fault or _why_skipped(fields, path)):
        return Skipped(source, path, reason)
    name = fields.get("name")
    honoured = [key for key in _KEYS if source is not Source.PLUGIN or key not in _NOT_FOR_PLUGINS]
    values = {key: _as_read(key, value) for key, value in fields.items() if key in honoured}
    notes = [f"No key is read: {fault}."] if fault else _notes(fields, values)
    full_name = prefix + (str(name) if name and isinstance(name, (str, int)) else path.stem)
    return Agent(full_name, source, path, values, body, tuple(notes))


def _fields(header: str | None, data: bytes) -> tuple[dict[str, Any], str]:
    if encoding_of(data)[1].startswith(("utf-16", "utf-32")):
        return {}, "it is not saved as UTF-8"
    if header is None:
        return {}, "it has no front matter, which must open on the first line with `---`"
    try:
        return frontmatter.parse(header), ""
    except ValueError as error:
        return {}, f"its front matter is not YAML ({error})"


def _why_skipped(fields: dict[str, Any], path: Path) -> str:
    if path.suffix != ".md":
        return "its file name doesn't end in lower-case `.md`"
    for key in ("name", "description"):
        if not (isinstance(fields.get(key), str) and fields[key]):
            return f"it has no `{key}` that is text"
    return "its name has a colon or starts with a dash" if re.search(r"^-|:", fields["name"]) else ""


def _as_read(key: str, value: Any) -> Any:
    if key in _SWITCHES:
        return value is True or value == "true"
    if key in _LISTS:
        items = value if isinstance(value, list) else [value]
        line = ",".join(item for item in items if isinstance(item, str))
        return re.findall(r"[^\s,(]+(?:\([^()]*\))?", line)
    return value


def _notes(fields: dict[str, Any], values: dict[str, Any]) -> Iterator[str]:
    for key, value in fields.items():
        if key not in values:
            yield f"`{key}` is ignored: {_why_ignored(key)}."
        elif key in _SWITCHES and not isinstance(value, bool):
            written = f'the text "{value}"' if isinstance(value, str) else "not a boolean"
            yield f"`{key}` is {written}, which is read as {str(values[key]).lower()}."
    if values.get("tools") == []:
        yield "`tools` is empty, so the agent has none. Leave the key out to give it all."
    for tool in values.get("tools", ()):
        if tool[0].islower() and not tool.startswith("mcp__"):
            yield f"`{tool}` names no tool: names are case-sensitive, as in `Read`."


def _why_ignored(key: str) -> str:
    if key in _NOT_FOR_PLUGINS:
        return "a plugin's agent can't set it"
    spellings = {known.lower(): f"it is spelled `{known}`" for known in _KEYS}
    return _FOREIGN_KEYS.get(key) or spellings.get(re.sub("[-_]", "", key.lower()), "there is no such key")
