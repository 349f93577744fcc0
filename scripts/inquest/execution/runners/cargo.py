"""`cargo test`, read from libtest's output, which has no stable form for programs."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from inquest.execution.injection import Launch
from inquest.execution.runners.model import (
    MESSAGE_LIMIT,
    Reader,
    Report,
    Runner,
    Status,
    TestResult,
    Words,
    files_in,
    selects_tests,
)
from inquest.system.files import read_or_empty
from inquest.system.text import plain

_STATUSES = {"ok": Status.PASSED, "FAILED": Status.FAILED, "ignored": Status.SKIPPED}
_TARGET = re.compile(
    r" +(?:Running (?:unittests )?(.{1,300}?) \(.*[/\\](\w+)-\w+(?:\.exe)?\)$|Doc-tests (\S+))"
)
_BEGIN = re.compile(r"running (\d+) tests?$")
_TEST = re.compile(r"test (.{1,500}?)(?: - should panic| - compile(?: fail)?)? \.\.\. ?(.*)")
_VERDICT = re.compile(r"(ok|FAILED|ignored)(?:$|, | <)")
_SECTION = re.compile(r"---- (.{1,500}) stdout ----$")
_UNBUILT = re.compile(r"error: could not compile `([^`]+)`")
_COMPILER = re.compile(r"error(?:\[(E\d+)\])?: (.*)")
# A fix shifts the line of every doctest below it.
_LINE = re.compile(r"(?: -)? \(line \d+\)")
_QUIET = re.compile(r"(\bcargo (?:\+\S+ )?(?:test\b[^;&|]{0,300}? )?)(?:-q|--quiet)(?: |$)")


@dataclass
class _Binary:
    """One test program's run. After its `failures:` line comes only what its tests printed."""

    crate: str
    source: str
    statuses: dict[str, Status] = field(default_factory=dict)
    output: dict[str, str] = field(default_factory=dict)
    current: str = ""
    summing_up: bool = False


