import pytest

from inquest.execution.workspace import RunSpec, Workspace
from inquest.system.commands import Command


@pytest.fixture
def run(project):
    """Runs a shell line or an argument list in the project."""

    def run_in_project(command, folder=".", timeout=600, match=None, **options):
        cwd = project.root / folder
        given = Command.of_line(command, cwd) if isinstance(command, str) else Command(tuple(command), cwd)
        return Workspace(project.root).run(RunSpec(given, timeout, match), **options)

    return run_in_project
