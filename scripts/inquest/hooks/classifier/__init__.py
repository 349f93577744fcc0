"""Classifying a prompt as a request to debug, a heavy task, or neither.

This runs on every prompt, perhaps with no bytecode cache, so it imports nothing else and keeps its knowledge
in text files. docs/noticing.md explains the method.
"""

from inquest.hooks.classifier.lexicon import MARKS
from inquest.hooks.classifier.model import passages, score, weights
from inquest.hooks.classifier.prose import typed


def is_debugging(prompt: str) -> bool:
    """Whether the prompt reports, or asks about, something that is broken now."""
    found = passages(typed(prompt))
    return score(found, weights("debugging", found)) > 0


def is_heavy(prompt: str) -> bool:
    """Whether the prompt asks for work across many files, and has not asked for high effort already."""
    text = typed(prompt)
    found = passages(text)
    wide = [passage for passage in found if not passage.isdisjoint(MARKS["scale"])]
    if not wide:
        return False
    asked = any("effort" in passage for passage in found) or "ultracode" in text[:50_000].lower()
    return not asked and score(wide, weights("heavy", wide)) > 0
