"""`inquest diagnose [FILE]`"""

from __future__ import annotations

import shlex
from argparse import ArgumentParser, Namespace

from inquest.cli import flags
from inquest.cli.reply import Reply
from inquest.instruments.diagnose import Category, Diagnosis
from inquest.system.folders import typed_path
from inquest.system.records import to_json
from inquest.workflow.diagnose import diagnose_log

_TRACEABLE = ("python", "javascript", "typescript")


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "file",
        nargs="?",
        default="-",
        metavar="FILE",
        help="a log or a pasted error (default: standard input)",
    )
    flags.add_case(parser)


def run(args: Namespace) -> Reply:
    log = None if args.file == "-" else typed_path(args.file)
    diagnosis, finding = diagnose_log(flags.root(args), log, args.debug_id)
    return Reply(to_json(diagnosis), finding.text, _next(diagnosis))


def _next(diagnosis: Diagnosis) -> str:
    origin = diagnosis.origin
    if diagnosis.category is Category.ENVIRONMENT:
        return "Check the set-up first. If it works elsewhere, `inquest compare` shows what differs."
    if diagnosis.category is Category.CONCURRENCY:
        return "Find what they share. `inquest repro --runs 20 -- CMD` measures how often it fails."
    if origin is None:
        return "Get the whole stack, or search the project for the error's text."
    if not origin.found:
        return "Run this in the project that the error came from, or name it with --workdir."
    if diagnosis.language in _TRACEABLE and origin.line and len(diagnosis.frames) > 1:
        place = shlex.quote(f"{origin.file}:{origin.line}")
        return f"Read {origin.file}. `inquest trace --at {place} -- CMD` shows the values there."
    return f"Read {origin.file}, and work back from that line."
