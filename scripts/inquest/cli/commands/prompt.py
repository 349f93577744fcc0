"""`inquest prompt show` and `inquest prompt extract`"""

from __future__ import annotations

import json
import shlex
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from inquest.cli import flags
from inquest.cli.reply import Reply
from inquest.host import executable
from inquest.host.inspect.capture import GREETING, LaunchOptions
from inquest.system.errors import BadInput
from inquest.system.text import one_line
from inquest.workflow import prompt

if TYPE_CHECKING:
    from inquest.workflow.agents import ListedAgent


def configure(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True)
    show = actions.add_parser("show", help="Read an agent's definition, starting nothing.")
    flags.add_text(show, "name", "NAME", "the agent")
    flags.add_scope(show)
    flags.add_cwd(show)
    show.add_argument("--raw", action="store_true", help="print the body alone")
    extract = actions.add_parser("extract", help="Print a prompt as Claude Code really sends it.")
    extract.add_argument("target", choices=("main", "agent"), help="the main conversation's, or an agent's")
    flags.add_text(extract, "name", "NAME", "the agent, after `agent`", nargs="?")
    flags.add_scope(extract)
    flags.add_cwd(extract)
    flags.add_text(extract, "--output", "FILE", "also write the raw prompt there")
    extract.add_argument(
        "--model", type=flags.text, help="the conversation's model, which agents may inherit"
    )
    flags.add_text(extract, "--prompt", "TEXT", "the user's words, or the agent's task", default=GREETING)
    flags.add_host_timeout(extract)
    flags.add_claude(extract)


def run(args: Namespace) -> Reply:
    return _show(args) if args.action == "show" else _extract(args)


def _chosen(args: Namespace) -> ListedAgent | None:
    # Imported on need: `extract main` reads no definition, and the host starts only after the imports.
    from inquest.host.inspect.discovery import Scope
    from inquest.workflow.agents import choose

    return choose(args.name, flags.cwd(args), Scope(args.scope))


def _show(args: Namespace) -> Reply:
    from inquest.cli.commands.agents import fields_of, text_of

    entry = None if args.name == "main" else _chosen(args)
    if entry is None:
        target = "main" if args.name == "main" else f"agent {shlex.quote(args.name)}"
        message = f"{args.name} is built into Claude Code, and has no definition to read."
        raise BadInput("built_in", message, f"Run `inquest prompt extract {target}`.")
    body = entry.agent.body
    # The host has no way for a definition to extend its main prompt; it only adds notes after the body.
    fields = {**fields_of(entry), "mode": "replace", "body": body}
    if args.raw:
        return Reply(fields, body, "", entry.warnings)
    text = f"{text_of(entry)}\n  mode: replace (the body stands in place of the main prompt)\n\n{body}\n"
    name = shlex.quote(entry.agent.name)
    following = f"`inquest prompt extract agent {name} --scope {args.scope}` shows all that is sent."
    return Reply(fields, text, following, entry.warnings)


def _extract(args: Namespace) -> Reply:
    if (args.target == "agent") != bool(args.name):
        raise BadInput("usage", "Give either `main`, or `agent` and a name.", "See `inquest agents`.")
    output = prompt.destination(args.output) if args.output else None
    launch = LaunchOptions(
        executable.find(args.claude), flags.cwd(args), args.timeout, args.prompt, args.model
    )
    found = prompt.of_agent(launch, args.name, _chosen(args)) if args.name else prompt.of_main(launch)
    if output:
        prompt.save(found, output)
    return _extracted(found, output)


def _extracted(found: prompt.Prompt, output: Path | None) -> Reply:
    request = found.request
    context, definitions = "\n\n".join(request.context), request.body.get("tools", [])
    notices = [each for each in found.output.notices if any(each.text in text for text in request.context)]
    sizes = {
        "systemPrompt": len(request.system),
        "context": len(context),
        "tools": len(json.dumps(definitions)),
    }
    fields = {
        "name": found.name,
        "source": found.source,
        "path": found.path,
        "model": request.model,
        "systemPrompt": request.system,
        "context": context,
        "tools": request.tools,
        "toolDefinitions": definitions,
        "notices": notices,
        "sizes": sizes,
        "hostVersion": str(found.output.start.get("claude_code_version", "")),
        "output": output,
    }
    lines = [
        f"===== System prompt ({sizes['systemPrompt']:,} characters) =====\n{request.system}\n",
        f"===== First messages ({sizes['context']:,} characters) =====\n{context}\n",
        f"===== Tools ({sizes['tools']:,} characters) =====\n{', '.join(request.tools)}\n",
        f"Model: {request.model}",
        f"Source: {found.source} {found.path or ''}".rstrip(),
        *(f"Notice from {notice.event}: {one_line(notice.text)}" for notice in notices),
        *([f"Written to {output}"] if output else []),
    ]
    return Reply(fields, "\n".join(lines), "`--prompt TEXT` shows what other words draw.", found.warnings)
