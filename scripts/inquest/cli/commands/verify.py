"""`inquest verify`"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from dataclasses import replace

from inquest.case.guidance import CLOSE
from inquest.cli import flags, proof_flags, proof_replies
from inquest.cli.case_replies import case_of, case_reply
from inquest.cli.reply import Reply
from inquest.proof.model import Proof, Verdict
from inquest.workflow.cases import OpenCase
from inquest.workflow.verify import verify


def configure(parser: ArgumentParser) -> None:
    proof_flags.add_proof(parser)
    parser.add_argument(
        "--rerun", action="store_true", help="run a --once reproduction again, side effects and all"
    )
    flags.add_case(parser)


def run(args: Namespace) -> Reply:
    asked = case_of(args)
    here = asked.folder_for(flags.workdir(args))
    options = replace(proof_flags.options(args, asked.root, here), rerun=args.rerun)
    proof = verify(asked, options, proof_flags.wait_options(args))
    open_case = OpenCase(asked.root, asked.case.debug_id)
    open_case.warnings = list(dict.fromkeys([*asked.warnings, *proof.warnings]))
    case = open_case.case
    fields = {**proof_replies.fields(proof), "pass_number": case.passes}
    text = proof_replies.as_text(proof)
    if case.checkpoint:
        text += "\n" + "\n- ".join([case.checkpoint.ask, *case.checkpoint.options])
    following = _next(open_case, proof) + proof_replies.declaration(proof, args.typed)
    reply = case_reply(open_case, text, fields, following)
    return replace(reply, exit_code=proof_replies.exit_code(proof, args.strict))


def _next(open_case: OpenCase, proof: Proof) -> str:
    if proof.verdict.holds or open_case.case.checkpoint:
        return proof_replies.suite_advice(proof) + open_case.next
    advice = proof_replies.advice(proof)
    if proof.observed:
        close = CLOSE.replace("close", f"inquest close{open_case.id_flag}")
        return f"{advice} If the fix is right as it is, `{close}` records it as observed, not proved.".strip()
    return (
        advice if proof.verdict is Verdict.RUNNING else f"{advice} Then `inquest verify{open_case.id_flag}`."
    )
