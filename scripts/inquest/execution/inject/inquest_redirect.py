"""Makes Python import the copy's code in place of the project's. It suits any Python 3.

An editable install in an interpreter that can't be copied would otherwise lead to the user's tree.
"""

import os
import sys


def install(request: "dict[str, dict[str, dict[str, str]]]") -> None:
    moves = request["options"]["redirect"]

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

    sys.path[:] = [moved(path) for path in sys.path]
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


def _finder_tables() -> "list[dict[object, object]]":
    """Build backends install a finder that keeps a table from each module's name to its place."""
    finders = [finder for finder in sys.meta_path if "importlib" not in getattr(finder, "__module__", "")]
    owners = [*finders, *(sys.modules.get(getattr(finder, "__module__", "")) for finder in finders)]
    fields = [field for owner in owners for field in getattr(owner, "__dict__", {}).items()]
    return [value for name, value in fields if isinstance(value, dict) and not name.startswith("__")]
