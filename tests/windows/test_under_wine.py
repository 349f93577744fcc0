"""Runs each function of `checks.py` in a Windows Python, under wine."""

import ast
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.shared import REPOSITORY
from tests.support.tools import need

PYTHON = REPOSITORY / ".tools" / "python-windows" / "python.exe"
BASH = REPOSITORY / ".tools" / "windows-bash" / "Library" / "usr" / "bin" / "bash.exe"
CHECKS = Path(__file__).with_name("checks.py")
NAMES = [
    node.name
    for node in ast.parse(CHECKS.read_bytes()).body
    if isinstance(node, ast.FunctionDef) and node.name.startswith("check_")
]


@pytest.fixture(scope="module")
def wine(tmp_path_factory):
    """The environment of a wine prefix of these tests' own, whose server is running."""
    need("wine", "wineserver")
    if not (PYTHON.exists() and BASH.exists()):
        pytest.skip("the Windows Python and bash are not installed")
    home = tmp_path_factory.mktemp("wine")
    prefix = home / "prefix"
    prefix.mkdir()
    env = {
        "PATH": os.environ["PATH"],
        "HOME": str(home),
        "LC_ALL": "C.UTF-8",
        "WINEPREFIX": str(prefix),
        "WINEDEBUG": "-all",
        "WINEDLLOVERRIDES": "ucrtbase=n,b;mscoree,mshtml,winemenubuilder.exe=",
        "INQUEST_HOME": r"C:\data",
    }
    # Wine's services start here. Started by a check, they would hold its pipes open.
    quiet = {"env": env, **dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)}
    try:
        subprocess.run(["wineserver", "-p60"], check=True, **quiet)
        subprocess.run(["wine", "winecfg", "-v", "win10"], check=True, timeout=600, **quiet)
        yield env
    finally:
        subprocess.run(["wineserver", "-k"], **quiet)
        subprocess.run(["wineserver", "-w"], **quiet)
        shutil.rmtree(prefix)


@pytest.mark.parametrize("name", NAMES)
def test_on_windows(wine, name):
    # On drive C, where neither /proc nor /bin/sh of the machine below can be seen.
    folder = Path(wine["WINEPREFIX"], "drive_c", "work", str(NAMES.index(name)))
    folder.mkdir(parents=True)
    done = subprocess.run(
        ["wine", PYTHON, f"Z:{CHECKS}", name],
        cwd=folder,
        env={**wine, "PYTHONPATH": f"Z:{REPOSITORY / 'scripts'}", "TEST_BASH": f"Z:{BASH}"},
        input=b"",
        capture_output=True,
        timeout=300,
    )
    assert (done.returncode, done.stdout.strip()) == (0, b"passed"), done.stderr.decode("cp1252", "replace")
