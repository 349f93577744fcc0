"""Every command, with its summary. Its module is `commands/<name>.py`, imported only when it runs."""

from __future__ import annotations

import importlib
import keyword
from types import ModuleType

COMMANDS = {
    "start": "Open a case and take the baseline.",
    "repro": "Record a command that fails because of the bug.",
    "step": "Note what was tried and what it showed.",
    "hypothesis": "Add, test, confirm or refute a hypothesis.",
    "run": "Run an experiment and keep its output as evidence.",
    "verify": "Prove the open case's fix.",
    "undo": "List the edits made since the baseline, or take some back.",
    "checkpoint": "Stop and ask the user.",
    "answer": "Record the user's answer to a checkpoint.",
    "close": "End the case and write its lesson.",
    "abandon": "End the case with no fix, keeping what was learned.",
    "cycle": "Send a debugger out, or take its return.",
    "review": "Store a specialist's review.",
    "status": "Show a case's state.",
    "brief": "Print what a fresh agent needs to carry on.",
    "resume": "Take up a case in this conversation.",
    "list": "List the cases.",
    "report": "Write a case's report.",
    "prove": "Prove the working tree's fix, with no case.",
    "diagnose": "Read an error and find where it starts in the project.",
    "locate": "Rank the functions that failing tests point to.",
    "trace": "Show values from the running program.",
    "bisect": "Find the commit, hunk, input or test that breaks it.",
    "compare": "Compare a run that works with one that doesn't.",
    "lessons": "Search, list, show or re-check past lessons.",
    "friction": "List the notes on what got in the way.",
    "clean": "Remove the working files of old, ended cases.",
    "import": "Read another tool's debug files.",
    "export": "Write the cases in another tool's format.",
    "uat": "Open a diagnose-only case for each failure in a file.",
    "agents": "List the agents that Claude Code can find.",
    "prompt": "Show an agent's definition, or the prompt as it is really sent.",
    "manifest": "Print the operations manifest.",
    "setup": "Register the plugin, or install the optional libraries.",
    "doctor": "Check the install.",
}


def module_of(name: str) -> ModuleType:
    return importlib.import_module(f"inquest.cli.commands.{name}{'_' if keyword.iskeyword(name) else ''}")
