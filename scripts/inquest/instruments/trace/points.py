"""Reading `--at FILE:LINE`."""

from __future__ import annotations

import re
from pathlib import Path

from inquest.instruments.trace.model import Point
from inquest.system.errors import BadInput, Refused
from inquest.system.files import read_text
from inquest.system.folders import relative, typed_path
from inquest.system.text import counted

PYTHON = (".py", ".pyw")
NODE = (".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx", ".vue", ".svelte")
OTHER_LANGUAGES = "Use that language's debugger or a temporary print, and `inquest diagnose` for its errors."


def point_of(place: str, cwd: Path, root: Path, any_file: bool = False) -> Point:
    """`any_file` is for a page, whose scripts may come from a template of any kind."""
    found = re.fullmatch(r"(.+?):(\d{1,9})(?::\d+)?", place)
    if not found:
        raise BadInput("usage", f"--at {place!r} is not FILE:LINE.", "Write it as `--at src/app.py:42`.")
    given, line = typed_path(found[1]), int(found[2])
    path = next((path.resolve() for path in (cwd / given, root / given) if path.is_file()), None)
    if path is None:
        raise BadInput("no_file", f"There is no file {given}.", "Give its path from here or from the root.")
    text = read_text(path)
    length = len(text.removesuffix("\n").split("\n"))
    if not 1 <= line <= length:
        message = f"{given} has {counted(length, 'line')}, so there is no line {line}."
        raise BadInput("no_line", message, "Pick a line that holds a statement.")
    is_known = any_file or path.suffix.lower() in (*PYTHON, *NODE, ".html")
    if not is_known and not re.match(r"#!.*(?:python|node)", text):
        message = (
            f"{given} can't be traced: `trace` works on Python, and on JavaScript or TypeScript under Node."
        )
        raise Refused("unsupported_language", message, OTHER_LANGUAGES)
    return Point(path, line, f"{relative(path, root)}:{line}")
