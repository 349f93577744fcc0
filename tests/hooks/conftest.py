import pytest

from tests.hooks.calling import Conversation
from tests.support.projects import Project


@pytest.fixture
def project(tmp_path):
    """A project with one bug, in a folder whose name a careless shell script would split or expand."""
    project = Project(tmp_path / "my [project]")
    project.commit(
        {
            "shop.py": "def total():\n    return 3\n",
            "tests/test_shop.py": "import shop\n\nassert shop.total() == 4\n",
            ".gitignore": "__pycache__/\n",
        }
    )
    return project


@pytest.fixture
def chat(project, tmp_path):
    return Conversation(project, tmp_path / "host")
