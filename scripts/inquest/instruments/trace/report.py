"""A recording as text."""

from __future__ import annotations

from collections.abc import Sequence

from inquest.instruments.trace.model import Hit, HitCount, HitKind, Recording
from inquest.system.text import clip, counted, last_lines

_HIT_LINES = 22
_CRASH_LINES = 10


def report(recording: Recording, brief: bool) -> str:
    """The recording as text. With `brief` it has about thirty lines: each place's first and last hits."""
    outcome, counts = recording.outcome, recording.counts
    lines = [recording.no_hits.message] if recording.no_hits else []
    lines.append(
        "The command timed out." if outcome.timed_out else f"The command exited with {outcome.exit_code}."
    )
    crash = _crash(recording.crash)
    lines += crash[:_CRASH_LINES] if brief and counts else crash
    room = max(_HIT_LINES // max(len(counts), 1) - 2, 2) if brief else len(recording.hits)
    for count in sorted(counts, key=lambda count: count.kind is HitKind.CALL):
        site = count.kind, count.file, count.line
        lines += _site(count, [hit for hit in recording.hits if (hit.kind, hit.file, hit.line) == site], room)
    if outcome.output.strip() and not crash:
        lines += ["Its output ended with:", last_lines(outcome.output, 5 if recording.no_hits else 3)]
    return "\n".join(lines)


def _crash(frames: Sequence[Hit]) -> list[str]:
    lines = []
    for hit in frames:
        if hit.number == 1:
            lines.append(f"{hit.error}" + (f" (in thread {hit.thread})" if hit.thread else ""))
        lines.append(f"  {hit.file}:{hit.line} in {hit.function}")
        if hit.number == 1:
            lines += [f"    {name} = {clip(text, 200)}" for name, text in hit.values.items()]
        elif hit.values:
            lines.append(f"    {_pairs(hit.values)}")
    return lines


def _site(count: HitCount, hits: Sequence[Hit], room: int) -> list[str]:
    """The lines for one place. A value that is the same at every hit is shown once."""
    noun = "call" if count.kind is HitKind.CALL else "hit"
    stopped = ", then no longer watched (see --when, --limit)" if count.stopped else ""
    lines = [f"{count.file}:{count.line} in {hits[0].function}: {counted(count.hits, noun)}{stopped}"]
    values = hits[0].values if count.kind is HitKind.LINE and len(hits) > 1 else {}
    same = {name: text for name, text in values.items() if all(hit.values.get(name) == text for hit in hits)}
    if same:
        lines.append(f"  in each: {_pairs(same)}")
    several = len({(hit.process, hit.thread) for hit in hits}) > 1
    tail = max(room // 3, 1)
    for hit in hits if len(hits) <= room else (*hits[: room - tail], *hits[-tail:]):
        who = f" [{' '.join(filter(None, (str(hit.process), hit.thread)))}]" if several else ""
        if own := {name: text for name, text in hit.values.items() if name not in same}:
            lines.append(f"  #{hit.number}{who} {_pairs(own)}")
    return lines


def _pairs(values: dict[str, str]) -> str:
    return ", ".join(f"{name}={text}" for name, text in values.items())
