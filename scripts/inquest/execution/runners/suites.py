"""Finding a project's test suite without running it."""

from __future__ import annotations

import json
import os
import re
import shutil
from collections.abc import Callable, Iterator
from fnmatch import fnmatch
from itertools import islice
from pathlib import Path

from inquest.execution.runners.interpreters import has_pytest, python_for
from inquest.execution.runners.reader import upwards
from inquest.execution.shell import text_of
from inquest.system.commands import Command

Words = tuple[str, ...]

FILE_LIMIT = 50_000
_NOT_OURS = {"node_modules", "venv", "target", "vendor", "build", "dist", "site-packages", "__pycache__"}
_PYTHON_MARKS = (
    "pyproject.toml",
    "setup.py",
    "setup.cfg",
    "pytest.ini",
    "tox.ini",
    "conftest.py",
    "manage.py",
)
_LOCKS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun"}
# A file that marks the project, a file or folder that its tests need, and the command.
_BY_MARK: tuple[tuple[str, str, Words], ...] = (
    ("mvnw", "src/test", ("./mvnw", "test")),
    ("pom.xml", "**/src/test", ("mvn", "test")),
    ("gradlew", "**/src/test", ("./gradlew", "cleanTest", "test", "--continue")),
    ("build.gradle*", "**/src/test", ("gradle", "cleanTest", "test", "--continue")),
    (".rspec", "spec", ("bundle", "exec", "rspec")),
    ("Rakefile", "test", ("rake", "test")),
    ("phpunit.xml*", "vendor/bin/phpunit", ("vendor/bin/phpunit",)),
    ("mix.exs", "test", ("mix", "test")),
    ("Package.swift", "Tests", ("swift", "test")),
    ("*.sln", "*[Tt]est*", ("dotnet", "test")),
)


def find_suite(folder: Path, root: Path) -> Command | None:
    """The nearest suite that a manifest declares, from `folder` up to `root`; else loose test files."""
    folders = upwards(folder, root)
    for finders, places in ((_DECLARED, folders), (_LOOSE, _loose_places(folders))):
        for place in places:
            for finder in finders:
                if words := finder(place, root):
                    return Command(words, place)
    return None


def _loose_places(folders: list[Path]) -> list[Path]:
    """From inside a test folder, the suite is still run from the folder that holds it."""
    return [folder for folder in folders[:-1] if folder.name not in ("test", "tests")] + folders[-1:]


def _package_script(folder: Path, root: Path) -> Words:
    try:
        manifest = json.loads(text_of(folder / "package.json"))
        script = manifest["scripts"]["test"].strip()
    except (ValueError, KeyError, TypeError, AttributeError):
        return ()
    if not script or "no test specified" in script:
        return ()
    locks = (
        tool for place in upwards(folder, root) for lock, tool in _LOCKS.items() if (place / lock).exists()
    )
    tool = str(manifest.get("packageManager", "")).partition("@")[0] or next(locks, "npm")
    tool = tool if tool in _LOCKS.values() and shutil.which(tool) else "npm"
    words = ("bun", "run", "test") if tool == "bun" else (tool, "test")
    flags = _against_watching(script)
    return (*words, *(("--",) if flags and tool == "npm" else ()), *flags)


def _against_watching(script: str) -> Words:
    last = script.rpartition("&&")[2]
    if re.search(r"(?:react-scripts|craco) test|--watchAll(?!=)", last):
        return ("--watchAll=false",)
    if re.search(r"\bvitest\b(?!.*\brun\b)", last):
        return ("--run",)
    return ("--watch=false",) if re.search(r"--watch(?![=\w-])|\bng test\b", last) else ()


def _python_project(folder: Path, root: Path) -> Words:
    return _python_files(folder, root) if any((folder / mark).is_file() for mark in _PYTHON_MARKS) else ()


def _python_files(folder: Path, root: Path) -> Words:
    tests = list(islice(_files(folder, "test_*.py", "*_test.py", "tests.py", "test.py"), 200))
    if not tests:
        return ()
    python = python_for(folder, root)
    settings = "".join(text_of(folder / mark) for mark in _PYTHON_MARKS)
    if (folder / "manage.py").is_file() and "pytest" not in settings:
        return (*python, "manage.py", "test")
    if has_pytest(python, folder):
        unseen = (
            all(path.name in ("tests.py", "test.py") for path in tests) and "python_files" not in settings
        )
        return (*python, "-m", "pytest", *(path.relative_to(folder).as_posix() for path in tests if unseen))
    cases = [path for path in tests if re.search("unittest|TestCase", text_of(path))]
    if cases:
        return (*python, "-m", "unittest", "discover", *_discovery(cases, folder))
    return ("pytest",) if shutil.which("pytest") else ()


def _discovery(tests: list[Path], folder: Path) -> Words:
    """unittest looks only inside packages, and only at `test*.py`, unless it is told otherwise."""
    start = Path(os.path.commonpath([path.parent for path in tests]))
    in_packages = all((place / "__init__.py").is_file() for place in upwards(start, folder)[:-1])
    where = () if in_packages else ("-s", start.relative_to(folder.resolve()).as_posix())
    return (*where, *(() if all(path.name.startswith("test") for path in tests) else ("-p", "*test*.py")))


def _node_files(folder: Path, root: Path) -> Words:
    scripts = _files(folder, "*.js", "*.mjs", "*.cjs")
    tests = (
        path for path in scripts if re.search(r"(?:^|[/._-])test[/.-]", path.relative_to(folder).as_posix())
    )
    return ("node", "--test") if any("node:test" in text_of(path) for path in islice(tests, 200)) else ()


def _go(folder: Path, root: Path) -> Words:
    return (
        ("go", "test", "./...") if (folder / "go.mod").is_file() and any(_files(folder, "*_test.go")) else ()
    )


def _cargo(folder: Path, root: Path) -> Words:
    manifest = text_of(folder / "Cargo.toml")
    if not manifest or not any(
        re.search(r"test\]|::test\(|```", text_of(path)) for path in _files(folder, "*.rs")
    ):
        return ()
    return ("cargo", "test", "--no-fail-fast", *(("--workspace",) if "[workspace]" in manifest else ()))


def _make(folder: Path, root: Path) -> Words:
    rules = "\n".join(text_of(folder / name) for name in ("GNUmakefile", "makefile", "Makefile"))
    targets = (name for name in ("test", "tests", "check") if re.search(rf"(?m)^{name} *:(?!=)", rules))
    return next((("make", target) for target in targets), ())


def _marked(folder: Path, root: Path) -> Words:
    found = (words for mark, needed, words in _BY_MARK if any(folder.glob(mark)) and any(folder.glob(needed)))
    return next(found, ())


_Finder = Callable[[Path, Path], Words]
_DECLARED: tuple[_Finder, ...] = (_package_script, _python_project, _go, _cargo, _marked, _make)
_LOOSE: tuple[_Finder, ...] = (_python_files, _node_files)


def _files(folder: Path, *patterns: str) -> Iterator[Path]:
    seen = 0
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if name[0] != "." and name not in _NOT_OURS)
        yield from (Path(parent, name) for name in sorted(names) if any(fnmatch(name, p) for p in patterns))
        seen += len(names)
        if seen > FILE_LIMIT:
            return
