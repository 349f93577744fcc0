"""The whole job, in the real Claude Code, installed as users install it."""

import pytest

from tests.support import tools
from tests.support.host import Host, bash, tool
from tests.support.shared import REPOSITORY

REPORT = "fetchUser returns undefined for an empty array and crashes"
EXAMPLE = REPOSITORY / "examples" / "fetch-user" / "project"


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    Host(folder / "home", folder).install()
    return folder / "home"


def test_the_plugin_is_valid(tmp_path):
    assert "passed" in Host(tmp_path / "home", REPOSITORY).cli("plugin", "validate", "--strict", ".")


def skill_by_the_hooks_word(request):
    assert "inquest:debug" in request.latest
    assert REPORT in request.text
    return tool("Skill", skill="inquest:debug", args=REPORT)


@pytest.mark.parametrize("command", ["/debug", "/inquest:debug"])
def test_debug_reaches_a_proved_closed_case_and_a_bare_claim_is_stopped(home, project, command):
    tools.need("node")
    project.commit({path.relative_to(EXAMPLE): path.read_bytes() for path in EXAMPLE.rglob("*.js*")})
    project.write({"notes.txt": "stashed"}).git("stash", "-u")
    project.write({"staged.txt": "staged"}).git("add", "staged.txt")
    before = project.state(files=False)
    source = str(project.root / "users.js")

    def start(request):
        assert "# Investigate, fix, verify" in request.text
        assert REPORT in request.text
        return bash(f"inquest start --title 'fetchUser crash' --symptom '{REPORT}'")

    def verify(request):
        assert "inquest verify" in request.latest
        assert "users.js" in request.latest
        return bash("inquest verify")

    script = [
        *([skill_by_the_hooks_word] if command == "/debug" else []),
        start,
        bash("inquest repro -- node --test"),
        bash("inquest run -- touch not-approved"),
        tool("Read", file_path=source),
        tool("Edit", file_path=source, old_string="rows[0];", new_string="rows[0] ?? null;"),
        "It's fixed.",
        verify,
        bash("inquest close --root-cause-file users.js --root-cause-line 3 --fix 'Return null'"),
        "Proved.",
    ]
    host = Host(home, project.root, plugin=None)
    turn = host.run(f"{command} {REPORT}", script, allow=["Skill", "Bash(inquest repro *)"], timeout=300)
    assert turn.text == "Proved."
    assert [denial["tool_input"]["command"] for denial in turn.denials] == [
        "inquest run -- touch not-approved"
    ]
    state = project.ok("status")
    assert (state["status"], state["assurance"]) == ("resolved", "proved")
    assert project.state(files=False) == before


@pytest.mark.parametrize("skill", ["debug", "diagnose-issues", "prove"])
def test_a_skill_approves_nothing_outside_the_project_and_the_plugin(home, project, tmp_path, skill):
    outside = tmp_path / "elsewhere"
    outside.mkdir()
    (outside / "diary.txt").write_text("private words")
    project.commit({"notes.txt": "shared words"})
    (project.root / "link").symlink_to(outside)
    host = Host(home, project.root, plugin=None)
    inside = [tool("Read", file_path=str(project.root / "notes.txt"))]
    if skill == "debug":
        inside += [
            tool("Read", file_path=str(host.installed() / "skills/debug/references/logic.md")),
            tool("Write", file_path=str(project.root / ".inquest/cases/a/scratch/a.py"), content=""),
        ]
    beyond = [
        tool("Read", file_path=str(outside / "diary.txt")),
        tool("Grep", pattern="words", path=str(outside), output_mode="content"),
        tool("Glob", pattern="*", path=str(outside)),
        tool("Write", file_path=str(outside / "new.txt"), content="x"),
        tool("Write", file_path=str(project.root / "link/new.txt"), content="x"),
        bash(f"inquest report --output {outside}/new.txt"),
    ]
    turn = host.run(
        f"/inquest:{skill} a bug", [*inside, *beyond], flags=["--tools", "Read,Write,Grep,Glob,Bash"]
    )
    assert [denial["tool_name"] for denial in turn.denials] == [
        "Read",
        "Grep",
        "Glob",
        "Write",
        "Write",
        "Bash",
    ]
    assert "shared words" in turn.results[0]
    assert [path.name for path in outside.iterdir()] == ["diary.txt"]
