"""pytest and unittest, heard from inside through a `sitecustomize` module.

Naming a plugin in PYTEST_PLUGINS would break the run wherever PYTHONPATH is dropped. This way
such a run goes on, and pytest falls back on a JUnit file.
"""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Iterable
from dataclasses import replace
from xml.etree.ElementTree import Element

from inquest.execution.runners import channel, junit
from inquest.execution.runners.reader import Launch, Reader, Report
from inquest.execution.runners.results import TestResult
from inquest.execution.shell import text_of

_PASSED_BY_TOX = ("PYTHONPATH", "PYTEST_ADDOPTS", "INQUEST_*")


class Python(Reader):
    def __init__(self, launch: Launch) -> None:
        super().__init__(launch)
        self._fallback = launch.folder / "inquest-pytest.xml"

    def prepare(self, launch: Launch) -> Launch:
        launch = channel.install(launch, ".py")
        path = os.pathsep.join(filter(None, (str(launch.folder), launch.variable("PYTHONPATH"))))
        launch = _through_tox(_kept_on_path(launch.with_env(PYTHONPATH=path)))
        options = launch.variable("PYTEST_ADDOPTS")
        if "no:junitxml" in launch.command.text + options:
            return launch
        fallback = shlex.join(("-o", "junit_family=xunit1", f"--junitxml={self._fallback.as_posix()}"))
        return launch.with_env(PYTEST_ADDOPTS=f"{fallback} {options}".strip())

    def reports(self) -> Iterable[Report]:
        yield from channel.read(self.launch.folder, "python")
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


def _through_tox(launch: Launch) -> Launch:
    """tox hands on only the variables that it is told to."""
    if not re.search(r"\btox\b", launch.command.text + text_of(launch.nearest("Makefile"))):
        return launch
    is_ini = launch.nearest("tox.ini") or "[testenv" in text_of(launch.nearest("pyproject.toml"))
    section = (
        "testenv" if is_ini else "env_run_base" if launch.nearest("tox.toml") else "tool.tox.env_run_base"
    )
    overrides = [launch.variable("TOX_OVERRIDE"), f"{section}.pass_env+={','.join(_PASSED_BY_TOX)}"]
    return launch.with_env(
        TOX_OVERRIDE=";".join(filter(None, overrides)),
        TOX_TESTENV_PASSENV=" ".join((launch.variable("TOX_TESTENV_PASSENV"), *_PASSED_BY_TOX)).strip(),
    )


def _kept_on_path(launch: Launch) -> Launch:
    """`PYTHONPATH=src pytest` would drop the injected folder, so it is put in there too."""
    if not re.fullmatch(r"[\w/.-]+", str(launch.folder)):
        return launch
    assignment = r"(?<![^\s;&(])PYTHONPATH=(?=[\w./$]|['\"][^'\"])"
    setting = re.compile(assignment if launch.command.shell else f"^{assignment}")
    return launch.with_words(setting.sub(rf"\g<0>{launch.folder}:", word) for word in launch.command.words)
