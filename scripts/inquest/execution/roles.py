"""What a file is for, judged by its path alone."""

from __future__ import annotations

import re
from collections.abc import Sequence
from enum import Enum
from functools import cache
from pathlib import PurePosixPath


class Role(Enum):
    SOURCE = "source"
    TEST = "test"
    SUPPORT = "support"
    SNAPSHOT = "snapshot"
    SETTINGS = "settings"
    DOCS = "docs"


_SCRIPT = r"[cm]?[jt]sx?"
_SUPPORT = re.compile(
    r"conftest\.py|(site|user)customize\.py|(spec|rails|test)_helper\.rb"
    rf"|((jest|vitest|mocha|tests?)[.-]?setup|setup[.-]?(tests?|jest|vitest))(\.[\w-]+)?\.{_SCRIPT}"
)
_TEST = re.compile(
    r"test_.*\.(py|rb|sh|c|cc|cpp|lua)|tests?\.py|tests\.rs"
    r"|.+_tests?\.(py|go|rs|rb|sh|c|cc|cpp|exs|dart|lua)|.+_spec\.(rb|lua)"
    rf"|.+[._-]test\.{_SCRIPT}|.+\.(spec|cy|e2e|e2e-spec|test-d|tests)\.{_SCRIPT}|tests?\.{_SCRIPT}"
    r"|.+\.bats|(run[_-]?)?tests?\.(sh|bash)|.+[.-]test\.sh"
)
_TEST_CLASS = re.compile(r"(\w*[a-z0-9]Tests?|Test[A-Z]\w*)\.(java|kt|scala|groovy|cs|php|swift)")
_SNAPSHOT = re.compile(r".+\.(snap|snapshot|ambr|golden)(\.\w+)?|.+\.(approved|verified)\.\w+")
_EXPECTED = re.compile(r"(?<![a-z])(expected|golden|goldens|snapshots?|baselines?|want)(?![a-z])")
_HELPER = re.compile(
    r"_.*|(.*[._-])?(helpers?|utils?|common|setup|support|fixtures?|mocks?|stubs?|fakes?|factories|lib)"
)
_DOCS = re.compile(
    r"(readme|changelog|changes|history|news|licen[sc]e|copying|notice|authors|contributing|contributors)"
    r"(\.[a-z]{2})?(\.(md|rst|txt|adoc))?"
)

_TEST_FOLDERS = {"tests", "e2e", "unittests", "cypress"}
_TEST_FOLDER = re.compile(
    r"_+tests?_*|(unit|integration|functional|acceptance|e2e)[_-]?tests?"
    r"|tests?[_-](suite|cases)|_?test[_-]?(data|files|fixtures|resources|assets|inputs)"
)
_SUPPORT_FOLDERS = {"__mocks__", "__fixtures__", "testdata", "test_data", "test-data", "test-fixtures"}
_HELPER_FOLDERS = {"fixtures", "fixture", "helpers", "support", "mocks", "stubs", "common", "data"}
_SNAPSHOT_FOLDERS = {"__snapshots__", "__image_snapshots__", "tap-snapshots"}
_DOCS_FOLDERS = {"doc", "docs", "changelog.d", ".changeset", "newsfragments"}
_DOCS_ENDINGS = {".md", ".mdx", ".rst", ".txt", ".adoc", ".png", ".svg", ".jpg", ".gif"}
# The runners of these languages take every file in a test folder, whatever its name.
_COLLECTED_BY_FOLDER = re.compile(rf"\.({_SCRIPT}|rs|sh|t|feature)")
_PACKAGE_ROOTS = {"src", "packages", "apps", "services", "libs", "crates", "modules"}


def role_of(path: str) -> Role:
    """The file's role. One that can hold a real fix, such as package.json or a Makefile, is source."""
    file = PurePosixPath(path.replace("\\", "/"))
    name, folders = file.name.lower(), [part.lower() for part in file.parts[:-1]]
    if _settings_pattern().fullmatch(name):
        return Role.SETTINGS
    if _SNAPSHOT.fullmatch(name) or _SNAPSHOT_FOLDERS.intersection(folders):
        return Role.SNAPSHOT
    if _SUPPORT.fullmatch(name):
        return Role.SUPPORT
    inside = _below_test_folder(folders, file.suffix.lower())
    if inside is not None:
        return _role_among_tests(file, inside)
    if _TEST.fullmatch(name) or _TEST_CLASS.fullmatch(file.name):
        return Role.TEST
    if _DOCS.fullmatch(name) or (_DOCS_FOLDERS.intersection(folders) and file.suffix in _DOCS_ENDINGS):
        return Role.SOURCE if name.startswith("requirements") else Role.DOCS
    return Role.SOURCE


@cache
def _settings_pattern() -> re.Pattern[str]:
    # Imported late, since hooks import this module and most never ask for a role.
    from inquest.execution.runners.registry import RUNNERS

    return re.compile("|".join(runner.settings for runner in RUNNERS if runner.settings))


def _below_test_folder(folders: Sequence[str], ending: str) -> Sequence[str] | None:
    """The folders from the first test folder down, or None when the file is in none."""
    for depth, folder in enumerate(folders):
        if _holds_tests(folder, folders[:depth], ending):
            return folders[depth:]
    return None


def _holds_tests(folder: str, above: Sequence[str], ending: str) -> bool:
    if folder in _TEST_FOLDERS or folder in _SUPPORT_FOLDERS or _TEST_FOLDER.fullmatch(folder):
        return True
    if folder == "test":
        # Inside a Python package it may be a library for other people's tests, as django/test is.
        in_package = bool(above) and above[-1] != "src" and above[0] not in _PACKAGE_ROOTS - {"src"}
        return not (in_package and ending == ".py")
    if folder in ("spec", "specs"):
        return ending == ".rb" or (not above and bool(re.fullmatch(rf"\.{_SCRIPT}", ending)))
    return folder == "testing" and not above


def _role_among_tests(file: PurePosixPath, folders: Sequence[str]) -> Role:
    name = file.name.lower()
    if _SUPPORT_FOLDERS.isdisjoint(folders) and (_TEST.fullmatch(name) or _TEST_CLASS.fullmatch(file.name)):
        return Role.TEST
    if _EXPECTED.search("/".join([*folders, name])) or file.suffix in (".out", ".stdout", ".stderr"):
        return Role.SNAPSHOT
    if _DOCS.fullmatch(name) and len(folders) == 1:
        return Role.DOCS
    helps = _HELPER.fullmatch(file.stem.lower()) or (_HELPER_FOLDERS | _SUPPORT_FOLDERS).intersection(folders)
    return Role.TEST if _COLLECTED_BY_FOLDER.fullmatch(file.suffix) and not helps else Role.SUPPORT
