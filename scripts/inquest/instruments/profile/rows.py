"""The files that the samplers write, one for each process, named PID-START.python or PID-START.node.

Each line is a row: a Python literal or JSON. Its `amounts` pair a stack, innermost frame first, with the
seconds spent there since the last row, or with the bytes held now. When no thread ran, the seconds are under
`waiting`, or under `idle` if all threads were known to wait for others.
A row of bytes has the program's own `clock`, and may have `earlier` clocks, each with a size for each stack.
`asked` is the size of the file of that name, which Inquest lengthens to ask every sampler for a row.
"""

from __future__ import annotations

import ast
import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Optional

from inquest.instruments.stacks.model import wait_until
from inquest.system import process_table
from inquest.system.files import read_or_empty

_ASKED = "asked"
_ANSWER_SECONDS = 15.0

# A file, a line and a function for each frame. Plain tuples, since a server gives millions of frames.
SampledStack = tuple[tuple[str, Optional[int], str], ...]
Amounts = Sequence[tuple[SampledStack, float]]


@dataclass(frozen=True)
class SamplerRow:
    time: float
    clock: float
    amounts: Amounts
    waiting: Amounts = ()
    idle: Amounts = ()
    earlier: Sequence[tuple[float, list[float]]] = ()


def prepare(folder: Path) -> None:
    (folder / _ASKED).touch()


def ask_for_rows(folder: Path) -> None:
    """Have each running sampler write a row, and wait for those."""
    with (folder / _ASKED).open("a") as file:
        file.write(".")
        number = file.tell()
    files = {int(path.name.partition("-")[0]): path for path in sorted(folder.glob("*-*"))}
    endings = (f"'asked': {number}}}\n", f'"asked":{number}}}\n')

    def have_answered() -> bool:
        alive = (one.pid for one in process_table.with_descendants(files) if one.pid in files)
        return all(read_or_empty(files[pid]).endswith(endings) for pid in alive)

    wait_until(have_answered, _ANSWER_SECONDS)


def read_rows(folder: Path) -> list[list[SamplerRow]]:
    """Each process's rows, oldest first."""

    def amounts(given: Any) -> Amounts:
        return [(tuple(map(tuple, stack)), amount) for stack, amount in given]

    return [
        [
            SamplerRow(
                one["time"],
                one.get("clock", 0.0),
                amounts(one["amounts"]),
                amounts(one.get("waiting", [])),
                amounts(one.get("idle", [])),
                one.get("earlier", []),
            )
            for one in _literals(path)
        ]
        for path in sorted(folder.glob("*-*"))
    ]


def _literals(path: Path) -> Iterator[Any]:
    parse = json.loads if path.suffix == ".node" else ast.literal_eval
    with path.open(encoding="utf-8", errors="replace") as file:
        for line in file:
            with suppress(ValueError, SyntaxError):  # A kill cut the last one short.
                yield parse(line)
