"""`inquest undo [PATH…]`"""

from __future__ import annotations

import shlex
from argparse import ArgumentParser, Namespace
from dataclasses import replace

from inquest.cli import flags
from inquest.cli.case_replies import case_of, case_reply
from inquest.cli.proof_flags import in_project
from inquest.cli.reply import Reply
from inquest.system.errors import BadInput
from inquest.system.snapshots import Change
from inquest.system.text import listed
from inquest.workflow.undo import undo

_MOST_LISTED = 40


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="*", type=flags.text, metavar="PATH", help="a file or folder to restore"
    )
    parser.add_argument(
        "--all", action="store_true", help="restore everything that changed since the baseline"
    )
    flags.add_case(parser)


def run(args: Namespace) -> Reply:
    if args.all and args.paths:
        raise BadInput("usage", "Both --all and a path were given.", "Give one or the other.")
    open_case = case_of(args)
    here = open_case.folder_for(flags.workdir(args))
    done = undo(
        open_case, ["."] if args.all else [in_project(path, open_case.root, here) for path in args.paths]
    )
    edits = [{"path": change.path, "change": _kind(change)} for change in done.remaining]
    fields = {"restored": done.restored, "patch_path": done.patch, "edits": edits}
    if done.patch:
        again = (
            f"`git apply {shlex.quote(open_case.short(done.patch))}` at the project's root brings them back."
        )
        return case_reply(
            open_case, f"Restored to the baseline: {listed(done.restored, 20)}. {again}", fields
        )
    if not edits:
        return case_reply(open_case, "Nothing has changed since the baseline.", fields)
    rows = [f"  {edit['change']:<8} {edit['path']}" for edit in edits[:_MOST_LISTED]]
    rest = [f"  and {len(edits) - _MOST_LISTED} more"] if len(edits) > _MOST_LISTED else []
    text = "\n".join(
        ["Edits since the baseline. Some may be the user's own, and none was undone:", *rows, *rest]
    )
    following = f"`inquest undo{open_case.id_flag} PATH` takes one back, and `--all` all of them."
    return replace(case_reply(open_case, text, fields), next=following)


def _kind(change: Change) -> str:
    return "added" if change.added else "deleted" if change.deleted else "modified"
