"""Every test gets its own data, settings and temporary folders, and no trace of a surrounding host."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.support.projects import Project
from tests.support.quick import QuickRun
from tests.support.shared import REPOSITORY
from tests.support.tools import NODE_MODULES

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

_TOOLS = [path for path in (REPOSITORY / ".tools").glob("*/bin") if not path.parent.name.startswith("python")]
_PATH = [Path(sys.executable).parent, NODE_MODULES / ".bin", *_TOOLS, os.environ["PATH"]]


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="leave out the tests that start a process")


def pytest_configure(config):
    if config.getoption("--quick"):
        config.pluginmanager.register(QuickRun())


@pytest.fixture(scope="session", autouse=True)
def _clean_environment(tmp_path_factory):
    config = tmp_path_factory.mktemp("git") / "config"
    config.write_text(
        '[user]\nname = Tests\nemail = tests@example.invalid\n[protocol "file"]\nallow = always\n'
    )
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(("CLAUDE", "ANTHROPIC", "INQUEST", "PYTEST_XDIST", "PYTHONDONTWRITE")):
                patch.delenv(name)
        patch.setenv("PATH", os.pathsep.join(map(str, _PATH)))
        patch.setenv("GIT_CONFIG_GLOBAL", str(config))
        patch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        patch.setenv("INQUEST_TRACEBACK", "1")
        # This suite's own plugins would slow every pytest that a test starts. Name one with -p.
        patch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
        yield


@pytest.fixture(autouse=True)
def _own_folders(tmp_path_factory, monkeypatch):
    own = tmp_path_factory.mktemp("user")
    (own / "tmp").mkdir()
    monkeypatch.setenv("INQUEST_HOME", str(own / "data"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(own / "config"))
    monkeypatch.setenv("TMPDIR", str(own / "tmp"))
    monkeypatch.setattr(tempfile, "tempdir", None)


@pytest.fixture
def project(tmp_path):
    """An empty git repository."""
    return Project(tmp_path / "project")


@pytest.fixture
def small_disk(tmp_path):
    """An empty git repository on a file system of 2 MB."""
    folder = tmp_path / "disk"
    folder.mkdir()
    if subprocess.run(
        ["mount", "-t", "tmpfs", "-o", "size=2m", "tmpfs", folder], capture_output=True
    ).returncode:
        pytest.skip("this user can't mount a small file system")
    yield Project(folder)
    subprocess.run(["umount", folder], check=True)
