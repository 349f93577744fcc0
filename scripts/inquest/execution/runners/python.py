"""pytest, unittest, Django and tox.

pytest's plugin is loaded by `sitecustomize`, since naming it in PYTEST_PLUGINS would break a run that drops
PYTHONPATH. Such a run goes on, and is read from a JUnit file.
"""

from __future__ import annotations

import os
import re
import shlex
import shutil
import sys
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice
from pathlib import Path
from xml.etree.ElementTree import Element

from inquest.execution.injection import Launch, RunPlugin, upwards
from inquest.execution.runners import junit
from inquest.execution.runners.model import Reader, Report, Runner, TestResult, Words, files_in
from inquest.system import processes
from inquest.system.commands import Command
from inquest.system.files import read_or_empty

_MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "tox.ini", "conftest.py", "manage.py")
_ENVIRONMENTS = (".venv", "venv", "env", ".env")
_INTERPRETERS = ("bin/python", "Scripts/python.exe")
_MANAGERS = {"uv.lock": "uv", "poetry.lock": "poetry", "pdm.lock": "pdm", "Pipfile.lock": "pipenv"}
_ASK = "import importlib.util as u, sys; sys.exit(u.find_spec('pytest') is None)"


class PytestFallback(Reader):
    """Reads the JUnit file that pytest writes when the plugin wasn't loaded."""

    def __init__(self, launch: Launch) -> None:
        super().__init__(launch)
        self._fallback = launch.folder / "inquest-pytest.xml"

    def prepare(self, launch: Launch) -> Launch:
        options = launch.variable("PYTEST_ADDOPTS")
        if "no:junitxml" in launch.command.text + options:
            return launch
        fallback = shlex.join(("-o", "junit_family=xunit1", f"--junitxml={self._fallback.as_posix()}"))
        return launch.with_env(PYTEST_ADDOPTS=f"{fallback} {options}".strip())

    def reports(self) -> Iterable[Report]:
        if self._fallback.exists():
            results = tuple(map(self._as_pytest_names_it, junit.cases(self._fallback)))
            yield Report("pytest", results, missing=not results)

    def _as_pytest_names_it(self, case: Element) -> TestResult:
        result = junit.result_of(case)
        module = result.file.removesuffix(".py").replace("/", ".")
        owner = case.get("classname", "")
        if not result.file or not f"{owner}.".startswith(f"{module}."):
            return replace(result, id=result.id if owner else result.file or result.id, file="")
        classes = filter(None, owner[len(module) :].split("."))
        found = self.launch.nearest(result.file)
        return replace(
            result,
            id="::".join((result.file, *classes, case.get("name", ""))),
            file=str(found or ""),
            error_type=result.error_type or ("AssertionError" if result.message.startswith("assert") else ""),
        )


def _find_suite(folder: Path, root: Path) -> Words:
    return _find_tests(folder, root) if any((folder / mark).is_file() for mark in _MANIFESTS) else ()


def _find_tests(folder: Path, root: Path) -> Words:
    tests = list(islice(files_in(folder, "test_*.py", "*_test.py", "tests.py", "test.py"), 200))
    if not tests:
        return ()
    python = _python_for(folder, root)
    settings = "".join(read_or_empty(folder / mark) for mark in _MANIFESTS)
    if (folder / "manage.py").is_file() and "pytest" not in settings:
        return (*python, "manage.py", "test")
    if _has_pytest(python, folder):
        unseen = (
            all(path.name in ("tests.py", "test.py") for path in tests) and "python_files" not in settings
        )
        return (*python, "-m", "pytest", *(path.relative_to(folder).as_posix() for path in tests if unseen))
    cases = [path for path in tests if re.search("unittest|TestCase", read_or_empty(path))]
    if cases:
        return (*python, "-m", "unittest", "discover", *_discovery(cases, folder))
    return ("pytest",) if shutil.which("pytest") else ()


