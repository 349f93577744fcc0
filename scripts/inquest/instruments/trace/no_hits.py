"""Why a trace saw nothing."""

from __future__ import annotations

import re

from inquest.execution import shell
from inquest.execution.runners.registry import runner_in
from inquest.instruments.trace.events import Events
from inquest.instruments.trace.model import NoHits, Point, TraceRequest
from inquest.instruments.trace.points import NODE, OTHER_LANGUAGES, PYTHON
from inquest.system.commands import Command
from inquest.system.files import read_text
from inquest.system.processes import Outcome
from inquest.system.redaction import mask

_NO_STATEMENT = ("#", "//", "/*", "* ", '"""', "else:", "finally:", "global ", "nonlocal ")
_ELSEWHERE = (
    "If the code runs there, trace that program itself, or use its own debugger or a temporary print."
)
_BROWSER = re.compile(r"(?i)chrom|firefox|webkit|safari|edge|electron|headless.shell|cypress")
# Programs that load the probe, or that run none of the project's Python or JavaScript themselves.
_TRANSPARENT = re.compile(
    r"(?:python|pypy)[\d.]*|node|npx|uv|poetry|pdm|pipenv|(?:ba|da|z|k)?sh|git|uname|esbuild|cd|echo|printf"
    r"|true|false|export|set|exit|source|\.|test|\[|fi|done|cat|head|tail|grep|sed|tee|mkdir|rm|cp|mv|sleep"
)


def explain(request: TraceRequest, command: Command, events: Events, outcome: Outcome) -> NoHits:
    if not events.started:
        message = "The command started no Python or Node process that could be traced."
        causes = "Python's -I, -E and -S, a cleared environment and containers keep the probe out."
        return NoHits("not_traced", message, f"{causes} For another language: {OTHER_LANGUAGES}")
    if request.points:
        return explain_point(request.points[0], request, command, events)
    pick = "Pick a line with `--at FILE:LINE`."
    if request.calls:
        if gap := _untraced(command, events):
            return NoHits(
                "not_traced", f"No traced process called the project's functions, but {gap}.", _ELSEWHERE
            )
        return NoHits("no_calls", "None of the project's functions was called.", pick)
    if outcome.timed_out:
        return NoHits("no_crash", "It didn't crash: it was still running at the time limit.", pick)
    if outcome.ok:
        return NoHits("no_crash", "It didn't crash, so there are no values to show.", pick)
    message = "It failed, but no error was seen to pass through the project's code."
    return NoHits("no_crash", message, f"Give its output to `inquest diagnose`. {pick}")


def explain_point(point: Point, request: TraceRequest, command: Command, events: Events) -> NoHits:
    """Why a line had no hit. "Never ran" is said only if every process that could run it was traced."""
    is_loaded, gap = str(point.path) in events.loaded, _untraced(command, events)
    language = "python" if point.path.suffix in PYTHON else "node" if point.path.suffix in NODE else ""
    if language == "node" and "browser" in events.started:
        language = "browser"
    if language and language not in events.started:
        gap = gap or f"no {language.title()} process was traced"
    if events.started == {"browser"} and not is_loaded:
        gap = gap or "`browse` doesn't watch the server"
    if gap:
        seen = "reached it" if is_loaded else "loaded its file"
        condition = f" with `{request.when}` true" if request.when and is_loaded else ""
        message = (
            f"Inquest can't tell whether {point.name} ran: no traced process {seen}{condition}, and {gap}."
        )
        return NoHits("not_traced", message, _ELSEWHERE)
    if not is_loaded:
        other = "an installed copy" if point.path.suffix in PYTHON else "a build with no source map"
        advice = f"Check that this command uses that file, and not {other}."
        return NoHits("never_ran", f"{point.name} never ran: the file was not loaded.", advice)
    text = read_text(point.path).split("\n")[point.line - 1].strip()
    if not text.strip("{}()[];,") or text.startswith(_NO_STATEMENT):
        return NoHits(
            "never_ran", f"{point.name} never ran: it holds no statement.", "Pick a line that does."
        )
    if events.started == {"browser"}:
        condition = f" with `{request.when}` true" if request.when else ""
        message = f"{point.name} never ran in the page{condition}, though its file was loaded."
        return NoHits("never_ran", message, "Probe the branch above it.")
    if request.when:
        return NoHits(
            "never_ran",
            f"{point.name} never ran with `{request.when}` true.",
            "If it should have, drop --when.",
        )
    advice = "Probe the branch above it, or see which functions run with `--calls` alone."
    return NoHits("never_ran", f"{point.name} never ran, though its file was loaded.", advice)


def _untraced(command: Command, events: Events) -> str:
    """A clause that names where code may have run with no probe, or "" if there is no such place."""
    if events.unwatched:
        return mask(min(events.unwatched))
    started = [
        (command, True),
        *((Command(words, command.cwd), kept) for words, kept in sorted(events.spawned)),
    ]
    calls = [(call, kept) for one, kept in started for call in shell.calls(one)]
    programs = [(shell.from_program(call.words), call, kept) for call, kept in calls]
    for words, _, _ in programs:
        if (
            words
            and "browser" not in events.started
            and _BROWSER.search(name := shell.program_name(words[0]))
        ):
            return f"the command started a browser ({name}), which `trace` sees into only under Playwright"
    probed = set(map(shell.program_name, events.programs))
    # A shim restores what a script resets, but only for a program that is called by its bare name.
    is_reset = any(
        call.script and re.search(r"PYTHONPATH=|NODE_OPTIONS=", " ".join(call.words)) for call, _ in calls
    )
    for words, call, kept in programs:
        name = shell.program_name(words[0]) if words else "true"
        may_run_code = bool(re.match(r"python|pypy|node", name)) or not _TRANSPARENT.fullmatch(name)
        is_known = (
            _TRANSPARENT.fullmatch(name)
            or _BROWSER.search(name)
            or name in probed
            or name.endswith(".sh")
            or runner_in(words[:1])
        )
        is_isolated = (
            not kept
            or {"-i", "-u"}.intersection(call.words[: len(call.words) - len(words)])
            or (name.startswith("py") and any(re.fullmatch(r"-[a-zB]*[IES]\w*", word) for word in words[1:3]))
            or (is_reset and "/" in "".join(words[:1]))
        )
        if may_run_code and (is_isolated or not is_known or name in ("bun", "deno")):
            return f"the command started `{name}`, which may have run without the probe"
    return (
        "the program opened a connection, perhaps to a server that runs the code" if events.connected else ""
    )
