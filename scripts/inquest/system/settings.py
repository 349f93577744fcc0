"""The settings files, read and checked. What is wrong in one is named and passed over, never fatal."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from inquest.system import libraries, patterns
from inquest.system.errors import BadInput
from inquest.system.files import read_text
from inquest.system.settings_sources import PATTERN_KINDS, SWITCHES, WORDS, settings_files
from inquest.system.text import one_line

SIZE_LIMIT = 2**16
MOST_PATTERNS = 100
ROLES = ("source", "test", "support", "snapshot", "settings", "docs")

# TOML knows only `true` and `false`. `False` and `off` can mean nothing else, so they are put in quotes.
_BARE_SWITCH = re.compile(r"^([ \t]*[\w.]+[ \t]*=[ \t]*)(true|false|on|off|yes|no)\b", re.I | re.M)


@dataclass
class Settings:
    """The user's file and the project's, merged. `switches` holds only those that a file sets.

    `roles` maps a path pattern to the name of a role. `suite_budget` is in seconds, with 0 for none.
    """

    switches: dict[str, bool] = field(default_factory=dict)
    patterns: dict[str, list[str]] = field(default_factory=dict)
    specialists: dict[str, str] = field(default_factory=dict)
    roles: dict[str, str] = field(default_factory=dict)
    sends_specialist: bool = True
    suite_budget: float = 0.0
    problems: list[str] = field(default_factory=list)


def load(root: Path) -> Settings:
    settings = Settings()
    for path in map(Path, settings_files(str(root))):
        try:
            settings.problems.extend(f"{path}: {problem}" for problem in _merge(_parse(path), settings))
        except BadInput as error:
            settings.problems.append(f"{error.message} {error.next}")
    return settings


def toml_library() -> Any:
    """The parser, or None on a Python before 3.11 that lacks `tomli`."""
    return libraries.optional("tomllib" if sys.version_info >= (3, 11) else "tomli")


def _parse(path: Path) -> dict[str, Any]:
    if not path.is_file():
        raise BadInput("bad_settings", f"{path} is not a file.", "Remove it.")
    text, toml = read_text(path, SIZE_LIMIT), toml_library()
    if toml is None:
        message = f"{path} is ignored, since this Python needs the library tomli to read it."
        raise BadInput("missing_library", message, "Run `inquest setup --libraries`.")
    try:
        return dict(toml.loads(_BARE_SWITCH.sub(_quoted, text)))
    except (ValueError, RecursionError) as error:
        message = f"{path} is ignored, since it is not valid TOML: {one_line(str(error))}."
        raise BadInput(
            "bad_settings", message, "Put patterns in 'single quotes', and check that line."
        ) from error


def _quoted(found: re.Match[str]) -> str:
    return found[0] if found[2] in ("true", "false") else f"{found[1]}'{found[2]}'"


def _merge(document: Mapping[str, Any], settings: Settings) -> Iterator[str]:
    """Add one file to `settings`, yielding its problems."""
    for name, table in document.items():
        merge = _TABLES.get(name.strip().lower())
        if merge and isinstance(table, dict):
            lowered = {key.strip().lower(): value for key, value in table.items()}
            yield from merge(table if merge is _merge_roles else lowered, settings)  # Paths keep their case.
        else:
            yield f"{one_line(name, 40)!r} is ignored: the tables are [{'], ['.join(_TABLES)}]."


def _merge_switches(table: Mapping[str, Any], settings: Settings) -> Iterator[str]:
    for key in sorted(table, key=lambda key: key != "enabled"):
        value = WORDS.get(str(table[key]).strip().lower())
        if key not in ("enabled", *SWITCHES):
            yield f"[hooks] has no key {one_line(key, 40)!r}. Inquest's docs/settings.md lists them."
        elif value is None:
            yield f"hooks.{key} must be true or false, so it is ignored."
        else:
            settings.switches.update(dict.fromkeys(SWITCHES if key == "enabled" else (key,), value))


def _merge_patterns(table: Mapping[str, Any], settings: Settings) -> Iterator[str]:
    for key, value in table.items():
        if key not in PATTERN_KINDS:
            yield f"[patterns] has no key {one_line(key, 40)!r}: its keys are {', '.join(PATTERN_KINDS)}."
            continue
        given = value if isinstance(value, list) else [value]
        if len(given) > MOST_PATTERNS:
            yield f"patterns.{key} has more than {MOST_PATTERNS} patterns, and the rest are ignored."
        for pattern in given[:MOST_PATTERNS]:
            if fault := _fault_of(pattern):
                yield f"patterns.{key}: {fault}"
            else:
                settings.patterns.setdefault(key, []).append(pattern)


def _fault_of(pattern: object) -> str:
    if not isinstance(pattern, str) or not pattern.strip():
        return "a pattern must be text in quotes, and not blank."
    try:
        patterns.check(pattern)
    except BadInput as error:
        return f"{one_line(error.message)} {error.next}"
    return ""


def _merge_specialists(table: Mapping[str, Any], settings: Settings) -> Iterator[str]:
    for language, skill in table.items():
        name = skill.strip().lstrip("/") if isinstance(skill, str) else ""
        if language == "enabled":
            if (switch := WORDS.get(str(skill).strip().lower())) is None:
                yield "specialists.enabled must be true or false, so it is ignored."
            else:
                settings.sends_specialist = switch
        # The name goes into a prompt, and a project's settings arrive with a clone.
        elif 0 < len(name) <= 100 and all(letter.isalnum() or letter in "-_:." for letter in name):
            settings.specialists[language] = name
        else:
            yield f"specialists.{one_line(language, 40)} must be a skill's name, so it is ignored."


def _merge_roles(table: Mapping[str, Any], settings: Settings) -> Iterator[str]:
    """An entry is a role with its paths, or a path with its role."""
    for key, value in table.items():
        role, paths = (key, value) if key.lower() in ROLES and value not in ROLES else (value, key)
        paths = paths if isinstance(paths, list) else [paths]
        if str(role).lower() in ROLES and all(isinstance(path, str) and path.strip() for path in paths):
            settings.roles.update({path.strip().replace("\\", "/"): role.lower() for path in paths})
        else:
            example = f"source = ['shop/ab_test.py']. The roles are {', '.join(ROLES)}"
            yield f"roles.{one_line(key, 40)} is ignored. Write it as {example}."


def _merge_suite(table: Mapping[str, Any], settings: Settings) -> Iterator[str]:
    for key, value in table.items():
        if key != "budget_seconds":
            yield f"[suite] has no key {one_line(key, 40)!r}: its key is budget_seconds."
        elif re.fullmatch(r"\d{1,9}(\.\d*)?", str(value).strip()):
            settings.suite_budget = float(value)
        else:
            yield "suite.budget_seconds must be a number, with 0 for no limit, so it is ignored."


_TABLES = {
    "suite": _merge_suite,
    "roles": _merge_roles,
    "hooks": _merge_switches,
    "patterns": _merge_patterns,
    "specialists": _merge_specialists,
}
