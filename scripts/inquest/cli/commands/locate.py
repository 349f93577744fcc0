"""`inquest locate -- TEST_CMD`"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from inquest.cli import flags
from inquest.cli.reply import Reply
from inquest.workflow import locate


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--top", type=flags.number(int, 1), default=10, metavar="N", help="how many suspects (default: 10)"
    )
    flags.add_case(parser)
    flags.add_command(parser)


def run(args: Namespace) -> Reply:
    ranking = locate.rank(flags.command(args), flags.root(args), args.debug_id, args.timeout, args.top)
    location = ranking.location
    fields = {
        "suspects": location.suspects[: args.top],
        "runner": location.run.runner,
        "failing": [failure.id for failure in location.run.failures],
        "passing": location.spectrum.passing,
        "text": ranking.finding.text,
        "path": ranking.finding.path,
    }
    return Reply(fields, ranking.finding.text, ranking.next, ranking.warnings, 0 if location.suspects else 1)
