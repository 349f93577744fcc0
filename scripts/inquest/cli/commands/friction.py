"""`inquest friction list`"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from inquest.cli import flags
from inquest.cli.reply import Reply
from inquest.lessons import friction
from inquest.system.text import fenced, one_line


def configure(parser: ArgumentParser) -> None:
    moves = parser.add_subparsers(dest="move", required=True)
    flags.add_workdir(moves.add_parser("list", description="List the friction notes, like ones together."))


def run(args: Namespace) -> Reply:
    notes, problems = friction.read_all(flags.root(args))
    groups = friction.grouped(notes)
    fields = {"notes": notes, "groups": groups}
    if not notes:
        return Reply(
            fields,
            "There are no friction notes.",
            "`inquest step --friction-note TEXT` leaves one.",
            problems,
        )
    lines = [f"{group.count} × ({group.source}) {one_line(group.text)}" for group in groups[:35]]
    following = "The agent `inquest:reviewer` turns these and the lessons into what to change."
    return Reply(fields, fenced("Friction, commonest first", "\n".join(lines), 10_000), following, problems)
