"""Where one case's files are."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from inquest.system.folders import store_of


@dataclass(frozen=True)
class Layout:
    root: Path
    debug_id: str

    @property
    def folder(self) -> Path:
        return store_of(self.root) / "cases" / self.debug_id

    @property
    def marker(self) -> Path:
        """A file that exists while the case is open and holds its conversation's id.

        The hooks' launcher reads it.
        """
        return store_of(self.root) / "open" / self.debug_id

    @property
    def journal(self) -> Path:
        return self.folder / "journal.jsonl"

    @property
    def lock(self) -> Path:
        return self.folder / "lock"

    @property
    def debug_file(self) -> Path:
        return self.folder / "debug.md"

    @property
    def hypotheses_file(self) -> Path:
        return self.folder / "HYPOTHESES.md"

    @property
    def state_file(self) -> Path:
        return self.folder / "state.json"

    @property
    def job(self) -> Path:
        """The folder of the proof that is running, or whose result nobody has taken yet."""
        return self.folder / "job"

    @property
    def scratch(self) -> Path:
        return self.folder / "scratch"

    @property
    def logs(self) -> Path:
        return self.folder / "logs"
