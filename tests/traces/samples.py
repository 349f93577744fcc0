"""The model-written pastes of samples.txt."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Sample:
    language: str
    error_type: str
    origin: tuple
    text: str


def _read():
    for block in Path(__file__).with_suffix(".txt").read_text(encoding="utf-8").split("\n==== ")[1:]:
        heading, _, text = block.partition("\n")
        name, language, error_type, origin = heading.split(" | ")
        file, _, line = origin.rpartition(":")
        yield name, Sample(language, error_type, (file, int(line)), text + "\n")


SAMPLES = dict(_read())
