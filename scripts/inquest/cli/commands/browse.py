"""`inquest browse URL [--click NAME]… [--expect TEXT]…`"""

from __future__ import annotations

import re
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

from inquest.cli import flags, progress, server_flags
from inquest.cli.proof_flags import WAIT_IN_HOST
from inquest.cli.reply import Reply
from inquest.execution import servers
from inquest.execution.runners import browse as runner
from inquest.execution.runners.model import PageRun
from inquest.instruments.browse import browse
from inquest.instruments.browse.model import BrowseRequest, StepsFile, StepStatus, Visit
from inquest.instruments.browse.report import playwright_test, report, verdict
from inquest.instruments.browse.steps import read_steps, step_of_flag
from inquest.instruments.trace.model import TraceRequest
from inquest.instruments.trace.points import point_of
from inquest.system.commands import TIMEOUT, Command
from inquest.system.errors import BadInput, InquestError
from inquest.system.files import write_atomic
from inquest.system.folders import typed_path
from inquest.system.redaction import mask
from inquest.system.text import counted, fenced, listed, one_line
from inquest.workflow import findings, observed
from inquest.workflow.browse import RecordRequest, await_recording, report_to_proof, with_refusals
from inquest.workflow.cases import OpenCase

_HITS = 100
_PATIENCE = 5.0
_FRAME_LINES = 6  # The fence, the file with the rest, the verdict and `Next:`.
_FEWEST_LINES = 12
_STEP_FLAGS = {
    "click": ("NAME", "click the button, link or text of this name"),
    "fill": ("LABEL=TEXT", "type into a field, or choose an option; a TEXT of {env:NAME} is that variable's"),
    "press": ("KEY", "press a key, such as Enter"),
    "expect": ("TEXT", "check that this text is shown"),
    "expect_gone": ("TEXT", "check that this text is not shown"),
    "step": ("JSON", "any other step or check, written as in a steps file"),
    "steps": ("FILE", "the steps and checks in this file"),
}
_REPRO = "`inquest repro --serve 'CMD {port}' -- inquest browse …`"


def configure(parser: ArgumentParser) -> None:
    flags.add_text(parser, "url", "URL", "the page, with {port} for that of --serve; or an HTML file")
    for name, (metavar, meaning) in _STEP_FLAGS.items():

        def text(value: str, name: str = name) -> tuple[str, str]:
            return name, value

        flag, meaning = f"--{name.replace('_', '-')}", f"{meaning} (repeats)"
        parser.add_argument(flag, dest="steps", type=text, action="append", metavar=metavar, help=meaning)
    flags.add_text(parser, "--record", "FILE", "open a window, and save what the user does in it as steps")
    at = "show the variables each time this line is about to run in the page (repeats)"
    flags.add_text(parser, "--at", "FILE:LINE", at, action="append", default=[])
    watch = "also show this expression's value (repeats)"
    flags.add_text(parser, "--watch", "EXPR", watch, action="append", default=[])
    flags.add_text(parser, "--when", "EXPR", "only the --at hits where this is true")
    flags.add_count(parser, "--limit", _HITS, f"stop watching a line after this many hits (default: {_HITS})")
    flags.add_text(parser, "--screenshot", "FILE", "save the page as it ends, as .png or .jpg")
    flags.add_text(parser, "--export", "FILE", "write the steps as a Playwright test")
    local = "refuse the requests that would change something on another machine, and carry on"
    parser.add_argument("--no-side-effects", action="store_true", help=local)
    server_flags.add(parser)
    patience = f"how long each step and check waits (default: {_PATIENCE:g})"
    seconds = flags.number(float, 0.001, 3600)
    parser.add_argument("--step-timeout", type=seconds, default=_PATIENCE, metavar="SECONDS", help=patience)
    flags.add_timeout(parser, TIMEOUT, "the time limit of all the steps, or of a recording")
    wait = f"answer `recording` after this long (default: {WAIT_IN_HOST:g} in Claude Code, else no limit)"
    parser.add_argument("--wait", type=flags.number(float, 0), metavar="SECONDS", help=wait)
    flags.add_case(parser)


