"""A reproduction in its stored forms: the journal's `Reproduced` event, and a lesson's `Replay`."""

from __future__ import annotations

import shlex
from collections.abc import Callable
from pathlib import Path

from inquest.case import events
from inquest.execution.costs import Cost
from inquest.lessons.lesson import Replay
from inquest.proof.model import Reproduction
from inquest.system import trust
from inquest.system.commands import Command
from inquest.system.errors import Refused
from inquest.system.redaction import MASK, mask
from inquest.system.text import clip
from inquest.workflow.cases import OpenCase


def to_event(open_case: OpenCase, reproduction: Reproduction, reproduced: bool) -> events.Reproduced:
    """The event without the runs' results. Its commands are trusted in this checkout from now on."""
    root, serve, build = open_case.root, reproduction.serve, reproduction.build
    return events.Reproduced(
        command=mask(reproduction.command.text),
        key=trust.remember(root, reproduction.command),
        reproduced=reproduced,
        folder=open_case.short(reproduction.command.cwd),
        match=reproduction.match or "",
        measure=reproduction.measure.value if reproduction.measure else "",
        hang=reproduction.hang,
        once=reproduction.once,
        timeout=reproduction.timeout,
        serve=mask(serve.text) if serve else "",
        serve_key=trust.remember(root, serve) if serve else "",
        ready=reproduction.ready or "",
        build=mask(build.text) if build else "",
        build_key=trust.remember(root, build) if build else "",
    )


def from_event(open_case: OpenCase, event: events.Reproduced) -> Reproduction:
    return Reproduction(
        command=trusted_command(open_case, event.key, event.command),
        timeout=event.timeout,
        match=event.match or None,
        serve=trusted_command(open_case, event.serve_key, event.serve) if event.serve_key else None,
        ready=event.ready or None,
        build=trusted_command(open_case, event.build_key, event.build) if event.build_key else None,
        measure=Cost(event.measure) if event.measure else None,
        hang=event.hang,
        once=event.once,
    )


def server_of(open_case: OpenCase) -> tuple[Command | None, str | None]:
    """The server of the latest `repro` that had one, and the address that says when it is ready."""
    for event in reversed(open_case.case.all(events.Reproduced)):
        if event.serve_key:
            return trusted_command(open_case, event.serve_key, event.serve), event.ready or None
    return None, None


def to_replay(event: events.Reproduced, scripts: dict[str, str], portable: Callable[[str], str]) -> Replay:
    """`portable` takes this machine's paths out of a text."""
    return Replay(
        command=portable(event.command),
        folder=event.folder,
        key=event.key,
        error_type=mask(event.fingerprint.get("error_type", "")),
        match=event.match,
        hang=event.hang,
        once=event.once,
        runs=event.runs,
        timeout=event.timeout,
        serve=portable(event.serve),
        ready=event.ready,
        build=portable(event.build),
        measure=event.measure,
        scripts={path: portable(mask(text)) for path, text in scripts.items()},
    )


def from_replay(root: Path, replay: Replay, local: Callable[[str], str]) -> Reproduction:
    """`local` puts this machine's paths into a text. Raises ValueError if the command can't be read."""
    # The lesson's text has its credentials masked, so the command as it was given here is better.
    given = trust.recall(root, replay.key) if MASK in replay.command else None
    words = given.words if given else shlex.split(replay.command)
    if not words:
        raise ValueError("it is empty")
    folder = root / local(replay.folder + "/")
    return Reproduction(
        command=Command(tuple(map(local, words)), folder),
        timeout=replay.timeout,
        match=replay.match or None,
        serve=Command.of_line(local(replay.serve), folder) if replay.serve else None,
        ready=replay.ready or None,
        build=Command.of_line(local(replay.build), folder) if replay.build else None,
        hang=replay.hang,
    )


def trusted_command(open_case: OpenCase, key: str, text: str) -> Command:
    """The command behind a stored key. Refuses one that was not given in this checkout."""
    command = trust.recall(open_case.root, key)
    if command is None:
        raise untrusted(open_case, text)
    return command


def untrusted(open_case: OpenCase, text: str) -> Refused:
    message = f"The stored command `{clip(text, 200)}` was not given in this checkout, so it won't be run."
    following = f"Read it, and if it is safe give it again: `inquest repro{open_case.id_flag} -- CMD`."
    return Refused("untrusted_command", message, following)
