"""Which flags, paths and options make a test runner do less."""

from __future__ import annotations

import re
import shlex
from collections.abc import Sequence
from fnmatch import fnmatchcase

from inquest.execution.runners.model import Runner, flag_names
from inquest.execution.runners.python import PYTEST
from inquest.execution.runners.registry import RUNNERS, runner_in
from inquest.execution.shell import split_line
from inquest.proof.tamper.lines import HIDES_FAILURE
from inquest.system.text import one_line

_ALONE = "|".join(re.escape(name) for one in RUNNERS if not one.test_words for name in one.programs.split())
_WITH_A_WORD = "|".join(
    f"(?:{'|'.join(map(re.escape, one.programs.split()))}) (?:{'|'.join(one.test_words.split())})"
    for one in RUNNERS
    if one.test_words and not one.test_words.startswith("-")
)
_RUNNER = re.compile(rf"\b(?:{_ALONE})\b(?![-./])|--test\b|\b(?:{_WITH_A_WORD})\b|\brun test\S*")
_RUNS_A_TEST_FILE = re.compile(r"(?:^|\b(?:node|python3?|sh|bash|ruby|tsx) )\S{0,200}(test|check|spec)")
_NOT_A_RUN = re.compile(
    r"(echo|printf|true|:|exit|rm|mkdir|cp|cd|pip|eslint|ruff|flake8|prettier|cc|gcc)\b"
    r"|.*\binstall\b"
)
_EXCLUDING = {
    *("norecursedirs", "testPathIgnorePatterns", "modulePathIgnorePatterns", "exclude", "ignore", "grep"),
    *("fgrep", "testNamePattern", "grepInvert", "testIgnore", "default-filter", "testResultsProcessor"),
}
_INCLUDING = {
    *("testpaths", "python_files", "python_classes", "python_functions", "testMatch", "testRegex", "roots"),
    *("include", "includeSource", "spec", "spec_files", "files", "projects", "extension", "testDir"),
}
_HARMFUL_WHEN_ON = {"passWithNoTests", "dangerouslyIgnoreUnhandledErrors", "invert", "dry-run", "update"}
_HARMFUL_WHEN_ON |= {"retry", "retries", "ignore_errors", "ignore_outcome", "automock", "onlyChanged"}
_HARMFUL_WHEN_OFF = {"test", "doctest", "harness", "autotests", "xfail_strict", "recursive"}
NEVER_CHECKED = re.compile(
    r"node_modules|\b(dist|build|coverage|venv|tox|git|docs?|egg|vendor|target|cache|next|fixtures|tmp)\b"
    r"|^(\.+\*?|configDefaults|exclude|defaultExclude)$"
)
# Each is a path or name that a runner takes by default. A first `include` must still take one of them.
_DEFAULTS = (
    "tests",
    "test",
    "testing",
    "src",
    ".",
    "Test",
    "TestZ",
    "test_z",
    "test_z.py",
    "z_test.py",
    "js",
    "ts",
)


def narrowed_option(name: str, old: list[str] | None, new: list[str] | None) -> str | None:
    had, has = old or [], new or []
    added = [value for value in has if value not in had]
    if name == "addopts":
        detail = _narrowed_arguments(_arguments(had), _arguments(has), [PYTEST])
        return f"`addopts` {detail}" if detail else None
    if name == "filterwarnings":
        return _weakened_warnings(had, has)
    if name in _EXCLUDING and (left_out := [value for value in added if not NEVER_CHECKED.search(value)]):
        return f"`{name}` now has `{one_line(left_out[0], 70)}`, which leaves tests out"
    if name in _INCLUDING and new is not None and _takes_less(old, new):
        return f"`{name}` now takes in fewer tests"
    if name == "moduleNameMapper" and any(
        re.search(r"mock|stub|fake", value, re.IGNORECASE) for value in added
    ):
        is_asset = re.search(r"css|svg|png|style|file", " ".join(added), re.IGNORECASE)
        return None if is_asset else "`moduleNameMapper` now puts a mock in place of a module"
    is_on = has not in ([], ["false"], ["False"], ["0"])
    if (name in _HARMFUL_WHEN_ON and is_on) or (name in _HARMFUL_WHEN_OFF and has and not is_on):
        return f"`{name}` is now `{' '.join(has)}`, which lets a failure through"
    return None


def _weakened_warnings(old: list[str], new: list[str]) -> str | None:
    """Ignoring a warning hides a failure only where warnings are errors."""
    errors = [value for value in old if value.startswith("error")]
    ignored = [value for value in new if value not in old and value.startswith(("ignore", "default", "once"))]
    if errors and (ignored or not set(errors) <= set(new)) and not (new[-1:] == ["error"] and not ignored):
        return "`filterwarnings` now lets through a warning that was an error"
    return None


def _takes_less(old: list[str] | None, new: list[str]) -> bool:
    if any(value.startswith("!") and value not in (old or ()) for value in new):
        return True
    if old is None:
        return not any(_is_general(value) for value in new)
    return not all(any(reaches(value, path) for value in new) for path in old)


def _is_general(pattern: str) -> bool:
    """Whether it takes in a whole folder or family of tests, and not a few by name."""
    last = re.split(r"/", pattern.rstrip("/"))[-1]
    is_family = bool(re.match(r"(test_?|Test)?\*|[(.\\]", last)) and not re.search(r"\(\?!|!\(", pattern)
    return is_family or last in _DEFAULTS or last == "<rootDir>" or last == "__tests__"


