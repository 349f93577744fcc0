"""node:test, Jest, Vitest and Mocha, heard from inside through a preloaded script."""

from __future__ import annotations

import os
import shlex
from collections.abc import Iterable
from pathlib import Path

from inquest.execution.runners import channel
from inquest.execution.runners.reader import Launch, Reader, Report
from inquest.execution.shell import text_of

_SHIM = """#!/bin/sh
case "$NODE_OPTIONS" in *{option}*) ;; *) export NODE_OPTIONS={option}" $NODE_OPTIONS" ;; esac
PATH=$(printf %s "$PATH" | tr : '\\n' | grep -vxF {folder} | paste -sd: -)
found=$(command -v node) || {{ echo "node: command not found" >&2; exit 127; }}
PATH={folder}:$PATH exec "$found" "$@"
"""


class Node(Reader):
    def prepare(self, launch: Launch) -> Launch:
        launch = channel.install(launch, ".?js")
        option = f'--require "{(launch.folder / "preload.cjs").as_posix()}"'
        launch = launch.with_env(NODE_OPTIONS=f"{option} {launch.variable('NODE_OPTIONS')}".strip())
        return _with_shim(launch, option) if os.name != "nt" and _sets_options(launch) else launch

    def reports(self) -> Iterable[Report]:
        return channel.read(self.launch.folder, "node")


def _sets_options(launch: Launch) -> bool:
    scripts: list[Path | None] = [launch.nearest("package.json"), launch.nearest("Makefile")]
    scripts += [launch.command.cwd / word for word in launch.command.text.split() if word.endswith(".sh")]
    return "NODE_OPTIONS" in launch.command.text or any("NODE_OPTIONS" in text_of(path) for path in scripts)


def _with_shim(launch: Launch, option: str) -> Launch:
    """`NODE_OPTIONS=… jest` drops the preload, so a stand-in for `node` on the PATH puts it back."""
    folder = launch.folder / "bin"
    folder.mkdir()
    (folder / "node").write_text(_SHIM.format(option=shlex.quote(option), folder=shlex.quote(str(folder))))
    (folder / "node").chmod(0o755)
    return launch.with_env(PATH=f"{folder}{os.pathsep}{launch.variable('PATH')}")
