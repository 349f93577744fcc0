"""A clean proof means that the tests which cover the fix ran on it, with its build and its schema."""

import json
import socket
import sqlite3
from contextlib import closing

import pytest

from inquest.execution.packages import affected_folders, entry_folders, needed_first, packages_in
from inquest.execution.runners.registry import stops_early, whole_command
from inquest.execution.signature import stable_id
from inquest.proof.edits import Edit
from inquest.proof.installs import changes_dependencies, is_pin
from inquest.system.commands import Command
from tests.proof.samples import BUG, FIX, PLAIN, PLAIN_LINE, check, reproduce, verdict
from tests.support import tools
from tests.support.projects import Project

MANIFESTS = {
    "package.json": lambda name, uses: json.dumps(
        {"name": f"@a/{name}", "dependencies": {f"@a/{uses}": "*"}}
    ),
    "pyproject.toml": lambda name, uses: f'[project]\nname = "a_{name}"\ndependencies = ["A-{uses}>=1"]\n',
    "Cargo.toml": lambda name, uses: (
        f'[package]\nname = "{name}"\n[dependencies]\nx = {{ path = "../{uses}" }}\n'
    ),
    "go.mod": lambda name, uses: f"module example.com/{name}\n\nrequire example.com/{uses} v0.0.0\n",
}


@pytest.mark.parametrize("manifest", MANIFESTS)
def test_a_change_concerns_its_package_and_all_that_depend_on_it(tmp_path, manifest):
    uses = {"core": "none", "api": "core", "web": "api", "docs": "none", "examples/demo": "core"}
    uses["_benchmark/go"] = "core"
    paths = [f"p/{name}/{manifest}" for name in uses]
    for path, (name, used) in zip(paths, uses.items()):
        (tmp_path / path).parent.mkdir(parents=True)
        (tmp_path / path).write_text(MANIFESTS[manifest](name, used))
    found = packages_in(tmp_path, paths)
    assert affected_folders(["p/core/src/a.x", "README.md"], found) == ["p/core", "p/api", "p/web"]
    assert affected_folders(["p/web/a.x"], found) == ["p/web"]


def test_code_outside_the_members_concerns_those_of_its_language(tmp_path):
    files = {
        "package.json": '{"workspaces": ["p/*"]}',
        "p/api/package.json": MANIFESTS["package.json"]("api", "core"),
        "p/core/package.json": MANIFESTS["package.json"]("core", "none"),
        "p/jobs/pyproject.toml": MANIFESTS["pyproject.toml"]("jobs", "none"),
    }
    Project(tmp_path, repository=False).write(files)
    found = packages_in(tmp_path, files)
    for path in ("shared/a.ts", "package-lock.json"):
        assert affected_folders([path], found) == ["", "p/api", "p/core"]
    assert affected_folders(["README.md"], found) == [""]
    assert needed_first(["p/api", "p/core"], found) == ["p/core", "p/api"]


@pytest.mark.parametrize(
    ("manifest", "line", "imports"),
    [
        ("package.json", "import { a } from '@a/core/sums'", True),
        ("package.json", 'const a = require("@a/core")', True),
        ("package.json", "import a from '@a/core-js'", False),
        ("pyproject.toml", "    from a_core.sums import a", True),
        ("pyproject.toml", "import a_core_extra", False),
        ("go.mod", '\t"example.com/core/sums"', True),
    ],
)
def test_which_lines_import_a_package(project, manifest, line, imports):
    project.commit({manifest: MANIFESTS[manifest]("core", "none"), "user": f"x\n{line}\n"})
    [package] = packages_in(project.root, [manifest])
    assert project.git("grep", "-liE", "-e", package.import_pattern, "-e", "none").endswith("user") == imports


@pytest.mark.parametrize(
    ("manifest", "folders"),
    [
        ({"main": "./dist/index.js", "bin": {"shop": "bin/shop.js"}}, {"dist", "bin"}),
        ({"exports": {".": {"import": "./esm/a.js", "default": "./lib/a.js"}}}, {"esm", "lib"}),
        ({"name": "shop"}, set()),
    ],
)
def test_where_a_node_package_is_loaded_from(manifest, folders):
    assert entry_folders(manifest) == folders


@pytest.mark.parametrize(
    ("line", "stops"),
    [("pytest -x", True), ("npx jest --bail", True), ("set -x; pytest", False), ("go test ./...", False)],
)
def test_which_commands_stop_at_the_first_failure(tmp_path, line, stops):
    assert stops_early(Command.of_line(line, tmp_path)) == stops


@pytest.mark.parametrize(
    ("path", "before", "after", "pins"),
    [
        ("requirements/base.txt", "a==2\n", "a==1\n", True),
        ("requirements.txt", "a==2\n", "a==2\nb==1\n", False),
        ("package.json", '"a": "1.0.0"\n}', '"a": "1.0.0",\n"b": "2.0.0"\n}', False),
        ("web/yarn.lock", "a:\n 1\nb:\n 2\n", "a:\n 2\nb:\n 1\n", True),
        ("notes.txt", "a==2", "a==1", False),
    ],
)
def test_which_edits_are_a_pin(path, before, after, pins):
    assert is_pin(Edit(path, before.encode(), after.encode())) == pins


