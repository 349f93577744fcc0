"""The hooks' entry point and error boundary: whatever happens, the user's work goes on."""

from __future__ import annotations

import os
import sys

from inquest.hooks.payload import Payload
from inquest.system.bare_json import read_object, write_object

# Each is a module here with `answer(payload)`, and a name that hooks.json gives the launcher.
HOOKS = ("prompt", "expansion", "session", "edit", "command", "delegation", "stop", "handback")


def serve(hook: str) -> None:
    """Answer the event on standard input, and exit 0."""
    try:
        fields = read_object(sys.stdin.buffer.read())
        if fields and hook in HOOKS:
            module = __import__(f"inquest.hooks.{hook}", fromlist=["answer"])
            if answer := module.answer(Payload(fields)):
                print(write_object(answer), flush=True)
    except BaseException:
        if os.environ.get("INQUEST_TRACEBACK"):
            sys.excepthook(*sys.exc_info())
    # All is written by now, and tearing the interpreter down would add a tenth to the hook's time.
    os._exit(0)
