"""Many bugs at once: a diagnose-only case for each, debuggers sent in waves, and the diagnoses gathered."""

from __future__ import annotations

import re
import stat
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from inquest.case import store
from inquest.case.cycles import NO_REPORT, ManagerAction, action_of
from inquest.case.events import Goal, Started
from inquest.case.views.reports import ReportKind, kind_of
from inquest.execution.roles import Role, role_of
from inquest.instruments.diagnose import diagnose
from inquest.interop import uat, write_back
from inquest.interop.bug_lists import bug_of, bugs_in
from inquest.interop.model import SIZE_LIMIT, Bug, BugList, digest, read_document
from inquest.system.errors import BadInput
from inquest.system.files import read_bytes, write_atomic
from inquest.system.folders import project_root, relative, store_of
from inquest.system.locks import locked
from inquest.system.text import clip
from inquest.workflow import cycles, selection, suggestions
from inquest.workflow.cases import OpenCase
from inquest.workflow.start import start

CASE_LIMIT = 200
BUG_LIMIT = 5000

# A diagnosis that three debuggers couldn't reach is better taken up on its own.
_MAX_CYCLES = 3


@dataclass(frozen=True)
class BatchCase:
    """One case of a batch, with the bugs that it covers. `new` when this call opened it."""

    open_case: OpenCase
    bugs: tuple[Bug, ...]
    new: bool


def read_bugs(path: Path) -> BugList:
    try:
        return bugs_in(read_document(path))
    except ValueError as error:
        message = f"{path} can't be read as a UAT file, a list of bugs or a test run: {error}."
        following = "Mend that, or save a list with each bug on a line that starts with `- `."
        raise BadInput("unknown_format", message, following) from error


def open_batch(workdir: Path, path: Path, bugs: Sequence[Bug], *, create: bool = True) -> list[BatchCase]:
    """One case for each group of the file's bugs. A group that already has a case keeps it."""
    root = project_root(workdir)
    groups = _grouped(root, bugs)
    if not groups:
        return []
    batch = relative(path.resolve(), root)
    store.prepare(root)
    with locked(store_of(root) / "import.lock"):
        earlier = [one for one in selection.all_cases(root)[0] if one.case.started.batch == batch]
        # A bug that was fixed and is reported again is a new bug.
        existing = {
            one.case.started.source: one
            for one in earlier
            if kind_of(one.case) is not ReportKind.DEBUG_COMPLETE
        }
        members, baseline = [], ""
        for key, group in groups.items():
            if key in existing:
                members.append(BatchCase(existing[key], group, new=False))
            elif create:
                open_case = start(workdir, _started_event(group, batch, key, baseline))
                suggestions.gather(open_case, group[0].errors or group[0].symptom)
                baseline = open_case.case.baseline
                members.append(BatchCase(open_case, group, new=True))
    return members


def dispatch(members: list[BatchCase], most: int) -> list[OpenCase]:
    """End the cycles of the wave that is back, and begin the next wave's. Untried cases go first."""
    for open_case in (member.open_case for member in members if member.open_case.case.in_cycle):
        kind = kind_of(open_case.case)
        cycles.end(open_case, NO_REPORT if kind is ReportKind.IN_PROGRESS else kind.value)
    ready = [
        member.open_case for member in members if action_of(member.open_case.case) is ManagerAction.BEGIN
    ]
    wave = sorted(ready, key=lambda open_case: open_case.case.cycle)[:most]
    for open_case in wave:
        cycles.begin(open_case)
    return wave


def shared_causes(members: list[BatchCase]) -> dict[str, list[str]]:
    """Each line, or failing that each file, that is the root cause of several cases, with their ids."""
    by_file: dict[str, list[tuple[int, str]]] = {}
    for case in (member.open_case.case for member in members):
        if case.closed:
            by_file.setdefault(case.closed.file, []).append((case.closed.line, case.debug_id))
    shared = {}
    for file, found in by_file.items():
        places = {f"{file}:{line}": [name for other, name in found if other == line] for line, _ in found}
        same_line = {place: names for place, names in places.items() if len(names) > 1}
        shared.update(same_line or ({file: [name for _, name in found]} if len(found) > 1 else {}))
    return shared


def fill_in(path: Path, members: list[BatchCase]) -> int:
    """Write the diagnoses into the UAT file, and return how many checks have one."""
    data = read_bytes(path, SIZE_LIMIT)
    document = write_back.Document.of(data)
    acceptance = uat.read(document.text)
    if acceptance is None:
        raise BadInput(
            "not_uat", f"{path} is not a UAT file, so it has no gaps to fill.", "Drop --write-back."
        )
    found = {
        bug.key: one for member in members if (one := _diagnosis(member.open_case)) for bug in member.bugs
    }
    diagnosed = [(check, found[key]) for check in acceptance.failed if (key := bug_of(check).key) in found]
    if (filled := write_back.filled(document, diagnosed, acceptance.gaps_end)) != data:
        mode = stat.S_IMODE(path.stat().st_mode)
        write_atomic(path.resolve(), filled, mode=mode, sync=True)
        path.chmod(mode)
    return len(diagnosed)


def _diagnosis(open_case: OpenCase) -> write_back.GapDiagnosis | None:
    closed = open_case.case.closed
    if closed is None:
        return None
    cause = closed.root_cause or f"{closed.file}:{closed.line}"
    return write_back.GapDiagnosis(
        cause, closed.file, closed.line, closed.fix, open_case.short(open_case.layout.debug_file)
    )


def _grouped(root: Path, bugs: Sequence[Bug]) -> dict[str, tuple[Bug, ...]]:
    groups: dict[str, list[Bug]] = {}
    for bug in bugs[: BUG_LIMIT + 1]:
        groups.setdefault(_signature(root, bug) or bug.key, []).append(bug)
        if len(groups) > CASE_LIMIT or len(bugs) > BUG_LIMIT:
            message = f"The file has more than {CASE_LIMIT} different bugs, or {BUG_LIMIT} in all."
            raise BadInput("too_many", message, "Split it, and start with the first part.")
    return {key: tuple(members) for key, members in groups.items()}


def _signature(root: Path, bug: Bug) -> str:
    """A key for grouping: the error's type and source line, else its message. Assertions get none."""
    found = diagnose(bug.errors or bug.symptom, root)
    if found is None or not found.error.type:
        return ""
    origin = None if found.origin_is_mention else found.origin
    if origin and role_of(origin.file) is not Role.TEST:
        return digest(f"{found.error.type} {origin.file}:{origin.line}")
    if re.search("(?i)assert|expect|^error$|^fail", found.error.type) or not found.error.message:
        return ""
    return digest(re.sub(r"0x\w+|\d+", "0", str(found.error)))


def _started_event(bugs: tuple[Bug, ...], batch: str, key: str, baseline: str) -> Started:
    first = bugs[0]
    more = f" (and {len(bugs) - 1} more with the same error)" if len(bugs) > 1 else ""
    return Started(
        first.title + more,
        "\n".join(bug.symptom for bug in bugs),
        slug=first.title,
        baseline=baseline,
        goal=Goal.DIAGNOSE,
        max_cycles=_MAX_CYCLES,
        specialist=False,
        expected=first.expected,
        errors=clip(first.errors, 8000),
        source=key,
        batch=batch,
    )
