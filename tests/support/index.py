"""Tests that install packages skip where no package index answers."""

import subprocess
import sys
import tempfile
from functools import cache

import pytest

from tests.support.tools import need


@cache
def _answers():
    with tempfile.TemporaryDirectory() as folder:
        words = [
            "uv",
            "pip",
            "install",
            "--no-cache",
            "--python",
            sys.executable,
            "--target",
            folder,
            "tomli",
        ]
        return subprocess.run(words, capture_output=True).returncode == 0


def need_package_index():
    need("uv")
    if not _answers():
        pytest.skip("no package index answers")
