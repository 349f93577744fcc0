"""Go's panics, fatal errors, race reports and failed tests."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from inquest.readers.traces.model import Frame, Raised, Trace, Weight, slashed

_STANDARD = (
    "runtime|testing|net|sync|reflect|internal|encoding|database|os|io|fmt|sort|slices|maps|strings|strconv"
    "|bytes|bufio|context|time|math|regexp|syscall|text|html|log|crypto|container|compress|errors|path|iter"
)
_LIBRARY = re.compile(
    rf"/pkg/mod/|(?:^|/)vendor/|@v\d|^_|^<|(?:/go[\d.-]*|/Go|/golang[\d.-]*|/libexec|/x64|/arm64|GOROOT)/src/"
    rf"(?:{_STANDARD})/|^(?!internal/)(?:{_STANDARD})/|/src/(?:runtime|testing)/"
)
_PLACE = re.compile(r"(?P<file>.+?\.(?:go|s)):(?P<line>\d{1,9})(?: \+0x[0-9a-f]+| \(0x[0-9a-f]+\)| fp=.*)*$")
_HEADING = re.compile(
    r"(?:^|\s)(?:(?P<type>panic|fatal error): (?P<message>.*)|WARNING: (?P<race>DATA RACE)"
    r"|(?i:panic)(?: serving \S+| recovered[^:]{0,40}): ?(?P<served>.*))"
    r"|^(?P<signal>SIG[A-Z]+): (?P<said>.*)"
)
_NEXT_STACK = re.compile(
    r"goroutine \d+ .*:$|(?:Previous )?(?i:(?:atomic )?(?:read|write)) at |Goroutine \d|={10}"
)
_LOGGED = re.compile(r"(?P<file>[\w./\\-]+\.go):(?P<line>\d{1,9}):(?: (?P<message>.*))?$")


def read(lines: Sequence[str]) -> Iterator[Trace]:
    texts = [line.strip() for line in lines]
    found = [(at, heading) for at, text in enumerate(texts) if (heading := _HEADING.search(text))]
    # A panic that was recovered and raised again is listed above the one stack that they share.
    ends = [*(at for at, _ in found[1:]), len(texts)]
    earlier: list[Raised] = []
    crashed = False
    for (start, heading), end in zip(found, ends):
        stacks = _stacks(texts[start + 1 : end])
        error = _raised(heading, stacks)
        if not stacks and end == start + 1 and end < len(texts):
            earlier = [error, *earlier[:9]]
            continue
        if not stacks and (heading["signal"] or heading.start()):  # Compilers say "fatal error" too.
            continue
        crashed = crashed or bool(stacks)
        previous = [Raised("previous access", *stacks[1])] if heading["race"] and len(stacks) > 1 else []
        causes = [cause for cause in (*earlier, *previous) if cause.message != error.message]
        weight = Weight.RAISED if heading["served"] is not None else Weight.FATAL
        yield Trace("go", error, tuple(causes), weight if stacks else Weight.MENTION, start)
        earlier = []
    if not crashed:
        yield from _failed_tests(texts)
        if not found and (stacks := _stacks(texts)) and any(map(_NEXT_STACK.match, texts)):
            yield Trace("go", Raised("panic", "", stacks[0][1]))


def _raised(heading: re.Match[str], stacks: Sequence[tuple[str, tuple[Frame, ...]]]) -> Raised:
    # In a deadlock or a timeout, the first goroutine may be the runtime's or the test runner's.
    own = (stack for stack in stacks if any(not frame.library for frame in stack[1]))
    title, frames = next(own, stacks[0] if stacks else ("", ()))
    if heading["race"]:
        return Raised("DATA RACE", title, frames)
    message = heading["message"] or heading["served"] or heading["said"] or ""
    message = re.sub(r" \[recovered.{0,20}\]$", "", message)
    return Raised(heading["type"] or heading["signal"] or "panic", message, frames)


def _stacks(texts: Sequence[str]) -> list[tuple[str, tuple[Frame, ...]]]:
    stacks: list[tuple[str, list[Frame]]] = [("", [])]
    for previous, text in zip(["", *texts], texts):
        if _NEXT_STACK.match(text):
            stacks.append((text.rstrip(":"), []))
        elif found := _PLACE.match(text):
            function = re.sub(r"\([^()]*\)$| in goroutine \d+$", "", previous.removeprefix("created by "))
            if function == "panic":  # What is above it only recovered.
                stacks[-1][1].clear()
            library = bool(_LIBRARY.search(slashed(found["file"]))) or function == "panic"
            stacks[-1][1].append(Frame(found["file"], int(found["line"]), function, library))
    return [(title, tuple(frames)) for title, frames in stacks if frames]


def _failed_tests(texts: Sequence[str]) -> Iterator[Trace]:
    """A trace for each failed test. Its messages follow its `--- FAIL` line, or with `-v` come before it."""
    failed = {text.split()[2] for text in texts if re.match(r"--- FAIL: \S", text)}
    test = ""
    for index, text in enumerate(texts):
        if named := re.match(r"(?:--- \w+:|=== \w+) +(\S+)", text):
            test = named[1]
        elif test in failed and (found := _LOGGED.match(text)):
            details = (line[6:].strip() for line in texts[index : index + 6] if line.startswith("Error:"))
            place = Frame(found["file"], int(found["line"]), test)
            error = Raised("AssertionError", found["message"] or next(details, ""), (place,))
            yield Trace("go", error, weight=Weight.FATAL, at=index)
