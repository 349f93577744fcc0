"""The entry point, and the only place where an exception becomes a message."""

from __future__ import annotations

import errno
import io
import json
import os
import signal
import sys
from argparse import Namespace
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from inquest import __version__
from inquest.cli import parsing
from inquest.cli.next_steps import with_flag
from inquest.cli.parsing import COMMANDS
from inquest.cli.reply import Reply
from inquest.system.errors import BadInput, InquestError, Refused
from inquest.system.folders import project_root, store_of
from inquest.system.places import root_path
from inquest.system.privacy import protect_existing_store
from inquest.system.redaction import add_project, mask
from inquest.system.text import one_line

_REMEDIES = {
    errno.ENOSPC: "Free some disk space, then run this again.",
    errno.EROFS: "Make that folder writable, or work in a writable copy of the project.",
    errno.EACCES: "Check that path's permissions, then run this again.",
    errno.EPERM: "Check that path's permissions, then run this again.",
}


def main(argv: Sequence[str] | None = None, *, json_default: bool = False) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    as_json = json_default or "--json" in parsing.split(words)[0]
    if words[:1] == ["--json"]:
        del words[0]
    _prepare_process()
    try:
        reply = _dispatch(words)
    except (Exception, KeyboardInterrupt) as caught:
        return _fail(_explain(caught, words), as_json)
    _emit(json.dumps(reply.as_json(), ensure_ascii=False) if as_json else reply.as_text())
    if not (as_json or reply.next):
        sys.stderr.writelines(f"Warning: {warning}\n" for warning in reply.warnings)
    return reply.exit_code


def _prepare_process() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    # Ended like Ctrl-C, so that children are stopped and copies removed on the way out.
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) is not signal.SIG_IGN:
            signal.signal(getattr(signal, name), signal.default_int_handler)


def _dispatch(words: list[str]) -> Reply:
    if not words:
        raise BadInput("usage", "No command was given.", "See `inquest --help`.")
    name, *rest = words
    if name in ("--help", "-h", "help"):
        following = "`inquest COMMAND --help` lists a command's flags."
        return Reply({"commands": COMMANDS}, parsing.overview(), following)
    if name == "--version":
        return Reply({"version": __version__}, f"inquest {__version__}", "")
    return _run(name, parsing.parse(name, rest))


def _run(name: str, args: Namespace) -> Reply:
    workdir = os.path.realpath(os.path.expanduser(getattr(args, "workdir", None) or "."))
    root = root_path(workdir)
    protect_existing_store(Path(root))
    add_project(root, workdir)

    def in_same_project(step: str) -> str:
        is_elsewhere = os.path.isdir(workdir) and root != root_path(".")
        return with_flag(step, "--workdir", workdir) if is_elsewhere else step

    try:
        reply: Reply = parsing.module_of(name).run(args)
    except InquestError as error:
        error.next = in_same_project(error.next)
        if (case := getattr(args, "debug_id", None)) and error.code != "unknown_case":
            error.next = with_flag(error.next, "--debug-id", case)
        raise
    return replace(reply, next=in_same_project(reply.next))


def _explain(caught: BaseException, words: list[str]) -> InquestError:
    if isinstance(caught, InquestError):
        return caught
    if isinstance(caught, KeyboardInterrupt):
        return Refused("interrupted", "Interrupted. What was recorded before is kept.", "Run it again.")
    if isinstance(caught, OSError) and caught.errno:
        where = f": {caught.filename}" if caught.filename else ""
        remedy = _REMEDIES.get(caught.errno, "Mend that, then run this again.")
        return BadInput("file_system", f"{caught.strerror}{where}.", remedy)
    if os.environ.get("INQUEST_TRACEBACK"):
        raise caught
    message = mask(f"Inquest failed in `{words[0]}`: {type(caught).__name__}: {one_line(str(caught))}")
    _note_failure(message, caught)
    return BadInput("internal", message, "Run `inquest doctor`. INQUEST_TRACEBACK=1 shows where it failed.")


def _note_failure(message: str, caught: BaseException) -> None:
    """Record Inquest's own failure as a friction note, if the project has a store."""
    import traceback

    from inquest.lessons import friction

    frame = traceback.extract_tb(caught.__traceback__)[-1]
    with suppress(OSError, InquestError):
        if store_of(root := project_root(Path.cwd())).is_dir():
            friction.write(root, f"{message} ({Path(frame.filename).name}:{frame.lineno})", "inquest")


def _fail(error: InquestError, as_json: bool) -> int:
    if as_json:
        fields = {"code": error.code, "message": error.message, "next": error.next}
        _emit(json.dumps({"error": fields}, ensure_ascii=False))
    else:
        print(f"{error.message}\nNext: {error.next}", file=sys.stderr)
    return error.exit_code


def _emit(text: str) -> None:
    try:
        print(text, end="" if text.endswith("\n") else "\n", flush=True)
    except OSError:  # The reader left, as `head` does. The work is done all the same.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