def run(args: Namespace) -> Reply:
    try:
        return _run(args)
    except InquestError as error:
        runner.send_results([], PageRun(error.message.rstrip("."), error.next))
        raise
    except Exception:
        runner.send_results([], PageRun("`browse` itself failed", "Run it alone, to see why."))
        raise


def _run(args: Namespace) -> Reply:
    root, here = flags.root(args), flags.workdir(args)
    request = _request(args, root, here)
    # As a reproduction it is run many times, and the command that runs it keeps the record.
    open_case = None if runner.is_inside_a_run() else findings.case_for(root, args.debug_id)
    spec = server_flags.run_spec(args, Command((request.url,), here), open_case)
    if servers.PORT in request.url and not spec.serve:
        raise BadInput(
            "usage", "The address has {port}, but there is no server.", "Add --serve 'CMD {port}'."
        )
    if args.record:
        asked = RecordRequest(
            request, spec, _path(here, args.record), open_case.case.debug_id if open_case else ""
        )
        return _record(args, asked, open_case)
    export = _new_test_file(here, args.export) if args.export else None
    visit = with_refusals(browse(request, spec), args.no_side_effects)
    following = _following(visit)
    report_to_proof(visit, following)
    reply = _reply(visit, request, open_case, verdict(visit), following)
    if export and not visit.problem:
        reply = _exported(reply, visit, request, export, open_case)
    if visit.problem:
        error = {"code": "step_impossible", "message": visit.problem, "next": following}
        reply = replace(reply, fields={**reply.fields, "error": error})
    return replace(reply, exit_code=visit.exit_code)


def _request(args: Namespace, root: Path, here: Path) -> BrowseRequest:
    if args.when and not args.at:
        raise BadInput("usage", "--when needs a line to test it at.", "Add `--at FILE:LINE`.")
    if args.record and (args.steps or args.export or args.screenshot):
        message = "--record takes no steps, --export or --screenshot."
        raise BadInput("usage", message, "Record first. Then give those with --steps FILE.")
    if args.screenshot and not re.search(r"\.(?:png|jpe?g)$", args.screenshot):
        raise BadInput("usage", "--screenshot must end in .png or .jpg.", "Give such a name.")
    files = [
        read_steps(_path(here, value)) if name == "steps" else StepsFile((step_of_flag(name, value),))
        for name, value in args.steps or ()
    ]
    points = tuple(dict.fromkeys(point_of(place, here, root, any_file=True) for place in args.at))
    return BrowseRequest(
        url=_address(args.url, here),
        probe=TraceRequest(root, points, tuple(args.watch), args.when or "", limit=args.limit),
        steps=tuple(step for file in files for step in file.steps),
        login=next((file.login for file in files if file.login), None),
        patience=args.step_timeout,
        may_act=runner.may_act() and not args.no_side_effects,
        screenshot=_path(here, args.screenshot) if args.screenshot else None,
        wants_picture=runner.has_reader(),
    )


def _path(here: Path, given: str) -> Path:
    return here / typed_path(given)


def _address(given: str, here: Path) -> str:
    if "://" not in given and len(given) < 250 and _path(here, given).is_file():
        return _path(here, given).resolve().as_uri()
    url = f"http://{given}" if re.match(r"(?:localhost|[\d.]+|\[::1\]):", given) else given
    try:
        parts = urlsplit(url.replace(servers.PORT, "1"))
        if parts.scheme == "file" or (
            parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        ):
            return url
    except ValueError:
        pass
    message = f"{mask(one_line(given))} is neither a web address nor a file."
    raise BadInput(
        "bad_url", message, "Give one such as http://localhost:5173/, or the path of an HTML file."
    )


def _record(args: Namespace, asked: RecordRequest, open_case: OpenCase | None) -> Reply:
    wait = WAIT_IN_HOST if args.wait is None and progress.in_host() else args.wait
    visit = await_recording(asked, wait, progress.say)
    if visit is None:
        following = "Ask the user to show the bug there and close the window"
        if open_case:
            following += " (`inquest checkpoint --type human-action --ask '…'`)"
        following += ". Then run this same command again, for what was seen."
        return Reply({"status": "recording"}, "The window is open, and recording.", following, exit_code=1)
    if not visit.steps:
        following = "If loading it shows the bug, no steps are needed: use --expect TEXT. Else record again."
        return replace(
            _reply(visit, asked.request, open_case, "No step was recorded.", following), exit_code=1
        )
    following = (
        f"Replay it with what should have happened: --steps {args.record} --expect TEXT. "
        f"Once that check fails, give the same to {_REPRO}."
    )
    saved = f"Saved {counted(len(visit.steps), 'step')} in {args.record}."
    reply = _reply(visit, asked.request, open_case, saved, following)
    return replace(reply, fields={**reply.fields, "status": "recorded", "steps_file": asked.path})


