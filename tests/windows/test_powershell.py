"""The PowerShell launcher, and the PowerShell tool of the real Claude Code, with pwsh on this system."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from inquest.execution.shell import split_line
from inquest.host.install import bundle
from inquest.host.transcripts.invocations import Invocation, invocations, shell_line
from tests.support.host import Host, agent, tool
from tests.support.tools import need

OFFLINE = {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
CALLS = {
    "inquest repro --runs 2 -- pytest -x -- a": ["repro", "--runs", "2", "--", "pytest", "-x", "--", "a"],
    "inquest run '--' a": ["run", "--", "a"],
    """inquest 'say "no" & %PATH% $x `n' '' 'a\\ b\\' 'it''s' 'é 日本' '*'""": [
        *('say "no" & %PATH% $x `n', "", "a\\ b\\", "it's", "é 日本", "*")
    ],
    "inquest -Dtest.a=b -p:x -k=1 a,b 1.10 0x10 1kb 007 -1": [
        *("-Dtest.a=b", "-p:x", "-k=1", "a,b", "1.10", "0x10", "1kb", "007", "-1")
    ],
    "inquest run -- mvn -Dtest.a=b -p:x a,b 1.10": ["run", "--", "mvn", "-Dtest.a=b", "-p:x", "a,b", "1.10"],
    "inquest @'\ntwo\n'lines'\n'@ `\n -- x": ["two\n'lines'", "--", "x"],
    '$n = 0; $l = "a", "b c"; inquest (++$n) $null $l -- "$n!" @l': ["1", "a", "b c", "--", "1!", "a", "b c"],
    "function Go { inquest a -- @args }; Go b c": ["a", "--", "b", "c"],
    "if ($true) { & 'inquest' a -- b | ForEach-Object { $_ } }": ["a", "--", "b"],
    "inquest a": ["a"],
    "inquest": [],
}


@pytest.fixture
def plugin(tmp_path):
    """A copy with no `bin/inquest`, which pwsh prefers to the `.ps1` on every system but Windows."""
    need("pwsh")
    bundle.assemble(folder := tmp_path / "a plugin [é]")
    (folder / "bin" / "inquest").unlink()
    return folder


def pwsh(plugin, script, **env):
    path = os.pathsep.join((str(plugin / "bin"), os.environ["PATH"]))
    return subprocess.run(
        [shutil.which("pwsh"), "-NoProfile", "-NonInteractive", "-Command", f"{script}\nexit $LASTEXITCODE"],
        cwd=plugin.parent,
        env={**os.environ, **OFFLINE, "HOME": str(plugin.parent), "PATH": path, **env},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
    )


def powershell(command):
    return tool("PowerShell", command=command, description="Run a command")


@pytest.mark.parametrize("passing", ["Standard", "Legacy"])
def test_the_words_arrive_as_they_were_typed(plugin, passing):
    """`Legacy` is how Windows PowerShell passes arguments to a program."""
    (plugin / "scripts/inquest/cli/main.py").write_text(
        "import json, sys\ndef main(): print(json.dumps(sys.argv[1:]))"
    )
    done = pwsh(plugin, "\n".join([f"$PSNativeCommandArgumentPassing = '{passing}'", *CALLS]))
    assert ([json.loads(line) for line in done.stdout.splitlines()], done.stderr) == ([*CALLS.values()], "")


def test_input_output_and_the_exit_code_pass_through(plugin):
    piped = "$said = 'ValueError: café 日本' | inquest diagnose - --json"
    done = pwsh(plugin, f"[Console]::OutputEncoding = [Text.Encoding]::Latin1; {piped}; $said -match '日本'")
    assert (done.returncode, done.stdout.strip()) == (0, "True"), done.stderr
    done = pwsh(plugin, "inquest nothing", INQUEST_PYTHON=sys.executable)
    assert (done.returncode, done.stderr.splitlines()[0]) == (2, "There is no command 'nothing'.")


def test_what_the_launcher_cannot_do_is_said(plugin):
    script = "$l = 1, 2; inquest run --json @l -- @l; inquest list --json; inquest run -- x --json"
    done = pwsh(plugin, script, INQUEST_PYTHON="/no/python")
    assert [json.loads(line)["error"]["code"] for line in done.stdout.splitlines()] == ["usage", "no_python"]
    assert (done.returncode, "INQUEST_PYTHON names none" in done.stderr) == (2, True)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        (r"a 'it''s' C:\x\ 'C:\y\' b", [["a", "it's", "C:\\x\\", "C:\\y\\", "b"]]),
        ('a "say `"no`" ""x""" \'\' `; b', [["a", 'say "no" "x"', "", ";", "b"]]),
        ("a `\n b # it's\nc <# ; d #> e", [["a", "b"], ["c", "e"]]),
        ("a @'\nit's; b\n'@ c", [["a", "it's; b", "c"]]),
        ("if ($?) {a b}", [["if"], ["$?"], ["a", "b"]]),
        ("a 'never closed", [["a", "never closed"]]),
    ],
)
def test_a_line_is_split_by_powershells_rules(line, words):
    assert split_line(shell_line("PowerShell", {"command": line})) == words


