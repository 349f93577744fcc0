"""The hooks' entry point and error boundary: whatever happens, the user's work goes on."""

from __future__ import annotations

import os
import sys

from inquest.hooks.payload import Payload
from inquest.system.bare_json import read_object, write_object

# The names that hooks.json gives the launcher. Each has a function `on_NAME(payload)`.
HOOKS = ("prompt", "expansion", "skill", "session", "edit", "command", "delegation", "stop", "handback")


def serve(hook: str) -> None:
    """Answer the event on standard input, and exit 0."""
    try:
        fields = read_object(sys.stdin.buffer.read())
        if fields and hook in HOOKS:
            module = "prompt" if hook == "prompt" else "handlers"
            handler = getattr(__import__(f"inquest.hooks.{module}", fromlist=[""]), f"on_{hook}")
            if answer := handler(Payload(fields)):
                print(write_object(answer), flush=True)
    except BaseException:
        if os.environ.get("INQUEST_TRACEBACK"):
            sys.excepthook(*sys.exc_info())
    # All is written by now, and tearing the interpreter down would add a tenth to the hook's time.
    os._exit(0)
