"""Test runners, read test by test. A new runner is one file and one line in `running.READERS`."""

from inquest.readers.runners.narrowing import is_narrowed
from inquest.readers.runners.results import Status, TestResult, TestRun
from inquest.readers.runners.running import run_tests
from inquest.readers.runners.suites import find_suite

__all__ = ["Status", "TestResult", "TestRun", "find_suite", "is_narrowed", "run_tests"]
