"""Users' regular expressions, run where a runaway one can be stopped."""

from __future__ import annotations

import json
import re
import signal
import subprocess
import sys
import threading
from typing import NoReturn

from inquest.system.errors import BadInput

SECONDS = 2.0

# The child times itself, so that its slow start on a busy machine doesn't count.
_CHILD = (
    "import faulthandler,json,re,sys;p,t,s=json.load(sys.stdin);"
    "faulthandler.dump_traceback_later(s,exit=True);m=re.search(p,t,re.M);print(json.dumps(m and m.group()))"
)


def check(pattern: str) -> None:
    try:
        re.compile(pattern)
    except (re.error, RecursionError, OverflowError) as error:
        message = f"{pattern!r} is not a regular expression: {error}."
        raise BadInput(
            "bad_pattern", message, "Put a backslash before ( ) [ ] * + ? to match them."
        ) from error


def search(pattern: str, text: str, seconds: float = SECONDS) -> str | None:
    """The first match, with `^` and `$` matching at each line."""
    check(pattern)
    can_alarm = threading.current_thread() is threading.main_thread()
    try:
        return (_search_with_alarm if can_alarm else _search_in_child)(pattern, text, seconds)
    except TimeoutError as error:
        message = f"The pattern {pattern!r} ran for more than {seconds:g} seconds."
        raise BadInput(
            "runaway_pattern", message, "Simplify it: nested repeats are the usual cause."
        ) from error


def _time_out(*_: object) -> NoReturn:
    raise TimeoutError


def _search_with_alarm(pattern: str, text: str, seconds: float) -> str | None:
    if sys.platform == "win32":
        return _search_in_child(pattern, text, seconds)
    # The clock counts this process's own CPU time, so a busy machine can't set it off.
    previous = signal.signal(signal.SIGVTALRM, _time_out)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        found = re.search(pattern, text, re.MULTILINE)
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)
    return found.group() if found else None


def _search_in_child(pattern: str, text: str, seconds: float) -> str | None:
    child = [sys.executable, "-I", "-S", "-c", _CHILD]
    done = subprocess.run(child, input=json.dumps([pattern, text, seconds]).encode(), capture_output=True)
    if done.stderr.startswith(b"Timeout"):
        raise TimeoutError
    done.check_returncode()
    found: str | None = json.loads(done.stdout)
    return found
