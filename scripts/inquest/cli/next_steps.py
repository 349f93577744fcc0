"""Making the commands in a `Next:` line work from where the user stands."""

from __future__ import annotations

import re
import shlex

from inquest.cli import parsing


def with_flag(step: str, flag: str, value: str) -> str:
    """The sentence with the flag added to each of its `inquest` commands that takes it and lacks it."""

    def completed(found: re.Match[str]) -> str:
        own, separator, rest = found["command"].partition(" -- ")
        if found["name"] not in parsing.COMMANDS or re.search(rf"{flag}|--help", own):
            return found[0]
        if flag not in parsing.flags_of(parsing.parser_of(found["name"])):
            return found[0]
        return f"`{own} {flag} {shlex.quote(value)}{separator}{rest}`"

    return re.sub(r"`(?P<command>inquest (?P<name>[a-z]+)[^`]*)`", completed, step)
