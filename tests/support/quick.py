"""`pytest --quick` leaves out the slow tests: those that start a process.

Nobody marks a test by hand, so no mark can be wrong. An audit hook stops a test at the moment when it, or one
of its fixtures, would start a process, and the test is then counted as `slow`.
"""

import sys

import pytest

_STARTS = frozenset({"subprocess.Popen", "os.fork", "os.forkpty", "os.posix_spawn", "os.spawn", "os.system"})
_REASON = "slow: it starts a process"


class QuickRun:
    def __init__(self):
        self._in_test = self._was_stopped = False
        self._stop_errors = []
        sys.addaudithook(self._audit)

    def _audit(self, event, _):
        if self._in_test and event in _STARTS:
            self._was_stopped = True
            pytest.skip(_REASON)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self):
        self._in_test = True
        try:
            return (yield)
        finally:
            self._in_test = self._was_stopped = False

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self, call):
        """A stop that was caught, or was raised in another thread, may have caused a failure."""
        report = yield
        if self._was_stopped and call.excinfo:
            self._stop_errors.append(call.excinfo.value)
        # A shared fixture's error is raised again for each test that uses it.
        if call.excinfo and call.excinfo.value in self._stop_errors:
            report.outcome, report.longrepr = "skipped", (__file__, 0, _REASON)
        return report

    def pytest_report_teststatus(self, report):
        return ("slow", "", "SLOW") if report.skipped and _REASON in str(report.longrepr) else None
