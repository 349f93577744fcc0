"""`inquest manifest`: the operations manifest, made from the parsers so that it cannot drift."""

from __future__ import annotations

import json
from argparse import Action, ArgumentParser, Namespace
from typing import Any

from inquest import __version__
from inquest.cli.parsing import COMMANDS, parser_of
from inquest.cli.reply import Reply

# For each operation: the optional flags that its entry point passes, and its answer's fields.
_OPERATIONS = {
    "start": (
        ("workdir",),
        {
            "debug_id": "string",
            "state_path": "string",
            "scratch_dir": "string",
            "time_budget_minutes": "number",
            "slug": "string",
            "debug_file": "string",
            "related_lessons": "array",
        },
    ),
    "step": (
        ("debug_id",),
        {
            "debug_id": "string",
            "step_index": "integer",
            "budget_warning": "boolean",
            "friction_logged": "boolean",
        },
    ),
    "close": (
        ("debug_id", "hypothesis_chain", "counter_evidence", "verification"),
        {
            "debug_id": "string",
            "closed": "boolean",
            "lesson_path": "string",
            "memory_write_status": "string",
            "friction_count": "integer",
            "budget_warning": "boolean",
            "proved": "boolean",
            "assurance": "string",
        },
    ),
}


def configure(parser: ArgumentParser) -> None:
    """It has no flags."""


def run(args: Namespace) -> Reply:
    manifest = {
        "schema_version": "2.0",
        "id": "inquest",
        "version": __version__,
        "capabilities": [f"debug-{name}" for name in _OPERATIONS],
        "effects": ["fs.read", "fs.write", "proc.exec", "db.write"],
        "operations": {name: _operation(name, *facts) for name, facts in _OPERATIONS.items()},
    }
    return Reply(manifest, json.dumps(manifest, indent=2), "")


def _operation(name: str, passed: tuple[str, ...], fields: dict[str, str]) -> dict[str, Any]:
    actions = [action for action in parser_of(name)._actions if action.dest not in ("help", "json")]
    given = [action for action in actions if action.required or action.dest in passed]
    words = [word for action in given for word in (action.option_strings[0], f"{{{action.dest}}}")]
    return {
        "description": COMMANDS[name],
        "input": {
            action.dest: {
                "type": _type_of(action),
                "required": action in given,
                "flag": action.option_strings[0],
                "description": action.help,
            }
            for action in actions
        },
        "output": {"description": "One JSON object on standard output.", "fields": fields},
        "entrypoints": {
            "unix": ["python3", "scripts/debug_tool.py", name, *words],
            "windows": ["python", "scripts/debug_tool.py", name, *words],
        },
    }


def _type_of(action: Action) -> str:
    reader = getattr(action.type, "__name__", "")
    return "boolean" if action.nargs == 0 else {"int": "integer", "float": "number"}.get(reader, "string")
