import subprocess
import sys

import pytest

from inquest.execution.runners import find_suite, is_narrowed
from inquest.execution.workspace import RunSpec, Workspace
from inquest.system.commands import Command

CASE = "import unittest\nclass A(unittest.TestCase):\n    def test_a(self): ...\n"
GO = {"go.mod": "", "a_test.go": ""}


def script(line):
    return {"package.json": f'{{"scripts": {{"test": "{line}"}}}}'}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"a.py": "", "pyproject.toml": "", ".venv/test_a.py": ""}, None),
        ({"tests/test_a.py": ""}, "python -m pytest"),
        ({"tests.py": CASE}, "python -m pytest tests.py"),
        ({"manage.py": "", "shop/tests.py": CASE}, "python manage.py test"),
        ({"uv.lock": 'name = "pytest"', "test_a.py": ""}, "uv run python -m pytest"),
        (script("echo Error: no test specified && exit 1"), None),
        ({"package.json": "[1"}, None),
        (script("jest"), "npm test"),
        (script("vitest"), "npm test -- --run"),
        (script("jest --watch"), "npm test -- --watch=false"),
        (script("react-scripts test"), "npm test -- --watchAll=false"),
        ({"test/a.js": "require('node:test')"}, "node --test"),
        ({"go.mod": "", "a/a_test.go": ""}, "go test ./..."),
        ({"go.mod": "", "a.go": ""}, None),
        ({"Cargo.toml": "[package]", "src/lib.rs": "#[test]"}, "cargo test --no-fail-fast"),
        ({"Makefile": "all:\ncheck: all\n"}, "make check"),
        ({"Makefile": "test := 1\n"}, None),
        ({"pom.xml": "", "src/test/A.java": ""}, "mvn test"),
        ({"bin/rails": "", "Rakefile": "", "test/a_test.rb": ""}, "bin/rails test"),
        ({"deno.json": '{"test": {"include": []}}', "a_test.ts": ""}, "deno test"),
        ({"CMakeLists.txt": "project(a)"}, None),
        ({**GO, "Makefile": "test:\n\tTZ=UTC go test -tags db ./...\n"}, "make test"),
        ({**GO, "Makefile": "test:\n\t./other-checks\n"}, "go test ./..."),
        ({**GO, "Makefile": "test:\n\tgo test -short ./...\n"}, "go test ./..."),
        ({**GO, "Makefile": "test:\n\tgo test -failfast ./...\n"}, "go test ./..."),
        ({**GO, "Makefile": "test:\n\tdocker compose run app go test ./...\n"}, "go test ./..."),
        ({**script("jest"), "Makefile": "test:\n\tmocha\n"}, "npm test"),
    ],
)
def test_the_suite_is_found(project, files, expected):
    found = find_suite(project.write(files).root, project.root)
    assert (found and found.text) == expected


def test_a_gemfile_means_bundler_where_that_is_installed(project, tmp_path, monkeypatch):
    root = project.write({"Gemfile": "", "spec/a/a_spec.rb": ""}).root
    with monkeypatch.context() as patch:
        patch.setenv("PATH", str(tmp_path))
        assert find_suite(root, root).text == "rspec"
        (tmp_path / "bundle").touch(mode=0o755)
        assert find_suite(root, root).text == "bundle exec rspec"


def test_the_nearest_package_wins_and_a_test_folder_is_no_package(project):
    project.write({"web/" + name: text for name, text in script("jest").items()})
    project.write({"web/src/a.js": "", "tests/test_a.py": ""})
    assert find_suite(project.root / "web/src", project.root).cwd == project.root / "web"
    assert find_suite(project.root / "tests", project.root).cwd == project.root


def test_an_environment_without_pytest_gets_unittest(project):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", project.root / ".venv"], check=True)
    found = find_suite(project.write({"tests/test_a.py": CASE}).root, project.root)
    assert found.text == ".venv/bin/python -m unittest discover -s tests"
    assert [result.id for result in Workspace(project.root).run(RunSpec(found)).results] == [
        "test_a.A.test_a"
    ]


WHOLE = [
    *("pytest", "pytest -q tests/", "python -m pytest -n 4 -p no:cacheprovider 2>&1 | tail -5", "make test"),
    *("python -m unittest discover -s tests", "npm run test:all", "npm test -- --run", "npx vitest run"),
    *("node --test", "node --test test/*.js", "go test -count 1 ./...", "cargo test --workspace", "a 'b"),
    *("uv run pytest --tb short", "node run-tests.js", "cargo test -- --nocapture"),
    *("bun test", "bun run test", "deno task test", "bundle exec rake test", "nx run-many -t test"),
]
PART = [
    *(
        "pytest -k a",
        "pytest -qk a",
        "pytest tests/test_a.py",
        "python -m pytest a.py::b",
        "pytest tests/unit",
    ),
    *("pytest -m 'not slow'", "cd a && pytest --deselect=b", "python -m unittest tests.test_a", "jest -t a"),
    *(
        "npm test -- a.test.js",
        "node --test --test-name-pattern=a",
        "go test -run A ./...",
        "go test ./a/...",
    ),
    *("cargo test adds", "mvn test -Dtest=A", "mocha --grep a"),
    *("bun test cart", "deno test --filter a", "node node_modules/@playwright/test/cli.js test cart"),
]


@pytest.mark.parametrize("line", WHOLE + PART)
def test_is_narrowed(tmp_path, line):
    assert is_narrowed(Command.of_line(line, tmp_path)) == (line in PART)
