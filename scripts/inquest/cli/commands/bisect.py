"""`inquest bisect`"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from inquest.cli import flags, progress
from inquest.cli.reply import Reply
from inquest.instruments.bisect.bench import Test
from inquest.system.errors import BadInput
from inquest.system.folders import typed_path
from inquest.workflow import bisect, findings


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--good", type=flags.text, metavar="REV", help="search the commits since this one, where it passed")
    add("--bad", type=flags.text, metavar="REV", help="with --good, a commit where it fails (default: HEAD)")
    add("--changes", action="store_true", help="search the hunks that differ from HEAD, or from --good")
    add("--input", type=flags.text, metavar="FILE", help="shrink this input; {} in the command stands for it")
    add("--order", type=flags.text, metavar="TEST", help="find the tests that make this one fail after them")
    add(
        "--runs",
        type=flags.number(int, 1),
        default=1,
        metavar="N",
        help="for a flaky failure: good only after N clean runs",
    )
    add("--match", metavar="REGEX", help="it is bad when the output has this, whatever the exit code")
    add(
        "--max-runs",
        type=flags.number(int, 1),
        default=1000,
        metavar="N",
        help="with --input, stop after this many runs (default: 1000)",
    )
    flags.add_case(parser)
    flags.add_command(parser)


def run(args: Namespace) -> Reply:
    forms = [args.good or args.changes, args.input, args.order]
    if sum(map(bool, forms)) != 1 or (args.bad and (args.changes or not args.good)):
        message = "Give one of --good REV [--bad REV], --changes, --input FILE and --order TEST."
        raise BadInput("usage", message, "For example: `inquest bisect --good v1.2 -- pytest -x`.")
    test = Test(flags.command(args), args.timeout, args.runs, args.match or None)
    root = flags.root(args)
    request = bisect.Request(root, test, findings.case_for(root, args.debug_id), progress.say)
    if args.changes:
        answer = bisect.by_hunk(request, args.good or "HEAD")
    elif args.input:
        answer = bisect.by_input(request, flags.workdir(args) / typed_path(args.input), args.max_runs)
    elif args.order:
        answer = bisect.by_order(request, args.order)
    else:
        answer = bisect.by_commit(request, args.good, args.bad or "HEAD")
    return Reply(answer.fields, answer.text, answer.next, answer.warnings, 0 if answer.found else 1)
