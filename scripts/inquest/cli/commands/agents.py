"""`inquest agents`"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import Any

from inquest.cli import flags
from inquest.cli.reply import Reply
from inquest.host.inspect.discovery import Scope
from inquest.system.text import one_line, plain
from inquest.workflow.agents import ListedAgent, list_agents


def configure(parser: ArgumentParser) -> None:
    flags.add_scope(parser)
    flags.add_cwd(parser)


def run(args: Namespace) -> Reply:
    entries, skipped = list_agents(flags.cwd(args), Scope(args.scope))
    warnings = [warning for entry in entries for warning in entry.warnings]
    warnings += (f"Claude Code skips {each.path}: {each.reason}." for each in skipped)
    fields = {"scope": args.scope, "agents": [fields_of(entry) for entry in entries], "skipped": skipped}
    if not entries:
        return Reply(fields, f"Scope {args.scope} has no agent.", "Try `--scope both`.", warnings)
    text = "\n".join(map(text_of, entries))
    return Reply(fields, text, "`inquest prompt show NAME` prints a definition.", warnings)


def fields_of(entry: ListedAgent) -> dict[str, Any]:
    agent = entry.agent
    description = agent.values.get("description")
    return {
        "name": agent.name,
        "source": agent.source,
        "path": agent.path,
        "shadowed_by": entry.shadowed_by and entry.shadowed_by.path,
        "shadows": [each.path for each in entry.shadows],
        "description": description if isinstance(description, str) else "",
        "model": agent.model,
        "tools": agent.tools,
        "disallowedTools": agent.values.get("disallowedTools", []),
        "omitClaudeMd": agent.values.get("omitClaudeMd", False),
        "notes": agent.notes,
    }


def text_of(entry: ListedAgent) -> str:
    agent = entry.agent
    tools = "all" if agent.tools is None else ", ".join(agent.tools) or "none"
    if denied := agent.values.get("disallowedTools"):
        tools += f" but {', '.join(denied)}"
    instructions = "left out (omitClaudeMd)" if agent.values.get("omitClaudeMd") else "included"
    details = [f"model: {agent.model}; project instructions: {instructions}; tools: {one_line(tools, 400)}"]
    details += (f"shadowed by {each.path} ({each.source.value})" for each in [entry.shadowed_by] if each)
    details += (f"shadows {each.path} ({each.source.value})" for each in entry.shadows)
    return plain("\n  ".join([f"{agent.name} ({agent.source.value}) {agent.path}", *details, *agent.notes]))
