"""`inquest status`"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from inquest.case import store
from inquest.case.events import HypothesisStatus
from inquest.case.evidence import evidence_of, focus_of, root_cause_of
from inquest.case.views.state_file import state_of
from inquest.cli import flags
from inquest.cli.case_replies import case_of, case_reply
from inquest.cli.reply import Reply
from inquest.system.text import one_line


def configure(parser: ArgumentParser) -> None:
    flags.add_case(parser)


def run(args: Namespace) -> Reply:
    open_case = case_of(args, or_ended=True)
    store.repair(open_case.layout)
    case = open_case.case
    counts = {status.value: len(case.with_status(status)) for status in HypothesisStatus}
    facts = {
        "Title": case.started.title,
        "Reproduction": case.reproduction and case.reproduction.command,
        "Focus": case.is_open and focus_of(case).hypothesis,
        "Hypotheses": ", ".join(f"{count} {status}" for status, count in counts.items() if count),
        "Evidence": len(evidence_of(case)),
        "Root cause": root_cause_of(case),
        "Verdict": case.proof and ", ".join([case.proof.verdict, *case.caveats(case.proof)]),
        "Known gaps": "; ".join(case.known_gaps()),
        "Assurance": case.closed and case.closed.assurance.value,
        "Cycle": case.cycle and f"{case.cycle} of {case.max_cycles}",
        "Question": case.checkpoint and case.checkpoint.ask,
        "Record": open_case.layout.debug_file,
    }
    lines = [f"{name}: {one_line(str(value), 400)}" for name, value in facts.items() if value]
    text = "\n".join([f"{case.debug_id} is {case.status.value}.", *lines])
    return case_reply(open_case, text, state_of(open_case.layout, case))
