"""When the suite can be the control: the run that shows a copy with the fix to pass the reproduction."""

from __future__ import annotations

from inquest.execution.runners import Status
from inquest.execution.runners.registry import whole_command
from inquest.execution.shell import simple_commands
from inquest.proof.observations import Observations
from inquest.system.commands import Command

_ONLY_OUTPUT = ("-q", "-qq", "--quiet", "-v", "-vv", "--verbose")


def is_part_of_suite(reproduction: Command, suite: Command) -> bool:
    """Whether the two differ in nothing but the choice of tests and how much they print."""

    def words(command: Command) -> list[list[str]]:
        return [[word for word in one if word not in _ONLY_OUTPUT] for one in simple_commands(command)]

    whole = words(whole_command(reproduction) or reproduction)
    is_same = reproduction.text == suite.text or (len(whole) == 1 and whole == words(suite))
    return is_same and reproduction.cwd == suite.cwd


def suite_may_be_control(seen: Observations) -> bool:
    """Whether the suite will run a case's reproduction, in the same way. It then goes before the revert."""
    spec, suite = seen.claim.reproduction, seen.claim.suite
    if not (seen.claim.red and suite and seen.green and seen.green.run.results):
        return False
    is_plain = not (spec.match or spec.serve or spec.measure or seen.has_migration)
    return is_plain and is_part_of_suite(spec.command, suite.command)


def suite_is_control(seen: Observations) -> bool:
    """Whether the suite has passed, in the copy, every test that the reproduction passed in the project."""
    if not (seen.suite and seen.green and suite_may_be_control(seen)):
        return False
    now = seen.suite.now
    passing = {one.id for one in now.results if one.status is Status.PASSED}
    needed = {one.id for one in seen.green.run.results if one.status is Status.PASSED}
    # An exit code that no test explains may be what the reproduction fails on.
    return now.outcome.ok and seen.suite.spec.build == seen.claim.reproduction.build and needed <= passing
