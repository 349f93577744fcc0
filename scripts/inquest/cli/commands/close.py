"""`inquest close`"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import Any

from inquest.case.closing import CloseRequest
from inquest.case.events import Assurance, Closed, Step
from inquest.cli import flags
from inquest.cli.case_replies import case_of, case_reply, over_budget
from inquest.cli.reply import Reply
from inquest.workflow.cases import OpenCase
from inquest.workflow.close import close

_HEADLINES = {
    Assurance.PROVED: "proved",
    Assurance.OBSERVED: "observed (it failed, then passed), but not proved",
    Assurance.USER_CONFIRMED: "confirmed by the user, but not proved",
    Assurance.NONE: "not proved",
}


def configure(parser: ArgumentParser) -> None:
    def add(flag: str, meaning: str, **options: Any) -> None:
        parser.add_argument(flag, help=meaning, **{"type": flags.text, "metavar": "TEXT", **options})

    add("--root-cause-file", "the file where the cause was", required=True, metavar="FILE")
    add(
        "--root-cause-line",
        "its line, in the file as it is now",
        required=True,
        type=flags.number(int, 1),
        metavar="N",
    )
    add("--fix", "what was changed; in a diagnose-only case, the suggested direction", required=True)
    add("--root-cause", "why it went wrong (default: the confirmed hypothesis)")
    add(
        "--hypothesis-chain",
        "how the cause was reached (repeats; default: from the journal)",
        action="append",
    )
    add("--counter-evidence", "what was ruled out (repeats; default: from the journal)", action="append")
    add("--verification", "how the fix was checked, beyond what the journal shows")
    add("--known-gap", "something that the fix is known to leave wrong (repeats)", action="append")
    add("--unproved", "close with no proof, and say why", metavar="REASON")
    flags.add_case(parser)


def run(args: Namespace) -> Reply:
    open_case = case_of(args)
    request = CloseRequest(
        args.root_cause_file,
        args.root_cause_line,
        args.fix,
        args.root_cause or "",
        tuple(args.hypothesis_chain or ()),
        tuple(args.counter_evidence or ()),
        args.verification or "",
        args.unproved or "",
        tuple(args.known_gap or ()),
    )
    closed = close(open_case, request, flags.workdir(args))
    fields = {
        "closed": True,
        "lesson_path": open_case.root / closed.lesson,
        "memory_write_status": "written",
        "friction_count": sum(step.friction for step in open_case.case.all(Step)),
        "budget_warning": over_budget(open_case),
        "proved": closed.assurance is Assurance.PROVED,
        "assurance": closed.assurance,
        "caveats": open_case.case.caveats(open_case.case.proof_behind(closed.assurance)),
        "known_gaps": open_case.case.known_gaps(),
    }
    return case_reply(
        open_case,
        f"Closed: {_headline(open_case, closed)}.\nLesson, for the user to commit or ignore: {closed.lesson}",
        fields,
    )


def _headline(open_case: OpenCase, closed: Closed) -> str:
    if open_case.case.is_diagnosed:
        return "diagnosed, with no fix"
    names = open_case.case.caveats(open_case.case.proof_behind(closed.assurance))
    caveats = f", with caveats: {', '.join(names)}" if names else ""
    return _HEADLINES[closed.assurance] + caveats
