"""`--serve` and `--ready`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from inquest.cli import flags
from inquest.execution import servers
from inquest.execution.workspace import RunSpec
from inquest.system.commands import Command
from inquest.system.errors import BadInput
from inquest.system.redaction import mask
from inquest.workflow import reproductions
from inquest.workflow.cases import OpenCase

_OR_THE_CASES = "a server to start, on {port}: one shell line (default: the case's, when {port} is used)"


def add(parser: ArgumentParser, meaning: str = _OR_THE_CASES) -> None:
    flags.add_text(parser, "--serve", "CMD", meaning)
    flags.add_text(parser, "--ready", "URL", "answers once the server is up")


def server(args: Namespace, command: Command) -> Command | None:
    """The server that was given. Raises BadInput if `--ready` can't be used."""
    if args.ready:
        if not args.serve:
            raise BadInput("usage", "--ready has no server to wait for.", "Add --serve CMD.")
        servers.check_ready(args.ready)
        if mask(args.ready) != args.ready:
            message = "--ready holds a credential, which would be stored."
            raise BadInput(
                "usage", message, "Give an address with none: any answer, even a 401, shows that it is up."
            )
    return Command.of_line(args.serve, command.cwd) if args.serve else None


def run_spec(args: Namespace, command: Command, open_case: OpenCase | None) -> RunSpec:
    """How to run the command: with the server that was given, or with the case's if it has `{port}`."""
    serve, ready = server(args, command), args.ready
    if serve is None and open_case and servers.PORT in command.text:
        serve, ready = reproductions.server_of(open_case)
    return RunSpec(command, args.timeout, serve=serve, ready=ready)
