"""Which conversations are running, from the file that each Claude Code process keeps in `sessions/`."""

from __future__ import annotations

import os
import sys
import time

from inquest.system.bare_json import read_object, text_at
from inquest.system.places import head_of, names_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class SessionRegistry:
    """The running conversations.

    Each answer is None where the registry can't tell, as under a host that keeps none.
    """

    def __init__(self, session: str, transcript: str) -> None:
        # A transcript is <configuration>/projects/<project>/<id>.jsonl.
        folder = os.path.normpath(os.path.join(transcript, "..", "..", "..", "sessions"))
        names = [name for name in names_in(folder) if name.endswith(".json")] if transcript else []
        self._entries = [read_object(head_of(os.path.join(folder, name))) for name in names]
        self._own = next(filter(_is_running, self._of(session)), None)

    def is_live(self, session: str) -> bool | None:
        if self._own is None:
            return None
        entries = self._of(session)
        # A process id from another machine or container says nothing here.
        local = [entry for entry in entries if entry.get("pidDomain") == self._own.get("pidDomain")]
        return any(map(_is_running, local)) or (None if len(local) < len(entries) else False)

    def restarted_since(self, at: str) -> bool | None:
        """Whether this conversation's process began after a transcript's timestamp."""
        started = self._own and self._own.get("startedAt")
        if not (at and isinstance(started, int)):
            return None
        return f"{time.strftime('%Y-%m-%dT%H:%M:%S', time.gmtime(started // 1000))}.{started % 1000:03}Z" > at

    def _of(self, session: str) -> list[dict[str, Any]]:
        return [entry for entry in self._entries if entry.get("sessionId") == session]


def _is_running(entry: dict[str, Any]) -> bool:
    """Whether a record's process lives. A killed one leaves its file, and its id may have been reused."""
    pid = entry.get("pid")
    if not isinstance(pid, int) or not 0 < pid < 2**31:
        return False
    if stat := head_of(f"/proc/{pid}/stat", 2048):
        fields = stat.rpartition(b")")[2].decode().split()
        state, started = fields[0], fields[19]
        return state != "Z" and text_at(entry, "procStart") in ("", started)
    return _exists(pid)


if sys.platform == "win32":

    def _exists(pid: int) -> bool:
        """`os.kill` would end the process here, whatever the signal."""
        import _winapi

        try:
            handle = _winapi.OpenProcess(0x1000, False, pid)  # PROCESS_QUERY_LIMITED_INFORMATION
        except OSError as error:
            return isinstance(error, PermissionError)
        try:
            return _winapi.GetExitCodeProcess(handle) == _winapi.STILL_ACTIVE
        finally:
            _winapi.CloseHandle(handle)

else:

    def _exists(pid: int) -> bool:
        try:
            os.kill(pid, 0)
        except OSError as error:
            return isinstance(error, PermissionError)
        return True
