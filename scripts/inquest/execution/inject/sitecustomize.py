"""Starts in each Python process of a run, and loads the plugins that `request.json` names.

This folder's code runs in the project's interpreter and can't import Inquest. This file suits any
Python 3, and imports nothing that Python hasn't loaded already.
"""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_FOLDER = os.path.dirname(os.path.abspath(__file__))


def _read_request() -> "Any":
    """Inquest's own JSON, read as a Python literal: importing `json` could load a module of the project's."""
    with open(os.path.join(_FOLDER, "request.json"), encoding="utf-8", errors="replace") as file:
        return eval(file.read(), {"true": True, "false": False, "null": None})


def _install(name: str, request: "Any") -> None:
    """A plugin that fails is left out, and the program runs on."""
    sys.path.insert(0, _FOLDER)
    try:
        __import__("inquest_" + name).install(request)
    except Exception:
        return
    finally:
        sys.path.remove(_FOLDER)


class _ImportWatcher:
    """An import hook that installs a plugin once the module that it waits for has been imported."""

    def __init__(self, waiting: "dict[str, str]", request: "Any") -> None:
        self._waiting, self._request = waiting, request

    def find_spec(self, name: str, path: "Any" = None, target: "Any" = None) -> "Any":
        plugin = self._waiting.pop(name, None)
        if plugin is None:
            return None
        from importlib.machinery import PathFinder

        spec = PathFinder.find_spec(name, path)
        if spec is None or spec.loader is None:
            return None
        execute = spec.loader.exec_module

        def execute_and_install(module: "Any") -> None:
            execute(module)
            _install(plugin, self._request)

        spec.loader.exec_module = execute_and_install  # type: ignore[method-assign]
        return spec


def _start(request: "Any") -> None:
    shims, path = request["shims"], os.environ.get("PATH", "")
    if shims and shims not in path:  # A shim takes itself off the PATH before it starts the program.
        os.environ["PATH"] = shims + os.pathsep + path
    for name, module in request["python"].items():
        if not module:
            _install(name, request)
    waiting = {module: name for name, module in request["python"].items() if module}
    if waiting:
        sys.meta_path.insert(0, _ImportWatcher(waiting, request))


def _run_hidden_sitecustomize(ahead: int) -> None:
    """Run the `sitecustomize` that this one hides. One in the first `ahead` folders has run already."""
    this, passed = sys.modules.pop(__name__, None), sys.path[:ahead]
    del sys.path[:ahead]
    try:
        __import__("sitecustomize")
    except ImportError as error:
        if error.name != "sitecustomize":
            raise
    finally:
        sys.path[:0] = passed
        if this:
            sys.modules.setdefault(__name__, this)


_ahead = next((at for at, entry in enumerate(sys.path) if os.path.abspath(entry) == _FOLDER), 0)
sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != _FOLDER]
try:
    _start(_read_request())
finally:
    _run_hidden_sitecustomize(_ahead)
