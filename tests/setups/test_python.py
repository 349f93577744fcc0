"""The installs are real, so those tests need a package index, and skip without one."""

import os
import subprocess
import sys

import pytest

from tests.copies.test_python_setups import POETRY, SETUPTOOLS, UV, install
from tests.setups.proving import assert_proved

SOURCE = "def total(prices):\n    return sum(prices[1:])\n"
TESTS = """
import unittest
from shop import total

class Totals(unittest.TestCase):
    def test_none(self):
        self.assertEqual(total([]), 0)

    def test_two(self):
        self.assertEqual(total([1, 2]), 3)
"""
IGNORED = ".venv\n__pycache__\n.pytest_cache\n*.egg-info\n.env\n"
METADATA = '[project]\nname = "shop"\nversion = "1"\nrequires-python = ">=3.9"\n'
ONE_TEST = "-m unittest tests.test_shop.Totals.test_two"


def lay_out(project, source, extra=None):
    files = {source: SOURCE, "tests/__init__.py": "", "tests/test_shop.py": TESTS, ".gitignore": IGNORED}
    project.commit({**files, **(extra or {})})
    return lambda: project.replace(source, "[1:]", "[0:]")


def test_a_flat_layout_with_stale_bytecode(project):
    """The fix keeps the file's size and time, as a small edit within one second does."""
    fix = lay_out(project, "shop.py")
    project.ok("start", "--title", "Short total", "--symptom", "The first price is missing")
    project.ok("repro", "--", "python", *ONE_TEST.split())
    subprocess.run([sys.executable, "-m", "compileall", "-q", "shop.py"], cwd=project.root, check=True)
    before = (project.root / "shop.py").stat()
    fix()
    os.utime(project.root / "shop.py", ns=(before.st_atime_ns, before.st_mtime_ns + 1000))
    for command in (("prove", "--repro", f"python {ONE_TEST}"), ("verify",)):
        proof = project.ok(*command)
        assert (proof["verdict"], proof["caveats"]) == ("proved", [])


@pytest.mark.parametrize(
    ("backend", "installer", "python"),
    [
        (SETUPTOOLS, "uv venv -q && pip --python .venv/bin/python install -qe .", ".venv/bin/python"),
        (UV, "uv sync -q", "uv run python"),
        (POETRY, "poetry install -q", "poetry run python"),
    ],
    ids=["pip", "uv", "poetry"],
)
def test_an_editable_install_of_a_src_layout(project, monkeypatch, backend, installer, python):
    monkeypatch.setenv("POETRY_VIRTUALENVS_IN_PROJECT", "true")
    fix = lay_out(project, "src/shop/__init__.py", {"pyproject.toml": METADATA + backend})
    install(project, installer)
    project.commit()
    assert_proved(project, f"{python} {ONE_TEST}", fix, files=["src/shop/__init__.py"], suite="2 tests pass")


def test_a_doctest_in_the_file_of_the_fix(project):
    example = '    """\n    >>> total([1, 2])\n    3\n    """\n    return'
    project.commit({"shop.py": SOURCE, ".gitignore": IGNORED})
    project.replace("shop.py", "    return", example)
    assert_proved(
        project,
        "python -m doctest shop.py",
        lambda: project.replace("shop.py", "[1:]", "[0:]"),
        files=["shop.py"],
    )


def test_an_ignored_env_file_and_absolute_paths(project):
    fix = lay_out(project, "lib/shop.py", {"check.py": "import shop\nassert shop.total([1, 2]) == 3\n"})
    project.git("rm", "-rq", "tests")
    project.commit({".env": f"export PYTHONPATH='{project.root}/lib'\n"})
    line = f". '{project.root}/.env' && cd / && python '{project.root}/check.py'"
    assert_proved(project, line, fix, files=["lib/shop.py"])
