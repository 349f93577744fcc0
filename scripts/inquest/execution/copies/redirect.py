"""Runs as `sitecustomize` in the user's Python, of any version 3, with a call to `install` appended.

An editable install in an interpreter that can't be copied leads to the user's tree. This leads it to
the copy instead. It imports nothing that Python hasn't loaded already.
"""

import os
import sys


def install(moves: "dict[str, str]") -> None:
    def moved(path: str) -> str:
        for spelling in (path, os.path.realpath(path)) if os.path.isabs(path) else ():
            for source, target in moves.items():
                if (spelling + os.sep).startswith(source + os.sep):
                    return target + spelling[len(source) :]
        return path

    def find_in_copy(path: str) -> object:
        """For a folder that the program itself adds to `sys.path` later."""
        target = moved(path)
        for hook in hooks if target != path else ():
            try:
                return hook(target)
            except ImportError:
                pass
        raise ImportError(path)

    here = os.path.dirname(os.path.abspath(__file__))
    ahead = next((at for at, path in enumerate(sys.path) if os.path.abspath(path) == here), 0)
    sys.path[:] = [moved(path) for path in sys.path if os.path.abspath(path) != here]
    hooks = list(sys.path_hooks)
    sys.path_hooks.insert(0, find_in_copy)  # type: ignore[arg-type]
    for path in [path for path in sys.path_importer_cache if moved(path) != path]:
        del sys.path_importer_cache[path]
    for table in _finder_tables():
        for name, value in table.items():
            if isinstance(value, str):
                table[name] = moved(value)
            elif isinstance(value, list):
                value[:] = [moved(item) if isinstance(item, str) else item for item in value]
    _run_the_next(ahead)


def _finder_tables() -> "list[dict[object, object]]":
    """Build backends install a finder that keeps a table from each module's name to its place."""
    finders = [finder for finder in sys.meta_path if "importlib" not in getattr(finder, "__module__", "")]
    owners = [*finders, *(sys.modules.get(getattr(finder, "__module__", "")) for finder in finders)]
    fields = [field for owner in owners for field in getattr(owner, "__dict__", {}).items()]
    return [value for name, value in fields if isinstance(value, dict) and not name.startswith("__")]


def _run_the_next(ahead: int) -> None:
    """The `sitecustomize` that this one hides. One in the first `ahead` folders has run already."""
    this, passed = sys.modules.pop("sitecustomize", None), sys.path[:ahead]
    del sys.path[:ahead]
    try:
        __import__("sitecustomize")
    except ImportError as error:
        if error.name != "sitecustomize":
            raise
    finally:
        sys.path[:0] = passed
        if this:
            sys.modules.setdefault("sitecustomize", this)
