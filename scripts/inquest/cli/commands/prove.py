"""`inquest prove --repro CMD`"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from inquest.cli import flags, proof_flags, proof_replies
from inquest.cli.reply import Reply
from inquest.system.commands import Command
from inquest.system.redaction import mask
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
    fields, code = proof_replies.fields(proof), proof_replies.exit_code(proof)
    if args.format == "markdown":
        page = proof_replies.as_markdown(proof, mask(args.repro))
        return Reply({**fields, "text": page}, page, "", proof.warnings, code)
    following = (
        proof_replies.advice(proof)
        or "Say that it holds, with any caveats. `--format markdown` suits a pull request."
    )
    return Reply(fields, proof_replies.as_text(proof), following, proof.warnings, code)
