"""Investigate a bug, fix it, and prove the fix by running it."""

__version__ = "0.2.0"
