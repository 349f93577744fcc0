"""`inquest compare`"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from inquest.cli import flags, progress
from inquest.cli.reply import Reply
from inquest.system.commands import Command
from inquest.system.errors import BadInput
from inquest.workflow.compare import Request, compare


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--good-run", type=flags.text, metavar="CMD", help="a shell line that works")
    add("--bad-run", type=flags.text, metavar="CMD", help="a shell line that doesn't")
    add(
        "--good",
        type=flags.text,
        metavar="REV",
        help="run the command on this commit, and on the working tree",
    )
    flags.add_case(parser)
    flags.add_command(parser)


def run(args: Namespace) -> Reply:
    good, bad = _commands(args)
    found = compare(
        Request(flags.root(args), good, bad, args.good, args.timeout, args.debug_id, progress.say)
    )
    following = (
        "Remove one difference at a time, or see the values where they part: `inquest trace --at FILE:LINE`."
        if found.differences
        else "Look at timing, data and servers. `inquest repro --runs 20` measures flakiness."
    )
    return Reply({"differences": found.differences}, found.text, following, found.warnings)


def _commands(args: Namespace) -> tuple[Command, Command]:
    if args.good and not (args.good_run or args.bad_run):
        return flags.command(args), flags.command(args)
    if args.good_run and args.bad_run and not (args.good or args.words):
        folder = flags.workdir(args)
        return Command.of_line(args.good_run, folder), Command.of_line(args.bad_run, folder)
    message = "Give both --good-run and --bad-run, or --good REV and a command after `--`."
    raise BadInput("usage", message, "For example: `inquest compare --good v1.2 -- python app.py`.")
