"""`inquest trace [--at FILE:LINE]… [--watch EXPR]… [--calls] -- CMD`"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from inquest.cli import flags
from inquest.cli.reply import Reply
from inquest.instruments.trace import trace
from inquest.instruments.trace.model import HIT_LIMIT, TraceRequest
from inquest.instruments.trace.points import point_of
from inquest.instruments.trace.report import report
from inquest.workflow import findings


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--at",
        action="append",
        default=[],
        type=flags.text,
        metavar="FILE:LINE",
        help="show the variables each time this line is about to run (repeats; default: at the crash)",
    )
    parser.add_argument(
        "--watch",
        action="append",
        default=[],
        type=flags.text,
        metavar="EXPR",
        help="also show this expression's value (repeats)",
    )
    parser.add_argument(
        "--when", type=flags.text, metavar="EXPR", help="only the --at hits where this is true"
    )
    parser.add_argument(
        "--calls",
        action="store_true",
        help="show the arguments and results of the functions with --at lines, else of all the project's",
    )
    parser.add_argument(
        "--limit",
        type=flags.number(int, 1, 1_000_000),
        default=HIT_LIMIT,
        metavar="N",
        help=f"stop watching a line or a function after this many hits (default: {HIT_LIMIT})",
    )
    flags.add_case(parser)
    flags.add_command(parser)


def run(args: Namespace) -> Reply:
    root, command = flags.root(args), flags.command(args)
    points = tuple(dict.fromkeys(point_of(place, command.cwd, root) for place in args.at))
    request = TraceRequest(root, points, tuple(args.watch), args.when or "", args.calls, args.limit)
    open_case = findings.case_for(root, args.debug_id)
    recording = trace(request, command, args.timeout)
    places = ", ".join(point.name for point in request.points) or (
        "the calls" if request.calls else "the crash"
    )
    short, whole = report(recording, brief=True), report(recording, brief=False)
    checked = f"{places} under `{command.text}`"
    finding = findings.keep(open_case, "trace", checked, short, whole if whole != short else "")
    fields = {
        "hits": recording.hits,
        "crash": recording.crash,
        "counts": recording.counts,
        "exit_code": recording.outcome.exit_code,
        "timed_out": recording.outcome.timed_out,
        "path": finding.path,
    }
    no_hits = recording.no_hits
    if no_hits is None:
        advice = "Find the first value that is wrong, then trace the line that made it."
        return Reply(fields, finding.text, advice, recording.warnings)
    error = {"code": no_hits.code, "message": no_hits.message, "next": no_hits.next}
    return Reply({**fields, "error": error}, finding.text, no_hits.next, recording.warnings, exit_code=1)
