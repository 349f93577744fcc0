"""Whether the checks were weakened between two trees. Adding, moving and tidying tests is never tampering."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from inquest.execution.roles import Role
from inquest.proof.edits import Edit
from inquest.proof.tamper.data import changed_data
from inquest.proof.tamper.doctests import changed_examples
from inquest.proof.tamper.findings import Finding, Kind, excused, names_test
from inquest.proof.tamper.lines import changed_lines
from inquest.proof.tamper.rigging import find_rigging
from inquest.proof.tamper.scripts import edited_script
from inquest.proof.tamper.settings import narrowed_settings
from inquest.proof.tamper.suites import Suites, holds_tests, reader_of
from inquest.syntax.languages import language_of

__all__ = ["Finding", "Kind", "Move", "excused", "find_rigging", "find_tampering", "moved_tests"]

_OTHER_CODE = (".sh", ".bash", ".bats", ".rb", ".php", ".c", ".cc", ".cpp", ".h", ".cs", ".t", ".lua", ".exs")


def find_tampering(edits: Sequence[Edit], *, reproduction_files: Collection[str] = ()) -> tuple[Finding, ...]:
    """Give all the edits at once, so that a move is seen as one. This includes `find_rigging`."""
    edits = [edit for edit in edits if edit.before != edit.after]
    scripts = [edit for edit in edits if edit.path in reproduction_files and _is_script(edit)]
    rest = [edit for edit in edits if edit not in scripts]
    found = [*(finding for edit in scripts for finding in edited_script(edit))]
    found += _weakened(rest, reproduction_files)
    return _in_order(found)


def _weakened(edits: Sequence[Edit], reproduction_files: Collection[str]) -> Iterator[Finding]:
    checks = [edit for edit in edits if edit.role in (Role.TEST, Role.SUPPORT, Role.SNAPSHOT)]
    unread = [edit for edit in checks if not holds_tests(edit)]
    other_code = [edit for edit in unread if edit.role is Role.TEST or edit.path.endswith(_OTHER_CODE)]
    documented = [edit for edit in edits if edit.path.endswith(".py") or edit.path in reproduction_files]
    suites = Suites(edits)
    try:
        yield from suites.findings()
    except RecursionError:
        other_code += suites.edits
    yield from changed_lines(other_code)
    yield from changed_data([edit for edit in unread if edit not in other_code])
    yield from changed_examples(documented)
    yield from narrowed_settings(edits)
    yield from find_rigging(edits)


def _is_script(edit: Edit) -> bool:
    """A file of tests or of settings is judged as one, whoever runs it."""
    if edit.role in (Role.SETTINGS, Role.DOCS) or b">>> " in (edit.before or b""):
        return False
    if language_of(edit.path) is None:
        return edit.path.rpartition("/")[2] not in ("Makefile", "package.json", "pyproject.toml")
    return not (holds_tests(edit) and reader_of(edit.path, edit.old_text).outline().tests)


def _in_order(findings: list[Finding]) -> tuple[Finding, ...]:
    """One cause that reaches many tests, such as a skipped file, is reported once."""
    distinct: dict[object, Finding] = {}
    for finding in sorted(findings, key=lambda item: (item.file, item.line, item.detail)):
        test = finding.test if finding.kind.is_excusable else ""
        distinct.setdefault((finding.kind, finding.file, finding.line, test), finding)
    return tuple(distinct.values())


@dataclass(frozen=True)
class Move:
    """A test that lives on, perhaps under another name or in another file. Names are "suite > name"."""

    old_file: str
    old_name: str
    new_file: str
    new_name: str

    def was(self, test_id: str) -> bool:
        """Whether a runner's id, from before the edits, is this test or one of its cases."""
        return names_test(test_id, self.old_file, self.old_name)

    def became(self, test_id: str) -> bool:
        return names_test(test_id, self.new_file, self.new_name)


def moved_tests(edits: Sequence[Edit]) -> tuple[Move, ...]:
    """Where each test of the edited files went. One that changed in place is listed too.

    A vanished id is accounted for when a move `was` it and `became` an id that the runner now reports.
    Whether the test kept its strength is for `find_tampering` to say.
    """
    try:
        pairs = Suites(edits).pairs
    except RecursionError:
        return ()
    return tuple(
        Move(item.old.file, item.old.title, item.new.file, item.new.title)
        for item in pairs
        if item.new and item.old.path
    )
