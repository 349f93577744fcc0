"""Snapshots of a project, as git trees in a store of Inquest's own."""

from inquest.system.snapshots.objects import Change, Entry
from inquest.system.snapshots.trees import Snapshots

__all__ = ["Change", "Entry", "Snapshots"]
