import pytest

from tests.support.projects import Project


@pytest.fixture
def project(tmp_path, monkeypatch):
    """Every set-up is at a path with a space and a letter outside ASCII."""
    monkeypatch.delenv("VIRTUAL_ENV", raising=False)
    monkeypatch.setenv("UV_LINK_MODE", "copy")
    return Project(tmp_path / "mon projét")
