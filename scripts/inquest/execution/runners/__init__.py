"""Test runners, read test by test. A new runner is one file, and one line in `registry.FILES`."""

from inquest.execution.runners.model import Status, TestResult, TestRun
from inquest.execution.runners.registry import find_suite, is_narrowed

__all__ = ["Status", "TestResult", "TestRun", "find_suite", "is_narrowed"]
