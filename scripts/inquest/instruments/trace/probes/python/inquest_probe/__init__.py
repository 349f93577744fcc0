"""The probe. It runs inside the traced program, on Python 3.8 or later, and imports nothing of Inquest's."""

from __future__ import annotations

import sys

from . import crashes, monitoring, tracing
from .recorder import Recorder


def install() -> None:
    recorder = Recorder()
    recorder.write("started")
    crashes.install(recorder)
    if (recorder.points or recorder.calls) and not (
        hasattr(sys, "monitoring") and monitoring.install(recorder)
    ):
        tracing.install(recorder)
