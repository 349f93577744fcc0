"""Recovering the lines that a program printed from a paste, a CI log or a logger's output."""

from __future__ import annotations

import re
from collections import Counter

from inquest.readers.traces.embedded import rejoined, unfolded
from inquest.system.text import plain

LINE_LIMIT = 1000
_LAYERS = 3

# Colour codes whose escape character was spelled out, or lost, on the way to the clipboard.
_SPELLED_COLOUR = r"(?:\\u001[bB]|\\x1[bB]|\\033|#033|\\e|\^\[|␛|←|\ufffd|ESC)?\[\d{1,3}(?:;\d{1,3}){0,9}m"
_ENTITIES = (("&quot;", '"'), ("&#39;", "'"), ("&lt;", "<"), ("&gt;", ">"), ("&nbsp;", " "))
_LOOK_ALIKES = (("\xa0", " "), ("\ufeff", ""), ("\u200b", ""), ("“", '"'), ("”", '"'))

_TIME = r"\d\d:\d\d:\d\d(?:[.,:]\d{1,9})?(?: ?[AP]M)?(?:Z| ?[+-]\d\d:?\d\d| UTC)?"
_STAMP = rf"(?:\d{{4}}[-/]\d\d[-/]\d\d[T _])?{_TIME}"
_LEVEL = r"(?:ERROR|WARN(?:ING)?|INFO|DEBUG|FATAL|CRITICAL|SEVERE|error|warn|info)"
_KNOWN = (
    rf"[^\t]{{1,100}}\t[^\t]{{1,100}}\t{_STAMP}",  # gh run view --log
    rf"(?:[A-Z][a-z]{{2}} [ \d]?\d {_TIME}|{_STAMP}|\[ *\d+\.\d+\]) [\w.-]+ [\w./@()-]+\[\d+\]:",  # journald
    rf"[A-Z][a-z]{{2}} [ \d]?\d {_TIME} [\w.-]+ [\w./@-]+:",  # syslog
    rf"(?:\d{{4}}-)?\d\d-\d\d {_TIME} +\d+[ -]+\d+ (?:[VDIWEF] [^:]{{1,40}}:|\S+ +\S+ +[VDIWEF] )",  # logcat
    r"[VDIWEF]/[\w. -]{1,40}(?:\( *\d+\))?:",
    # Actions, CRI, Heroku, GitLab, pm2
    rf"{_STAMP}(?: std(?:out|err) [FP]| (?:app|heroku)\[[\w.]+\]:| \d\d[OE]\+?|:)?",
    rf"\[(?:{_STAMP}|\d\d-\w{{3}}-\d{{4}} {_TIME}(?: [\w/]+)?|\w{{3}} \w{{3}} [ \d]\d {_TIME} \d{{4}})\]",
    rf"\[{_STAMP}: {_LEVEL}/[\w:-]+\]",  # Celery
    r"(?:\d+\|)?[A-Za-z][\w.-]{1,60} {0,30} \|(?= |$)",  # Compose, foreman, pm2
    r"#\d{1,3} \d+\.\d+(?= |$)",  # BuildKit
    r"\[(?:pod/[\w./-]+|\d{1,2}|\w*:\w+|(?:pid|client|remote) [\w.: ]+)\]",  # kubectl, concurrently, Apache
    rf"\[{_LEVEL} ?\]",  # Maven, sbt
    r"\[(?!object\])[\w.@/-]{1,60}\](?= |$)",  # a request's id, a service's name
    rf"[DIWEF], \[{_STAMP} #\d+\] +{_LEVEL} -- \w*:",  # Ruby's logger
    r"@?[\w/-]{1,60}:(?:build|dev|test|start|lint|typecheck):",  # Turborepo
    r"##\[\w+\]|remote:|npm (?:ERR!|error)|>{1,4}(?= |$)|[│┃](?= )",
)
_PREFIX = re.compile(rf"(?:(?:{'|'.join(_KNOWN)})[ \t]?){{1,6}}")

# How a frame's line begins. What stands before it on several lines is a prefix that no list knows.
_FRAME = re.compile(
    r"""(?:  File "|(?<!   )Traceback \(most"""  # IPython puts the error's name and padding before this.
    r"""|(?:\t| {2,4})at \S|goroutine \d+ \[|\t\S{1,200}\.go:\d|\tfrom \S"""
    r"""| {4}#\d+ 0x|#\d+ (?:/|\{main)|(?<= )at [\w.$<>]{1,200} ?\(|E {3}\w)"""
)


def clean(text: str) -> list[str]:
    """The text's lines with no colours, log prefixes, quoting or JSON wrapping, and cut to LINE_LIMIT."""
    lines = _split(text)
    # A container's JSON log may hold the program's JSON log, which holds the trace.
    for _ in range(_LAYERS):
        opened = [part for line in rejoined(lines) for part in _opened(line)]
        if opened == lines:
            break
        lines = opened
    return without_learned_prefix([_tidy(line) for line in lines])


def _split(text: str) -> list[str]:
    text = re.sub(_SPELLED_COLOUR, "", plain(text.replace("\r\r\n", "\n")))
    for written, meant in (*_ENTITIES, *_LOOK_ALIKES):
        text = text.replace(written, meant)
    return [without_prefixes(line) for line in text.split("\n")]


def _opened(line: str) -> list[str]:
    inner = unfolded(line)
    return [line] if inner is None else _split(inner)


def _tidy(line: str) -> str:
    """The line, cut to size. Long runs of spaces are shortened, since they slow the readers' patterns."""
    line = line[:LINE_LIMIT].rstrip()
    return re.sub(r"\s{41,}", " " * 40, line) if len(line) > 120 else line


def without_prefixes(line: str) -> str:
    found = _PREFIX.match(line)
    return line[found.end() :] if found else line


def without_learned_prefix(lines: list[str]) -> list[str]:
    starts = (line[: found.start()] for line in lines if (found := _FRAME.search(line, 0, 400)))
    shapes = Counter(_shape(start.rstrip()) for start in starts if _could_be_prefix(start))
    for shape, _ in shapes.most_common(3):
        prefix = re.compile(rf"{shape} ?")
        if sum(1 for line in lines if prefix.match(line)) >= 3:
            lines = [line[found.end() :] if (found := prefix.match(line)) else line for line in lines]
    return lines


def _could_be_prefix(start: str) -> bool:
    """Whether a logger may have added this text. pytest's `E` and an error's own heading don't count."""
    return len(start.strip(" |+")) > 2 and not re.search(r"\w(?:Error|Exception): ", start)


def _shape(prefix: str) -> str:
    """A pattern for the prefix in which numbers, ids and padding may vary from line to line."""
    parts = re.findall(r"[0-9a-f]*\d[0-9a-f]*|[^\W\d]+| +|.", prefix)
    return "".join(
        "[0-9a-f]+(?![0-9a-f])" if re.search("[0-9]", part) else " +" if part[0] == " " else re.escape(part)
        for part in parts
    )
