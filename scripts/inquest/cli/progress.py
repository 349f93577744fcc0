"""Progress goes to standard error, so that standard output holds only the answer."""

from __future__ import annotations

import os
import sys
from contextlib import suppress

from inquest.system.redaction import mask


def in_host() -> bool:
    return bool(os.environ.get("CLAUDE_CODE_SESSION_ID") or os.environ.get("CLAUDECODE"))


def say(stage: str) -> None:
    if in_host():  # A model sees the output only when the command has ended, and pays for each line.
        return
    with suppress(OSError):  # Nobody is listening, which is no reason to stop.
        print(f"… {mask(stage)}", file=sys.stderr, flush=True)
