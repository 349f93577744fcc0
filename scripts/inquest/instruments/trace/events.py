"""Reading what the probes wrote: a file of JSON lines for each process.

Every event has `event`, `time` and `process`. The others are:
    started  language program        a probe is in a process
    spawned  words injected          it started a program, with or without the probe's variable
    connected                        it opened a connection
    loaded   file                    a probed file began to run
    line     file line function values thread
    call     the same, and `id` if its result follows
    result   id values
    stopped  kind file line          the probe was taken off
    unwatched why                    a page's code may have run with no probe
    blocked  expression              a watch waits, and could not be interrupted
    crash    error fatal frames      `fatal` is false for an error that the program caught
"""

from __future__ import annotations

from collections import Counter, deque
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from inquest.system.files import json_lines

Event = dict[str, Any]
Site = tuple[str, str, int]  # kind, file, line

FIRST, LAST = 40, 10
_SITES = 300
_CRASHES = 200


@dataclass
class Events:
    """A summary of the events, which keeps only some of the hits."""

    started: set[str] = field(default_factory=set)  # The languages that had a probe.
    programs: set[str] = field(default_factory=set)
    spawned: set[tuple[tuple[str, ...], bool]] = field(default_factory=set)
    connected: bool = False
    loaded: set[str] = field(default_factory=set)
    unwatched: set[str] = field(default_factory=set)
    blocked: set[str] = field(default_factory=set)
    stopped: set[Site] = field(default_factory=set)
    counts: Counter[Site] = field(default_factory=Counter)
    first: dict[Site, list[Event]] = field(default_factory=dict)
    last: dict[Site, deque[Event]] = field(default_factory=dict)
    crashes: list[Event] = field(default_factory=list)
    caught: deque[Event] = field(default_factory=lambda: deque(maxlen=_CRASHES))

    def hits(self) -> list[Event]:
        """The first and the last hits of each site, in the order in which they happened."""
        kept = [event for site in self.first for event in (*self.first[site], *self.last[site])]
        return sorted(kept, key=lambda event: event["time"])

    def add_hit(self, event: Event) -> None:
        site = event["event"], event["file"], event["line"]
        if site not in self.first:
            if len(self.first) >= _SITES and event["event"] == "call":
                return
            self.first[site], self.last[site] = [], deque(maxlen=LAST)
        self.counts[site] += 1
        event["number"] = self.counts[site]
        (self.first if event["number"] <= FIRST else self.last)[site].append(event)


def read_events(folder: Path) -> Events:
    events = Events()
    # By name, which begins with the time at which the process started.
    for path in sorted(folder.glob("*.jsonl")):
        unfinished: dict[int, Event] = {}
        for event in json_lines(path):
            _add(events, event, unfinished)
    return events


def _add(events: Events, event: Event, unfinished: dict[int, Event]) -> None:
    name = event["event"]
    if name == "started":
        events.started.add(event["language"])
        events.programs.add(event["program"])
    elif name == "spawned":
        events.spawned.add((tuple(event["words"]), event["injected"]))
    elif name == "connected":
        events.connected = True
    elif name == "loaded":
        events.loaded.add(event["file"])
    elif name == "unwatched":
        events.unwatched.add(event["why"])
    elif name == "blocked":
        events.blocked.add(event["expression"])
    elif name == "stopped":
        events.stopped.add((event["kind"], event["file"], event["line"]))
    elif name in ("line", "call"):
        events.add_hit(event)
        if "id" in event:
            unfinished[event["id"]] = event
    elif name == "result" and event["id"] in unfinished:
        unfinished.pop(event["id"])["values"].update(event["values"])
    elif name == "crash" and not event["fatal"]:
        events.caught.append(event)
    elif name == "crash" and len(events.crashes) < _CRASHES:
        events.crashes.append(event)
