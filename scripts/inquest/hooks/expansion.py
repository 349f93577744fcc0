"""UserPromptExpansion: send a bare `/debug` to Inquest's skill.

The launcher lets only the host's bundled `/debug` through. With no settings, it answers by itself.
"""

from __future__ import annotations

from inquest.hooks.payload import Answer, Payload
from inquest.hooks.preferences import Preferences
from inquest.system.bare_json import read_object
from inquest.system.folders import plugin_root


def answer(payload: Payload) -> Answer:
    if not Preferences(payload.root).is_on("redirect"):
        return {}
    return read_object((plugin_root() / "hooks" / "redirect.json").read_bytes())
