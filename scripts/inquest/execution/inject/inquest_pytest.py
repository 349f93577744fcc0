"""A pytest plugin that reports each test, and runs only those asked for. It suits pytest 4 and later."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Generator
from typing import Any

import pluggy
from inquest_channel import Channel, describe  # type: ignore[import-not-found]

_hook = pluggy.HookimplMarker("pytest")
_ERROR_LINE = re.compile(r"^(?:E +)?(?:\w+\.)*(\w*(?:Error|Exception|Exit|Failed|Warning))\b:? ?(.*)", re.M)
_WORST_LAST = ("passed", "skipped", "xfailed", "error", "failed")
_FALLBACK = re.compile(r"-o junit_family=xunit1 '?--junitxml=.*?inquest-pytest\.xml'? ?")


def install(request: dict[str, Any]) -> None:
    module = sys.modules["_pytest.config"]
    parse = module.Config.parse

    def parse_and_listen(config: Any, *arguments: Any, **options: Any) -> Any:
        __tracebackhide__ = True
        _drop_fallback()
        if not Channel.is_free():
            return parse(config, *arguments, **options)
        plugin = PytestListener(Channel("pytest", request), config)
        config.pluginmanager.register(plugin, "inquest-listener")
        try:
            return parse(config, *arguments, **options)
        except BaseException as error:
            plugin.could_not_start(error)
            raise

    module.Config.parse = parse_and_listen


def _drop_fallback() -> None:
    """Take back the request for a JUnit file, which is needed only where this plugin isn't loaded."""
    rest = _FALLBACK.sub("", os.environ.pop("PYTEST_ADDOPTS", ""))
    if rest:
        os.environ["PYTEST_ADDOPTS"] = rest


