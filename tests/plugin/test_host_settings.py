"""The loop in the real Claude Code as people set it up: its sandbox, permissions, servers and terminal."""

import subprocess
import sys

import pytest

from tests.support.host import STALL, Host, bash, tool
from tests.support.shared import REPOSITORY
from tests.support.terminal import terminal
from tests.support.tools import need

SHOP = "def shipping(total):\n    return 0 if total > 50 else 5\n"
TEST = """\
import unittest
from shop import shipping

class Shipping(unittest.TestCase):
    def test_at_the_limit(self):
        self.assertEqual(shipping(50), 0)
"""
UNITTEST = f"{sys.executable} -m unittest"
START = "inquest start --title 'Shipping at the limit' --symptom 'An order of 50 pays shipping'"
CLOSE = "inquest close --root-cause-file shop.py --root-cause-line 2 --fix 'Include the limit'"
SKILL = tool("Skill", skill="inquest:debug", args="An order of 50 pays shipping")


def fix(folder):
    path = str(folder / "shop.py")
    return [tool("Read", file_path=path), tool("Edit", file_path=path, old_string=">", new_string=">=")]


def test_the_loop_works_in_the_sandbox_from_one_package_of_a_repository(tmp_path, project):
    need("bwrap", "socat")
    if subprocess.run("bwrap --ro-bind / / --unshare-all --proc /proc true", shell=True).returncode:
        pytest.skip("this machine allows no sandbox")
    project.commit({"packages/shop/shop.py": SHOP, "packages/shop/test_shop.py": TEST})
    folder = project.root / "packages" / "shop"
    host = Host(tmp_path / "home", folder)
    sandbox = {"enabled": True, "allowUnsandboxedCommands": False, "failIfUnavailable": True}
    host.write({".claude/settings.json": {"sandbox": sandbox}})
    script = [
        bash("touch ../outside"),
        bash(f"{START} && inquest repro -- {UNITTEST}"),
        *fix(folder),
        "It is fixed.",
        bash("inquest verify --wait 0"),
        bash(CLOSE),
        bash(f"inquest challenge --claim 'Cheap orders pay' -- {sys.executable} -c 'import shop; 1 / 0'"),
        bash(f"inquest prove --repro '{UNITTEST}'"),
    ]
    turn = host.run("An order of 50 pays shipping", script, allow=["Bash", "Edit"], timeout=400)
    refused, reproduced, *_, verified, closed, challenged, proved = turn.results
    assert "Read-only" in refused
    assert "Reproduced" in reproduced
    assert "edits that no proof covers" in turn.requests[5].latest
    assert verified.startswith("PROVED:"), verified
    assert "Closed: proved" in closed
    assert "C1" in challenged
    assert proved.startswith("PROVED, with caveats (known_gap)"), proved
    assert [path.parent.parent.parent for path in project.root.rglob("lessons/*.md")] == [folder]
    assert ".inquest/cases" not in project.git("status", "--porcelain", "--untracked-files=all")


def test_an_easy_bug_asks_no_more_often_than_with_no_plugin_though_the_user_replies(tmp_path, project):
    def questions(name, first, second, **options):
        project.commit({"shop.py": SHOP, "test_shop.py": TEST})
        host, log = Host(tmp_path / name, project.root, **options), tmp_path / f"{name}.log"
        yes = '{"hookSpecificOutput":{"hookEventName":"PermissionRequest","decision":{"behavior":"allow"}}}'
        user = {"type": "command", "command": f"echo asked >> '{log}'; echo '{yes}'"}
        host.write({".claude/settings.json": {"hooks": {"PermissionRequest": [{"hooks": [user]}]}}})
        turn = host.run("An order of 50 pays shipping", [*first, "Shall I fix it?"])
        turn = host.run("Yes, go ahead", second, resume=turn.session_id)
        return len(log.read_text().split()), turn

    bare, _ = questions("bare", [bash(UNITTEST)], [*fix(project.root), bash(UNITTEST)], plugin=None)
    ours, turn = questions(
        "ours",
        [SKILL, bash(f"{START} && inquest repro -- {UNITTEST}")],
        [SKILL, *fix(project.root), bash("inquest verify"), bash(CLOSE)],
    )
    assert "skill again" in turn.requests[0].latest
    assert "Closed: proved" in turn.results[-1]
    assert (bare, ours) == (3, 3)


@pytest.mark.parametrize("typed", [True, False], ids=["typed", "called"])
def test_the_user_learns_what_dont_ask_again_covers_before_it_is_offered(tmp_path, project, typed):
    script = [*([] if typed else [SKILL]), bash(f"{START} && inquest repro -- {UNITTEST}")]
    with terminal(Host(tmp_path / "home", project.root), script, "--allowedTools", "Skill") as window:
        window.say("/inquest:debug shipping is wrong" if typed else "Have a look at shipping")
        window.wait_for("inquest repro *")
        assert "would allow every shell command" in window.screen
        assert not any("every shell command" in request.text for request in window.model.seen)


@pytest.mark.parametrize("during", ["a reply", "a command"])
def test_esc_in_a_terminal_is_an_interruption_and_the_loop_goes_on(tmp_path, project, during):
    project.commit({"shop.py": SHOP, "test_shop.py": TEST})
    started = tmp_path / "started"
    endless = bash(f"touch '{started}'; tail -f /dev/null")
    script = [
        bash(f"{START} && inquest repro -- {UNITTEST}"),
        bash("echo $((6 * 7)) orders"),
        STALL if during == "a reply" else endless,
        *fix(project.root),
        bash(f"inquest verify && {CLOSE}"),
        "All is mended.",
    ]
    with terminal(Host(tmp_path / "home", project.root), script, "--allowedTools", "Bash,Edit") as window:
        window.say("An order of 50 pays shipping")
        window.wait_until(lambda: window.model.stalled.is_set() or started.exists())
        window.press("Escape")
        window.wait_for("Interrupted")
        window.say("Please carry on")
        window.wait_for("All is mended.")
    requests = window.model.seen
    assert requests[3].latest.count("Inquest salvage:") == 1
    assert "Closed: proved" in requests[-1].result
    assert "42 orders" in "".join(path.read_text() for path in project.root.rglob("logs/*recovered*"))


def test_the_loop_asks_nothing_for_the_real_sequential_thinking_server(tmp_path, project):
    server = REPOSITORY / ".tools/sequential-thinking/node_modules/.bin/mcp-server-sequential-thinking"
    if not server.exists():
        pytest.skip("the sequential-thinking server is not installed")
    project.commit({"shop.py": SHOP, "test_shop.py": TEST})
    host = Host(tmp_path / "home", project.root)
    host.cli("mcp", "add", "--scope", "user", "sequential-thinking", "--", server)
    think = tool(
        "mcp__sequential-thinking__sequentialthinking",
        thought="The limit itself is left out.",
        thoughtNumber=1,
        totalThoughts=1,
        nextThoughtNeeded=False,
    )
    script = [bash(f"{START} && inquest repro -- {UNITTEST}"), think, *fix(project.root)]
    script += [bash("inquest verify"), bash(CLOSE)]
    patient = {"MCP_TIMEOUT": "120000"}
    turn = host.run("/inquest:debug shipping", script, allow=["Bash(inquest repro *)"], env=patient)
    assert turn.denials == []
    assert "thoughtHistoryLength" in turn.results[1]
    assert "Closed: proved" in turn.results[-1]
    unapproved = host.run("Think it over", [think], env=patient)
    assert [denial["tool_name"] for denial in unapproved.denials] == [think.name]
