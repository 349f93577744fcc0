"""`inquest locate -- TEST_CMD`"""

from __future__ import annotations

import linecache
import shlex
from argparse import ArgumentParser, Namespace
from pathlib import Path

from inquest.cli import flags
from inquest.cli.reply import Reply
from inquest.execution.runners.registry import RUNNERS
from inquest.instruments.locate import Location, Suspect, locate
from inquest.instruments.trace.points import NODE, PYTHON
from inquest.system.errors import BadInput
from inquest.system.redaction import mask
from inquest.system.text import counted, last_lines, one_line
from inquest.workflow import findings

_MEASURED = tuple(dict.fromkeys(runner.name for runner in RUNNERS if runner.coverage))


def configure(parser: ArgumentParser) -> None:
    flags.add_count(parser, "--top", 10, "how many suspects (default: 10)")
    flags.add_case(parser)
    flags.add_command(parser)


def run(args: Namespace) -> Reply:
    command, root, top = flags.command(args), flags.root(args), args.top
    open_case = findings.case_for(root, args.debug_id)
    location = locate(command, root, args.timeout)
    if location.run.missing:
        said = one_line(last_lines(location.run.outcome.output, 2))
        raise BadInput(
            "no_tests", f"`{command.text}` ran no tests: {said}", "Give the command that runs them."
        )
    if location.suspects:
        text = _table(location, root, top)
        whole = _table(location, root, len(location.suspects))
        first = location.suspects[0]
        following = "Read the first few."
        if first.file.endswith((*PYTHON, *NODE)):
            place = shlex.quote(f"{first.file}:{first.line}")
            following = f"Read the first few, or see their values: `inquest trace --at {place} -- CMD`."
    else:
        (text, following), whole = _why_none(location), ""
    finding = findings.keep(open_case, "locate", command.text, text, whole)
    fields = {
        "suspects": location.suspects[: args.top],
        "runner": location.run.runner,
        "failing": [failure.id for failure in location.run.failures],
        "passing": location.spectrum.passing,
        "text": finding.text,
        "path": finding.path,
    }
    return Reply(
        fields, finding.text, following, _warnings(location, args.timeout), 0 if location.suspects else 1
    )


def _table(location: Location, root: Path, top: int) -> str:
    spectrum = location.spectrum
    heading = "Suspects, from the stack trace alone:"
    if spectrum.functions:
        heading = (
            f"Suspects, from {len(spectrum.failing)} failing and {counted(spectrum.passing, 'passing test')}:"
        )
    rows = (_row(place, suspect, root) for place, suspect in enumerate(location.suspects[:top], 1))
    return "\n".join((heading, *rows))


def _row(place: int, suspect: Suspect, root: Path) -> str:
    source = one_line(mask(linecache.getline(str(root / suspect.file), suspect.line)), 120)
    where = f"{suspect.file}:{suspect.line} {suspect.qualified_name}"
    return f"{place}. {suspect.score:.2f} {where} ({'; '.join(suspect.reasons)})\n     {source}"


def _why_none(location: Location) -> tuple[str, str]:
    run = location.run
    if run.outcome.timed_out:
        return "No test failed in the time given.", "Give fewer tests, or a longer --timeout."
    if run.outcome.ok and not run.failures:
        return (
            "No test failed, so nothing points anywhere.",
            "Write a test that shows the bug, and run this again.",
        )
    runner = run.runner or run.expected_runner
    if runner in _MEASURED and not location.spectrum.measured:
        return (
            f"No coverage was recorded under {runner}, and no stack trace leads into the project's source.",
            "Check that its tests load. `python -I`, a cleared environment and a container keep Inquest out.",
        )
    if location.spectrum.measured:
        return (
            "The failing tests ran none of the project's source in their own process.",
            "Check that they import it from this folder. If they start it as a program, use `inquest trace`.",
        )
    return (
        f"Coverage is measured only under {', '.join(_MEASURED)}, and no stack trace was printed.",
        "Try `inquest bisect` or `inquest compare`, which take any command.",
    )


def _warnings(location: Location, timeout: float) -> tuple[str, ...]:
    if not location.suspects:
        return ()
    cautions = {
        f"The run was stopped after {timeout:g} seconds.": location.run.outcome.timed_out,
        "No test passed, so there is little to compare with. Give the whole suite, or the whole file.": (
            location.spectrum.functions and not location.spectrum.passing
        ),
    }
    return tuple(caution for caution, applies in cautions.items() if applies)
