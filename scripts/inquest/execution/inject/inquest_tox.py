"""Runs inside tox, and puts the injection back into the environment that tox builds for each command."""

from __future__ import annotations

import os
import subprocess
from typing import Any


def install(request: dict[str, Any]) -> None:
    start = subprocess.Popen.__init__

    def start_injected(process: Any, *arguments: Any, **options: Any) -> None:
        if options.get("env") is not None:
            env = options["env"] = dict(options["env"])
            for name, (ours, separator) in request["prepended"].items():
                if ours not in env.get(name, ""):
                    env[name] = separator.join(filter(None, (ours, env.get(name))))
            env.update({name: value for name, value in os.environ.items() if name.startswith("INQUEST_")})
        start(process, *arguments, **options)

    subprocess.Popen.__init__ = start_injected  # type: ignore[method-assign, assignment]
