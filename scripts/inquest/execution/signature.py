"""What a failure looks like, in a form that can be compared across runs and copies of a project."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

from inquest.execution.runners import TestRun
from inquest.system.redaction import is_same_but_for_masks
from inquest.system.text import clip, listed, one_line

TEST_LIMIT = 200
_LINES = 400
_IMPORT_ERRORS = ("ImportError", "ModuleNotFoundError")
_NO_MODULE = ("Cannot find module", "ERR_MODULE_NOT_FOUND", "Failed to load url")

# What runners and launchers print after the error.
_EPILOGUE = re.compile(
    r"Node\.js v\d|npm (?:ERR!|error|warn|notice)|g?make(?:\[\d+\])?: |> \S|exit status \d|FAIL(?:\t|$)"
    r"|ELIFECYCLE|error Command failed|info Visit|error: script \"|note: run with `RUST_BACKTRACE"
    r"|error: (?:test failed, to rerun|could not compile|aborting due|process didn't exit)"
    r"|FAILED \(|Ran \d+ test|test result: |at \S|from \S+:\d+:in |\.\.\. \d+ more|[\W_]*$"
    r"|-+ generated xml file|=* ?\d+ (?:failed|passed|errors?)\b|(?:#|ℹ) \w+ [\d.]+$"
    r"|.*\d \w+/s\b"
)
_PASSING_CHECK = re.compile(r"(?i)\[? ?(?:ok|pass|passed|✓|✔) ?[\]:]?\s")
_BOILERPLATE = re.compile(
    r".{0,80}\bnode:(?:internal|async_hooks)|Node\.js v\d|[#ℹ] [a-z_]+ [\d.]+$|1\.\.\d+$|\W*ELIFECYCLE"
    r"|npm (?:ERR!|error) (?:Lifecycle|code \d|path|workspace|location|command|A complete log|$)|npm notice"
    r"|error Command failed with exit|info Visit https|g?make\[\d+\]: (?:Entering|Leaving)"
)
_SUMMARY = re.compile(r"(?:FAILED|ERROR) \S+::")
_THROWN = re.compile(
    r"(?:E +|Uncaught |Exception in thread \"[^\"]{0,80}\" |Caused by: )?"
    r"(?:[\w$]{1,60}\.){0,12}(?P<type>(?:[A-Z]\w{0,60})?(?:Error|Exception|Exit|Interrupt))"
    r"(?: \[\w+\])?(?::|$)"
    r"|(?P<word>panic|fatal error): "
)
_ERROR_WORDS = re.compile(r"(?i)error|exception|fail|fatal|panic|assert|abort|fault|not ok|expected")
_VARYING = tuple(
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (
            r"(?:/private)?(?:/tmp|/var/folders|/var/tmp|[A-Z]:\\[^\s'\"]{0,80}\\Temp)[/\\][^\s'\":,)]*",
            "<tmp>",
        ),
        (r"\btmp[\w-]{6,}", "<tmp>"),
        (r"(?:\d{4}-\d\d-\d\d[T ])?\b\d\d?:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?", "<time>"),
        (r"\b\d+(?:\.\d+)? ?(?:[nµum]?s|secs?|seconds?)\b|\b1\d{9}(?:\d{3}|\.\d+)?\b", "<time>"),
        (r"\b0x[0-9a-fA-F]{6,}|(?<=\w@)[0-9a-f]{6,8}\b", "<address>"),
        (r"(?i)\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b", "<id>"),
        (r"(localhost:|\d\.\d{1,3}:|::1?\]?:|\bport[ =:]{1,2}|\.\d{1,3}', )\d{2,5}\b", r"\1<port>"),
        (r"(?i)(\b(?:pid|process|goroutine|thread)[ =:]{1,2}|^==|' \(|: line \d{1,6}: +)\d+", r"\1<n>"),
        (r"(\.[A-Za-z]{1,5})(?::\d+){1,2}|(\bline) \d+", r"\1\2"),
    )
)
_GENERATED = re.compile(
    r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|0x[0-9a-f]{6,}|(?<![a-z])(?=[a-f]*\d)[0-9a-f]{8,}(?![a-z])"
    r"|\d\d:\d\d:\d\d(?:\.\d+)?|\d+\.\d{6,}|\btmp[\w-]{6,}"
)


@dataclass(frozen=True)
class Signature:
    """How a run failed. `error_types` has each failing test's, and `error_type` the first or the output's.

    A measured run that succeeded has only `cost`, which says what it used.
    """

    matched: str = ""
    tests: tuple[str, ...] = ()
    error_type: str = ""
    exit_code: int = 0
    line: str = ""
    hung: bool = False
    error_types: tuple[str, ...] = ()
    cost: str = ""

    @property
    def is_of_an_import(self) -> bool:
        return self.error_type in _IMPORT_ERRORS or any(words in self.line for words in _NO_MODULE)

    @property
    def text(self) -> str:
        if self.hung:
            return "it hangs"
        if self.cost:
            return self.cost
        if self.matched:
            return f"the output has {one_line(self.matched, 120)!r}"
        if self.tests:
            others = f" and {len(self.tests) - 1} more" if self.tests[1:] else ""
            verb = "fail" if others else "fails"
            errors = listed([name for name in dict.fromkeys((self.error_type, *self.error_types)) if name], 3)
            return f"{clip(self.tests[0], 160)}{others} {verb}" + (errors and f" with {errors}")
        return f"exit {self.exit_code}" + (self.line and f": {clip(self.line, 160)}")


def signature_of(run: TestRun, root: Path) -> Signature:
    outcome, failures = run.outcome, run.failures[:TEST_LIMIT]
    if outcome.usage and outcome.ok:
        return Signature(cost=outcome.usage.text)
    line = _error_line(outcome.output)
    thrown = _THROWN.match(line)
    error_type = (thrown["type"] or thrown["word"]) if thrown else ""
    if failures:
        error_type, line = failures[0].error_type, failures[0].message.partition("\n")[0] or line
    return Signature(
        matched="" if outcome.matched is None else normalise(outcome.matched, root) or "(an empty match)",
        tests=tuple(failure.id for failure in failures),
        error_type=error_type,
        exit_code=outcome.exit_code,
        line=normalise(line, root),
        hung=outcome.timed_out,
        error_types=tuple(failure.error_type for failure in failures),
    )


def same_failure(a: Signature, b: Signature) -> bool:
    """Whether two failures agree: by pattern, else by tests and error type, else by exit code and last error.

    Either may have further failing tests, such as those written since.
    """
    if a.matched or b.matched:
        return bool(a.matched and b.matched)
    if a.hung or b.hung:
        return a.hung == b.hung
    if a.tests and b.tests:
        first, second = {(_id_among(b.tests, test), kind) for test, kind in _failures(a)}, _failures(b)
        return first <= second or second <= first
    return a.exit_code == b.exit_code and is_same_but_for_masks(a.line, b.line)


def normalise(text: str, root: Path) -> str:
    """One line, without what differs from run to run: paths, times, addresses, ports, line numbers."""
    for prefix in (str(root.resolve()), str(root)):
        text = text.replace(f"file://{prefix}", prefix).replace(f"{prefix}/", "").replace(prefix, ".")
    text = one_line(text, 500)
    for pattern, replacement in _VARYING:
        text = pattern.sub(replacement, text)
    return text


def _id_among(fresh: tuple[str, ...], stored: str) -> str:
    """The id that a stored test id has now, since it may have been masked by other rules."""
    return (
        stored
        if stored in fresh
        else next((one for one in fresh if is_same_but_for_masks(stored, one)), stored)
    )


def stable_id(test: str) -> str:
    """A test's id without the parts that are made anew for each run, such as a UUID or a time."""
    return _GENERATED.sub("…", test)


