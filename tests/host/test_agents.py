"""What `agents` and `prompt show` say about a definition is what the real host does with it."""

import contextlib
import re
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inquest.host.inspect import frontmatter
from inquest.host.inspect.discovery import BUILT_IN
from tests.host.definitions import definition
from tests.support.host import agent
from tests.support.projects import LAUNCH, Project

KEYS = {
    "plain": "",
    "omit": "omitClaudeMd: true",
    "quoted": 'omitClaudeMd: "true"',
    "quoted-upper": 'omitClaudeMd: "TRUE"',
    "yes-word": "omitClaudeMd: yes",
    "kebab": "omit-claude-md: true",
    "pi": "omit-context-files: true\nomit-pi-documentation: true\nsystemPromptMode: append",
    "commas": "tools: Read, Bash\nmodel: haiku",
    "spaces": "tools: Read Bash",
    "none": "tools:",
    "star": "tools: '*'",
    "allowed": "allowed-tools: Read",
    "colon": "color: a: b\ntools: [Read]",
    "twice": "tools: Read\ntools: Bash",
    "tab": "tools:\n\t- Read",
}
FILES = {
    **{f"{name}.md": definition(name, keys).encode() for name, keys in KEYS.items()},
    "deep/er/file.md": definition("nested").encode(),
    "marked.md": b"\xef\xbb\xbf" + definition("marked").replace("\n", "\r\n").encode(),
    "wide.md": definition("sixteen").encode("utf-16"),
    "late.md": b"\n" + definition("blank-first").encode(),
    "UPPER.MD": definition("upper").encode(),
    "nameless.md": b"---\ndescription: Helps.\n---\nBODY<nameless>",
    "mute.md": b"---\nname: mute\n---\nBODY<mute>",
    "number.md": definition("123").encode(),
    "prefixed.md": definition("a:b").encode(),
    "broken.md": definition("unparsed", "<example>\ntools: Read").encode(),
}


def loaded(turn):
    return next(event for event in turn.events if event.get("subtype") == "init")["agents"]


def requests_of(host, names):
    calls = [agent(name, f"TASK<{name}>", run_in_background=False) for name in names]
    turn = host.run("Hello", [calls[start : start + 10] for start in range(0, len(calls), 10)])
    return turn, {re.search("TASK<(.*)>", each.first)[1]: each for each in turn.agent_requests}


@pytest.mark.parametrize("place", ["project", "plugin"])
def test_each_odd_definition_is_read_as_the_host_reads_it(host, project, inquest, place):
    project.write({"CLAUDE.md": "PROJECT RULE"})
    folder = project.root / ".claude" if place == "project" else host.home / ".claude/skills/odd"
    Project(folder / "agents", repository=False).write(FILES)
    if place == "plugin":
        host.write({".claude/skills/odd/.claude-plugin/plugin.json": {"name": "odd"}})
    listed = inquest("agents", "--scope", "both")["agents"]
    listed = {each["name"]: each for each in listed if not each["name"].startswith("inquest:")}

    turn, sent = requests_of(host, listed)

    assert sorted(loaded(turn)) == sorted([*listed, *BUILT_IN])
    everything = sent["plain" if place == "project" else "odd:plain"].tools
    for name, entry in listed.items():
        assert ("PROJECT RULE" not in sent[name].text) == entry["omitClaudeMd"], name
        assert sent[name].tools == (everything if entry["tools"] is None else entry["tools"]), name
        assert ("haiku" in sent[name].model) == (entry["model"] == "haiku"), name
        assert turn.requests[0].system[-200:] not in sent[name].system, "a body replaces the main prompt"


def test_ignored_keys_and_skipped_files_are_named(project, inquest):
    Project(project.root / ".claude/agents", repository=False).write(FILES)
    answer = inquest("agents", "--scope", "project")
    notes = {each["name"]: " ".join(each["notes"]) for each in answer["agents"]}
    assert notes["plain"] == notes["omit"] == notes["commas"] == ""
    assert 'the text "true", which is read as true' in notes["quoted"]
    assert "read as false" in notes["yes-word"]
    assert "spelled `omitClaudeMd`" in notes["kebab"]
    assert "`omit-context-files` is ignored" in notes["pi"]
    assert "`omit-pi-documentation` is ignored" in notes["pi"]
    assert len(answer["skipped"]) == len(answer["warnings"]) == 8
    assert "UTF-8" in inquest("prompt", "show", "wide", "--scope", "project").error["message"]


