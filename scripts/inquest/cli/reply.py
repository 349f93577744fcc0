"""What a command answers, in both of its forms."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from inquest.system.records import to_json


@dataclass(frozen=True)
class Reply:
    """A command's answer.

    `fields` may hold dataclasses, enums and paths. With no `next`, the text is printed alone.
    """

    fields: Mapping[str, Any]
    text: str
    next: str
    warnings: Sequence[str] = ()
    exit_code: int = 0

    def as_json(self) -> dict[str, Any]:
        warnings = {"warnings": list(self.warnings)} if self.warnings else {}
        following = {"next": self.next} if self.next else {}
        return {**following, **to_json(dict(self.fields)), **warnings}

    def as_text(self) -> str:
        if not self.next:
            return self.text
        lines = [self.text.rstrip("\n"), *(f"Warning: {warning}" for warning in self.warnings)]
        return "\n".join([*filter(None, lines), f"Next: {self.next}"])
