"""`inquest list`"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from inquest.case.journal import stamp
from inquest.cli import flags
from inquest.cli.reply import Reply
from inquest.system.text import one_line
from inquest.workflow import selection


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--all", action="store_true", help="ended cases too")
    flags.add_workdir(parser)


def run(args: Namespace) -> Reply:
    handles, problems = selection.all_cases(flags.root(args))
    rows = [
        {
            "debug_id": case.debug_id,
            "slug": case.started.slug,
            "title": case.started.title,
            "status": case.status.value,
            "updated_at": stamp(case.updated_at),
        }
        for case in (handle.case for handle in handles)
        if args.all or case.is_open
    ]
    if not rows:
        following = "`inquest list --all` shows the ended ones." if handles else "`inquest start` opens one."
        return Reply({"cases": rows}, "No case is open.", following, problems)
    lines = [f"{row['debug_id']}  {row['status']:<13}  {one_line(row['title'], 70)}" for row in rows]
    following = "`inquest status --debug-id ID` shows one, and `inquest resume --debug-id ID` takes it up."
    return Reply({"cases": rows}, "\n".join(lines), following, problems)
