"""Where settings come from. Light enough for the prompt hook, which reads the files through a cache."""

from __future__ import annotations

import os

from inquest.system.places import STORE

# Keys of the [hooks] table, and INQUEST_<NAME> variables. `enabled` and INQUEST_HOOKS set them all.
SWITCHES = ("debugging", "heavy", "salvage", "redirect", "brief", "modes", "stop")
PATTERN_KINDS = ("debugging", "heavy", "ignore")

WORDS = {
    **dict.fromkeys(("1", "on", "true", "yes"), True),
    **dict.fromkeys(("0", "off", "false", "no"), False),
}


def settings_files(root: str) -> list[str]:
    """The settings files that exist: the user's, then the project's, which wins."""
    base = os.environ.get("XDG_CONFIG_HOME") or (os.name == "nt" and os.environ.get("APPDATA"))
    user = os.path.join(base or os.path.join(os.path.expanduser("~"), ".config"), "inquest")
    paths = [os.path.join(folder, "config.toml") for folder in (user, os.path.join(root, STORE))]
    return [path for path in paths if os.path.exists(path)]


def environment_switches() -> tuple[dict[str, bool], list[str]]:
    """The switches that variables set, and a sentence for each value that can't be read."""
    switches: dict[str, bool] = {}
    problems = []
    for name in ("hooks", *SWITCHES):
        variable = f"INQUEST_{name.upper()}"
        word = os.environ.get(variable, "").strip().lower()
        if word in WORDS:
            switches.update(dict.fromkeys(SWITCHES if name == "hooks" else (name,), WORDS[word]))
        elif word:
            problems.append(f"{variable} must be on or off, so it is ignored.")
    return switches, problems


def environment_patterns(kind: str) -> list[str]:
    """The prompt patterns that environment variables give, one to a line."""
    return [
        line for line in os.environ.get(f"INQUEST_{kind.upper()}_PATTERNS", "").splitlines() if line.strip()
    ]
