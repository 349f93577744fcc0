"""Optional libraries: from the running environment, else from the folder that `setup` fills."""

from __future__ import annotations

import importlib
import sys
from pathlib import Path
from typing import Any

from inquest.system.errors import BadInput
from inquest.system.folders import data_folder


def library_folder() -> Path:
    """One folder for each Python version, since some of the libraries are compiled."""
    return data_folder() / "libraries" / str(sys.implementation.cache_tag)


def optional(name: str) -> Any:
    """The module, or None where it isn't installed."""
    if str(library_folder()) not in sys.path:
        sys.path.append(str(library_folder()))
    try:
        return importlib.import_module(name)
    except ImportError:
        return None


def require(name: str) -> Any:
    module = optional(name)
    if module is None:
        message = f"This needs the Python library {name}, which isn't installed."
        raise BadInput("missing_library", message, "Run `inquest setup --libraries`.")
    return module
