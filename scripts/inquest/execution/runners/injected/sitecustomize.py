"""Starts in each Python process of a run, waits for a test runner's import, and changes nothing else.

This folder's code runs in the project's interpreter (3.7 or later), and can't import Inquest.
"""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_FOLDER = os.path.dirname(os.path.abspath(__file__))
_LISTENERS = {"_pytest.config": "inquest_pytest", "unittest.runner": "inquest_unittest"}


class _Watcher:
    """An import hook that lets the others find a runner's module, and then attaches its listener."""

    def __init__(self) -> None:
        self._waiting = dict(_LISTENERS)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        listener = self._waiting.pop(name, None)
        if listener is None:
            return None
        from importlib.machinery import PathFinder

        spec: Any = PathFinder.find_spec(name, path)
        if spec is None:
            return None
        execute = spec.loader.exec_module

        def execute_and_attach(module: Any) -> None:
            execute(module)
            _load(listener).attach(module)

        spec.loader.exec_module = execute_and_attach
        return spec


def _load(name: str) -> Any:
    sys.path.insert(0, _FOLDER)
    try:
        return __import__(name)
    finally:
        sys.path.remove(_FOLDER)


def _give_way() -> None:
    """Leave the path, and run the `sitecustomize` that this one hides."""
    sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != _FOLDER]
    own = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError as error:
        if error.name != __name__:
            raise
    finally:
        sys.modules.setdefault(__name__, own)


if os.environ.get("INQUEST_CHANNEL") and os.path.samefile(os.environ["INQUEST_CHANNEL"], _FOLDER):
    sys.meta_path.insert(0, _Watcher())
_give_way()
