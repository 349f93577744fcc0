"""Every file and line that a text names, for formats with no reader: linters, logs and other languages."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from inquest.readers.traces import python
from inquest.readers.traces.model import Frame, Raised, Trace, Weight, language_of, path_of

_FILE = (
    r"(?<![\w@~./\\+-])(?P<file>(?:[A-Za-z]:(?=\\))?[\w@~./\\+\[\]-]{0,300}?"
    r"(?:[\w\]]\.[A-Za-z]\w{0,9}|Makefile|Dockerfile|Gemfile|Rakefile|Jenkinsfile))(?![\w/\\-]|\.\w)"
)
_LINE = r"(?P<line>\d{1,9})(?!\d)"
_PLACES = tuple(
    re.compile(pattern)
    for pattern in (
        # a.lua:3   a.fs(3,1)   a.R#3   a.py#L3   a.dart 3:5
        rf"{_FILE}(?::\[?|\(|#L?| (?=\d+:\d)){_LINE}(?:[:,]\d+)*[)\]]?",
        # a.pl line 3   a.sh: line 3   a.py in total at line 3   file=a.py,line=3   {file,"a.erl"},{line,3}
        rf"{_FILE}\W{{1,4}}(?:in \S+ )?(?:at |on |near )?(?i:line_?(?:no|number)?)\W{{1,3}}{_LINE}",
        rf"\b[Ll]ine {_LINE}(?:,? col\w* \d+)?,? (?:of|in) (?:file )?[\"'`]?{_FILE}",
    )
)
# ESLint, stylelint and yamllint name the file once, above a row for each finding.
_HEADING = re.compile(rf"{_FILE}:?$")
_ROW = re.compile(rf"(?:Line )?{_LINE}:\d+:?\s+(?P<said>\S.*)")
_CODE = re.compile(r"(?:(?:error|warning)\W{1,2})?(?P<code>[A-Z]{1,5}\d{2,5})\]?:? (?:\[\*\] )?(?P<said>.*)")
_LEVEL = re.compile(r"(?i)(?:error|warning|✖|⚠):?\s+")
_ROUTINE = re.compile(r"\b(?:INFO|DEBUG|TRACE|PASS(?:ED)?)\b|level\W{1,3}(?:info|debug)|\b(?:note|help):")
_MINOR = re.compile(r"(?i)\bwarn(?:ing)?\b|⚠")
_ALARM = re.compile(r"(?i)(?:error|exception|fatal|fail|panic|\*\*\*? |\^-).*(?<!:)$")
_FRAME = re.compile(r"-->|[┌╭]|#\d|\[\d+\]|\d+[:.] |(?:at|on|in|In|from|File|@|called)\b|@ |\(\w+ [\d.]+\)")
_LIBRARY = re.compile(
    r"(?:^|/)(?:node_modules|vendor|deps|\.pub-cache)/|^/usr/(?:local/)?(?:lib|share|include)/"
)
_LOOK_BACK = 12
_MOST = 2000


def read(lines: Sequence[str]) -> Iterator[Trace]:
    """A trace of one frame for each place, with the words beside it as the error."""
    texts = [line.strip() for line in lines]
    heading, count = "", 0
    for index, text in enumerate(texts):
        if count > _MOST or _ROUTINE.search(text):
            continue
        if named := _HEADING.match(text):
            heading = named["file"]
        elif heading and (row := _ROW.match(text)):
            count += 1
            yield _trace(heading, row["line"], row["said"], index)
        for found in sorted(
            (one for pattern in _PLACES for one in pattern.finditer(text)), key=re.Match.start
        ):
            count += 1
            said = _said(found, texts[max(index - _LOOK_BACK, 0) : index], texts[index + 1 : index + 4])
            yield _trace(found["file"], found["line"], said, index)


def _said(place: re.Match[str], above: Sequence[str], below: Sequence[str]) -> str:
    """What the text says about a place: the rest of its line, or for a bare frame, the nearest error."""
    text = place.string
    before, after = text[: place.start()].strip(), text[place.end() :].strip(" :-")
    is_frame = _FRAME.match(text) or not re.search(r"\w \w", f"{before}|{after}")
    if not is_frame:
        return text if before else after
    if before == "-->" and above:
        return above[-1]
    near = [line for line in (*reversed(above), *below) if line and not _FRAME.match(line)]
    return next(filter(_ALARM.search, near), near[0] if near else text)


def _trace(file: str, line: str, said: str, index: int) -> Trace:
    file = path_of(file)
    frame = Frame(file, int(line), library=python.frame(file, None).library or bool(_LIBRARY.search(file)))
    is_minor = bool(_MINOR.search(said[:40]))
    if coded := _CODE.match(said):
        error = Raised(coded["code"], coded["said"], (frame,))
    else:
        level = _LEVEL.match(said)
        error = Raised("warning" if is_minor else "error", said[level.end() if level else 0 :], (frame,))
    return Trace(
        language_of(file) or "unknown", error, weight=Weight.WARNING if is_minor else Weight.RAISED, at=index
    )