@pytest.mark.parametrize(
    ("line", "whole"),
    [
        ("pytest -q tests/test_a.py::test_b", "pytest -q"),
        ("python -m pytest -k 'a and b' -c e2e.ini", "python -m pytest -c e2e.ini"),
        ("npx jest -c e2e.js cart -t adds", "npx jest -c e2e.js"),
        ("make && cd build && ctest -R zero", "make && cd build && ctest"),
        ("npm run test:e2e -- cart", "npm run test:e2e --"),
        ("pytest -q", None),
    ],
)
def test_a_command_without_its_selection(tmp_path, line, whole):
    found = whole_command(Command.of_line(line, tmp_path))
    assert (found and found.text) == whole


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("t[0b9a8f0e-8c0f-4d3e-9a55-0d1c2b3a4f5e]", "t[7c1d2e3f-1a2b-4c3d-8e9f-a0b1c2d3e4f5]", True),
        ("a.js > expires at 1798192800123", "a.js > expires at 1798192800456", True),
        ("t[0.8444218515]", "t[0.7579544029]", True),
        ("t[2026-01-02 03:04:05.6]", "t[2026-01-02 03:04:09.1]", True),
        ("t[10000]", "t[20000]", False),
        ("t[deadbeef]", "t[cafebabe]", False),
    ],
)
def test_ids_that_differ_only_in_what_is_generated(first, second, same):
    assert (stable_id(first) == stable_id(second)) == same


@pytest.mark.parametrize(
    ("path", "before", "after", "changes"),
    [
        ("uv.lock", "a", "b", True),
        ("requirements/dev-requirements.txt", "a", "a<2", True),
        ("package.json", '"left": "^1.0.0"', '"left": "1.0.1"', True),
        ("package.json", '"version": "1.0.0"', '"version": "1.0.1"', False),
        ("pyproject.toml", '"click"', '"click<8.2"', True),
        ("pyproject.toml", 'version = "1"', 'version = "2"', False),
        ("src/lock.py", "a", "b", False),
    ],
)
def test_which_edits_change_a_dependency(path, before, after, changes):
    assert changes_dependencies(Edit(path, before.encode(), after.encode())) == changes


def test_a_workspace_runs_the_tests_of_the_packages_that_the_fix_concerns(project):
    tools.need("node", "npm")

    def package(name, source, claim, **uses):
        manifest = {"name": name, "scripts": {"test": "node --test"}, "dependencies": uses}
        test = f"require('node:test')('{name}', () => require('node:assert')({claim}))"
        files = {"package.json": json.dumps(manifest), "index.js": source, "a.test.js": test}
        return {f"packages/{name}/{file}": text for file, text in files.items()}

    project.commit(
        {
            **package("money", "exports.half = (n) => n / 3; exports.sign = 'E'", "true"),
            **package("cart", "", "require('../money').sign == 'E'", money="*"),
            **package("blog", "", "false"),
        }
    )
    prove = ("prove", "--repro", "node -e \"require('assert')(require('.').half(4) == 2)\"")
    project.replace("packages/money/index.js", "/ 3", "/ 2")
    answer = project.inquest(*prove, cwd="packages/money")
    assert (verdict(answer), answer["caveats"]) == ("proved", [])
    assert ("packages/cart" in answer.out, "blog" in answer.out) == (True, False)
    project.replace("packages/money/index.js", "'E'", "'EUR'")
    assert verdict(project.inquest(*prove, cwd="packages/money")) == "regressed"
    assert project.inquest(*prove, "--suite", "node --test", cwd="packages/money")["caveats"] == [
        "suite_weak"
    ]


@pytest.mark.parametrize("script", ["true", "ls no-linter && mocha"])
def test_the_reproductions_own_runner_is_part_of_the_suite(project, script):
    tests = "import calc, unittest\nclass Sums(unittest.TestCase):\n"
    tests += "    def test_add(self): assert calc.add(2, 3) == 5\n"
    tests += "    def test_double(self): assert calc.double(2) == 4\n"
    manifest = json.dumps({"scripts": {"test": script}})
    project.commit({"calc.py": BUG, "test_calc.py": tests, "package.json": manifest})
    project.write({"calc.py": FIX.replace("a * 2", "a * 3")})
    answer = project.inquest("prove", "--repro", "python -m unittest test_calc.Sums.test_add")
    assert (verdict(answer), "test_double" in check(answer, "suite")["detail"]) == ("regressed", True)


