"""`go test`, made verbose through GOFLAGS and read from its output, as text or as `-json`."""

from __future__ import annotations

import json
import os
import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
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
)
from inquest.system.files import read_or_empty

_STATUSES = {"PASS": Status.PASSED, "FAIL": Status.FAILED, "SKIP": Status.SKIPPED}
# Since Go 1.20 the test binary can put this byte before its own lines, which sets them apart from a test's.
_FRAME = "\x16"
_STARTED = re.compile(r"=== (RUN|PAUSE|CONT|NAME) +(\S*)")
_ENDED = re.compile(r"--- (PASS|FAIL|SKIP): (\S{1,1000}) \(")
_PACKAGE = re.compile(r"(ok|FAIL|\?) *\t(\S+)(?:\t| (\[\w+ failed\]))")
_COMPILER = re.compile(r"\S{1,300}\.go:\d+:\d+: ")
_NO_PACKAGE = re.compile(r"stat .*: (?:directory not found|no such file)|no Go files in|pattern .*: lstat")


@dataclass
class _Package:
    statuses: dict[str, Status | None] = field(default_factory=dict)
    output: defaultdict[str, str] = field(default_factory=lambda: defaultdict(str))
    paused: set[str] = field(default_factory=set)
    current: str = ""
    framed: bool = False
    panic: str = ""


class Go(Reader):
    def __init__(self, launch: Launch) -> None:
        super().__init__(launch)
        self._module = launch.nearest("go.mod")
        self._active = bool(self._module or launch.nearest("go.work") or "go test" in launch.command.text)
        self._narrowed = bool(launch.only) and not re.search(r"-(?:test\.)?run\b", launch.command.text)
        self._open: defaultdict[str, _Package] = defaultdict(_Package)
        self._reports: list[Report] = []
        self._compiler_error = ""
        self._absent = False

    def prepare(self, launch: Launch) -> Launch:
        if not self._active:
            return launch
        version = re.search(r"(?m)^go 1\.(\d+)", read_or_empty(self._module))
        framed = version and int(version[1]) >= 20
        # A cached result says nothing of a flaky test, or of anything outside the package.
        flags = [launch.variable("GOFLAGS") or _saved_flags(), "-count=1"]
        flags.append("-test.v=test2json" if framed else "-test.v=true")
        names = [name.partition(" > ")[2].partition("/")[0] for name in launch.only]
        self._narrowed = self._narrowed and all(name.isidentifier() for name in names)
        if self._narrowed:
            flags.append(f"-run=^({'|'.join(dict.fromkeys(names))})$")
        return launch.with_env(GOFLAGS=" ".join(flags).strip())

    def feed(self, text: str) -> None:
        for line in text.split("\n") if self._active else ():
            if line.startswith(('{"Time":', '{"ImportPath":')):
                with suppress(ValueError):
                    event = json.loads(line)
                    self._read(str(event.get("Output", "")).rstrip("\n"), str(event.get("Package", "")))
            else:
                # A test's last words may lack a newline, and then a framed line follows them.
                before, frame, after = line.partition(_FRAME)
                for part in filter(None, (before, frame + after)):
                    self._read(part, "")

    def reports(self) -> Iterable[Report]:
        unfinished = [package for package in self._open.values() if package.statuses]
        return self._reports + [Report("go test", (), complete=False) for _ in unfinished]

    def _read(self, line: str, key: str) -> None:
        package = self._open[key]
        is_framed = line.startswith(_FRAME)
        package.framed |= is_framed
        line = line.lstrip(_FRAME)
        is_runners = is_framed or not package.framed
        if is_runners and (started := _STARTED.match(line)):
            package.current = started[2]
            if started[1] == "RUN":
                package.statuses.setdefault(started[2], None)
            elif started[1] == "PAUSE":
                package.paused.add(started[2])
            else:
                package.paused.discard(started[2])
        elif is_runners and (ended := _ENDED.search(line)):
            if package.statuses.get(ended[2], Status.FAILED) is not Status.FAILED:
                package.statuses[ended[2]] = _STATUSES[ended[1]]
        elif summary := _PACKAGE.match(line):
            self._close(self._open.pop(key), summary[2], summary[1] == "FAIL", bool(summary[3]))
        elif line.startswith(("panic: ", "fatal error: ")):
            package.panic = package.panic or line
        elif package.current and len(package.output[package.current]) < MESSAGE_LIMIT:
            package.output[package.current] += line.strip()[:MESSAGE_LIMIT] + "\n"
        elif not package.current:
            self._absent |= bool(_NO_PACKAGE.match(line[:500]))
            self._compiler_error = self._compiler_error or (line if _COMPILER.match(line) else "")

    def _close(self, package: _Package, name: str, failed: bool, unbuilt: bool) -> None:
        files = self._files(name)
        results = [
            replace(_result(package, name, test), file=files.get(test.partition("/")[0], ""))
            for test, status in package.statuses.items()
            if status or (failed and test not in package.paused)  # One that still waits its turn never ran.
        ]
        if failed and not self._absent and not any(result.status.is_failure for result in results):
            kind, message = ("compile error", self._compiler_error) if unbuilt else ("", package.panic)
            results.append(TestResult(name, Status.ERROR, "", kind, message))
        # A panic ends the binary by itself; with `os.Exit`, a test is left open.
        complete = bool(package.panic) or None not in package.statuses.values()
        self._reports.append(Report("go test", tuple(results), complete, not results, self._narrowed))

    def _files(self, package: str) -> dict[str, str]:
        module = re.search(r"(?m)^module \"?([^\s\"]+)", read_or_empty(self._module))
        if not (self._module and module and package.startswith(module[1])):
            return {}
        folder = self._module.parent / package[len(module[1]) :].lstrip("/")
        paths = folder.glob("*_test.go")
        return {
            name: str(path)
            for path in paths
            for name in re.findall(r"(?m)^func (\w+)\(", read_or_empty(path))
        }


def _result(package: _Package, name: str, test: str) -> TestResult:
    status = package.statuses[test] or Status.FAILED
    if status is not Status.FAILED:
        return TestResult(f"{name} > {test}", status)
    if package.panic and (package.current + "/").startswith(test + "/"):
        return TestResult(f"{name} > {test}", status, "", "panic", package.panic)
    return TestResult(f"{name} > {test}", status, "", "", package.output[test])


def _saved_flags() -> str:
    """What `go env -w` stored, which the variable would hide."""
    bases = (
        os.environ.get("XDG_CONFIG_HOME", "~/.config"),
        "~/Library/Application Support",
        "~/AppData/Roaming",
    )
    paths = [os.environ.get("GOENV", ""), *(os.path.expanduser(f"{base}/go/env") for base in bases)]
    found = re.search(r"(?m)^GOFLAGS=(.*)", "\n".join(read_or_empty(Path(path)) for path in paths))
    return found[1] if found else ""


def _find_suite(folder: Path, root: Path) -> Words:
    has_tests = (folder / "go.mod").is_file() and any(files_in(folder, "*_test.go"))
    return ("go", "test", "./...") if has_tests else ()


GO = Runner(
    name="go test",
    programs="go",
    test_words="test",
    selecting="-run= -skip= -short",
    demanding="-race",
    other_flags="-count= -timeout= -tags= -p= -parallel= -coverprofile= -C= -mod=",
    no_such_test=(
        r"^(?:stat .{1,300}: (?:directory not found|no such file)|no Go files in|go: cannot find m)",
    ),
    find_suite=_find_suite,
    reader=Go,
)
RUNNERS = (GO,)
