"""The Test Anything Protocol, from any program that prints it with a plan."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from inquest.execution.injection import Launch
from inquest.execution.runners.model import (
    MESSAGE_LIMIT,
    Reader,
    Report,
    Runner,
    Status,
    TestResult,
)

RESULT_LIMIT = 100_000

# It starts with a literal, which makes it a quick way to pass over a loud program's output.
_EVENT = re.compile(r"\n {0,40}(?:ok\b|not ok|# Subtest|1\.\.|Bail out)")
_LINE = re.compile(
    r"^(?: {0,40}# Subtest: (?P<group>.*)|1\.\.(?P<plan>\d{1,9})(?: *#.*)?|(?P<bail>Bail out!).*"
    r"|(?P<indent> {0,40})(?P<verdict>ok|not ok)(?: (?P<number>\d{1,9}))?(?: (?:- )?(?P<name>.*))?"
    r"|# {0,9}(?P<note>\S.*))$",
    re.MULTILINE,
)
_DIRECTIVE = re.compile(r"(?i)(?:^| )# ?(skip|todo|time=)")
# The line of tape's summary that no other producer spells this way.
_TAPE_SUMMARY = re.compile(r"# pass  \d+")
_WORST_FIRST = (Status.FAILED, Status.PASSED, Status.SKIPPED)


class Tap(Reader):
    last_resort = True

    def __init__(self, launch: Launch) -> None:
        super().__init__(launch)
        self._results: list[TestResult] = []
        self._groups: list[str] = []
        self._headings: dict[int, str] = {}  # The last comment before the result at each index.
        self._announced = self._is_tape = False
        self._planned: int | None = None
        self._counted = 0
        self._bailed = self._follows_result = False
        self._yaml_indent = ""  # That of the YAML block being read, if any.
        self._yaml_key = ""

    def feed(self, text: str) -> None:
        self._announced |= "TAP version" in text
        wants_comments = self._announced or self._awaits_message or self._follows_result or self._yaml_indent
        if len(self._results) >= RESULT_LIMIT or not (wants_comments or _EVENT.search(f"\n{text}")):
            return
        for whole in text.replace("\r", "").split("\n"):
            if self._read_yaml(whole) or not (line := _LINE.match(whole)):
                continue
            if line["verdict"]:
                self._add(line)
            elif line["group"] is not None:
                self._groups[line.group().index("#") // 4 :] = [line["group"]]
            elif line["plan"]:
                self._planned = (self._planned or 0) + int(line["plan"])
            elif line["bail"]:
                self._bailed = True
            else:
                self._note(line)

    def reports(self) -> Iterable[Report]:
        """The report, if a plan was printed. Without one, a line that says `ok` may be any output."""
        if self._planned is not None:
            complete = not self._bailed and self._counted >= self._planned
            results = self._by_heading() if self._is_tape else self._results
            yield Report("tap", tuple(results), complete, missing=self._planned == 0)

    @property
    def _awaits_message(self) -> bool:
        return any(last.status.is_failure and not last.message for last in self._results[-1:])

    def _read_yaml(self, line: str) -> bool:
        """Whether the line is in the YAML block under a result, which may quote text that looks like TAP."""
        text = line.strip()
        if not text:
            return True
        follows_result, self._follows_result = self._follows_result, False
        if follows_result and text == "---":
            self._yaml_indent = line[: line.index("-")]
            return True
        if not self._yaml_indent:
            return False
        if not line.startswith(self._yaml_indent) or line.rstrip() == self._yaml_indent + "...":
            self._yaml_indent = self._yaml_key = ""
            return False
        if not line.startswith(self._yaml_indent + " "):
            self._yaml_key, _, text = (part.strip() for part in text.partition(":"))
        if self._yaml_key in ("message", "error") and self._awaits_message and text.strip("|>+-"):
            self._results[-1] = replace(self._results[-1], message=text[:MESSAGE_LIMIT])
        return True

    def _by_heading(self) -> Iterator[TestResult]:
        """tape's tests, named by its comments. Its own lines are assertions, whose wording varies."""
        starts = sorted({0, *self._headings})
        for start, end in zip(starts, [*starts[1:], None]):
            if assertions := self._results[start:end]:
                worst = min(assertions, key=lambda one: _WORST_FIRST.index(one.status))
                message = worst.id if worst.status.is_failure else ""
                yield TestResult(self._headings.get(start, worst.id), worst.status, message=message)

    def _note(self, line: re.Match[str]) -> None:
        self._headings[len(self._results)] = line["note"][:500]
        self._is_tape |= bool(_TAPE_SUMMARY.match(line.group()))
        if self._awaits_message:
            self._results[-1] = replace(self._results[-1], message=line["note"][:MESSAGE_LIMIT])

    def _add(self, line: re.Match[str]) -> None:
        depth = len(line["indent"]) // 4
        self._counted += depth == 0
        self._follows_result = True
        name, *directive = _DIRECTIVE.split((line["name"] or "")[:500], maxsplit=1)
        status = Status.PASSED if line["verdict"] == "ok" else Status.FAILED
        if directive and directive[0] != "time=":
            status = Status.SKIPPED
        titles = [*self._groups[:depth], name.strip() or f"test {line['number'] or self._counted}"]
        self._results.append(TestResult(" > ".join(titles), status))


TAP = Runner(name="tap", reader=Tap)
RUNNERS = (TAP,)
