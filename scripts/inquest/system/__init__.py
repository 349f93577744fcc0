"""Processes, git, files, snapshots and masking. Nothing here knows what a case is."""
