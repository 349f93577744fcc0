"""The plugin's words and wiring agree with its code."""

import ast
import json
import re
import subprocess
from collections import defaultdict
from fnmatch import fnmatchcase

import pytest

from docs.reference import reference
from inquest import __version__
from inquest.cli import parsing
from inquest.cli.parsing import COMMANDS
from inquest.readers.front_matter import split_front_matter
from tests.support import tools
from tests.support.shared import REPOSITORY

SKILL = REPOSITORY / "skills" / "debug" / "SKILL.md"
DEFINITIONS = sorted([*REPOSITORY.glob("skills/*/SKILL.md"), *REPOSITORY.glob("agents/*.md")])
PROSE = sorted(
    [
        *REPOSITORY.glob("*.md"),
        *(one for name in ("skills", "agents", "docs") for one in (REPOSITORY / name).rglob("*.md")),
    ]
)
PACKAGE = REPOSITORY / "scripts" / "inquest"
SUBJECTS = ("case", "proof", "instruments", "lessons", "interop", "host")
TIERS = {"cli": 0, "hooks": 0, "workflow": 1, **dict.fromkeys(SUBJECTS, 2)}
TIERS.update(execution=3, syntax=4, readers=4, system=5)


def front(path):
    return split_front_matter(path.read_text(encoding="utf-8"))[0]


def test_the_manifests_agree():
    manifest = (REPOSITORY / ".claude-plugin" / "plugin.json").read_text()
    assert (REPOSITORY / "plugin.json").read_text() == manifest
    assert json.loads(manifest)["version"] == __version__


def test_the_skill_and_the_descriptions_keep_to_their_budgets():
    assert SKILL.stat().st_size <= 6000
    assert front(SKILL)["effort"] == "max"
    assert all(
        word in front(SKILL)["description"] for word in ("bug", "error", "doesn't work", "failed", "crashes")
    )
    assert sum(len(front(path)["description"].encode()) for path in DEFINITIONS) <= 1500


def granted(path, shell):
    """The commands that a skill approves with any arguments, and those that it approves bare."""
    rules = re.findall(rf"{shell}\b(\(.*?\))?", front(path).get("allowed-tools", ""))
    patterns = [re.fullmatch(r"\(inquest (\w+(?: ?\*)?)\)", rule)[1] for rule in rules]
    with_any = {name for name in COMMANDS for pattern in patterns if fnmatchcase(f"{name} --x", pattern)}
    return with_any, {pattern for pattern in patterns if "*" not in pattern}


def test_the_skills_short_grants_cover_just_these_commands():
    """They are prefixes, to keep the skill within its size. A new command must not fall under one."""
    names = "start step hypothesis checkpoint answer close abandon status brief resume list cycle"
    assert granted(SKILL, "Bash") == (set(names.split()), {"report", "verify"})


@pytest.mark.parametrize("path", DEFINITIONS, ids=lambda path: str(path.relative_to(REPOSITORY)))
def test_powershell_is_granted_what_bash_is(path):
    assert granted(path, "PowerShell") == granted(path, "Bash")
    assert ("PowerShell" in front(path).get("tools", "")) == ("Bash" in front(path).get("tools", ""))


def test_no_skill_approves_a_command_that_takes_a_new_shell_command():
    for name in {name for path in DEFINITIONS for name in granted(path, "Bash")[0]}:
        parser = parsing.parser_of(name)
        assert not parser.get_default("takes_command")
        assert not {"--suite", "--repro", "--serve", "--allow", "--output"} & parsing.flags_of(parser).keys()


@pytest.mark.parametrize("path", PROSE, ids=lambda path: str(path.relative_to(REPOSITORY)))
def test_each_command_flag_and_link_in_the_prose_exists(path):
    text = path.read_text(encoding="utf-8")
    for name, rest in re.findall(r"(?:`|^|\$ )inquest ([a-z]+)\b([^`\n]*)", text, re.MULTILINE):
        own = re.sub(r"'[^']*'|\"[^\"]*\"", "", rest).split(" -- ")[0].split("&&")[0]
        assert name in COMMANDS
        assert set(re.findall(r"--[a-z-]+", own)) <= parsing.flags_of(parsing.parser_of(name)).keys(), (
            name,
            rest,
        )
    for target in re.findall(r"\]\((?!\w+:|#)([^)#]+)", text):
        assert (path.parent / target).exists(), target


def test_the_command_reference_is_current():
    assert (REPOSITORY / "docs" / "commands.md").read_text(encoding="utf-8") == reference()


def imports(path):
    for node in ast.walk(ast.parse(path.read_bytes(), feature_version=(3, 9))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_imports_point_down_only():
    allowed = {("interop", "case"), ("interop", "lessons")}
    for path in PACKAGE.glob("*/**/*.py"):
        own = path.relative_to(PACKAGE).parts[0]
        for name in imports(path):
            other = name.split(".")[1] if name.startswith("inquest.") else own
            assert other in (own, "__version__") or TIERS[other] > TIERS[own] or (own, other) in allowed, (
                path,
                name,
            )


@pytest.mark.parametrize("version", ["3.9", "newest"])
def test_every_command_loads_with_the_standard_library_alone(version):
    code = "from inquest.cli import parsing\nfor name in parsing.COMMANDS: parsing.module_of(name)"
    assert subprocess.run([tools.python(version), "-S", "-c", code], cwd=PACKAGE.parent).returncode == 0


def test_no_two_public_classes_share_a_name():
    """Code that is injected into users' processes is exempt, since nothing of the package imports it."""
    places = defaultdict(list)
    for path in PACKAGE.rglob("*.py"):
        if (path.parent / "__init__.py").exists() and (path.parent.parent / "__init__.py").exists():
            for node in ast.parse(path.read_bytes()).body:
                if isinstance(node, ast.ClassDef) and not node.name.startswith("_"):
                    places[node.name].append(str(path.relative_to(PACKAGE)))
    assert places
    assert {name: paths for name, paths in places.items() if len(paths) > 1} == {}
