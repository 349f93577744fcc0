"""GSD's knowledge base: one lesson for each `## slug — summary`."""

from __future__ import annotations

import re
from pathlib import Path

from inquest.interop import gsd_words, loose
from inquest.interop.foreign import Found, digest
from inquest.lessons.lesson import Lesson, Place
from inquest.system.text import slugify


def read(path: Path, text: str) -> Found | None:
    """None when the text is not one of these."""
    tops = [span for span in loose.headings(text) if span.level <= 2]
    ends = [span.head for span in tops[1:]] + [len(text)]
    entries = [(span.name, text[span.start : end]) for span, end in zip(tops, ends) if span.level == 2]
    keyed = [(name, body, loose.values(body, gsd_words.KNOWLEDGE)[0]) for name, body in entries]
    titled = bool(tops) and tops[0].level == 1 and loose.normal(tops[0].name).endswith("knowledge_base")
    if not (titled or any("error_patterns" in found for _, _, found in keyed)):
        return None
    if re.search(r"(?m)^<{7} ", text):
        raise ValueError("it has unresolved merge conflicts")
    return Found(lessons=tuple(_lesson(*entry) for entry in keyed))


def _lesson(heading: str, body: str, found: dict[str, str]) -> tuple[str, Lesson]:
    slug, *summary = re.split(r"\s(?:[—–]|--?)\s", heading, maxsplit=1)
    files = loose.listed_values(found.get("files_changed", ""))
    lesson = Lesson(
        title=summary[0] if summary else heading,
        symptom=found.get("error_patterns", ""),
        root_cause=Place(files[0].split()[0].strip("`") if files and files[0].strip() else ""),
        cause=found.get("root_cause", ""),
        fix=found.get("fix", ""),
        verification="Imported from GSD; not checked by Inquest.",
        files_changed=files,
        date=found.get("date", ""),
        body=f"# {heading}\n\n{body.strip().removesuffix('---')}",
    )
    return f"{slugify(slug) or 'lesson'}-{digest(heading + body.strip().removesuffix('---'))[:6]}", lesson
