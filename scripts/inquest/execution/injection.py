"""Loading Inquest's plugins into every Python and Node process that a command starts.

Each run gets a temporary copy of `inject/`, which PYTHONPATH and NODE_OPTIONS lead to. The `request.json`
in it tells the two bootstraps, `sitecustomize.py` and `preload.cjs`, which plugins to load.
"""

from __future__ import annotations

import json
import os
import re
import shlex
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from inquest.execution import shell
from inquest.system.commands import Command
from inquest.system.files import read_or_empty

_SOURCES = Path(__file__).with_name("inject")
_PREFIX = "inquest-run-"
# What an interpreter or a runner says when it can't load or accept something in the run's folder.
_REJECTION = r"(?:Cannot find module|Failed to load|unrecognized arguments:|resource:)[^\n]{0,200}"
_INTERPRETER = re.compile(
    r"(?:python|pypy)[\d.]*|node|py\.?test|coverage|django-admin|tox|nox|uv|poetry|pdm|pipenv|hatch"
)
_SHIM = """#!/bin/sh
{restore}
PATH=$(printf %s "$PATH" | tr : '\\n' | grep -vxF {folder} | paste -sd: -)
exec {program} "$@"
"""
_RESTORE = 'case "${name}" in *{ours}*) ;; *) export {name}={ours}"${{{name}:+{separator}${name}}}" ;; esac'


@dataclass(frozen=True)
class RunPlugin:
    """`inject/inquest_NAME.py`, `inject/NAME.cjs` or both, whose `install` is called with the request.

    It finds `options` in the request under its name. With `after_import`, Python installs it only once that
    module is imported. With `on_demand`, it is left for another plugin to load.
    """

    name: str
    options: Mapping[str, object] = field(default_factory=dict)
    after_import: str = ""
    on_demand: bool = False


@dataclass(frozen=True)
class Launch:
    """A run about to start. `folder` is temporary and its own; `env` is added to Inquest's environment.

    `only` names the tests to run, and `collect` asks for their ids alone.
    """

    command: Command
    root: Path
    folder: Path
    env: Mapping[str, str]
    only: tuple[str, ...] = ()
    collect: bool = False

    def variable(self, name: str) -> str:
        return self.env.get(name, os.environ.get(name, ""))

    def with_env(self, **variables: str) -> Launch:
        return replace(self, env={**self.env, **variables})

    def with_words(self, words: Iterable[str]) -> Launch:
        return replace(self, command=replace(self.command, words=tuple(words)))

    def nearest(self, name: str) -> Path | None:
        """The file of that name in the command's folder or above it, within the project."""
        paths = (folder / name for folder in upwards(self.command.cwd, self.root))
        return next((path for path in paths if path.is_file()), None)


def upwards(folder: Path, root: Path) -> list[Path]:
    """`folder` and each folder above it, as far as `root`."""
    folder, root = folder.resolve(), root.resolve()
    return [folder, *(parent for parent in folder.parents if parent.is_relative_to(root))]


@contextmanager
def run_folder() -> Iterator[Path]:
    """A temporary folder for one launch, by its real path, which is the one that programs print."""
    with tempfile.TemporaryDirectory(prefix=_PREFIX) as folder:
        yield Path(folder).resolve()


