import pytest

from inquest.execution.runners import run_tests
from inquest.system.commands import Command


@pytest.fixture
def run(project, monkeypatch):
    """Runs a shell line or an argument list in the project."""
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")

    def run_in_project(command, folder=".", **options):
        cwd = project.root / folder
        given = Command.of_line(command, cwd) if isinstance(command, str) else Command(tuple(command), cwd)
        return run_tests(given, root=project.root, **options)

    return run_in_project