class PytestListener:
    def __init__(self, channel: Channel, config: Any) -> None:
        self._channel, self._config = channel, config
        self._running: dict[str, tuple[str, str, str]] = {}
        self._files = {name.partition("::")[0] for name in channel.only}
        self._complete = self._open = True

    def could_not_start(self, error: BaseException) -> None:
        is_conftest = type(error).__name__ == "ConftestImportFailure"
        if is_conftest:
            with self._channel.guard():
                path = str(vars(error)["path"])
                cause = error.__cause__ or error.__context__ or error
                self._channel.result(self._from_rootdir(path), "error", path, *describe(cause))
        self._close(
            complete=not isinstance(error, SystemExit), can_be_missing="unrecognized arg" in str(error)
        )

    @_hook(hookwrapper=True)
    def pytest_load_initial_conftests(self, early_config: Any) -> Generator[None, Any, None]:
        """pytest-cov would fail a part of the suite for its low coverage, and contend with an observer."""
        if self._channel.only or self._channel.collect or self._channel.is_observed:
            early_config.known_args_namespace.cov_source = []
        yield

    @_hook(hookwrapper=True)
    def pytest_cmdline_main(self, config: Any) -> Generator[None, Any, None]:
        # Otherwise one file that can't be loaded would leave the whole suite unrun.
        config.option.continue_on_collection_errors = True
        # In this mode xdist's workers add a group's name to each id, so only a run gives the true ids.
        if getattr(config.option, "dist", "") == "loadgroup":
            self._channel.collect = False
        if self._channel.collect:
            config.option.collectonly = True
        if self._channel.only or self._channel.collect or self._channel.is_observed:
            if hasattr(config.option, "numprocesses"):
                config.option.numprocesses, config.option.dist = 0, "no"
            config.option.maxfail = 0
        outcome = yield
        exited = outcome.excinfo is not None and issubclass(outcome.excinfo[0], SystemExit)
        self._close(self._complete and not exited, can_be_missing=outcome.excinfo is None)

    @_hook(hookwrapper=True)
    def pytest_make_collect_report(self, collector: Any) -> Generator[None, Any, None]:
        """Leave out the files that hold none of the tests asked for, before they are imported."""
        report = (yield).get_result()
        if self._files and report.passed:
            with self._channel.guard():
                report.result = [node for node in report.result if not self._is_other_file(node)]

    @_hook(hookwrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(self, items: list[Any]) -> Generator[None, Any, None]:
        yield
        places = {name: place for place, name in enumerate(self._channel.only)}
        if places:
            names = {id(item): self._channel.name(item.nodeid) for item in items}
            found = {
                key: places.get(name, places.get(name.partition("::")[0])) for key, name in names.items()
            }
            kept = [item for item in items if found[id(item)] is not None]
            items[:] = sorted(kept, key=lambda item: found[id(item)] or 0)

    def pytest_collection_finish(self, session: Any) -> None:
        if self._channel.collect:
            with self._channel.guard():
                self._channel.collected([item.nodeid for item in session.items])

    def pytest_collectreport(self, report: Any) -> None:
        name = report.nodeid
        if not report.passed and name not in self._running:  # Each xdist worker reports it.
            with self._channel.guard():
                self._running[name] = ("error", *_error_of(report)) if report.failed else ("skipped", "", "")
                self._send(name or ".", self._running[name])

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self._channel.running(nodeid)

    @_hook(hookwrapper=True)
    def pytest_runtest_makereport(self, call: Any) -> Generator[None, Any, None]:
        report = (yield).get_result()
        if call.excinfo:
            report.inquest_error = describe(call.excinfo.value)

    def pytest_runtest_logreport(self, report: Any) -> None:
        with self._channel.guard():
            self._add(report)

    def _add(self, report: Any) -> None:
        """A test's phases and subtests come to one result: the worst."""
        name = report.nodeid
        if report.outcome == "rerun":
            self._running.pop(name, None)
            return
        status = _status_of(report)
        before = self._running.get(name)
        if status and (not before or _WORST_LAST.index(status) > _WORST_LAST.index(before[0])):
            self._running[name] = (status, *(_error_of(report) if report.failed else ("", "")))
        # A worker that crashed leaves a report with no phase, and no teardown follows.
        if report.when not in ("setup", "call") and name in self._running:
            self._send(name, self._running.pop(name))
            self._channel.running("")

    def pytest_keyboard_interrupt(self, excinfo: Any) -> None:
        # pytest stops itself with `Interrupted`; `pytest.exit()` and Ctrl-C cut it short.
        self._complete = excinfo.typename == "Interrupted"

    def pytest_internalerror(self) -> None:
        self._complete = False

    def _is_other_file(self, node: Any) -> bool:
        name = node.nodeid
        is_file = "::" not in name and os.path.isfile(self._path(name)) and not name.endswith("__init__.py")
        return is_file and name not in self._files

    def _send(self, name: str, result: tuple[str, str, str]) -> None:
        path = self._path(name.partition("::")[0])
        self._channel.result(name, result[0], path if os.path.isfile(path) else "", *result[1:])

    def _rootdir(self) -> str:
        return str(getattr(self._config, "rootpath", None) or self._config.rootdir)

    def _path(self, name: str) -> str:
        return os.path.join(self._rootdir(), name)

    def _from_rootdir(self, path: str) -> str:
        return os.path.relpath(path, self._rootdir()).replace(os.sep, "/")

    def _close(self, complete: bool, can_be_missing: bool) -> None:
        if self._open:
            self._open = False
            self._channel.close(complete, can_be_missing)


def _status_of(report: Any) -> str:
    if report.failed:
        return "error" if report.when in ("setup", "teardown") else "failed"
    if hasattr(report, "context"):  # A subtest that passed or was skipped doesn't speak for its test.
        return ""
    if report.skipped:
        return "xfailed" if hasattr(report, "wasxfail") else "skipped"
    return "passed" if report.when == "call" else ""


def _error_of(report: Any) -> tuple[str, str]:
    if hasattr(report, "inquest_error"):
        kind, message = report.inquest_error
        return kind, message or getattr(getattr(report.longrepr, "reprcrash", None), "message", "")
    # From an xdist worker, or from collection, only text arrives.
    crash = getattr(getattr(report.longrepr, "reprcrash", None), "message", "")
    if crash.startswith("assert "):
        return "AssertionError", crash
    named = re.match(r"(?s)(?:[\w<>]+\.)*(\w+)(?:: (.*)|$)", crash)
    if named:
        return named.group(1), named.group(2) or ""
    text = str(report.longrepr)[-20_000:]
    found: list[tuple[str, str]] = _ERROR_LINE.findall(text)
    return found[-1] if found else ("", text)
