"""`inquest export`"""

from __future__ import annotations

import hashlib
import json
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from itertools import count
from pathlib import Path

from inquest.cli import flags
from inquest.cli.reply import Reply
from inquest.interop.formats import WRITERS
from inquest.system.errors import Refused
from inquest.system.files import write_atomic
from inquest.system.folders import store_of
from inquest.workflow import selection
from inquest.workflow.cases import OpenCase


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--format", required=True, choices=list(WRITERS), help="the other tool's format")
    parser.add_argument(
        "--output", type=Path, metavar="DIR", help="default: the folder where that tool looks"
    )
    parser.add_argument("--debug-id", type=flags.text, metavar="ID", help="one case (default: all of them)")
    flags.add_workdir(parser)


def run(args: Namespace) -> Reply:
    root = flags.root(args)
    open_cases, problems = (
        ([selection.find(root, args.debug_id)], []) if args.debug_id else selection.all_cases(root)
    )
    if not open_cases:
        raise Refused("no_case", f"There is no case in {root} to export.", "`inquest start` opens one.")
    paths, warnings = export(open_cases, args.format, args.output)
    return Reply({"paths": paths}, "\n".join(map(str, paths)), "Open them in that tool.", problems + warnings)


def export(open_cases: list[OpenCase], form: str, output: Path | None) -> tuple[list[Path], list[str]]:
    """The files written, and a warning for each that took another name.

    Only an unedited export is overwritten.
    """
    root, writer = open_cases[0].root, WRITERS[form]
    folder = (output or root / writer.folder).resolve()
    record_path = store_of(root) / "exports.json"
    exported: dict[str, list[str]] = {}
    with suppress(OSError, ValueError):
        exported = json.loads(record_path.read_bytes())
    written: list[Path] = []
    warnings = []
    for open_case in open_cases:
        slug, owner = open_case.case.started.slug, f"{open_case.case.debug_id} {form} {folder}"
        ours = {
            Path(path)
            for path, (by, digest) in exported.items()
            if by == owner and _digest(Path(path)) == digest
        }
        names = (f"{slug}-{number}" if number > 1 else slug for number in count(1))
        choices = (writer.files(open_case.layout, open_case.case, folder, name) for name in names)
        for files in choices:
            if not (taken := [path for path in files if path.exists() and path not in ours]):
                break
            warnings.append(f"{taken[0]} is not an untouched export of this case, so it was left as it is.")
        for path, text in files.items():
            write_atomic(path, text)
            exported[str(path)] = [owner, _digest(path)]
        for path in ours - files.keys():  # GSD moves a finished case to another folder.
            path.unlink()
        written += files
    write_atomic(record_path, json.dumps(exported))
    return written, warnings


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest() if path.is_file() else ""
