"""Turn the word lists into the indexes that the hook searches without parsing.

A word list has `role: phrase, phrase` lines, in lower case and without apostrophes or accents. A `*` ends a
stem. An index has a line for each first letter, and on it ` phrase=role` with the phrase's spaces taken out.
"""

from itertools import groupby
from pathlib import Path

from tools.classifier.typos import misspellings

FOLDER = Path(__file__).parent / "words"
# Where two languages share a phrase, the later one gives its role.
SCRIPTS = {"latin": "es pt de fr en", "ja": "ja", "zh": "zh", "ko": "ko", "ru": "ru"}


def word_list(language):
    """Each phrase with its role."""
    lines = (FOLDER / f"{language}.txt").read_text(encoding="utf-8").splitlines()
    rows = (line.partition(": ") for line in lines)
    return {phrase: role for role, _, phrases in rows for phrase in phrases.split(", ")}


def index_text(script):
    roles = misspellings() if script == "latin" else {}
    for home, languages in reversed(SCRIPTS.items()):
        for language in languages.split():
            for phrase, role in word_list(language).items():
                # A letter has one line, so "404页面" goes with the other phrases that start with 4.
                if script == ("latin" if phrase[0].isascii() else home):
                    roles[phrase.replace(" ", "")] = role
    return "".join(
        letter + "".join(f" {phrase}={roles[phrase]}" for phrase in phrases) + " \n"
        for letter, phrases in groupby(sorted(roles), lambda phrase: phrase[0])
    )
