"""Whether a command selects only part of a project's tests."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path, PurePath

from inquest.execution.shell import simple_commands
from inquest.system.commands import Command


@dataclass(frozen=True)
class _Syntax:
    """Flags that select tests, and flags whose value could be mistaken for a test's name."""

    selecting: str
    valued: str = ""
    subcommands: str = ""


_JS_SELECTING = (
    "-t --testNamePattern --testPathPattern --testPathPatterns --testPathIgnorePatterns -o --onlyChanged "
    "--changed --changedSince --findRelatedTests --shard --selectProjects --project --exclude --onlyFailures "
    "-g --grep -f --fgrep --ignore --test-name-pattern --test-skip-pattern --test-only --test-shard"
)
_JS_VALUED = (
    "-c --config -r --require --import --loader --reporter --reporters -R --timeout --env --environment "
    "--maxWorkers -w --root --rootDir --dir --pool -u --ui --test-reporter --test-reporter-destination "
    "--prefix --outputFile --testTimeout --extension --file --test-concurrency --test-timeout"
)
_JS = _Syntax(_JS_SELECTING, _JS_VALUED, "run test watch")
_PACKAGES = _Syntax(f"{_JS_SELECTING} --workspace --filter", _JS_VALUED, "run test t")
_JVM = _Syntax("-Dtest --tests -pl -Dgroups", "-f -p -P -T", "test check verify clean build install package")
_PYTEST = _Syntax(
    "-k -m --deselect --ignore --ignore-glob --lf --last-failed --sw --stepwise",
    "-c -p -o -n -W -r --tb --maxfail --rootdir --cov --cov-report --cov-config --junitxml --junit-xml "
    "--timeout --durations --import-mode --basetemp --color --dist --capture --log-level --ds",
)
_RUNNERS = {
    "pytest": _PYTEST,
    "py.test": _PYTEST,
    "tox": _Syntax(_PYTEST.selecting, f"{_PYTEST.valued} -e", "run r"),
    "unittest": _Syntax("-k", "-s -t -p --start-directory --top-level-directory --pattern", "discover"),
    "manage.py": _Syntax("-k --tag --exclude-tag", "--settings --parallel -v", "test"),
    "go": _Syntax("-run -skip -short", "-count -timeout -tags -p -parallel -coverprofile -C", "test"),
    "cargo": _Syntax(
        "-p --package --test --bin --lib --doc --skip --exclude",
        "--features -F --manifest-path --target -j --test-threads --profile --color --target-dir",
        "test t nextest run",
    ),
    "rspec": _Syntax("-e --example -t --tag", "-f --format -r"),
    "phpunit": _Syntax("--filter --group --testsuite", "-c"),
    "ctest": _Syntax("-R -E -L", "-j --test-dir -C"),
    "dotnet": _Syntax("--filter", "-c", "test"),
    **dict.fromkeys(("jest", "vitest", "mocha", "node", "tsx"), _JS),
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun"), _PACKAGES),
    **dict.fromkeys(("mvn", "mvnw", "gradle", "gradlew"), _JVM),
}
_TEST_FOLDERS = {"", "test", "tests", "testing", "spec", "specs", "__tests__", "src", "lib", "..."}


def is_narrowed(command: Command) -> bool:
    return any(_selects(words, command.cwd) for words in simple_commands(command))


def _selects(words: list[str], cwd: Path) -> bool:
    names = [re.sub(r"\.(?:exe|cmd|m?js)$", "", PurePath(word).name) for word in words]
    places = [place for place, name in enumerate(names) if name in _RUNNERS]
    if not places:
        return False
    syntax = _RUNNERS[names[places[-1]]]
    rest = iter(words[places[-1] + 1 :])
    if names[places[-1]] in ("node", "tsx") and "--test" not in words:
        return False
    for word in rest:
        if word.partition("=")[0] in syntax.selecting.split() or re.match(r"-[qvxs]*k", word):
            return True
        if word in syntax.valued.split() or (word == "run" and syntax is _PACKAGES):
            next(rest, None)
        elif word[:1] not in "-+" and word not in syntax.subcommands.split() and not _is_whole(word, cwd):
            return True
    return False


def _is_whole(word: str, cwd: Path) -> bool:
    """Whether an argument names all the tests: their folder, a package beside it, or a glob over it."""
    path = PurePath(word)
    if path.is_relative_to(cwd):
        path = path.relative_to(cwd)
    if path.name.startswith("*"):
        path = PurePath(*(part for part in path.parent.parts if part != "**"))
    is_package = len(path.parts) == 1 and (cwd / path / "__init__.py").is_file()
    return path.name in _TEST_FOLDERS - {"..."} or str(path) == "..." or is_package