def inject(launch: Launch, plugins: Sequence[RunPlugin]) -> Launch:
    """The launch, changed so that its Python and Node processes load `plugins`, in that order."""
    if not plugins:
        return launch
    folder = launch.folder
    shutil.copytree(
        _SOURCES, folder, ignore=lambda *_: ["__pycache__"], copy_function=shutil.copyfile, dirs_exist_ok=True
    )
    for copied in (folder, *(path for path in folder.iterdir() if path.is_dir())):
        copied.chmod(0o700)  # `copytree` gave them the modes of Inquest's own folders.
    loaded = [plugin for plugin in (*plugins, RunPlugin("tox", after_import="tox")) if not plugin.on_demand]
    python = {one.name: one.after_import for one in loaded if any(folder.glob(f"inquest_{one.name}*"))}
    node = [one.name for one in loaded if (folder / f"{one.name}.cjs").exists()]
    prepended = {"PYTHONPATH": (str(folder), os.pathsep)}
    if node:
        preload = json.dumps((folder / "preload.cjs").as_posix(), ensure_ascii=False)
        prepended["NODE_OPTIONS"] = (f"--require {preload}", " ")
    shims = _write_shims(launch, prepended)
    request = {
        "root": str(launch.root),
        "only": launch.only,
        "collect": launch.collect,
        "python": python,
        "node": node,
        "prepended": prepended,
        "shims": shims,
        "options": {plugin.name: plugin.options for plugin in plugins},
    }
    text = json.dumps(request, ensure_ascii=False)
    (folder / "request.json").write_text(text, encoding="utf-8", errors="backslashreplace")
    for name, (ours, separator) in prepended.items():
        launch = launch.with_env(**{name: separator.join(filter(None, (ours, launch.variable(name))))})
        launch = replace(launch, command=shell.prepend_to_assignments(launch.command, name, ours, separator))
    if shims:
        launch = launch.with_env(PATH=f"{shims}{os.pathsep}{launch.variable('PATH')}")
    return _through_tox(launch, [*prepended, "PYTEST_ADDOPTS", "PYTHONDONTWRITEBYTECODE", "INQUEST_*"])


def was_rejected(launch: Launch, output: str) -> bool:
    """Whether the output says that a program couldn't start because of something that Inquest added."""
    return launch.folder.name in output and bool(re.search(_REJECTION + launch.folder.name, output))


def without_injection(variables: Mapping[str, str]) -> dict[str, str]:
    """The environment of an injected process, as it would have been without the injection."""
    ours = re.compile(
        rf'--require "[^"]*{_PREFIX}\w+/preload\.cjs" ?|[^:;]*{_PREFIX}\w+(?:/shims)?(?:[:;]|$)'
    )
    cleaned = {name: ours.sub("", value) for name, value in variables.items()}
    is_added = re.compile(r"INQUEST_\w+|TOX_OVERRIDE|TOX_TESTENV_PASSENV").fullmatch
    return {
        name: value
        for name, value in cleaned.items()
        if not is_added(name) and (value or not variables[name])
    }


def _write_shims(launch: Launch, prepended: Mapping[str, tuple[str, str]]) -> str:
    """A folder for the PATH, when a script may reset one of the variables; else "".

    A script can't be edited, so each interpreter that it calls by name gets a wrapper that restores them.
    """
    calls = shell.calls(launch.command)
    scripts = {call.script for call in calls} | {
        launch.nearest(name) for name in ("package.json", "Makefile")
    }
    texts = [launch.command.text, *map(read_or_empty, scripts)]
    if os.name == "nt" or not any(name in text for name in prepended for text in texts):
        return ""
    folder = launch.folder / "shims"
    folder.mkdir()
    restore = "\n".join(
        _RESTORE.format(name=name, ours=shlex.quote(ours), separator=separator)
        for name, (ours, separator) in prepended.items()
    )
    called = {word for call in calls for word in call.words if _INTERPRETER.fullmatch(word)}
    for program in {"python", "python3", "pytest", "node", *called}:
        if shutil.which(program, path=launch.variable("PATH")):
            shim = _SHIM.format(restore=restore, folder=shlex.quote(str(folder)), program=program)
            (folder / program).write_text(shim, encoding="utf-8")
            (folder / program).chmod(0o755)
    return str(folder)


def _through_tox(launch: Launch, names: Sequence[str]) -> Launch:
    """Add `names` to tox's `pass_env`. The tox plugin isn't loaded where tox runs under `python -E`."""
    if not any("tox" in map(shell.program_name, call.words) for call in shell.calls(launch.command)):
        return launch
    if launch.nearest("tox.ini") or "[testenv" in read_or_empty(launch.nearest("pyproject.toml")):
        section = "testenv"
    else:
        section = "env_run_base" if launch.nearest("tox.toml") else "tool.tox.env_run_base"
    overrides = [launch.variable("TOX_OVERRIDE"), f"{section}.pass_env+={','.join(names)}"]
    return launch.with_env(
        TOX_OVERRIDE=";".join(filter(None, overrides)),
        TOX_TESTENV_PASSENV=" ".join((launch.variable("TOX_TESTENV_PASSENV"), *names)).strip(),
    )
