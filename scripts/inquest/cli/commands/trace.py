"""`inquest trace [--at FILE:LINE]… [--watch EXPR]… [--calls] -- CMD`"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from inquest.cli import flags, server_flags
from inquest.cli.reply import Reply
from inquest.instruments.stacks import stacks_of_process
from inquest.instruments.trace import trace
from inquest.instruments.trace.model import HIT_LIMIT, TraceRequest
from inquest.instruments.trace.points import point_of
from inquest.instruments.trace.report import report
from inquest.system.errors import BadInput
from inquest.workflow import findings, observed

_AFTER_STACKS = "Read the innermost lines of yours. `--at FILE:LINE -- CMD` shows the values there."


def configure(parser: ArgumentParser) -> None:
    at = "show the variables each time this line is about to run (repeats; default: at the crash)"
    watch = "also show this expression's value (repeats)"
    calls = "show the arguments and results of the functions with --at lines, else of all the project's"
    limit = f"stop watching a line or a function after this many hits (default: {HIT_LIMIT})"
    flags.add_text(parser, "--at", "FILE:LINE", at, action="append", default=[])
    flags.add_text(parser, "--watch", "EXPR", watch, action="append", default=[])
    flags.add_text(parser, "--when", "EXPR", "only the --at hits where this is true")
    parser.add_argument("--calls", action="store_true", help=calls)
    flags.add_count(parser, "--limit", HIT_LIMIT, limit, most=1_000_000)
    pid = "in place of a command: show the stacks of this running process and its children"
    parser.add_argument("--pid", type=flags.number(int, 1), metavar="N", help=pid)
    server_flags.add(parser)
    flags.add_case(parser)
    flags.add_command(parser)


def run(args: Namespace) -> Reply:
    if args.pid:
        return _running_process(args)
    root, command = flags.root(args), flags.command(args)
    points = tuple(dict.fromkeys(point_of(place, command.cwd, root) for place in args.at))
    request = TraceRequest(root, points, tuple(args.watch), args.when or "", args.calls, args.limit)
    open_case = findings.case_for(root, args.debug_id)
    recording = trace(request, server_flags.run_spec(args, command, open_case))
    places = ", ".join(point.name for point in request.points) or (
        "the calls" if request.calls else "the crash"
    )
    short, whole = report(recording, brief=True), report(recording, brief=False)
    checked = f"{places} under `{command.text}`"
    finding = findings.keep(open_case, "trace", checked, short, whole)
    seen = observed.keep(open_case, root, command.text, recording.outcome)
    text = f"{finding.text}\n{seen.text}"
    fields = {
        **seen.fields,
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
        return Reply(fields, text, advice if recording.hits else _AFTER_STACKS, recording.warnings)
    return Reply({**fields, "error": no_hits}, text, no_hits.next, recording.warnings, exit_code=1)


def _running_process(args: Namespace) -> Reply:
    if args.words or args.at or args.watch or args.when or args.calls or args.serve or args.ready:
        raise BadInput("usage", "--pid only shows stacks.", "Give it alone, or give a command without it.")
    root = flags.root(args)
    open_case, stacks = findings.case_for(root, args.debug_id), stacks_of_process(args.pid, root)
    seen = observed.keep_stacks(open_case, f"process {args.pid}", stacks)
    if any(stack.frames for stack in stacks):
        return Reply(seen.fields, seen.text, _AFTER_STACKS)
    advice = (
        "Start it with `inquest trace --timeout 10 -- CMD`. A running process takes py-spy for Python, "
        "jcmd for Java or gdb for native code, and permission to attach. A running Node can't be read."
    )
    return Reply(seen.fields, seen.text, advice, exit_code=1)
