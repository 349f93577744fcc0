"""JavaScript's stacks: V8 (Node, Deno, Chrome), Bun, Firefox and Safari, bare or from a test runner."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from inquest.readers.traces.model import Frame, Raised, Trace, Weight, path_of, slashed

_SOURCE = re.compile(
    r"\.(?:[cm]?[jt]sx?|vue|svelte|astro|html?|coffee|bundle)$|^https?://|^node:|^ext:|^\[|^REPL"
)
_LIBRARY = re.compile(
    r"(?:^|/)node_modules[/_]|^(?:node|bun|ext|deno|native):|^internal/|^<|-extension://"
    r"|/\.(?:yarn|pnpm|vite)/|^(?:events|module|net|fs|timers|vm|_\w+_\w+)\.js$|^/var/runtime/"
    r"|webpack/(?:bootstrap|runtime)|//(?:cdn[\w.]*|unpkg\.com|esm\.sh|deno\.land|jsr\.io|code\.jquery\.com"
    r"|[\w.]+\.googleapis\.com)/|(?:^|/)(?:react(?:-dom[\w-]*)?|scheduler|jquery[\d.-]*|vue|zone|polyfills"
    r"|(?:chunk-)?vendors?|framework|runtime-(?:core|dom)|angular|lodash)(?:[.~-][\w.-]{0,60})?\.m?js$"
    r"|^(?:core\.mjs|chunk-[A-Z0-9]{8}\.js)$"
)
_POSITION = re.compile(r"(?P<file>.+?):(?P<line>\d{1,9})(?::\d{1,9})?$")
_GECKO = re.compile(r"(?P<function>[^@\s:]*(?: code| \w+\*[^@\s]*)?) ?@ ?(?P<place>\S+)$")
_BARE = re.compile(r"(?P<function>[\w.<>$]+(?: \[as \w+\])?) (?:\((?P<place>.+)\)|(?P<url>https?://\S+))$")
_NAME = r"(?:[A-Z][\w$.]{0,80})?(?:Error|Exception|Rejection)"
_HEADING = re.compile(rf"(?<![\w$./-])(?P<type>{_NAME})(?: \[(?P<code>\w+)\])?(?:: ?(?P<message>.*)|$| \{{$)")
_CUSTOM = re.compile(
    r"(?:(?:error: )?Uncaught (?:\(in promise\) )?)?(?P<type>[A-Z][a-z]+[A-Z]\w*|error)(?: \[\w+\])?: "
    r"(?P<message>.*)"
)
_TEST = re.compile(r"● (?!Console)|FAIL |\d+\) |not ok \d|✖ |× ")
_LOGGED = re.compile(r"console\.\w+$|std(?:out|err) \| |Trace(?::|$)|Warning: ")
_CAUSE = re.compile(r"\[cause\]:|(?i:caused by:?)|\[errors\]:|(?:cause|original|parent|originalError): ")
_EXCERPT = re.compile(r"(?:> ?)?\d* *\||\^+$")
_V8 = re.compile(r"\s+at ")
_PLACELESS = re.compile(r"at |\.\.\. |---|\S*\[native code\]$")
_LOOK_BACK = 200


def read(lines: Sequence[str]) -> Iterator[Trace]:
    traces: list[Trace] = []
    end = 0
    for start, stop, frames in _stacks(lines):
        before = [line.strip() for line in lines[max(end, start - _LOOK_BACK) : start]]
        raised = _raised(before, frames)
        if traces and _continues(before, lines[end - 1]):
            traces[-1] = traces[-1].caused_by(raised)
        else:
            traces.append(Trace("javascript", raised, weight=_weight(before), at=start))
        end = stop
    yield from traces or _stackless(lines)


def _stacks(lines: Sequence[str]) -> Iterator[tuple[int, int, list[Frame]]]:
    frames: list[Frame] = []
    start = 0
    # Where there are V8's indented frames, other lines that end like a place are part of a message.
    indented = any(_V8.match(line) and _frame_in(line.strip()) for line in lines)
    for index, line in enumerate([*lines, ""]):
        text = line.strip()
        if (not indented or _V8.match(line) or text[:1] == "❯") and (found := _frame_in(text)):
            start = start if frames else index
            frames.append(found)
        elif frames and not (_PLACELESS.match(text) or _EXCERPT.match(text)):
            yield start, index, frames
            frames = []


def _frame_in(text: str) -> Frame | None:
    if ":" not in text:
        return None
    if text.startswith("at "):
        return _v8_frame(text[3:].rstrip(" {,"))
    if text.startswith("❯ "):
        function, _, place = text[2:].rpartition(" ")
        return _frame(place, function)
    if found := _GECKO.match(re.sub(r" line (\d+) > \w+.*", r":\1", text)):
        return _frame(found["place"], found["function"])
    if found := _BARE.match(text):
        return _frame(found["place"] or found["url"], found["function"])
    return None


def _v8_frame(text: str) -> Frame | None:
    function, opened, place = text.partition(" (")
    if not (opened and place.endswith(")")):
        return _frame(text.removeprefix("async "), "")
    if place.startswith("eval at "):  # `eval at f (file:1:2), <anonymous>:3:4`: where eval was called
        return _frame(place.rpartition(" (")[2].partition(")")[0], function)
    return _frame(place[:-1], function)


def _frame(place: str, function: str) -> Frame | None:
    found = _POSITION.match(place)
    file = path_of(found["file"]).partition("?")[0] if found else ""
    if not (found and (_SOURCE.search(file) or re.search(r"/[\w-]+:\d+:\d+$", place))):
        return None
    library = bool(_LIBRARY.search(slashed(file)))
    return Frame(file, int(found["line"]), function.removeprefix("async "), library)


def _raised(before: Sequence[str], frames: list[Frame]) -> Raised:
    test = max((at for at, text in enumerate(before) if _TEST.match(text)), default=-1)
    said = [text for text in before[test + 1 :] if text and not _EXCERPT.match(text)]
    kind, message = _heading(said, in_test=test >= 0)
    # Node prints an uncaught error below a caret, so a later heading is part of its message.
    caret = max((at for at, text in enumerate(before) if re.fullmatch(r"\^+", text)), default=None)
    below = "".join(before[caret + 2 : caret + 3]) if caret is not None and test < 0 else ""
    if found := _HEADING.match(below) or _CUSTOM.match(below):
        kind, message = found["type"], found["message"] or ""
    # A syntax error's place is not on the stack: Node prints it above, and Babel in the message.
    if kind == "SyntaxError" and (place := _thrown_at(before) or _place_in(message)):
        frames = [place, *frames]
    return Raised(kind, message, tuple(frames))


def _heading(said: Sequence[str], in_test: bool) -> tuple[str, str]:
    fields = {found[1]: found[2] for text in said if (found := re.match(r"(name|error): '?(.*?)'?$", text))}
    if "stack: |-" in said and "error" in fields:  # TAP
        message = fields["error"]
        if message == "|-":
            message = next(iter(said[said.index("error: |-") + 1 :]), "") if "error: |-" in said else ""
        return fields.get("name", "Error"), message
    if in_test and said and said[0].startswith(("expect(", "assert")):
        return "AssertionError", " ".join(said[:3])
    for text in said if in_test else reversed(said):
        if found := _HEADING.search(text):
            return found["type"], found["message"] or ""
    if custom := next(filter(None, map(_CUSTOM.match, reversed(said[-5:]))), None):
        return custom["type"], custom["message"]
    return "Error", said[0 if in_test else -1] if said else ""


def _thrown_at(before: Sequence[str]) -> Frame | None:
    """Node's `file:line`, above the source line and its caret."""
    places = (_frame(text, "") for text in reversed(before[-12:]) if re.search(r"\.\w+:\d+$", text))
    return next(filter(None, places), None)