def _failures(signature: Signature) -> set[tuple[str, str]]:
    errors = signature.error_types or [signature.error_type] * len(signature.tests)
    return set(zip(map(stable_id, signature.tests), errors))


def failure_excerpt(output: str, failure: str, size: int) -> str:
    """The `size` lines around the last that has `failure`, else around the error line, else the last ones.

    What launchers and Node print after any failure is left out.
    """
    lines = [line for line in output.splitlines()[-_LINES:] if line.strip() and not _BOILERPLATE.match(line)]
    for wanted in filter(None, (failure.strip()[:200], _error_line(output)[:200])):
        # A summary at the end repeats the message, without the lines that explain it.
        places = [at for at, line in enumerate(lines) if wanted in line and not _SUMMARY.match(line)]
        if places:
            end = min(places[-1] + size // 2 + 1, len(lines))
            return "\n".join(lines[max(end - size, 0) : max(end, size)])
    return "\n".join(lines[-size:])


def _error_line(output: str) -> str:
    lines = [line[:2_000].strip() for line in output.splitlines()[-_LINES:]]
    lines = [line for line in lines if not (_EPILOGUE.match(line) or _PASSING_CHECK.match(line))]
    for place in reversed(range(len(lines))):
        if "panicked at " in lines[place]:  # Rust gives the message on the next line.
            return " ".join(lines[place : place + 2])
        if _THROWN.match(lines[place]):
            return lines[place]
    return next(filter(_ERROR_WORDS.search, reversed(lines)), lines[-1] if lines else "")
