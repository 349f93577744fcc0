"""Test runners, read test by test. A new runner is one file and one line in `running.READERS`."""

from inquest.execution.runners.narrowing import is_narrowed
from inquest.execution.runners.results import Status, TestResult, TestRun
from inquest.execution.runners.running import run_tests
from inquest.execution.runners.suites import find_suite

__all__ = ["Status", "TestResult", "TestRun", "find_suite", "is_narrowed", "run_tests"]
