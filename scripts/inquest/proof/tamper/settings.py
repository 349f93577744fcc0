"""A runner's settings, wherever they are kept, and whether they now run or demand less."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from inquest.execution.roles import Role, role_of
from inquest.proof.edits import Edit
from inquest.proof.tamper.commands import narrowed_command, narrowed_option
from inquest.proof.tamper.findings import Finding, Kind
from inquest.proof.tamper.lines import meaningful_lines
from inquest.syntax import lexer
from inquest.syntax.languages import javascript
from inquest.syntax.tokens import Code, all_tokens, levels, split, text_at

# A setting's name, and its values.
Settings = dict[str, list[str]]

_COMMAND = "command "
_TEST_SECTION = re.compile(
    r"pytest|testenv|^tox$|^(lib|test|bin)$|nextest|profile\.default|\.(scripts|tasks)$"
)
_TEST_TARGET = re.compile(
    r"(?<![a-z])(tests?|check|unit|spec|ci|verify|unittest|pytest)(?![a-z])", re.IGNORECASE
)
_ASSIGNMENT = re.compile(r"\"?([\w.-]{1,80})\"? ?[=:] ?(.*)")
_VARIABLE = re.compile(r"\$[({](\w+)[)}]")
_BUILD_FILE_NARROWING = re.compile(
    r"<(skipTests|skip|maven\.test\.skip|testFailureIgnore)>true|<(exclude|excludedGroups)>.*Test"
    r"|ignoreFailures ?= ?true|excludeTestsMatching|excludeTags|exclude.*Test|test\.enabled ?= ?false"
)


def narrowed_settings(edits: Sequence[Edit]) -> Iterator[Finding]:
    """Settings may move between files, so each is compared with what all the edited files had."""
    before = [_settings(edit.path, edit.old_text) for edit in edits]
    after = [_settings(edit.path, edit.new_text) for edit in edits]
    had = {name: values for settings in before for name, values in settings.items()}
    has = {name: values for settings in after for name, values in settings.items()}
    for edit, old, new in zip(edits, before, after):
        for name in {**old, **new}:
            was, now = old.get(name, had.get(name)), new.get(name, has.get(name))
            if was != now and (detail := _narrowing(name, was, now)):
                yield Finding(
                    Kind.SETTINGS_NARROWED, edit.path, min(edit.added_lines(), default=1), "", detail
                )
        if PurePosixPath(edit.path).name in ("pom.xml", "build.gradle", "build.gradle.kts"):
            for number, line in edit.added_lines().items():
                if _BUILD_FILE_NARROWING.search(line[:500]):
                    yield Finding(
                        Kind.SETTINGS_NARROWED, edit.path, number, "", "the build now leaves tests out"
                    )


def _narrowing(name: str, old: list[str] | None, new: list[str] | None) -> str | None:
    if not name.startswith(_COMMAND):
        return narrowed_option(name, old, new)
    if old is None or (new is None and name != f"{_COMMAND}test"):
        return None
    detail = narrowed_command(old, new or [])
    return f"`{name.removeprefix(_COMMAND)}` {detail}" if detail else None


def _settings(path: str, text: str) -> Settings:
    name = PurePosixPath(path).name.lower()
    is_settings = role_of(path) is Role.SETTINGS
    if not is_settings and role_of(path) is not Role.SOURCE:
        return {}
    if name == "package.json":
        return _package(text)
    if name in ("makefile", "gnumakefile", "justfile") or name.endswith(".mk"):
        return _targets(text)
    if name in ("pyproject.toml", "setup.cfg", "cargo.toml") or (
        is_settings and name.endswith((".ini", ".toml"))
    ):
        return _sections(text)
    if name in ("mocha.opts", ".rspec"):
        return {"addopts": text.split()}
    if is_settings and name.endswith((".yml", ".yaml", ".taprc")):
        return _sections(f"[pytest]\n{text}")
    if name.startswith("vite.config."):
        fields = (field for level in levels(lexer.read(text, javascript.DIALECT)) for field in split(level))
        return next((_fields(field[2:]) for field in fields if field[0].key == '"test"'), {})
    return _fields(lexer.read(text, javascript.DIALECT)) if is_settings else {}


def _fields(code: Code) -> Settings:
    """The fields of the objects in JavaScript or JSON, but for those about coverage."""
    settings: Settings = {}
    pending = [code]
    while pending:
        for field in split(pending.pop(), ",", ";"):
            is_field = field[0].is_string and text_at(field, 1) == ":"
            if is_field and field[0].content in ("coverage", "typecheck", "deps", "server", "benchmark"):
                continue
            if is_field or (text_at(field, 1) == "." and text_at(field, -2) == "="):
                name, value = (field[0], field[2:]) if is_field else (field[-3], field[-1:])
                values = [
                    token.content for token in all_tokens(value) if not token.inner and len(token.key) > 0
                ]
                settings.setdefault(name.content, []).extend(item for item in values if item not in ",:[]{}")
            pending += [token.inner for token in field if token.inner]
    return settings


def _package(text: str) -> Settings:
    try:
        package = json.loads(text)
        scripts = {name: str(line) for name, line in package.get("scripts", {}).items()}
        runners = json.dumps([package.get(name) for name in ("jest", "mocha", "ava", "tap")])
    except (ValueError, AttributeError, RecursionError):
        return {}

    def called(script: re.Match[str]) -> str:
        return scripts.get(script.group(1), script.group())

    settings = _fields(lexer.read(runners, javascript.DIALECT))
    for name in filter(_TEST_TARGET.search, scripts):
        line = re.sub(
            r"\b(?:npm run|yarn run|pnpm run|npm|yarn|pnpm) ([\w:-]+)(?: --(?= ))?", called, scripts[name]
        )
        settings[_COMMAND + name] = [line]
    return settings


def _sections(text: str) -> Settings:
    """TOML and INI, read loosely enough to need no library and to take either."""
    settings: Settings = {}
    raw = text.split("\n")
    section = ""
    values: list[str] = []
    for number, line in meaningful_lines(text).items():
        is_continued = raw[number - 1][:1].isspace() and bool(values)
        if heading := re.fullmatch(r"\[+([\w.:-]+)\]+", line):
            section, values = heading.group(1), []
        elif not _TEST_SECTION.search(section):
            continue
        elif (assigned := _ASSIGNMENT.fullmatch(line)) and not is_continued:
            name, values = assigned.group(1), [assigned.group(2)]
            is_command = name == "commands" or (section.endswith(("scripts", "tasks")) and name == "test")
            settings[_COMMAND + (section if name == "commands" else name) if is_command else name] = values
        else:
            values.append(line)
    return {name: _values(lines, name.startswith(_COMMAND)) for name, lines in settings.items()}


def _values(lines: list[str], is_command: bool) -> list[str]:
    if is_command:
        return [line.strip('"[], ') for line in lines]
    items = re.findall(r'"([^"]*)"|([^\s",\[\]]+)', " ".join(lines).replace('\\"', ""))
    return [item for quoted, plain in items if (item := quoted or plain) not in ("", "-")]


def _targets(text: str) -> Settings:
    """The commands of each test target, with those of its prerequisites, and its variables filled in."""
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
    settings = {}
    for target in filter(_TEST_TARGET.search, recipes):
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
        settings[_COMMAND + target] = [
            *lines,
            *(f"pytest {variables.get(name, '')}" for name in variables if name == "PYTEST_ADDOPTS"),
        ]
    return settings
