import pytest

from inquest.system.snapshots import Snapshots


@pytest.fixture
def snapshots(project):
    return Snapshots(project.root, project.root / ".inquest" / "snapshots")
