"""Judging a fix: the reproduction, the suite, tampering, and the verdict."""
