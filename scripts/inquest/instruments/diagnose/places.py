"""A trace's places in the project: their files, their source lines, and who last changed them.

The trace's paths may come from another machine.
"""

from __future__ import annotations

import os
import posixpath
import re
import shutil
import time
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from inquest.instruments.diagnose.model import LastChange, NumberedLine, Place
from inquest.readers.traces import Frame
from inquest.readers.traces.model import slashed
from inquest.system import git
from inquest.system.errors import BadInput
from inquest.system.files import read_text
from inquest.system.redaction import Masker, mask
from inquest.system.text import clip, encodable, one_line, plain

_NOT_THE_USERS = frozenset({"node_modules", "site-packages", "dist-packages", "vendor", "__pycache__"})
_INSTALLED = re.compile(r".*/(?:site|dist)-packages/")
_CELL = re.compile(r"(?:Cell|Input) In ?\[|<ipython-input-")
_NOTEBOOK = re.compile(r"(?<![\w./-])[\w./-]{1,300}\.ipynb")
_WALK_LIMIT = 50_000
_CONTEXT = 3
_KEY_LINES = 100


class FrameMatcher:
    """Says of each frame which file it is, and whether it is the user's own."""

    def __init__(self, root: Path, frames: Sequence[Frame]) -> None:
        distinct = {_path(frame): frame for frame in frames if frame.file}
        names = {posixpath.basename(path).lower() for path in distinct}
        by_name: dict[str, list[str]] = {}
        for file in _files(root) if names else ():
            if (name := posixpath.basename(file).lower()) in names:
                by_name.setdefault(name, []).append(file)
        self._files = {
            path: match
            for path, frame in distinct.items()
            if (match := _match(frame, by_name.get(posixpath.basename(path).lower(), []), root))
        }
        self._homes = {_home(distinct[path], file) for path, file in self._files.items()}

    def place(self, frame: Frame) -> Place:
        path = _path(frame)
        function = encodable(mask(frame.function))
        if file := self._files.get(path):
            return Place(file, frame.line, function, in_project=True, found=True)
        # With none of the trace's files here, the reader's guess is all there is to go by.
        nearby = not self._homes or any(path.startswith(home) for home in self._homes)
        return Place(encodable(mask(frame.file)), frame.line, function, nearby and not frame.library)


def _path(frame: Frame) -> str:
    path = re.sub(r"^\w+://[^/]*(?:/@fs)?", "", slashed(frame.file))
    return posixpath.normpath(posixpath.join(frame.package, path))


def _files(root: Path) -> Iterator[str]:
    listed = git.ask(root, "ls-files", "-coz", "--exclude-standard") if shutil.which("git") else None
    for file in islice(_walk(root), _WALK_LIMIT) if listed is None else listed.split("\0"):
        if _NOT_THE_USERS.isdisjoint(file.split("/")):
            yield file


def _walk(root: Path) -> Iterator[str]:
    for folder, names, leaves in os.walk(root):
        names[:] = [name for name in names if name not in _NOT_THE_USERS and not name.startswith(".")]
        start = Path(folder).relative_to(root)
        yield from ((start / leaf).as_posix() for leaf in leaves)


def _shared(path: str, file: str) -> int:
    """How many trailing parts two paths have in common. Windows and macOS don't mind the letter case."""
    ours, theirs = path.lower().split("/")[::-1], file.lower().split("/")[::-1]
    return next((at for at, (a, b) in enumerate(zip(ours, theirs)) if a != b), min(len(ours), len(theirs)))


def _match(frame: Frame, candidates: Sequence[str], root: Path) -> str | None:
    path = _path(frame)
    if not candidates:
        return None
    if (exact := path.removeprefix(f"{root.as_posix()}/")) in candidates:
        return exact
    least = 1
    if frame.library:
        # The project's own package, installed: its whole import path has to match.
        installed = _INSTALLED.sub("", path)
        least = installed.count("/") + 1
        if least == 1 or (installed == path and not frame.package):
            return None
    elif os.path.isabs(path) and os.path.isfile(path) and Path(path).is_relative_to(root):
        return None  # An ignored file, such as a build's output, and not the source of the same name.

    def fit(file: str) -> tuple[int, bool, bool]:
        shared = _shared(path, file)
        return shared, shared == file.count("/") + 1, _has_line(root / file, frame.line)

    best, *rest = sorted(((fit(file), file) for file in candidates), reverse=True)
    (shared, whole, long_enough), file = best
    if shared < least or (rest and rest[0][0] == best[0]):
        return None
    if frame.package and file.endswith(".java") and "/" in file and shared <= frame.package.count("/") + 1:
        return None  # Java keeps a class in its package's folder.
    return file if shared > 1 or whole or long_enough else None


def _has_line(path: Path, line: int | None) -> bool:
    try:
        with path.open("rb") as file:
            return next(islice(file, max((line or 1) - 1, 0), None), None) is not None
    except OSError:
        return False


def _home(frame: Frame, file: str) -> str:
    """The folder that stands for the project in the trace; on the JVM, the organisation's package."""
    if frame.package:
        return "/".join(frame.package.split("/")[:2]) + "/"
    path = _path(frame)
    outside = path.split("/")[: -_shared(path, file)]
    return path if frame.library else "".join(f"{part}/" for part in outside)


def in_notebook(place: Place, text: str, root: Path) -> Place:
    """A cell's place in the project's notebook, if the text names just one. Any other place is unchanged."""
    if not _CELL.match(place.file):
        return place
    named = [Frame(file, None) for file in {*_NOTEBOOK.findall(text)}]
    matcher = FrameMatcher(root, named)
    files = {found.file for found in map(matcher.place, named) if found.found}
    cell = f"{place.file}, line {place.line}"
    return Place(files.pop(), None, cell, in_project=True, found=True) if len(files) == 1 else place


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
