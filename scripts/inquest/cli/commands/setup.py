"""`inquest setup`"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from inquest.cli import flags
from inquest.cli.reply import Reply
from inquest.host.install.additions import Client
from inquest.system.browser import find_browser
from inquest.system.errors import BadInput
from inquest.workflow import setup
from inquest.workflow.setup import SetupAction, SetupChange

_NO_BROWSER = "No Chrome, Chromium or Edge was found. Install one, or set INQUEST_BROWSER to its path."
_DONE = {SetupAction.ADD: "Added", SetupAction.KEEP: "Left alone", SetupAction.REMOVE: "Removed"}
_PLANNED = {
    SetupAction.ADD: "Would add",
    SetupAction.KEEP: "Would leave alone",
    SetupAction.REMOVE: "Would remove",
}


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--scope",
        choices=("user", "project", "local"),
        help="register for you, for this project's team, or for you in this project (default: user)",
    )
    switches = {
        "--libraries": "install the optional libraries; given alone, do nothing else",
        "--browser": "install the driver that `browse` needs, and no browser; given alone, do nothing else",
        "--debug-alias": "add a /debug of your own that replaces the bundled one and calls Inquest",
        "--mcp": "add the sequential-thinking and context7 MCP servers",
        "--undo": "take back all that setup added, except what you have changed since",
        "--dry-run": "only show what would change",
    }
    for flag, purpose in switches.items():
        parser.add_argument(flag, action="store_true", help=purpose)
    flags.add_cwd(parser)
    flags.add_claude(parser)


def run(args: Namespace) -> Reply:
    client = Client(args.claude, flags.cwd(args))
    concerns_host = args.scope or args.debug_alias or args.mcp
    if args.undo:
        if concerns_host or args.libraries or args.browser:
            message = "--undo takes back everything, so it can't be given with a part."
            raise BadInput("usage", message, "See `inquest setup --undo --dry-run`.")
        return _reply(setup.undo(client, args.dry_run), args, "`inquest setup` adds it again.", [])
    if (args.libraries or args.browser) and not concerns_host:
        changes = setup.apply(client, args.dry_run, libraries=args.libraries, browser=args.browser)
        lacking = [_NO_BROWSER] if args.browser and not find_browser() else []
        return _reply(changes, args, "Run the command that needed them again.", lacking)
    parts = {"alias": args.debug_alias, "mcp": args.mcp, "libraries": args.libraries, "browser": args.browser}
    changes = setup.apply(client, args.dry_run, scope=args.scope or "user", **parts)
    following = "Restart Claude Code, and run `inquest doctor`. `inquest setup --undo` takes this back."
    return _reply(changes, args, following, setup.warnings(client.cwd))


def _reply(changes: list[SetupChange], args: Namespace, following: str, warnings: list[str]) -> Reply:
    verbs = _PLANNED if args.dry_run else _DONE
    lines = [f"{verbs[each.action]}: {each.what}{f' ({each.why})' if each.why else ''}" for each in changes]
    return Reply(
        {"changes": changes, "dry_run": args.dry_run},
        "\n".join(lines) or "Nothing to change.",
        "Run it without --dry-run." if args.dry_run else following,
        warnings,
    )
