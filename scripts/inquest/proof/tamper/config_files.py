"""Parses settings files loosely, with no library: TOML, INI, YAML, JSON, JavaScript and Makefiles."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass

from inquest.proof.tamper.lines import meaningful_lines
from inquest.syntax import lexer
from inquest.syntax.languages import javascript
from inquest.syntax.tokens import Code, split, text_at

_ASSIGNMENT = re.compile(r"(?:- )?\"?([\w.*/@-]{1,80})\"? ?[=:] ?(.*)")
_VARIABLE = re.compile(r"\$[({](\w+)[)}]")
_CALLED_SCRIPT = re.compile(r"\b(?:npm run|yarn run|pnpm run|npm|yarn|pnpm) ([\w:-]+)(?: --(?= ))?")


@dataclass(frozen=True)
class Setting:
    """One value of an option. `scope` is its section, or the keys above it joined by dots."""

    scope: str
    name: str
    value: str

    @property
    def text(self) -> str:
        return f"{self.name} = {self.value}" if self.name else self.value


def settings_in(path: str, text: str) -> list[Setting]:
    """A list gives one setting for each of its items."""
    if re.search(r"\.(json[c5]?|[cm]?[jt]s)$", path) or text.lstrip().startswith("{"):
        return list(_fields(lexer.read(text, javascript.DIALECT), "", ""))
    return [
        Setting(scope, name, quoted or plain)
        for (scope, name), lines in _options(path, text).items()
        for quoted, plain in re.findall(r'"([^"]*)"|([^\s",\[\]{}]+)', " ".join(lines).replace('\\"', ""))
        if (quoted or plain) not in ("", "-")
    ]


def _fields(code: Code, scope: str, name: str) -> Iterator[Setting]:
    """The fields of JavaScript's objects. A call such as `globalIgnores([…])` is a field too."""
    for field in split(code, ",", ";"):
        inner_scope, inner_name, value = scope, name, field
        if field[0].is_string and text_at(field, 1) == ":":
            inner_scope, inner_name, value = f"{scope}.{name}".strip("."), field[0].content, field[2:]
        elif text_at(field, 1) == "." and text_at(field, -2) == "=" and field[-3].text != "exports":
            inner_name, value = field[-3].text, field[-1:]
        elif text_at(field, 1) == "(" and "gnore" in field[0].text:
            inner_name = field[0].text
        groups = [token for token in value if token.text in ("(", "[", "{")]
        for group in groups:
            yield from _fields(group.inner, inner_scope, inner_name)
        if value and not groups and (inner_name or text_at(value, 0) not in ("import", "const")):
            yield Setting(
                inner_scope, inner_name, "".join(token.content for token in value).lstrip(".") or "."
            )


def _options(path: str, text: str) -> dict[tuple[str, str], list[str]]:
    """The lines of each option's value in TOML, INI or YAML, by its section and its name."""
    options: dict[tuple[str, str], list[str]] = {}
    is_yaml, raw = path.endswith((".yml", ".yaml")), text.split("\n")
    section, values = "", list[str]()
    for number, line in meaningful_lines(text).items():
        is_indented = raw[number - 1][:1].isspace()
        if (heading := re.fullmatch(r"\[+([\w.:*,\" -]+)\]+", line)) and not is_indented:
            section, values = heading.group(1), []
        elif (assigned := _ASSIGNMENT.fullmatch(line)) and (is_yaml or not (is_indented and values)):
            name = assigned.group(1)
            section = name if is_yaml and not is_indented else section
            values = options.setdefault((section, name), [])
            values.append(assigned.group(2))
        else:
            values.append(line)
    return options


def commands_in(path: str, text: str) -> dict[str, list[str]]:
    """The shell lines of each package script, make target, tox environment or task, by its name."""
    name = path.rpartition("/")[2].lower()
    if name == "package.json":
        return _package_scripts(text)
    if name in ("makefile", "gnumakefile", "justfile") or name.endswith(".mk"):
        return _targets(text)
    options = _options(path, text) if name in ("pyproject.toml", "setup.cfg", "tox.ini", "tox.toml") else {}
    return {
        section if option == "commands" else option: [line.strip('"[], ') for line in lines]
        for (section, option), lines in options.items()
        if option == "commands" or section.endswith(("scripts", "tasks"))
    }


def _package_scripts(text: str) -> dict[str, list[str]]:
    try:
        scripts = {name: str(line) for name, line in json.loads(text).get("scripts", {}).items()}
    except (ValueError, AttributeError, RecursionError):
        return {}
    return {
        name: [_CALLED_SCRIPT.sub(lambda called: scripts.get(called[1], called[0]), line)]
        for name, line in scripts.items()
    }


def _targets(text: str) -> dict[str, list[str]]:
    """The commands of each target, with those of its prerequisites, and its variables filled in."""
    variables: dict[str, str] = {}
    recipes: dict[str, list[str]] = {}
    needs: dict[str, list[str]] = {}
    recipe: list[str] = []
    for line in text.replace("\\\n", " ").split("\n"):
        if line[:1].isspace():
            recipe += meaningful_lines(line).values()
        elif variable := re.match(r"(?:export )?(\w+) *([:?+]?)=(.*)", line):
            name, sign, value = variable.groups()
            variables[name] = (variables.get(name, "") if sign == "+" else "") + value
        elif rule := re.match(r"([\w./-]+) *:([^#;]*);?([^#]*)", line):
            recipe = recipes[rule.group(1)] = [rule.group(3)]
            needs[rule.group(1)] = rule.group(2).split()
    commands = {}
    for target in recipes:
        reached = [target]
        for name in reached:
            reached += [need for need in needs.get(name, ()) if need not in reached]
        prefix = "-" if ".IGNORE" in recipes else ""
        lines = [prefix + line for name in reached for line in recipes.get(name, ()) if line.strip()]
        for _ in range(3):
            lines = [
                _VARIABLE.sub(lambda found: variables.get(found.group(1), found.group()), line)[:4000]
                for line in lines
            ]
        commands[target] = [
            *lines,
            *(f"pytest {variables.get(name, '')}" for name in variables if name == "PYTEST_ADDOPTS"),
        ]
    return commands
