"""`inquest prove --repro CMD`"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from dataclasses import replace

from inquest.cli import flags, proof_flags, proof_replies
from inquest.cli.reply import Reply
from inquest.proof.model import Caveat, Verdict
from inquest.system import settings
from inquest.system.commands import Command
from inquest.system.redaction import mask
from inquest.workflow.challenge import challenges_behind
from inquest.workflow.prove import prove


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--repro", type=flags.text, required=True, metavar="CMD", help="fails without the fix: one shell line"
    )
    parser.add_argument(
        "--base", type=flags.text, metavar="REV", help="the commit without the fix (default: HEAD)"
    )
    proof_flags.add_reproduction(parser)
    proof_flags.add_proof(parser)
    parser.add_argument(
        "--format", choices=("text", "markdown"), default="text", help="markdown suits a pull request"
    )
    flags.add_workdir(parser)


def run(args: Namespace) -> Reply:
    root, here = flags.root(args), flags.workdir(args)
    reproduction = proof_flags.reproduction(args, Command.of_line(args.repro, here))
    proof = prove(
        root, args.base, reproduction, proof_flags.options(args, root, here), proof_flags.wait_options(args)
    )
    challenges = challenges_behind(root, args.base, proof)
    gaps = (*(one.text for one in challenges.standing), *challenges.dismissed)
    proof = replace(proof, caveats=(*proof.caveats, *(Caveat("known_gap", gap) for gap in gaps)))
    fields, code = proof_replies.fields(proof), proof_replies.exit_code(proof, args.strict)
    if args.format == "markdown":
        page = proof_replies.as_markdown(proof, mask(args.repro), challenges)
        return Reply({**fields, "text": page}, page, "", proof.warnings, code)
    following = "Say that it holds, with any caveats. `--format markdown` suits a pull request."
    if proof.verdict is Verdict.PROVED and not challenges.by_id and settings.load(root).sends_specialist:
        following += (
            " Unless the fix is plain at sight, first send the agent `inquest:specialist` to challenge it."
        )
    following = proof_replies.advice(proof) + proof_replies.declaration(proof, args.typed) or following
    following = proof_replies.suite_advice(proof) + following
    return Reply(fields, proof_replies.as_text(proof), following, proof.warnings, code)
