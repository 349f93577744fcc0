"""Listing agents, and choosing the one that a name means."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from inquest.host import plugins
from inquest.host.inspect.definitions import Agent, Skipped, Source
from inquest.host.inspect.discovery import BUILT_IN, AgentDefinitions, Scope, discover
from inquest.system.errors import BadInput
from inquest.system.folders import plugin_root
from inquest.system.text import listed


@dataclass(frozen=True)
class ListedAgent:
    """An agent's definition, with the others of the same name in any scope."""

    agent: Agent
    shadowed_by: Agent | None
    shadows: tuple[Agent, ...]
    warnings: tuple[str, ...]


def list_agents(cwd: Path, scope: Scope) -> tuple[list[ListedAgent], list[Skipped]]:
    defined = _definitions(cwd)
    entries = [_entry(defined, agent, scope) for agent in defined.within(scope)]
    return entries, [each for each in defined.skipped if scope.covers(each.source)]


def choose(name: str, cwd: Path, scope: Scope) -> ListedAgent | None:
    """The agent that a name means, or None for a built-in one.

    A plugin's prefix may be left off if that is clear.
    """
    defined = _definitions(cwd)
    agents = defined.within(scope)
    matches = [agent for agent in agents if agent.name == name]
    if not matches and name not in defined.agents:
        if name in BUILT_IN:
            return None
        matches = [agent for agent in agents if _bare(agent.name) == name]
    if len({agent.name for agent in matches}) != 1:
        raise _unknown(name, defined, scope)
    return _entry(defined, matches[0], scope)


def _definitions(cwd: Path) -> AgentDefinitions:
    """All agent definitions. Where Inquest isn't installed, the running copy's are used, as in a capture."""
    own = [] if plugins.copies(cwd) else [plugins.Plugin(plugins.NAME, plugin_root(), enabled=True)]
    return discover(cwd, [*plugins.installed(cwd), *own])


def _entry(defined: AgentDefinitions, agent: Agent, scope: Scope) -> ListedAgent:
    same_name = defined.agents[agent.name]
    winner = None if same_name[0] is agent else same_name[0]
    shadows = tuple(same_name[same_name.index(agent) + 1 :])
    warnings = []
    if winner and not scope.covers(winner.source):
        warnings.append(
            f"In this folder the {winner.source.value} definition of {agent.name} would win: {winner.path}. "
            "It is outside this scope; `--scope both` includes it."
        )
    warnings += (
        f"{agent.name} is defined twice in one folder ({agent.path.name}, {other.path.name}), "
        "so which one Claude Code uses depends on the file system. Rename one."
        for other in shadows
        if other.path.parent == agent.path.parent
    )
    return ListedAgent(agent, winner, shadows, tuple(warnings))


def _unknown(name: str, defined: AgentDefinitions, scope: Scope) -> BadInput:
    from difflib import get_close_matches

    known = {agent.name: agent.source for agent in reversed(defined.within(Scope.BOTH))}
    spellings = {each: _bare(each).casefold() for each in (*known, *BUILT_IN)}
    close = get_close_matches(_bare(name).casefold(), set(spellings.values()), 5)
    near = [each for spelling in close for each in spellings if spellings[each] == spelling and each != name]
    other = Scope.USER if scope is Scope.PROJECT else Scope.PROJECT
    outside = sorted(each for each, source in known.items() if not scope.covers(source))
    facts = [f"There is no agent {name!r} in scope {scope.value}."]
    facts += (f"{each.path} is skipped: {each.reason}." for each in defined.skipped if each.path.stem == name)
    facts += [f"Near names: {listed(near)}."] if near else []
    if name in known:
        kind = "a plugin" if known[name] is Source.PLUGIN else f"the {known[name].value}"
        message = f"{facts[0]} It is defined by {kind}, in scope {other.value}."
        return BadInput("unknown_agent", message, f"Add `--scope {other.value}` or `--scope both`.")
    facts += [f"Scope {other.value} has: {listed(outside, 8)}."] if outside else []
    following = "`inquest agents --scope both` lists the user and project scopes."
    return BadInput("unknown_agent", " ".join(facts), following)


def _bare(name: str) -> str:
    return name.rpartition(":")[2]