def test_the_nearest_project_definition_wins_and_none_is_found_above_the_repository(host, project, inquest):
    host.write({".claude/agents/a.md": definition("helper", body="user")})
    project.write(
        {
            ".claude/agents/a.md": definition("helper", body="top"),
            "app/.claude/agents/z.md": definition("helper", body="app"),
            "../.claude/agents/a.md": definition("above"),
        }
    )
    host.cwd = project.root / "app"

    shown = inquest("prompt", "show", "helper", "--scope", "both")
    turn, sent = requests_of(host, ["helper"])

    assert (shown["body"], shown["source"], shown["mode"]) == ("BODY<app>", "project", "replace")
    assert shown["body"] in sent["helper"].system
    assert shown["shadows"] == [str(each / ".claude/agents/a.md") for each in (project.root, host.home)]
    assert "above" not in loaded(turn)
    assert inquest("prompt", "show", "above", "--scope", "both").code == 2

    users = inquest("prompt", "show", "helper")
    assert (users["body"], users["shadowed_by"]) == ("BODY<user>", shown["path"])
    assert "would win" in users["warnings"][0]
    assert inquest("prompt", "show", "helper", "--raw", text=True).out == "BODY<user>\n"


def test_plugins_agents_follow_the_manifest_the_scope_and_the_switch(host, project, inquest, tmp_path):
    market = Project(tmp_path / "market", repository=False).write(
        {
            ".claude-plugin/marketplace.json": """
                {"name": "m", "owner": {"name": "o"}, "plugins": [{"name": "p", "source": "./p"}]}""",
            "p/.claude-plugin/plugin.json": '{"name": "p", "agents": ["./more/chosen.md"]}',
            "p/agents/passed-over.md": definition("passed-over"),
        }
    )
    market.write({"p/more/chosen.md": definition("chosen")})
    host.cli("plugin", "marketplace", "add", market.root)
    host.cli("plugin", "install", "p@m", "--scope", "project")
    market.write({"p/more/chosen.md": definition("edited", "permissionMode: plan")})
    (project.root / "app").mkdir()

    def agreed(cwd):
        host.cwd = cwd
        names = [each["name"] for each in inquest("agents")["agents"] if each["name"].startswith("p:")]
        assert names == [name for name in loaded(host.run("Hello")) if name.startswith("p:")]
        return names

    assert agreed(project.root) == ["p:edited"]
    assert "a plugin's agent can't set it" in inquest("prompt", "show", "edited")["notes"][0]
    agreed(project.root / "app")
    assert agreed(tmp_path) == []
    project.write({".claude/settings.local.json": '{"enabledPlugins": {"p@m": false}}'})
    assert agreed(project.root) == []


def test_an_unknown_agent_gets_near_names_and_the_other_scope(project, inquest):
    project.write({".claude/agents/a.md": definition("linter")})
    typo = inquest("prompt", "show", "debuger")
    assert typo.code == 2
    assert "Near names: inquest:debugger" in typo.error["message"]
    assert "Scope project has: linter" in typo.error["message"]
    assert "--scope project" in inquest("prompt", "show", "linter").error["next"]
    assert "prompt extract agent Explore" in inquest("prompt", "show", "Explore").error["next"]


def test_link_loops_huge_files_and_twins_are_reported(project, inquest):
    files = {"a.md": definition("twin"), "b.md": definition("twin"), "huge.md": "x" * 2**21}
    folder = Project(project.root / ".claude/agents", repository=False).write(files).root
    (folder / "loop").symlink_to(folder)
    (folder / "dangling.md").symlink_to(folder / "gone")
    answer = inquest("agents", "--scope", "project")
    assert [each["name"] for each in answer["agents"]] == ["twin", "twin"]
    assert "defined twice" in answer["warnings"][0]
    assert "larger than the limit" in answer["warnings"][1]


def test_without_the_yaml_library_it_says_how_to_get_it(inquest):
    answer = inquest("agents", program=(sys.executable, "-S", LAUNCH))
    assert (answer.code, answer.error["next"]) == (2, "Run `inquest setup --libraries`.")


PIECES = [
    "---\n",
    "name",
    ": ",
    "\n",
    "\t",
    "[",
    "{",
    "'",
    '"',
    "&a ",
    "*a",
    "!!int ",
    "!!bool ",
    "- ",
    "|",
    "\0",
    "? ",
]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=30).map("".join))
def test_any_front_matter_is_read_or_refused_with_a_reason(text):
    header, body = frontmatter.split(f"---\n{text}\n---\nBody")
    assert body.endswith("Body")
    with contextlib.suppress(ValueError):
        assert all(isinstance(key, str) for key in frontmatter.parse(header))
