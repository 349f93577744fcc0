"""Crashes of C and C++ programs: sanitizers, Valgrind, gdb, lldb and failed assertions."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from inquest.readers.traces.model import Frame, Raised, Trace, Weight, slashed

_SYSTEM_PATH = re.compile(
    r"^/usr/(?!src/app|local/src|src/myapp)|/libsanitizer/|/compiler-rt/|(?:^|/)(?:sysdeps|nptl|csu"
    r"|glibc[^/]*)/"
    r"|^\.{1,2}/(?:stdlib|assert|malloc|libio|string|signal|stdio-common|debug|misc|elf)/|/include/c\+\+/"
    r"|libstdc\+\+|^vg_replace|\.S$|/Xcode|\.sdk/|/MSVC/|/(?:third_party|_deps|vcpkg_installed|\.conan2?)/"
    r"|^(?:raise|abort|assert|malloc|pthread_\w+|libc[-_]\w+|\w?printf\w*|vfprintf-internal)\.[ch]$|^/rustc/"
)
_SYSTEM_FUNCTION = re.compile(r"__|_IO_|_int_|std::|operator (?:new|delete)|testing::")
_PLACE = r"(?P<file>(?:[A-Za-z]:)?[^:]+):(?P<line>\d{1,9})(?::\d+)?"
_NUMBERED = re.compile(r"(?:\* )?(?:frame )?#(?P<number>\d+):? +(?:0x[0-9a-f]+ +)?(?:in |\S+`)?(?P<rest>.*)")
_END = r":(?P<line>\d{1,9})(?::\d+)?(?: \(.*\)| \[\w+\])?$"
# A path may hold spaces, so it is known by a debugger's "at" or by its root, before it is taken as one word.
_PLACED = tuple(
    re.compile(pattern + _END)
    for pattern in (
        r"\)(?: const)? at (?P<file>(?:[A-Za-z]:)?[^:\"]+)",
        r" (?P<file>(?:/|[A-Za-z]:\\)[^:\"]+)",
        r" (?P<file>[^\s:()]+)",
    )
)
_VALGRIND = re.compile(
    r"(?:at|by) 0x[0-9A-F]+: (?P<function>.+?)(?: \((?P<file>[^:()]+):(?P<line>\d{1,9})\))?$"
)
_HEADINGS = tuple(
    re.compile(pattern)
    for pattern in (
        r"(?:ERROR|WARNING): \w+Sanitizer: (?:attempting )?(?P<message>(?P<type>data race"
        r"|detected memory leaks|thread leak|[\w-]+).*)",
        rf"^{_PLACE}: (?P<type>runtime error): (?P<message>.*)",
        r"(?:received|terminated with) signal (?P<type>SIG\w+), (?P<message>.*)",
        r"stop reason = (?:signal )?(?P<type>SIG\w+|EXC_\w+):? ?(?P<message>.*)",
        r"^(?P<message>(?P<type>Invalid (?:read|write|free)|Mismatched free|Conditional jump|Syscall param"
        r"|Use of uninitialised value|Source and destination overlap|Possible data race)\b.*)",
        r"^(?P<message>[\d,]+ .{0,60}blocks are (?P<type>definitely lost).*)",
        r"^Process terminating with default action of (?P<message>signal \d+ \((?P<type>SIG\w+)\))",
    )
)
_ASSERTIONS = (
    re.compile(rf"^(?:[^\s:]+: )?{_PLACE}: (?P<function>.+?): (?P<message>Assertion .* failed)"),
    re.compile(
        r"(?P<message>Assertion failed: .*?),(?: function (?P<function>\w+),)? file (?P<file>[^,]+), line "
        r"(?P<line>\d{1,9})"
    ),
)
_THROWN = re.compile(
    r"terminate called after throwing an instance of '(.+)'|uncaught exception of type ([\w:]+): ?(.*)"
)


def frame(file: str, line: int, function: str = "") -> Frame:
    library = _SYSTEM_PATH.search(slashed(file)) or _SYSTEM_FUNCTION.match(function)
    return Frame(file, line, function, bool(library))


def read(lines: Sequence[str]) -> Iterator[Trace]:
    texts = [re.sub(r"^==\d+== *|^\(gdb\) ", "", line.strip()) for line in lines]
    headings = [(at, found) for at, text in enumerate(texts) if (found := _first(_HEADINGS, text))]
    for (start, heading), end in zip(headings, [*(at for at, _ in headings[1:]), len(texts)]):
        yield _report(heading, texts[start + 1 : end], start)
    if not headings and (stacks := _stacks(texts)):
        yield Trace("c", Raised("backtrace", "", stacks[0].frames))
    for index, text in enumerate(texts):
        if found := _first(_ASSERTIONS, text):
            place = frame(found["file"], int(found["line"]), _name(found["function"] or ""))
            error = Raised("AssertionError", found["message"], (place,))
            yield Trace("c", error, weight=Weight.FATAL, at=index)
        elif found := _THROWN.search(text):
            said = "".join(texts[index + 1 : index + 2]).partition("what():")[2].strip()
            yield Trace("cpp", Raised(found[1] or found[2], found[3] or said), weight=Weight.FATAL, at=index)


def _first(patterns: Sequence[re.Pattern[str]], text: str) -> re.Match[str] | None:
    return next(filter(None, (pattern.search(text) for pattern in patterns)), None)


def _report(heading: re.Match[str], below: Sequence[str], start: int) -> Trace:
    """The error in a report.

    Its first stack is the fault, and later ones say where memory was freed or allocated.
    """
    stacks = _stacks(below)
    frames = stacks[0].frames if stacks else ()
    if not frames and "file" in heading.groupdict():
        frames = (frame(heading["file"], int(heading["line"])),)
    elif not frames:  # gdb, before anyone asks for a backtrace
        places = filter(None, (_first(_PLACED, text) for text in below[:3]))
        frames = tuple(frame(found["file"], int(found["line"])) for found in places)
    kind = "memory leak" if heading["type"] == "detected memory leaks" else heading["type"]
    message = re.split(r" at pc 0x| \(pc 0x| \(pid=", heading["message"])[0]
    related = tuple(stack for stack in stacks[1:4] if stack.message)
    return Trace("c", Raised(kind, message, frames), related, Weight.FATAL, start)


def _stacks(texts: Sequence[str]) -> list[Raised]:
    stacks: list[tuple[str, list[Frame]]] = []
    title = ""
    for text in _unwrapped(texts):
        numbered, valgrind = _NUMBERED.match(text), _VALGRIND.match(text)
        if not (numbered or valgrind):
            title = text.rstrip(":") if re.search(r"freed|free'd|alloc|Previous|acquired", text) else ""
            continue
        if not stacks or (numbered["number"] == "0" if numbered else text.startswith("at ")):
            stacks.append((title, []))
        if numbered and (found := _first(_PLACED, numbered["rest"])):
            function = _name(numbered["rest"][: found.start()])
            stacks[-1][1].append(frame(found["file"], int(found["line"]), function))
        elif valgrind and valgrind["file"]:
            stacks[-1][1].append(frame(valgrind["file"], int(valgrind["line"]), _name(valgrind["function"])))
    found_stacks = [Raised("related", title, tuple(frames)) for title, frames in stacks if frames]
    # A debugger shows frame 0 alone when it stops, and again at the head of the backtrace.
    repeated = len(found_stacks) > 1 and found_stacks[0].frames == found_stacks[1].frames[:1]
    return found_stacks[1:] if repeated and not found_stacks[1].message else found_stacks


def _unwrapped(texts: Sequence[str]) -> list[str]:
    """The lines with gdb's wrapping undone. It breaks a long frame before an argument, or before its `at`."""
    joined: list[str] = []
    for text in texts:
        if joined and joined[-1][:1] == "#" and len(joined[-1]) < 2000 and re.match(r"at |\w+=", text):
            joined[-1] += f" {text}"
        else:
            joined.append(text)
    return joined


def _name(signature: str) -> str:
    """A function's name without its arguments, template arguments and return type."""
    name = signature.replace("(anonymous namespace)::", "")
    for _ in range(6):
        name = re.sub(r"<[^<>]*>", "", name)
    name = name.partition("(")[0].strip()
    return name if name.startswith("operator") else name.rpartition(" ")[2]
