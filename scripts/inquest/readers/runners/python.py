"""pytest and unittest, heard from inside through a `sitecustomize` module.

Naming a plugin in PYTEST_PLUGINS would break the run wherever PYTHONPATH is dropped. This way
such a run goes on, and pytest falls back on a JUnit file.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterable

from inquest.readers.runners import channel
from inquest.readers.runners.reader import Launch, Reader, Report


class Python(Reader):
    def prepare(self, launch: Launch) -> Launch:
        launch = channel.install(launch, ".py")
        path = os.pathsep.join(filter(None, (str(launch.folder), launch.variable("PYTHONPATH"))))
        return _kept_on_path(launch.with_env(PYTHONPATH=path))

    def reports(self) -> Iterable[Report]:
        return channel.read(self.launch.folder, "python")


def _kept_on_path(launch: Launch) -> Launch:
    """`PYTHONPATH=src pytest` would drop the injected folder, so it is put in there too."""
    if not re.fullmatch(r"[\w/.-]+", str(launch.folder)):
        return launch
    assignment = r"(?<![^\s;&(])PYTHONPATH=(?=[\w./$]|['\"][^'\"])"
    setting = re.compile(assignment if launch.command.shell else f"^{assignment}")
    return launch.with_words(setting.sub(rf"\g<0>{launch.folder}:", word) for word in launch.command.words)
