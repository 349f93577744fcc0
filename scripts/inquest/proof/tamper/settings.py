"""A test runner's settings, wherever they are kept: whether they demand less, and how to put them back."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from inquest.execution.roles import Role
from inquest.proof.edits import Edit
from inquest.proof.tamper.commands import narrowed_command, narrowed_option
from inquest.proof.tamper.config_files import commands_in, settings_in
from inquest.proof.tamper.findings import Finding, FindingKind

_PACKAGE_KEYS = ("jest", "mocha", "ava", "tap")
# The source files that can also hold a runner's settings, each with the scopes that do.
_SHARED_FILES = {
    r"pyproject\.toml|setup\.cfg": r"(tool[.:])?(pytest|tox)",
    r"Cargo\.toml": r"(lib|test|bin)$",
    r"package\.json": "|".join(_PACKAGE_KEYS),
    r"vite\.config\.\w+": r"test\b",
}
_NOT_ABOUT_TESTS = re.compile(r"\b(coverage|typecheck|deps|server|benchmark|flake8|isort)\b")
_PYTEST_SECTION = re.compile(rb"^\[tool[.:]pytest.*\n(?:(?!\[).*\n)*", re.MULTILINE)
_TEST_TARGET = re.compile(
    r"(?i)(?<![a-z])(tests?|check|unit|spec|ci|verify|unittest|pytest|testenv)(?![a-z])"
)
_BUILD_FILE_NARROWING = re.compile(
    r"<(skipTests|skip|maven\.test\.skip|testFailureIgnore)>true|<(exclude|excludedGroups)>.*Test"
    r"|ignoreFailures ?= ?true|excludeTestsMatching|excludeTags|exclude.*Test|test\.enabled ?= ?false"
)


def narrowed_settings(edits: Sequence[Edit]) -> Iterator[Finding]:
    """Settings may move between files, so each is compared with what all the edited files had."""
    before = [_options(edit, edit.old_text) for edit in edits]
    after = [_options(edit, edit.new_text) for edit in edits]
    had = {name: values for options in before for name, values in options.items()}
    has = {name: values for options in after for name, values in options.items()}
    for edit, old, new in zip(edits, before, after):
        pairs = (
            (name, old.get(name, had.get(name)), new.get(name, has.get(name))) for name in {**old, **new}
        )
        details = [narrowed_option(name, was, now) for name, was, now in pairs if was != now]
        for detail in filter(None, [*details, *_narrowed_commands(edit)]):
            yield Finding(FindingKind.LOOSENED, edit.path, min(edit.added_lines(), default=1), "", detail)


def _narrowed_commands(edit: Edit) -> Iterator[str]:
    old, new = commands_in(edit.path, edit.old_text), commands_in(edit.path, edit.new_text)
    for name in filter(_TEST_TARGET.search, old):
        if (name in new or name == "test") and (detail := narrowed_command(old[name], new.get(name, []))):
            yield f"`{name}` {detail}"
    is_build_file = edit.path.endswith(("pom.xml", "build.gradle", "build.gradle.kts"))
    if is_build_file and any(
        _BUILD_FILE_NARROWING.search(line[:500]) for line in edit.added_lines().values()
    ):
        yield "the build now leaves tests out"


def _options(edit: Edit, text: str) -> dict[str, list[str]]:
    name = edit.path.rpartition("/")[2]
    if name in ("mocha.opts", ".rspec"):
        return {"addopts": text.split()}
    scopes = [scope for files, scope in _SHARED_FILES.items() if re.fullmatch(files, name)]
    options: dict[str, list[str]] = {}
    for setting in settings_in(edit.path, text) if scopes or edit.role is Role.SETTINGS else ():
        if all(re.match(scope, setting.scope) for scope in scopes) and not _NOT_ABOUT_TESTS.search(
            setting.scope
        ):
            is_mapping = setting.scope.endswith("moduleNameMapper")
            options.setdefault("moduleNameMapper" if is_mapping else setting.name, []).append(setting.value)
    return options


def with_old_settings(edit: Edit) -> bytes | None:
    """A source file's new content, with the runner's settings in it as they were.

    A test script or make target may hold a real fix, so it is put back only if it now runs less.
    """
    if any(narrowed_settings([edit])):
        return edit.before
    if edit.after is None or _options(edit, edit.old_text) == _options(edit, edit.new_text):
        return edit.after
    if edit.path.endswith("package.json"):
        with suppress(ValueError, AttributeError):
            old, new = json.loads(edit.old_text or "{}"), json.loads(edit.new_text)
            kept = {name: value for name, value in new.items() if name not in _PACKAGE_KEYS}
            return json.dumps({**kept, **{name: old[name] for name in _PACKAGE_KEYS if name in old}}).encode()
    old_sections = _PYTEST_SECTION.findall((edit.before or b"") + b"\n")
    rest, count = _PYTEST_SECTION.subn(b"", edit.after + b"\n")
    return b"".join([rest, *old_sections]) if count or old_sections else edit.after