def _discovery(tests: list[Path], folder: Path) -> Words:
    """The flags that make unittest find tests outside packages, or not named `test*.py`."""
    start = Path(os.path.commonpath([path.parent for path in tests]))
    in_packages = all((place / "__init__.py").is_file() for place in upwards(start, folder)[:-1])
    where = () if in_packages else ("-s", start.relative_to(folder.resolve()).as_posix())
    return (*where, *(() if all(path.name.startswith("test") for path in tests) else ("-p", "*test*.py")))


def _python_for(folder: Path, root: Path) -> tuple[str, ...]:
    """The project's Python. One inside the project is named by a relative path, so a copy runs its own."""
    places = upwards(folder, root)
    # `uv run` first installs what the tree's lock file says, so each side gets its own dependencies.
    if shutil.which("uv") and any((place / "uv.lock").is_file() for place in places):
        return "uv", "run", "python"
    for place in places:
        for path in (place / name / program for name in _ENVIRONMENTS for program in _INTERPRETERS):
            if path.is_file():
                return (os.path.relpath(path, places[0]),)
    for place in places:
        for lock, manager in _MANAGERS.items():
            if (place / lock).is_file() and shutil.which(manager):
                return manager, "run", "python"
    return (next((name for name in ("python", "python3") if shutil.which(name)), sys.executable),)


def _has_pytest(python: tuple[str, ...], folder: Path) -> bool:
    if len(python) > 1:  # Asking a manager would make it build the environment.
        locks = [place / lock for place in (folder, *folder.parents) for lock in _MANAGERS]
        lock = next(lock for lock in locks if lock.is_file())
        return b'"pytest"' in lock.read_bytes() or any(lock.parent.glob(".venv/*/pytest*"))
    return processes.run(Command((*python, "-B", "-c", _ASK), folder), timeout=30).ok


PYTEST = Runner(
    name="pytest",
    programs="pytest py.test",
    settings=r"\.?pytest\.(ini|toml)|\.coveragerc",
    selecting="-k= -m= --deselect= --ignore= --ignore-glob= --lf --last-failed --sw --stepwise",
    weakening="--co --collect-only --noconftest --setup-only --setup-plan --reruns= --snapshot-update",
    demanding="--doctest-modules --doctest-glob= -Werror",
    other_flags="-c= -p= -o= -n= -W= -r= --tb= --maxfail= --rootdir= --cov= --cov-report= --cov-config= "
    "--junitxml= --junit-xml= --timeout= --durations= --import-mode= --basetemp= --color= --dist= "
    "--capture= --log-level= --ds=",
    no_such_test=(r"^ERROR: (?:file or directory )?not found: ",),
    find_suite=_find_suite,
    find_loose_tests=_find_tests,
    reader=PytestFallback,
    plugin=RunPlugin("pytest", after_import="_pytest.config"),
    coverage=True,
)
UNITTEST = Runner(
    name="unittest",
    programs="unittest",
    subcommands="discover",
    selecting="-k=",
    folder_flags="-s --start-directory",
    other_flags="-t= -p= --top-level-directory= --pattern=",
    no_such_test=(
        r"^\S{0,300}[Pp]y(?:thon|py)[\w.]{0,9}: (?:No module named|can't open file|can't find '__m)",
        r"^\S{0,300}[Pp]y(?:thon|py)[\w.]{0,9}: Error while finding module specification",
    ),
    plugin=RunPlugin("unittest", after_import="unittest.runner"),
    coverage=True,
)
DJANGO = Runner(
    name="unittest",
    programs="manage.py django-admin",
    test_words="test",
    selecting="-k= --tag= --exclude-tag=",
    other_flags="--settings= --parallel= -v=",
    plugin=UNITTEST.plugin,
    coverage=True,
)
TOX = Runner(
    name="tox",
    programs="tox",
    subcommands="run r",
    settings=r"tox\.(ini|toml)",
    selecting=PYTEST.selecting,
    weakening=PYTEST.weakening,
    other_flags=f"{PYTEST.other_flags} -e=",
)
RUNNERS = (PYTEST, UNITTEST, DJANGO, TOX)
