"""Sending all of a throwaway host's requests to the recorder, whatever the user has configured."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from inquest.host import configuration
from inquest.host.configuration import read_object, table
from inquest.system.errors import Refused

# What chooses a provider or a way to reach it. `CLAUDE_CODE_USE_` is matched whole, so that a provider
# which a later release adds is off too; switches for tools share the prefix and are left alone.
_ROUTES = re.compile(
    r"(?i)(?:https?|all)_proxy|ANTHROPIC_(?:\w*BASE_URL|UNIX_SOCKET)|CLAUDE_CODE_USE_(?!\w*_TOOL$|NATIVE_)\w+"
)
_CREDENTIALS = re.compile(
    r"ANTHROPIC_(?:\w*(?:KEY|TOKEN|TOKEN_FILE)|CUSTOM_HEADERS|PROFILE|FEDERATION_\w+)"
    r"|CLAUDE_CODE_(?:OAUTH_\w+|\w+_FILE_DESCRIPTOR)"
)
# Blanked even where no file that is read here sets them: the host has other sources of settings.
_ALWAYS = (
    *(f"CLAUDE_CODE_USE_{provider}" for provider in ("BEDROCK", "VERTEX", "FOUNDRY", "MANTLE", "GATEWAY")),
    *("ANTHROPIC_UNIX_SOCKET", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_CUSTOM_HEADERS"),
    *("HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"),
)


def overrides(url: str, cwd: Path) -> dict[str, Any]:
    """Settings for `--settings`, which beat the user's. Their `env` goes in the process's environment too."""
    refuse_if_managed(configuration.managed_files())
    names = [*os.environ, *configuration.merged(cwd, "env"), *_ALWAYS]
    variables = {
        **{name: "" for name in names if _ROUTES.fullmatch(name) or _CREDENTIALS.fullmatch(name)},
        "ANTHROPIC_BASE_URL": url,
        "ANTHROPIC_API_KEY": "inquest-capture-needs-no-key",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "CLAUDE_CODE_ENABLE_TELEMETRY": "0",
        "CLAUDE_CODE_MAX_RETRIES": "0",
        "INQUEST_CAPTURE": "1",
    }
    return {"env": variables, "apiKeyHelper": ""}


def refuse_if_managed(files: Iterable[Path]) -> None:
    """An organisation's settings beat `--settings`, so a route that they fix can't be turned aside."""
    for path in files:
        for name, value in table(read_object(path), "env").items():
            if _ROUTES.fullmatch(name) and value not in ("", "0", "false", 0):
                message = f"{path} sets {name}, so a capture could reach a provider. Nothing was started."
                raise Refused("managed_route", message, "`inquest prompt show NAME` starts nothing.")