def test_the_launcher_is_recognised_by_its_path():
    line = shell_line("PowerShell", {"command": r"& 'C:\my plugin\bin\inquest.ps1' step --debug-id a"})
    assert invocations(line) == [Invocation("step", "a")]


@pytest.fixture
def host(tmp_path, project, plugin):
    host = Host(tmp_path / "home", project.root, plugin)
    # The host refuses a command that pwsh hasn't parsed within its limit, which is 5 s by default.
    host.env.update(OFFLINE, CLAUDE_CODE_USE_POWERSHELL_TOOL="1", CLAUDE_CODE_PWSH_PARSE_TIMEOUT_MS="120000")
    return host


def test_the_skill_reaches_a_proof_through_powershell(host, project):
    project.commit({"shop.py": "TOTAL = 3\n", "check.py": "import shop\nassert shop.TOTAL == 4\n"})
    source = str(project.root / "shop.py")
    unapproved = ["inquest run -- touch x", "inquest verify --suite 'touch x'", "inquest status; touch x"]
    script = [
        powershell("""inquest start --title 'Wrong total' --symptom 'It''s "3" & not $four'"""),
        powershell("inquest repro -- python -B check.py"),
        *map(powershell, unapproved),
        tool("Read", file_path=source),
        tool("Edit", file_path=source, old_string="3", new_string="4"),
        powershell("inquest verify"),
        powershell("inquest close --root-cause-file shop.py --root-cause-line 1 --fix 'Make it 4'"),
    ]
    turn = host.run("/inquest:debug it is 3", script, allow=["PowerShell(inquest repro *)"], timeout=300)
    assert [denial["tool_input"]["command"] for denial in turn.denials] == unapproved
    state = project.ok("status")
    assert (state["status"], state["assurance"]) == ("resolved", "proved"), turn.results
    assert """It's "3" & not $four""" in next(project.root.glob(".inquest/cases/*/debug.md")).read_text()


def test_the_hooks_hold_a_subagent_to_its_own_case(host, project):
    project.commit({"shop.py": "TOTAL = 3\n"})
    stray = "inquest step --hypothesis 'It''s' --action C:\\a\\ `\n --debug-id first"
    agents = {
        "Take one": [powershell("inquest start --title first --symptom 'The total is 3'")],
        "Take two": [powershell("inquest start --title second --symptom 'No tax'"), powershell(stray)],
    }
    script = [agent("general-purpose", marker, run_in_background=False) for marker in agents]
    turn = host.run("Go", script, agents=agents, allow=["PowerShell", "Agent"], timeout=300)
    assert "is another agent's case" in turn.agent_requests[-1].result
