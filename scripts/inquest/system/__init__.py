"""Processes, git, files, snapshots and copies. Nothing here knows what a case is."""