def test_a_failing_test_that_the_baseline_never_got_to_is_no_clean_proof(project):
    test = "import calc, unittest\nclass Sums(unittest.TestCase):\n    def test_it(self): assert calc.{}\n"
    project.commit({"calc.py": BUG, "test_b.py": test.format("double(2) == 4")})
    project.commit({"test_a.py": test.format("add(2, 3) == 5")})
    project.write({"calc.py": FIX.replace("a * 2", "a * 3")})
    suite = f"{PLAIN_LINE} && python -m unittest"
    answer = project.inquest("prove", "--repro", PLAIN_LINE, "--suite", suite)
    assert (verdict(answer), answer["caveats"]) == ("proved", ["suite_weak"])
    assert "never got to test_b.Sums.test_it" in answer.out


def test_a_test_whose_id_changes_on_each_run_is_followed(project):
    test = "import calc, pytest, uuid\n@pytest.mark.parametrize('key', [str(uuid.uuid4())])\n"
    project.commit({"calc.py": BUG, "test_a.py": f"{test}def test_a(key): assert calc.add(2, 3) == 5\n"})
    project.commit({"test_b.py": f"{test}def test_b(key): assert calc.double(2) == 4\n"})
    reproduce(project, "python", "-m", "pytest", "-q", "test_a.py")
    answer = project.write({"calc.py": FIX.replace("a * 2", "a * 3")}).inquest("verify")
    assert (verdict(answer), check(answer, "revert")["status"]) == ("regressed", "pass")


def test_a_fix_behind_a_stale_build_is_proved_with_the_build(project):
    project.commit({"src/calc.py": BUG, ".gitignore": "dist\n"})
    project.write({"dist/calc.py": BUG})
    command = ("sh", "-c", f"cd dist && {PLAIN_LINE}")
    assert "--build" in reproduce(project, *command)["warnings"][0]
    stale = project.write({"src/calc.py": FIX}).inquest("verify")
    assert (verdict(stale), "dist/" in check(stale, "green")["detail"]) == ("inconclusive", True)
    assert "build failed" in project.text("repro", "--build", "false", "--", *command).out
    project.ok(
        "repro", "--build", "cp src/calc.py dist; rm -rf dist/__pycache__", "--", *command, changes_files=True
    )
    assert verdict(project.inquest("verify")) == "proved"


def test_a_server_that_inquest_did_not_start_is_named_and_its_absence_is_not_the_bug(project):
    project.commit({"calc.py": BUG})
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
        client = f"import socket; socket.create_connection(('127.0.0.1', {port})); assert 0"
        assert f"port {port}" in reproduce(project, "python", "-c", client)["warnings"][0]
    answer = project.write({"calc.py": FIX}).inquest("verify")
    assert (verdict(answer), answer["pass_number"]) == ("inconclusive", 0)


def test_an_environment_that_leads_to_another_checkout_is_named(project, tmp_path):
    project.commit({"src/calc.py": BUG})
    project.git("worktree", "add", "-q", "../other")
    record = tmp_path / "env" / "lib" / "python3" / "site-packages" / "calc.pth"
    record.parent.mkdir(parents=True)
    record.write_text(f"{tmp_path / 'other' / 'src'}\n")
    python = tmp_path / "env" / "bin" / "python"
    python.parent.mkdir()
    python.write_text(f"#!/bin/sh\nexec python -c \"import site; site.addsitedir('{record.parent}'); $2\"\n")
    python.chmod(0o755)
    assert "other/src" in reproduce(project, python, *PLAIN[1:])["warnings"][0]
    assert verdict(project.write({"src/calc.py": FIX}).inquest("verify")) == "inconclusive"


def test_a_formatters_own_edit_is_the_fix(project):
    project.commit({"calc.py": "X = 1 \n"})
    reproduce(
        project,
        "sh",
        "-c",
        "! grep -q ' $' calc.py || { echo 'X = 1' > calc.py; false; }",
        changes_files=True,
    )
    answer = project.inquest("verify")
    assert (verdict(answer), answer["fix_files"]) == ("proved", ["calc.py"])


MIGRATE = """
    import glob, sqlite3
    db = sqlite3.connect("dev.db")
    for name in sorted(glob.glob("migrations/*.sql")):
        db.executescript(open(name).read())
"""


@pytest.mark.parametrize(
    ("migration", "outcome"), [("create table if not exists b (x);", "proved"), ("", "inconclusive")]
)
def test_a_migration_is_tried_on_an_ignored_database_as_it_was(project, migration, outcome):
    project.commit(
        {
            "migrate.py": MIGRATE,
            "migrations/1.sql": "create table if not exists a (x);",
            ".gitignore": "*.db\n",
        }
    )

    def by_hand(table):
        with closing(sqlite3.connect(project.root / "dev.db")) as database:
            database.execute(f"create table {table} (x)")

    by_hand("a")
    query = "import sqlite3; sqlite3.connect('dev.db').execute('select * from b')"
    reproduce(project, "python", "-c", query, flags=["--build", "python migrate.py"])
    by_hand("b")
    answer = project.write({"migrations/2.sql": migration}).inquest("verify")
    assert verdict(answer) == outcome
    assert ("dev.db" in check(answer, "revert")["detail"]) == (outcome != "proved")
