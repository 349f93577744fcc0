"""The lesson that a closing case leaves."""

from __future__ import annotations

import re
from dataclasses import replace
from functools import partial
from pathlib import Path

from inquest.case import events, journal
from inquest.case.events import Assurance, HypothesisStatus
from inquest.case.state import Case
from inquest.lessons import approval, privacy, store
from inquest.lessons.lesson import ROOT, CodeLocation, Lesson, Replay, render
from inquest.lessons.recall import source_lines
from inquest.system.errors import BadInput
from inquest.system.files import decode, write_atomic
from inquest.system.records import with_masked_prose
from inquest.system.text import clip, code_block, markdown_text, one_line
from inquest.workflow import reproductions
from inquest.workflow.cases import OpenCase

_SCRIPT_BYTES = 32 * 1024


def lesson_id(case: Case) -> str:
    """The lesson's file name. Its random end keeps two branches' lessons of one title apart in a merge."""
    return f"{case.started.slug}-{case.debug_id[-6:]}"


def lesson_of(open_case: OpenCase, case: Case, closed: events.Closed) -> Lesson:
    proved = closed.assurance is Assurance.PROVED
    proof = case.proof_behind(closed.assurance)
    diagnosed, red = case.last(events.Diagnosed), case.reproduction
    lines = (source_lines(open_case.root, closed.file) or [])[closed.line - 1 : closed.line]
    public, private = privacy.split_diff(open_case.root, proof.diff, proof.fix_files) if proof else ("", "")
    masker = privacy.masker_for(open_case.root, private)
    body = [f"# {markdown_text(one_line(masker(case.started.title)))}"]
    if public:
        body.append(code_block(clip(masker(re.sub(r"(?m)^index .*\n", "", public)), 4000), "diff"))
    if private:
        body.append("Changes to files that may hold secrets are left out.")
    is_anchor = lines and len(lines[0]) < 300 and masker(lines[0]) == lines[0]
    lesson = Lesson(
        title=one_line(case.started.title),
        symptom=clip(masker(case.started.symptom), 2000),
        signature=diagnosed.error if diagnosed else red.signature if red else "",
        root_cause=CodeLocation(closed.file, closed.line),
        cause=closed.root_cause,
        hypothesis_chain=closed.hypothesis_chain,
        counter_evidence=closed.counter_evidence,
        ruled_out=tuple(one_line(one.text) for one in case.with_status(HypothesisStatus.REFUTED)[-20:]),
        fix=closed.fix,
        verification=_portable(open_case, closed.verification),
        proved=proved,
        assurance=closed.assurance.value,
        caveats=case.caveats(proof, closed),
        challenges_held=case.challenges.held[-20:],
        known_gaps=case.known_gaps(closed),
        files_changed=closed.files_changed[:50],
        anchor=lines[0] if is_anchor and not privacy.is_private(open_case.root, closed.file) else "",
        date=f"{journal.now():%Y-%m-%d}",
        debug_id=case.debug_id,
        body="\n\n".join(body),
    )
    # A pattern that lost a secret would match nothing, and `lessons check` would take the bug for fixed.
    if proved and red and masker.values_only(red.match) == red.match:
        lesson = replace(lesson, reproduction=_replay(open_case, red))
    lesson = with_masked_prose(lesson, masker)
    if lesson.reproduction:
        approval.approve(open_case.root, lesson.reproduction)
    return lesson


def update_coverage(open_case: OpenCase) -> None:
    """Bring a lesson that is already written up to date with the case's challenges. The rest of it stays."""
    case, closed = open_case.case, open_case.case.last(events.Closed)
    if closed and closed.lesson and (open_case.root / closed.lesson).is_file():
        try:
            new, old = lesson_of(open_case, case, closed), store.read(open_case.root / closed.lesson)
            lesson = replace(
                old.lesson,
                caveats=new.caveats,
                challenges_held=new.challenges_held,
                known_gaps=new.known_gaps,
            )
            write_atomic(old.path, render(lesson), sync=True)
        except (BadInput, OSError) as error:
            open_case.warnings.append(f"The lesson doesn't have this challenge: {error}")


def _replay(open_case: OpenCase, red: events.Reproduced) -> Replay:
    scripts = _scripts(open_case, f"{red.command} {red.serve}")
    return reproductions.to_replay(red, scripts, partial(_portable, open_case))


def _scripts(open_case: OpenCase, command: str) -> dict[str, str]:
    """The scratch files that the command names, and those that they name. The scratch folder won't last."""
    small = (path for path in open_case.layout.scratch.rglob("*") if path.is_file())
    pending = [path for path in small if path.stat().st_size <= _SCRIPT_BYTES and path.suffix != ".pyc"]
    found: dict[str, str] = {}

    def is_named(path: Path) -> bool:
        name = rf"{re.escape(path.name)}|(?:import|from|require) ?\(?['\"./ ]*{re.escape(path.stem)}"
        return any(re.search(rf"(?<!\w)(?:{name})(?!\w)", text) for text in (command, *found.values()))

    while named := list(filter(is_named, pending)):
        pending = [path for path in pending if path not in named]
        found.update({open_case.short(path): decode(path.read_bytes()) for path in named})
    return dict(list(found.items())[:10])


def _portable(open_case: OpenCase, text: str) -> str:
    return text.replace(str(open_case.root), ROOT)
