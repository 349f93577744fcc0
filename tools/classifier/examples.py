"""The project's own prompts, all model-written and model-labelled.

A file holds one language, a prompt a line with ⏎ for a line break, under `[label label]` headings.
"""

from dataclasses import dataclass
from pathlib import Path

FOLDER = Path(__file__).parent / "examples"


@dataclass(frozen=True)
class Example:
    text: str
    language: str
    debugging: bool
    heavy: bool


def own_examples():
    found = []
    for path in sorted(FOLDER.glob("*.txt")):
        labels = []
        for line in path.read_text(encoding="utf-8").splitlines():
            if line in ("[debug]", "[heavy]", "[debug heavy]", "[neither]"):
                labels = line[1:-1].split()
            elif line:
                found.append(
                    Example(line.replace("⏎", "\n"), path.stem, "debug" in labels, "heavy" in labels)
                )
    return found
