"""The errors that a user can act on. `cli.main` alone turns them into messages."""

from __future__ import annotations


class InquestError(Exception):
    """An error with a stable `code` for programs, its cause in one line, and what to do next."""

    exit_code = 2

    def __init__(self, code: str, message: str, next: str) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.next = next


class BadInput(InquestError):
    """Bad usage, bad input or a missing tool."""


class Refused(InquestError):
    """A command that is out of order, or against a rule."""

    exit_code = 1
