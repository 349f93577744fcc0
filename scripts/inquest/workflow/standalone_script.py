"""A command and its files as one shell script, which someone else can paste into their own checkout."""

from __future__ import annotations

import re
import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path, PurePosixPath

from inquest.execution.workspace import RunSpec
from inquest.proof import own_files
from inquest.system.files import decode
from inquest.system.folders import relative
from inquest.system.places import in_store

_MOST_BYTES = 32 * 1024


def standalone_script(spec: RunSpec, files: Sequence[str], root: Path) -> str:
    """A script to run from the project's root. Files from outside its tree go to a temporary folder."""
    outside = [path for path in files if Path(path).is_absolute() or in_store(path)]
    folders = {(root / path).parent for path in outside}
    variables = {
        text: "dir" for folder in folders for text in (str(folder), relative(folder, spec.command.cwd))
    }
    variables[str(root)] = "root"
    lines = ["dir=$(mktemp -d)"] if outside else []
    for path in files:
        if path not in outside and "/" in path:
            lines.append(f"mkdir -p {shlex.quote(str(PurePosixPath(path).parent))}")
        target = f'"$dir"/{shlex.quote(Path(path).name)}' if path in outside else shlex.quote(path)
        lines += _file_lines(target, root / path)
    if spec.command.cwd != root:
        lines.append(f"cd {shlex.quote(relative(spec.command.cwd, root))}")
    if spec.build:
        lines.append(f"({spec.build.text})")
    if spec.serve:
        server = " ".join(spec.serve.text.split())
        lines.append(f"# First start the server, and put its port in place of {{port}}: {server}")
    lines.append(" ".join(_quoted(word, variables) for word in spec.command.argv))
    return "\n".join(["root=$PWD", *lines] if '"$root"' in lines[-1] else lines)


def _file_lines(target: str, source: Path) -> list[str]:
    content = own_files.content(source)
    if content is None or len(content) > _MOST_BYTES or b"\0" in content:
        return [f"# {source.name!r} is left out: it is missing, too large, or not text."]
    text, end = decode(content).rstrip("\n"), "EOF"
    while end in text.split("\n"):
        end += "_"
    executable = [f"chmod +x {target}"] if source.stat().st_mode & 0o100 else []
    return [f"cat > {target} <<'{end}'", text, end, *executable]


def _quoted(word: str, variables: Mapping[str, str]) -> str:
    """The word, quoted for a shell, with each of these folders replaced by its variable."""
    folders = "|".join(map(re.escape, sorted(variables, key=len, reverse=True)))
    pieces = re.split(rf"({folders})(?![\w.-])", word)
    quoted = (
        f'"${variables[piece]}"' if at % 2 else piece and shlex.quote(piece)
        for at, piece in enumerate(pieces)
    )
    return "".join(quoted) or "''"
