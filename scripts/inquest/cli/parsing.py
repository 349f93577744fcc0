"""The table of commands, and parsing a command's arguments.

A command's module is imported only when it runs.
"""

from __future__ import annotations

import argparse
import importlib
import keyword
from collections.abc import Sequence
from types import ModuleType
from typing import Any, NoReturn

from inquest.system.errors import BadInput

COMMAND_GROUPS = {
    "Everyday": {
        "start": "Open a case and take the baseline.",
        "repro": "Record a command that fails because of the bug.",
        "verify": "Prove the open case's fix.",
        "challenge": "Run a possible counterexample without the fix and with it.",
        "close": "End the case and write its lesson.",
        "prove": "Prove the working tree's fix, with no case.",
    },
    "See what the program does": {
        "run": "Run an experiment and keep its output as evidence.",
        "diagnose": "Read an error and find where it starts in the project.",
        "trace": "Show values from the running program.",
        "profile": "Rank the functions that take the time, or that leak memory.",
        "browse": "Load a page, do steps in it, and show what goes wrong.",
        "locate": "Rank the functions that failing tests point to.",
        "bisect": "Find the commit, hunk, input or test that breaks it.",
        "compare": "Compare a run that works with one that doesn't.",
    },
    "During a case": {
        "hypothesis": "Add, test, confirm or refute a hypothesis.",
        "step": "Note what was tried and what it showed.",
        "undo": "List the edits made since the baseline, or take some back.",
        "checkpoint": "Stop and ask the user.",
        "answer": "Record the user's answer to a checkpoint.",
        "abandon": "End the case with no fix, keeping what was learned.",
        "status": "Show a case's state.",
        "brief": "Print what a fresh agent needs to carry on.",
        "resume": "Take up a case in this conversation.",
    },
    "Cases and lessons": {
        "list": "List the cases.",
        "report": "Write a case's report.",
        "lessons": "Search, list, show or re-check past lessons.",
        "friction": "List the notes on what got in the way.",
        "clean": "Remove the working files of old, ended cases.",
        "import": "Read another tool's debug files.",
        "export": "Write the cases in another tool's format.",
        "uat": "Open a diagnose-only case for each failure in a file.",
    },
    "For agents that hand work over": {
        "cycle": "Send a debugger out, or take its return.",
        "review": "Store a specialist's review.",
    },
    "Set-up": {
        "setup": "Register the plugin, or install the optional libraries or the browser driver.",
        "doctor": "Check the install.",
        "agents": "List the agents that Claude Code can find.",
        "prompt": "Show an agent's definition, or the prompt as it is really sent.",
        "manifest": "Print the operations manifest.",
    },
}
COMMANDS = {name: summary for group in COMMAND_GROUPS.values() for name, summary in group.items()}


class Parser(argparse.ArgumentParser):
    """An argument parser that raises on bad usage, where argparse would exit."""

    def __init__(self, **options: Any) -> None:
        # An abbreviation that works today would break when a later release adds a like flag.
        super().__init__(allow_abbrev=False, **options)
        self.add_argument(
            "--json", action="store_true", default=argparse.SUPPRESS, help="print one JSON object"
        )

    def error(self, message: str) -> NoReturn:
        raise BadInput("usage", f"{message[:1].upper()}{message[1:]}.", f"See `{self.prog} --help`.")


def overview() -> str:
    """The text of `inquest --help`."""
    lines = ["usage: inquest COMMAND [--json] ...", "", "An easy bug: start, repro, verify, close."]
    for heading, group in COMMAND_GROUPS.items():
        lines += ["", heading, *(f"  {name:<11} {summary}" for name, summary in group.items())]
    return "\n".join(lines)


def parser_of(name: str) -> Parser:
    if name not in COMMANDS:
        from difflib import get_close_matches

        near = get_close_matches(name, COMMANDS, 1)
        following = f"Try `inquest {near[0]}`." if near else "See `inquest --help`."
        raise BadInput("usage", f"There is no command {name!r}.", following)
    parser = Parser(prog=f"inquest {name}", description=COMMANDS[name])
    module_of(name).configure(parser)
    return parser


def split(words: Sequence[str]) -> tuple[list[str], list[str]]:
    """Inquest's own words, and those after `--`."""
    cut = words.index("--") if "--" in words else len(words)
    return list(words[:cut]), list(words[cut + 1 :])


def parse(name: str, words: Sequence[str]) -> argparse.Namespace:
    parser = parser_of(name)
    own, given = split(words) if parser.get_default("takes_command") else (list(words), [])
    args = parser.parse_args(_attach_values(own, parser))
    args.words, args.typed = given, (name, *words)
    return args


def subcommands(parser: argparse.ArgumentParser) -> dict[str, argparse.ArgumentParser]:
    groups = [action for action in parser._actions if isinstance(action, argparse._SubParsersAction)]
    return dict(groups[0].choices) if groups else {}


def flags_of(parser: argparse.ArgumentParser) -> dict[str, bool]:
    """Each flag of the command and its subcommands, and whether it takes one value."""
    flags = {flag: action.nargs is None for action in parser._actions for flag in action.option_strings}
    for child in subcommands(parser).values():
        flags.update(flags_of(child))
    return flags


def _attach_values(words: list[str], parser: argparse.ArgumentParser) -> list[str]:
    """`--symptom -x` becomes `--symptom=-x`: argparse takes a value with a leading dash for a flag."""
    flags = flags_of(parser)
    joined: list[str] = []
    for word in words:
        if joined and flags.get(joined[-1]) and word.startswith("-") and word not in (*flags, "--"):
            joined[-1] += f"={word}"
        else:
            joined.append(word)
    return joined


def module_of(name: str) -> ModuleType:
    return importlib.import_module(f"inquest.cli.commands.{name}{'_' if keyword.iskeyword(name) else ''}")
