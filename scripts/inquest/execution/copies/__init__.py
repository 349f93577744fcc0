"""Copies of a project, in which a command runs another tree and can't harm the user's."""

from inquest.execution.copies.opening import Copy, discard_copy, open_copy

__all__ = ["Copy", "discard_copy", "open_copy"]
