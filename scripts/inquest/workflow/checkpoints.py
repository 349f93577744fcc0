"""Taking the user's answer to a checkpoint."""

from __future__ import annotations

from inquest.case import events
from inquest.case.events import CheckpointType
from inquest.workflow.cases import OpenCase


def answer(open_case: OpenCase, text: str, confirmed: bool | None) -> None:
    """A confirmation is of the code as it stands, so it takes a snapshot that `close` holds it to."""
    asked = open_case.case.checkpoint
    verifying = asked is not None and asked.type is CheckpointType.VERIFY
    open_case.record(
        events.Answered(text, confirmed, open_case.snapshots.take() if verifying and confirmed else "")
    )
    if verifying and confirmed is None:
        open_case.warnings.append("With no --confirmed, this answer doesn't count as confirming the fix.")
    elif confirmed and not verifying:
        open_case.warnings.append("Only the answer to a human-verify checkpoint can confirm a fix.")
