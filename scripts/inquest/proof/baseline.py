"""The suite's results on the baseline: only as much as is asked for, and each part only once."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Optional

from inquest.execution.runners import TestResult
from inquest.execution.signature import Signature, signature_of
from inquest.proof.bench import Bench, Trial
from inquest.system.files import write_atomic
from inquest.system.records import from_json, to_json


@dataclass(frozen=True)
class _Known:
    """`asked` are the tests and files that narrowed runs covered. `whole` is how a full run ended."""

    results: tuple[TestResult, ...] = ()
    asked: tuple[str, ...] = ()
    whole: Optional[Signature] = None


class Baseline:
    """What is learned is kept in `cache`, a folder, for the next proof."""

    def __init__(self, bench: Bench, suite: Trial, tree: str, cache: Path) -> None:
        self.tree = tree
        self._bench, self._suite = bench, suite
        key = hashlib.sha256(repr((tree, suite)).encode()).hexdigest()[:20]
        self._file, self._known = cache / f"{key}.json", _Known()
        with suppress(OSError, ValueError):
            self._known = from_json(_Known, json.loads(self._file.read_bytes()))

    @property
    def results(self) -> dict[str, TestResult]:
        return {result.id: result for result in self._known.results}

    def whole(self) -> Signature:
        """Run all of it, and say how that ended."""
        if self._known.whole is None:
            self._run(())
        assert self._known.whole
        return self._known.whole

    def cover(self, tests: Collection[str], files: Collection[str]) -> None:
        """Learn how these tests did, and every test in these files. All of them should be on the baseline."""
        wanted = [name for name in (*files, *tests) if name not in self._known.asked]
        if wanted and self._known.whole is None:
            self._run(wanted)
            # Not every runner can be narrowed to any name, and what has no result may have been passed over.
            answered = {name for result in self._known.results for name in (result.id, result.file)}
            if not answered.issuperset(wanted):
                self.whole()

    def _run(self, only: Sequence[str]) -> None:
        self._bench.tell("Running " + ("what fails or changed" if only else "the suite") + " on the baseline")
        run = self._bench.in_copy(self._suite, self.tree, only)
        if not run.narrowed:
            self._known = _Known(run.results, whole=signature_of(run, self._bench.root))
        else:
            merged = {**self.results, **{result.id: result for result in run.results}}
            self._known = replace(
                self._known, results=tuple(merged.values()), asked=(*self._known.asked, *only)
            )
        if not (run.outcome.timed_out or run.outcome.could_not_start):
            write_atomic(self._file, json.dumps(to_json(self._known)))