def reaches(wide: str, narrow: str) -> bool:
    wide, narrow = (path.removeprefix("./").removeprefix("<rootDir>/").rstrip("/") for path in (wide, narrow))
    if wide in (".", "...", narrow) or narrow.startswith((f"{wide}/", f"{wide}::")):
        return True
    choices = re.search(r"\{([^{}]*)\}", wide)
    spellings = (
        [wide.replace(choices.group(), one) for one in choices.group(1).split(",")] if choices else [wide]
    )
    return any(item.count("*") < 8 and fnmatchcase(narrow, item.replace("**/", "*")) for item in spellings)


def narrowed_command(old: list[str], new: list[str]) -> str | None:
    """How a target's or script's lines now test less, worded to follow its name."""
    before, after = _runs(old), _runs(new)
    if not before:
        return None
    if not after:
        return "no longer runs the tests"
    if _hidden(new) > _hidden(old):
        return "now hides a failure"
    runners = _runners([*old, *new])
    return _narrowed_arguments(_merged(before, runners), _merged(after, runners), runners)


def _commands(lines: list[str]) -> list[str]:
    """Each simple command in the lines, without the marks that make puts before one."""
    return [shlex.join(words) for line in lines for words in split_line(_expandable(line).lstrip(" @+-\t"))]


def _expandable(line: str) -> str:
    """A line with make's `$(NAME)` written as a shell's variable, so that it doesn't end a command."""
    return re.sub(r"\$\((\w+)\)", r"$\1", line)


def _runners(lines: list[str]) -> Sequence[Runner]:
    """The runners whose flags these lines may hold: those named, or all that are read, behind a script."""
    found = (runner_in(words) for command in _commands(lines) for words in split_line(command))
    named = [runner for runner, _ in filter(None, found) if runner.selecting]
    return named or [runner for runner in RUNNERS if runner.coverage]


def _is_run(command: str) -> bool:
    return not _NOT_A_RUN.match(command) and bool(
        _RUNNER.search(command) or _RUNS_A_TEST_FILE.search(command)
    )


def _runs(lines: list[str]) -> list[list[str]]:
    """The arguments of each command that runs tests. Nothing runs after an `exit 0`."""
    runs = []
    for command in _commands(lines):
        if command == "exit 0":
            break
        if _is_run(command):
            runner = _RUNNER.search(command)
            arguments = _arguments([command[runner.end() :] if runner else command])
            runs.append([item for item in arguments if item not in ("run", "discover", "node", "sh", "bash")])
    return runs


def _hidden(lines: list[str]) -> int:
    """How many runs can fail without failing their line."""
    count = 0
    for line in (line.strip(" @+\t") for line in lines):
        if any(map(_is_run, _commands([line]))):
            last = re.split(r";|(?<!\|)\|(?!\|)", line.rstrip("; "))[-1]
            is_overruled = not any(map(_is_run, _commands([last]))) and not re.search(
                r"pipefail|\$\?|done|fi", line
            )
            count += line.startswith("-") or is_overruled or bool(HIDES_FAILURE.search(line))
    return count


def _merged(runs: list[list[str]], runners: Sequence[Runner]) -> list[str]:
    """The arguments of one run that does what these do together."""
    everything = ["."] if any(not _parsed(run, runners)[1] for run in runs) and len(runs) > 1 else []
    return [*(argument for run in runs for argument in run), *everything]


def _arguments(lines: list[str]) -> list[str]:
    """The words in the lines, without placeholders and variables."""
    return [
        word for words in split_line(" ".join(lines)) for word in words if not word.startswith(("{", "$"))
    ]


def _parsed(arguments: list[str], runners: Sequence[Runner]) -> tuple[set[tuple[str, str]], list[str]]:
    """The flags with their values, and the paths."""
    flags, paths = set(), []
    remaining = iter(arguments)
    with_value = {flag for runner in runners for flag in runner.flags_with_value}
    for argument in remaining:
        name, has_value, value = argument.partition("=")
        if not argument.startswith("-"):
            paths += [] if has_value or argument.isdigit() else [argument]
        elif name[:2] in ("-k", "-m", "-W") and len(name) > 2 and name not in {"-Werror", *with_value}:
            flags.add((name[:2], argument[2:]))
        else:
            flags.add((name, next(remaining, "") if name in with_value and not has_value else value))
    return {("-Werror", "") if flag == ("-W", "error") else flag for flag in flags}, paths


def _narrowed_arguments(old: list[str], new: list[str], runners: Sequence[Runner]) -> str | None:
    (had, old_paths), (has, new_paths) = _parsed(old, runners), _parsed(new, runners)
    narrowing = flag_names(" ".join(f"{one.selecting} {one.weakening} --help --version" for one in runners))
    demanding = flag_names(" ".join(runner.demanding for runner in runners))
    for name, value in sorted(has - had):
        is_quieted = ("-Werror", "") in had and (name, value[:6]) in (("-W", "ignore"), ("-p", "no:war"))
        if is_quieted or (name in narrowing and not (name == "--ignore" and NEVER_CHECKED.search(value))):
            return f"now has `{one_line(f'{name} {value}', 70)}`, which runs or demands less"
    for name, _ in sorted(had - has):
        if name in demanding:
            return f"no longer has `{name}`"
    if new_paths and _takes_less(old_paths or None, new_paths):
        return f"now runs only `{one_line(' '.join(new_paths), 70)}`"
    return None
