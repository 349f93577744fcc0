"""The settings that hooks need: the settings files, read through a JSON cache, and then the environment."""

from __future__ import annotations

import os

from inquest import __version__
from inquest.hooks import memory
from inquest.system.bare_json import object_at, read_object
from inquest.system.places import head_of
from inquest.system.settings_sources import environment_patterns, environment_switches, settings_files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

PATTERN_SECONDS = 0.25
# Of a long prompt, patterns see this many characters at each end.
PATTERN_REACH = 10_000
# After this many runaways the other patterns wait for the next prompt, so that this one isn't held up.
_MOST_DROPPED = 4
_SPECIAL = frozenset(".^$*+?{}[]\\|()")


class Preferences:
    def __init__(self, root: str) -> None:
        files = settings_files(root)
        # Contents, not times: an edit can keep a file's size and land within one tick of the clock.
        self._stamp = memory.file_name(__version__, *files, *(head_of(path).hex() for path in files))
        self._saved = _cached(root, self._stamp) if files else {}
        switches, problems = environment_switches()
        self._switches = {**object_at(self._saved, "switches"), **switches}
        self._problems = [*self._saved.get("problems", ()), *problems]
        self._dropped: list[str] = []

    def is_on(self, switch: str) -> bool:
        return bool(self._switches.get(switch, True))

    def matches(self, kind: str, prompt: str) -> bool:
        """Whether one of the user's patterns of this kind is in the prompt, in any letter case."""
        patterns = [*object_at(self._saved, "patterns").get(kind, ()), *environment_patterns(kind)]
        if len(prompt) > 2 * PATTERN_REACH:
            prompt = f"{prompt[:PATTERN_REACH]}\n{prompt[-PATTERN_REACH:]}"
        return any(self._finds(pattern, prompt) for pattern in patterns)

    def new_problems(self) -> list[str]:
        """The problems in the settings files that have not been reported since the files last changed."""
        unsaid = self._problems and memory.claim("problems", self._stamp, *self._problems)
        return [*(self._problems if unsaid else ()), *self._dropped]

    def _finds(self, pattern: str, prompt: str) -> bool:
        if _SPECIAL.isdisjoint(pattern):
            return pattern.lower() in prompt.lower()
        if len(self._dropped) >= _MOST_DROPPED or memory.has("bad pattern", self._stamp, pattern):
            return False
        from inquest.system import patterns
        from inquest.system.errors import BadInput

        try:
            return patterns.search(f"(?i){pattern}", prompt, PATTERN_SECONDS) is not None
        except BadInput as error:
            if memory.claim("bad pattern", self._stamp, pattern):
                self._dropped.append(f"{error.message.replace('(?i)', '', 1)} It is ignored. {error.next}")
            return False


def _cached(root: str, stamp: str) -> dict[str, Any]:
    path = os.path.join(memory.folder("settings"), memory.file_name(root) + ".json")
    saved = read_object(head_of(path, 2**21))
    return saved if saved.get("stamp") == stamp else _refreshed(root, stamp, path)


def _refreshed(root: str, stamp: str, path: str) -> dict[str, Any]:
    import json
    from contextlib import suppress
    from pathlib import Path

    from inquest.system import settings
    from inquest.system.files import write_atomic

    saved = {"stamp": stamp, **vars(settings.load(Path(root)))}
    # With no parser nothing is cached, so that the files take effect as soon as one is installed.
    if settings.toml_library() and not memory.is_capture():
        with suppress(OSError):
            write_atomic(Path(path), json.dumps(saved))
    return saved