class Cargo(Reader):
    def __init__(self, launch: Launch) -> None:
        super().__init__(launch)
        self._active = bool(launch.nearest("Cargo.toml")) or "cargo" in launch.command.text
        self._narrowed = False
        self._target = ("", "")
        self._binary: _Binary | None = None
        self._reports: list[Report] = []
        self._compiler_error: tuple[str, str] | None = None

    def prepare(self, launch: Launch) -> Launch:
        """The launch without quiet mode, which names no tests, and narrowed to the tests asked for."""
        command = launch.command
        if not self._active or not re.search(r"\bcargo (?:\S+ ){0,2}test\b", command.text):
            return launch
        is_direct = not command.shell and Path(command.words[0]).stem == "cargo"
        if not is_direct:
            return launch.with_words(_QUIET.sub(r"\1", word) for word in command.words)
        words = [word for word in command.words if word not in ("-q", "--quiet")]
        names = [name.partition(" > ")[2] for name in launch.only]
        self._narrowed = (
            bool(names)
            and all(re.fullmatch(r"[\w:]+", n) for n in names)
            and not selects_tests(CARGO, words[1:], command.cwd)
        )
        if self._narrowed:
            words += [*([] if "--" in words else ["--"]), "--exact", *names]
        return launch.with_words(words).with_env(CARGO_TERM_QUIET="false")

    def feed(self, text: str) -> None:
        for line in plain(text).split("\n") if self._active else ():
            if target := _TARGET.match(line[:1_000]):
                self._close(complete=False)
                self._target = (target[2] or target[3], target[1] or "")
            elif self._binary is None:
                self._between(line)
            elif line.startswith("test result: "):
                self._close(complete=True)
            else:
                _within(self._binary, line)

    def reports(self) -> Iterable[Report]:
        self._close(complete=False)
        return self._reports

    def _between(self, line: str) -> None:
        if _BEGIN.match(line):
            self._binary = _Binary(*self._target)
        elif (unbuilt := _UNBUILT.match(line)) and not self._reports and "test" in self.launch.command.text:
            result = TestResult(
                unbuilt[1], Status.ERROR, "", *(self._compiler_error or ("compile error", ""))
            )
            self._reports.append(Report("cargo test", (result,)))
        elif error := _COMPILER.match(line):
            self._compiler_error = self._compiler_error or (error[1] or "compile error", error[2])

    def _close(self, complete: bool) -> None:
        binary, self._binary = self._binary, None
        if binary:
            # Threads finish in any order; doctests of one item are told apart by their order in the file.
            names = sorted(binary.statuses, key=lambda name: (_LINE.sub("", name), len(name), name))
            results = tuple(self._result(binary, name) for name in names)
            self._reports.append(Report("cargo test", results, complete, not results, self._narrowed))

    def _result(self, binary: _Binary, name: str) -> TestResult:
        status = binary.statuses[name]
        message = binary.output.get(name, "") if status is Status.FAILED else ""
        _, panicked, after = message.partition(" panicked at ")
        message = (after.partition("\n")[2].strip() or after) if panicked else message
        test_id = " > ".join(filter(None, (binary.crate, _LINE.sub("", name))))
        return TestResult(test_id, status, self._file(binary, name), "panic" if panicked else "", message)

    def _file(self, binary: _Binary, name: str) -> str:
        """The deepest module of the test's path that has a file of its own."""
        manifest = self.launch.nearest("Cargo.toml")
        base = manifest.parent if manifest else self.launch.command.cwd
        source = base / (binary.source or name.partition(" - ")[0])
        modules = name.split("::")[:-1] if binary.source else []
        stems = [source.parent.joinpath(*modules[:depth]) for depth in range(len(modules), 0, -1)]
        paths = [*(path for stem in stems for path in (Path(f"{stem}.rs"), stem / "mod.rs")), source]
        return next((str(path) for path in paths if os.path.isfile(path)), "")


def _within(binary: _Binary, line: str) -> None:
    if line in ("failures:", "successes:"):
        binary.summing_up, binary.current = True, ""
    elif not binary.summing_up:
        # Without capture, a test's own output comes between its name and its verdict.
        test = _TEST.match(line)
        binary.current, rest = (test[1], test[2]) if test else (binary.current, line)
        if binary.current and (verdict := _VERDICT.match(rest)):
            binary.statuses[binary.current], binary.current = _STATUSES[verdict[1]], ""
    elif section := _SECTION.match(line):
        binary.current = section[1]
    elif binary.current in binary.statuses:
        before = "" if " panicked at " in line else binary.output.get(binary.current, "")
        binary.output[binary.current] = f"{before}{line}\n"[:MESSAGE_LIMIT]


def _find_suite(folder: Path, root: Path) -> Words:
    manifest = read_or_empty(folder / "Cargo.toml")
    if not manifest or not any(
        re.search(r"test\]|::test\(|```", read_or_empty(path)) for path in files_in(folder, "*.rs")
    ):
        return ()
    return ("cargo", "test", "--no-fail-fast", *(("--workspace",) if "[workspace]" in manifest else ()))


CARGO = Runner(
    name="cargo test",
    programs="cargo",
    test_words="test t nextest",
    subcommands="run",
    settings=r"nextest\.toml",
    selecting="-p= --package= --test= --bin= --lib --doc --skip= --exclude=",
    weakening="--no-run",
    demanding="--workspace",
    other_flags="--features= -F= --manifest-path= --target= -j= --test-threads= --profile= --color= "
    "--target-dir=",
    no_such_test=(
        r"^error: (?:no (?:test|bin|example) target named|could not find `Cargo\.toml`|no such command)",
        r"^error: package ID specification",
    ),
    find_suite=_find_suite,
    reader=Cargo,
)
RUNNERS = (CARGO,)