def _reply(
    visit: Visit, request: BrowseRequest, open_case: OpenCase | None, last: str, following: str
) -> Reply:
    warnings = list(visit.warnings)
    if visit.side_effects:
        warnings.append(f"It had side effects outside this machine: {listed(visit.side_effects, 2)}.")
    screenshot = request.screenshot if request.screenshot and request.screenshot.exists() else None
    if request.screenshot and not screenshot:
        warnings.append(f"No screenshot could be saved as {request.screenshot}.")
    seen = observed.Observed()
    if visit.problem or any(one.status >= 500 or not one.status for one in visit.evidence.requests):
        seen = observed.keep_server(open_case, request.probe.root, request.url, visit.server_output)
    room = findings.LINES - _FRAME_LINES - len(warnings) - len(seen.text.splitlines())
    short = report(visit, max(room, _FEWEST_LINES))
    if runner.is_inside_a_run():  # The command that runs it fences its output, and shows only the end.
        told, path = mask(short), None
    else:
        finding = findings.keep(open_case, "browse", request.url, short, report(visit))
        told, path = fenced("Seen in the browser", finding.text, 20_000), finding.path
    fields = {
        **seen.fields,
        "errors": visit.evidence.errors,
        "requests": visit.evidence.requests,
        "hits": visit.hits,
        "counts": visit.counts,
        "steps": visit.steps,
        "url": visit.url,
        "outline": visit.outline,
        "unwatched": visit.evidence.unwatched,
        "side_effects": visit.side_effects,
        "screenshot": screenshot,
        "path": path,
    }
    unshown = [] if following else [f"Warning: {warning}" for warning in warnings]
    return Reply(fields, "\n".join(filter(None, (told, seen.text, last, *unshown))), following, warnings)


def _following(visit: Visit) -> str:
    if visit.problem and visit.refused:
        return (
            "If the bug doesn't depend on those, add --no-side-effects to `browse`. If it does, a proof "
            "can't repeat it unasked: point the page at a local server, or use `repro` and `verify --rerun`."
        )
    if any(step.status is StepStatus.IMPOSSIBLE for step in visit.steps):
        return (
            "Take the whole name from the page's outline. If it has none, give its role, as in --step "
            """'{"fill": "", "role": "textbox", "text": "…"}'. """
            "If its absence is the bug, put --expect TEXT before it."
        )
    if visit.problem:
        return "Check the address, and that its server runs. --serve 'CMD {port}' starts it."
    if visit.no_hits:
        return visit.no_hits.next
    if runner.is_inside_a_run():  # The command that runs it gives the next step.
        return ""
    if visit.failed_check:
        return f"--at FILE:LINE shows the values there. To prove a fix, give these steps to {_REPRO}."
    if any(step.is_check for step in visit.steps) and not visit.exit_code:
        return "The page does what was expected. If the bug is still there, these steps don't show it."
    return "Add --expect TEXT for what should have happened. --at FILE:LINE shows the values at a line."


def _new_test_file(here: Path, given: str) -> Path:
    if _path(here, given).exists():
        raise BadInput("file_exists", f"{given} exists, and --export would replace it.", "Give a new name.")
    return _path(here, given)


def _exported(
    reply: Reply, visit: Visit, request: BrowseRequest, path: Path, open_case: OpenCase | None
) -> Reply:
    if not all(visit.code):
        warning = "No test was written, since a check failed before the last steps. Export it after the fix."
        return replace(reply, warnings=(*reply.warnings, warning))
    title = open_case.case.started.title if open_case else path.name.partition(".")[0]
    write_atomic(path, playwright_test(visit, request.url, title))
    return replace(reply, fields={**reply.fields, "exported": path}, text=f"{reply.text} Wrote {path}.")
