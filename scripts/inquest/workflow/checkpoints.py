"""Taking the user's answer to a checkpoint."""

from __future__ import annotations

from inquest.case import events
from inquest.case.events import CheckpointType
from inquest.workflow.cases import Handle


def answer(handle: Handle, text: str, confirmed: bool | None) -> None:
    """A confirmation is of the code as it stands, so it takes a snapshot that `close` holds it to."""
    asked = handle.case.checkpoint
    verifying = asked is not None and asked.type is CheckpointType.VERIFY
    handle.record(
        events.Answered(text, confirmed, handle.snapshots.take() if verifying and confirmed else "")
    )
    if verifying and confirmed is None:
        handle.warnings.append("With no --confirmed, this answer doesn't count as confirming the fix.")
    elif confirmed and not verifying:
        handle.warnings.append("Only the answer to a human-verify checkpoint can confirm a fix.")
