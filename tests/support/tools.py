"""Programs that some tests need. A test skips where its program is missing."""

import shutil
import subprocess
from functools import cache
from pathlib import Path

import pytest

from tests.support.shared import REPOSITORY

NODE_MODULES = REPOSITORY / "tests" / "node" / "node_modules"


def need(*programs):
    for program in programs:
        if not _works(program):
            pytest.skip(f"{program} is not installed")


@cache
def _works(program):
    """Rust's commands are on the PATH even where rustup has no toolchain for them."""
    is_rust = program in ("cargo", "rustc") and shutil.which(program)
    return (
        subprocess.run([program, "-V"], capture_output=True).returncode == 0
        if is_rust
        else shutil.which(program)
    )


@cache
def _pythons():
    places = [
        *(REPOSITORY / ".tools").glob("python-*/bin/python3"),
        *(Path.home() / ".pyenv" / "versions").glob("3.*/bin/python3"),
        *filter(None, (shutil.which(f"python3.{minor}") for minor in range(6, 20))),
    ]
    found = {}
    for place in places:
        asked = subprocess.run([place, "-c", "import sys; print(sys.version_info[1])"], capture_output=True)
        if asked.returncode == 0:
            found.setdefault(int(asked.stdout), str(place))
    return found


def python(version):
    """The interpreter for "3.9", "3.12" and so on, or for "newest"."""
    minor = max(_pythons(), default=0) if version == "newest" else int(version.split(".")[1])
    return _pythons().get(minor) or pytest.skip(f"Python {version} is not installed")
