"""A recording as text."""

from __future__ import annotations

from collections.abc import Sequence

from inquest.instruments.trace.model import Hit, HitCount, HitKind, Recording
from inquest.system.text import clip, counted, last_lines

_HIT_LINES = 22
_CRASH_LINES = 10
_LINE_WIDTH = 280
_NARROWEST = 60


def report(recording: Recording, brief: bool) -> str:
    """The recording as text. With `brief` it has about thirty lines: each place's first and last hits."""
    outcome, counts = recording.outcome, recording.counts
    lines = [recording.no_hits.message] if recording.no_hits else []
    lines.append(
        "The command timed out." if outcome.timed_out else f"The command exited with {outcome.exit_code}."
    )
    crash = _crash(recording.crash)
    lines += crash[:_CRASH_LINES] if brief and counts else crash
    lines += hit_lines(recording.hits, counts, _HIT_LINES if brief else None)
    if outcome.output.strip() and not crash:
        lines += ["Its output ended with:", last_lines(outcome.output, 5 if recording.no_hits else 3)]
    return "\n".join(lines)


def hit_lines(hits: Sequence[Hit], counts: Sequence[HitCount], most: int | None) -> list[str]:
    """Each place and its hits, in about `most` lines."""
    lines = []
    room = max(most // max(len(counts), 1) - 2, 2) if most else len(hits)
    for count in sorted(counts, key=lambda count: count.kind is HitKind.CALL):
        site = count.kind, count.file, count.line
        lines += _site(count, [hit for hit in hits if (hit.kind, hit.file, hit.line) == site], room)
    return lines


def _crash(frames: Sequence[Hit]) -> list[str]:
    lines = []
    for hit in frames:
        if hit.number == 1:
            lines.append(f"{hit.error}" + (f" (in thread {hit.thread})" if hit.thread else ""))
        lines.append(f"  {hit.file}:{hit.line} in {hit.function}")
        if hit.number == 1:
            lines += [f"    {name} = {clip(text, _LINE_WIDTH)}" for name, text in hit.values.items()]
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
        lines += _spread("  in each:", same, room - len(hits))
    several = len({(hit.process, hit.thread) for hit in hits}) > 1
    tail = max(room // 3, 1)
    for hit in hits if len(hits) <= room else (*hits[: room - tail], *hits[-tail:]):
        who = f" [{' '.join(filter(None, (str(hit.process), hit.thread)))}]" if several else ""
        if own := {name: text for name, text in hit.values.items() if name not in same}:
            lines += _spread(f"  #{hit.number}{who}", own, 0 if same else room // len(hits) - 1)
    return lines


def _spread(start: str, values: dict[str, str], spare_lines: int) -> list[str]:
    """The values on one line, or if they don't fit there, the longest on the spare lines below it."""
    rest, below = dict(values), []
    for name in sorted(values, key=lambda name: -len(values[name]))[: max(spare_lines, 0)]:
        if len(rest) > 1 and sum(len(f"{key}={text}, ") for key, text in rest.items()) > _LINE_WIDTH:
            below.append(f"     {name}={rest.pop(name)}")
    return [f"{start} {_pairs(rest)}", *reversed(below)]


def _pairs(values: dict[str, str]) -> str:
    """The values on one line. The longest are cut first, so that none pushes another off its end."""
    room = _LINE_WIDTH - sum(len(name) + len("=, ") for name in values)
    width = max(map(len, values.values()), default=0)
    while width > _NARROWEST and sum(min(len(text), width) for text in values.values()) > room:
        width -= 1
    return ", ".join(f"{name}={clip(text, width)}" for name, text in values.items())
