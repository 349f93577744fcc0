"""`inquest list`"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from inquest.cli import flags
from inquest.cli.case_replies import line_of, row_of
from inquest.cli.reply import Reply
from inquest.workflow import selection


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--all", action="store_true", help="ended cases too")
    flags.add_workdir(parser)


def run(args: Namespace) -> Reply:
    open_cases, problems = selection.all_cases(flags.root(args))
    cases = [open_case.case for open_case in open_cases if args.all or open_case.case.is_open]
    fields = {"cases": [row_of(case) for case in cases]}
    if not cases:
        following = (
            "`inquest list --all` shows the ended ones." if open_cases else "`inquest start` opens one."
        )
        return Reply(fields, "No case is open.", following, problems)
    following = "`inquest status --debug-id ID` shows one, and `inquest resume --debug-id ID` takes it up."
    return Reply(fields, "\n".join(map(line_of, cases)), following, problems)
