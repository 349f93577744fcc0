"""The instrument that a symptom's own words call for. Most symptoms call for none."""

from __future__ import annotations

import re

_HINTS = (
    (
        r"(?:pass|work)\w* (?:\w+ ){0,5}(?:alone|by itself|in isolation|on its own)"
        r"|order.dependen|単体[でだ]|单独",
        "If it fails only after other tests, `inquest bisect --order TEST -- TEST_CMD` names them.",
    ),
    (
        r"(?:which|what|the) commit|last.good|worked (?:at|in|on) (?:v?\d|commit|tag)|どのコミット|哪个提交",
        "Given a commit that worked, `inquest bisect --good REV -- CMD` finds the one that broke it.",
    ),
    (
        r"flak[ye]|intermittent|not every time|race condition|(?:one|\d+) (?:runs? |times? )?in \d"
        r"|たまに|偶尔",
        "If it comes and goes, give `repro` the flag `--runs 20`, and suspect concurrency.",
    ),
)


def hint_for(symptom: str) -> str:
    return next((hint for words, hint in _HINTS if re.search(words, symptom[:2000], re.IGNORECASE)), "")