def _place_in(message: str) -> Frame | None:
    found = re.match(r"(\S+\.\w+): .*\((\d{1,9}):\d+\)$", message)
    return _frame(f"{found[1]}:{found[2]}", "") if found else None


def _continues(before: Sequence[str], last_frame: str) -> bool:
    """Whether a stack belongs to the error before it, as its cause or as one of its properties."""
    if any(_TEST.match(text) for text in before):
        return False
    inside = last_frame.endswith(("{", ",")) and "}" not in before
    return inside or any(_CAUSE.match(text) for text in before[:30])


def _weight(before: Sequence[str]) -> Weight:
    """A stack's weight, from the nearest title above it.

    A failed file's report also holds what its tests logged.
    """
    for text in reversed(before):
        if _LOGGED.match(text):
            thrown = any(_HEADING.search(line) for line in before[-5:])
            return Weight.RAISED if thrown else Weight.WARNING
        if _TEST.match(text):
            return Weight.FATAL
    return Weight.RAISED


def _stackless(lines: Sequence[str]) -> Iterator[Trace]:
    """A console's one-line error, with its place at either end, or a thrown value that is no Error."""
    for index, line in enumerate(lines):
        if "--trace-uncaught" in line and (thrown := _thrown_at(lines[max(index - 12, 0) : index])):
            yield Trace("javascript", Raised("Error", lines[index - 1].strip(), (thrown,)), at=index)
        elif found := _HEADING.search(line):
            words = line.split()
            ends = (_frame(word.strip("()"), "") for word in (words[0], words[-1]))
            if place := next(filter(None, ends), None) or _thrown_at(lines[max(index - 6, 0) : index]):
                yield Trace("javascript", Raised(found["type"], found["message"] or "", (place,)), at=index)
