"""Reports each test that unittest's text runner runs, Django's subclass of it too."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from inquest_channel import Channel, describe  # type: ignore[import-not-found]

_STATUSES = {
    "addSuccess": "passed",
    "addFailure": "failed",
    "addError": "failed",
    "addSkip": "skipped",
    "addExpectedFailure": "xfailed",
    "addUnexpectedSuccess": "failed",
}
_LAST_ERROR = re.compile(r"^(?:\w+\.)*(\w+(?:Error|Exception|Exit))\b:? ?(.*)", re.MULTILINE)


def install(request: dict[str, Any]) -> None:
    module = sys.modules["unittest.runner"]
    run = module.TextTestRunner.run

    def run_and_listen(runner: Any, suite: Any) -> Any:
        if not Channel.is_free():
            return run(runner, suite)
        listener = UnittestListener(Channel("unittest", request))
        make_result = runner._makeResult
        runner._makeResult = lambda: listener.listen(make_result())
        try:
            result = run(runner, listener.selected(suite))
        finally:
            del runner._makeResult
        if listener.listed:  # Since Python 3.12, a run of no tests exits with 5.
            result.testsRun += listener.listed
        listener.channel.close()
        return result

    module.TextTestRunner.run = run_and_listen


class UnittestListener:
    def __init__(self, channel: Channel) -> None:
        self.channel = channel
        self.listed = 0
        self._test: Any = None
        self._result: tuple[str, ...] = ()

    def selected(self, suite: Any) -> Any:
        """The tests to run: those asked for or, when collecting, only the modules that didn't load."""
        places = {name: place for place, name in enumerate(self.channel.only)}
        if places or self.channel.collect:
            with self.channel.guard():
                tests = [test for test in _flat(suite) if not places or _is_wanted(test, places)]
                tests.sort(key=lambda test: places.get(_name(test), -1))
                if self.channel.collect:
                    names = [_name(test) for test in tests if type(test).__module__ != "unittest.loader"]
                    tests = [test for test in tests if type(test).__module__ == "unittest.loader"]
                    self.channel.collected(names)
                    self.listed = len(names)
                return sys.modules["unittest"].TestSuite(tests)
        return suite

    def listen(self, result: Any) -> Any:
        listeners: dict[str, Callable[..., Any]] = {
            **{method: partial(self._add, status) for method, status in _STATUSES.items()},
            "addSubTest": lambda test, _, error: self._add("failed", test, error) if error else None,
            "startTest": self._start,
            "stopTest": self._stop,
        }
        with self.channel.guard():
            for method, listener in listeners.items():
                self._call_before(result, method, listener)
        return result

    def _call_before(self, result: Any, method: str, listener: Callable[..., Any]) -> None:
        original = getattr(result, method)

        def both(*arguments: Any, **options: Any) -> Any:
            with self.channel.guard():
                listener(*arguments, *options.values())
            return original(*arguments, **options)

        setattr(result, method, both)

    def _start(self, test: Any) -> None:
        self._test, self._result = test, ()
        self.channel.running(_name(test))

    def _add(self, status: str, test: Any, detail: Any = None) -> None:
        error = describe(detail[1]) if status == "failed" and detail else ("", "")
        if self._test is None:  # A class's or a module's set-up.
            self.channel.result(_name(test), "error" if status == "failed" else status, _file(test), *error)
        elif hasattr(test, "test_case") and status == "skipped":
            self._result = self._result or ("passed", "", "")
        elif self._result[:1] != ("failed",):
            self._result = (status, *error)

    def _stop(self, test: Any) -> None:
        if self._test is None:  # Python 3.12.1 stops a skipped test that it never started.
            return
        status, kind, message = self._result or ("passed", "", "")
        self._test = None
        self.channel.running("")
        if _is_load_failure(test):
            kind, message = (_LAST_ERROR.findall(message) or [(kind, message)])[-1]
            if _names_nothing(test, kind, message):
                return
            status = "error"
        self.channel.result(_name(test), status, _file(test), kind, message)


def _flat(suite: Any) -> Iterator[Any]:
    if hasattr(suite, "__iter__"):
        for member in suite:
            yield from _flat(member)
    else:
        yield suite


def _is_wanted(test: Any, names: dict[str, int]) -> bool:
    """Whether the test is named. A module that didn't load, or a failed set-up, stands for its tests."""
    own = _name(test)
    if own in names:
        return True
    if _is_load_failure(test):
        return any(name.startswith(f"{own}.") for name in names)
    return any(own.startswith(name.partition(" (")[2][:-1] + ".") for name in names if name.endswith(")"))


def _is_load_failure(test: Any) -> bool:
    return type(test).__name__ == "_FailedTest"


def _names_nothing(test: Any, kind: str, message: str) -> bool:
    """Whether it is the name on the command line that doesn't exist, rather than something it imports."""
    asked = re.escape(test._testMethodName)
    if kind == "AttributeError":
        return "Failed to import" not in str(test._exception) and bool(re.search(f"'{asked}'", message))
    found = re.match(r"No module named '(.+)'", message)
    arguments = (word.replace("/", ".") + "." for word in sys.argv[1:])
    return bool(found and any(word.startswith(found[1] + ".") for word in arguments))


def _name(test: Any) -> str:
    return str(test._testMethodName if _is_load_failure(test) else test.id())


def _file(test: Any) -> str:
    if hasattr(test, "_dt_test"):
        return test._dt_test.filename or ""
    if _is_load_failure(test):
        path = _name(test).replace(".", os.sep) + ".py"
        return next((p for p in (os.path.join(entry, path) for entry in sys.path) if os.path.isfile(p)), "")
    module = type(test).__module__
    return "" if module.startswith("unittest.") else getattr(sys.modules.get(module), "__file__", "") or ""
