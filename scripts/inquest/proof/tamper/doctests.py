"""Python's examples in docstrings and text files."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from inquest.proof.edits import Edit
from inquest.proof.tamper.findings import Finding, FindingKind, became, quoted

_OWNER = re.compile(r"(?:async )?(?:def|class) (\w+)")
_END = re.compile(r"\"\"\"|'''|^```")
_DIRECTIVE = re.compile(r"#\s?doctest:.*")


@dataclass(frozen=True)
class _Example:
    owner: str
    line: int
    source: str
    output: str
    skipped: bool


def _examples(text: str) -> Iterator[_Example]:
    lines = [line.strip() for line in text.split("\n")]
    owner = ""
    for at, line in enumerate(lines):
        if named := _OWNER.match(line):
            owner = named.group(1)
        if line.lstrip("\"'r").startswith(">>> "):
            source = [line.partition(">>> ")[2]]
            output: list[str] = []
            for following in lines[at + 1 : at + 200]:
                if not following or following.startswith(">>>"):
                    break
                is_source = following.startswith("... ") and not output
                (source if is_source else output).append(_END.split(following[4 * is_source :])[0])
                if _END.search(following):
                    break
            code = "".join(_DIRECTIVE.sub("", part) for part in source).replace("'", '"').replace(" ", "")
            yield _Example(owner, at + 1, code, " ".join(output).strip(), "+SKIP" in "".join(source))


def compare_examples(edits: Sequence[Edit]) -> Iterator[Finding]:
    edits = [edit for edit in edits if any(b">>> " in (text or b"") for text in (edit.before, edit.after))]
    after = {edit.path: list(_examples(edit.new_text)) for edit in edits}
    kept = {(new.source, new.output) for found in after.values() for new in found if not new.skipped}
    for edit in edits:
        before = [old for old in _examples(edit.old_text) if not old.skipped]
        known = {(old.source, old.output, False) for old in before}
        fresh = [new for new in after[edit.path] if (new.source, new.output, new.skipped) not in known]
        owners = {"", *_OWNER.findall(edit.new_text)} if edit.after is not None else set()
        for old in before:
            if old.output and old.owner in owners and (old.source, old.output) not in kept:
                yield _finding(edit, old, [new for new in fresh if new.owner == old.owner])


def _finding(edit: Edit, old: _Example, fresh: list[_Example]) -> Finding:
    new = next((new for new in fresh if new.source == old.source), fresh[0] if fresh else None)
    if new is None:
        kind, detail = FindingKind.GONE, f"the example {quoted(old.source)} was deleted"
    elif new.skipped:
        kind, detail = FindingKind.GONE, f"the example {quoted(old.source)} is now skipped"
    else:
        kind = FindingKind.CHANGED if new.output.strip(". ") else FindingKind.LOOSENED
        detail = became(f"{old.source} → {old.output}", f"{new.source} → {new.output}")
    return Finding(kind, edit.path, (new or old).line, old.owner, detail, is_example=True)
