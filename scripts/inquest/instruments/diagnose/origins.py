"""What the project knows about a line: its text, and who last changed it."""

from __future__ import annotations

import shutil
import time
from pathlib import Path

from inquest.instruments.diagnose.model import LastChange, NumberedLine, Place
from inquest.system import git
from inquest.system.errors import BadInput
from inquest.system.files import read_text
from inquest.system.redaction import Masker, mask
from inquest.system.text import clip, one_line, plain

_CONTEXT = 3
_KEY_LINES = 100


def source_around(root: Path, place: Place) -> tuple[NumberedLine, ...]:
    path = root / place.file
    # A link may lead out of the project, and a pasted trace is no reason to read what is there.
    if not (place.found and place.line and path.resolve().is_relative_to(root.resolve())):
        return ()
    try:
        lines = read_text(path).removesuffix("\n").split("\n")
    except BadInput:
        return ()
    if place.line > len(lines):
        return ()
    numbers = range(max(place.line - _CONTEXT, 1), min(place.line + _CONTEXT, len(lines)) + 1)
    masker = Masker()  # From some way above, since a private key spans lines.
    above = range(max(numbers[0] - _KEY_LINES, 1), numbers[-1] + 1)
    shown = {number: masker(plain(lines[number - 1][:2000]) + "\n").rstrip("\n") for number in above}
    return tuple(NumberedLine(number, clip(shown[number], 160)) for number in numbers)


def last_change(root: Path, place: Place) -> LastChange | None:
    if not (place.found and place.line and shutil.which("git")):
        return None
    blamed = git.ask(root, "blame", "--porcelain", f"-L{place.line},{place.line}", "--", place.file)
    if not blamed:
        return None
    commit = blamed.partition(" ")[0]
    if not commit.strip("0"):
        return LastChange("", "", "", "not committed yet")
    fields = dict(line.partition(" ")[::2] for line in blamed.split("\n"))
    date = time.strftime("%Y-%m-%d", time.gmtime(int(fields.get("author-time", 0))))
    return LastChange(
        commit, one_line(fields.get("author", "")), date, one_line(mask(fields.get("summary", "")), 100)
    )
