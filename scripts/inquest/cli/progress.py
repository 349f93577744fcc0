"""Progress goes to standard error, so that standard output holds only the answer."""

from __future__ import annotations

import sys
from contextlib import suppress

from inquest.system.redaction import mask


def say(stage: str) -> None:
    with suppress(OSError):  # Nobody is listening, which is no reason to stop.
        print(f"… {mask(stage)}", file=sys.stderr, flush=True)
