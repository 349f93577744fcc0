"""Reproductions that search the source's text and never run it. A comment can change their result."""

from __future__ import annotations

import difflib
import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from inquest.proof.edits import Edit

_READS_A_FILE = re.compile(
    r"(?i)\b(e?grep|rg|awk|sed|cat|open|include_str|file_get_contents)\b|read_?(text|file|lines|to_string)|\.read\b"
)
_READS_LOADED_CODE = re.compile(
    r"getsource|\.__file__|source_location|require\.resolve"
    r"|\.toString\(\).{0,12}(includes|[mM]atch|[cC]ontain|indexOf|, /)"
    r"|(src|source|code|body) = .*\.toString\(\)"
    r"|\bString\([\w.]+\)(, /|\)?\.(includes|match|toMatch|toContain))"
)
_SEARCHES_A_FOLDER = re.compile(r"\bgrep +(-\S+ +)*-\w*[rR]|\b(git grep|rg) ")
_HASH_COMMENTS = (".py", ".pyx", ".rb", ".sh", ".bash", ".zsh", ".pl", ".pm", ".ex", ".exs", ".r", ".jl")
_DASH_COMMENTS = (".lua", ".hs")
# What stands before and after lines that are not to run. None of them may hold the second.
_BLOCK_COMMENTS = {
    (".py",): ("r'''", "'''"),
    (".rb",): ("=begin", "=end"),
    (".js", ".mjs", ".cjs", ".jsx", ".ts", ".tsx", ".go", ".java", ".c", ".cc", ".cpp", ".cs"): ("/*", "*/"),
}


def may_read_source(fix: Sequence[Edit], texts: Sequence[str]) -> bool:
    """Whether the reproduction's text gives any sign of it. Only then are runs spent on finding out."""
    text = "\n".join(texts)
    paths = [PurePosixPath(edit.path) for edit in fix]
    names_a_file = any(path.name in text or f"*.{path.suffix[1:]}" in text for path in paths)
    return bool(fix) and bool(
        _READS_LOADED_CODE.search(text)
        or _SEARCHES_A_FOLDER.search(text)
        or (names_a_file and _READS_A_FILE.search(text))
    )


def with_other_side_as_comments(path: str, code: str, other: str) -> bytes:
    """`code`, which still does what it did, with the lines that only `other` has put in as comments.

    All of `other` follows in a block comment, for a search that spans lines or starts at the margin.
    """
    mark = "#" if path.lower().endswith(_HASH_COMMENTS) else "--" if path.endswith(_DASH_COMMENTS) else "//"
    own, others = code.split("\n"), other.split("\n")
    lines = []
    for tag, start, end, other_start, other_end in difflib.SequenceMatcher(None, own, others).get_opcodes():
        if tag != "equal":
            lines += [re.sub(r"^\s*", rf"\g<0>{mark} ", line) for line in others[other_start:other_end]]
        lines += own[start:end]
    for endings, (opening, closing) in _BLOCK_COMMENTS.items():
        if path.endswith(endings):
            lines += [opening, other.replace(closing, " ".join(closing)), closing, ""]
    return "\n".join(lines).encode()
