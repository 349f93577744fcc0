"""Reading and writing steps: as flags give them, and as a steps file holds them."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from inquest.instruments.browse.model import Login, PageStep, StepsFile
from inquest.instruments.logins import keep_password
from inquest.system.commands import Command
from inquest.system.errors import BadInput
from inquest.system.files import read_text
from inquest.system.redaction import is_secret_name, mask
from inquest.system.text import one_line

_NAMING = ("role", "by", "near", "nth")
# Each action, and the other keys that its step may have.
_ACTIONS = {
    "click": _NAMING,
    "double_click": _NAMING,
    "hover": _NAMING,
    "fill": ("text", *_NAMING),
    "press": ("on", *_NAMING),
    "goto": (),
    "expect": (),
    "expect_gone": (),
    "expect_value": ("text", *_NAMING),
    "expect_url": (),
    "expect_request": ("status",),
}
_NUMBERS = ("nth", "status")
_BY = ("label", "text", "testid", "name", "id")
_EXAMPLE = 'A step looks like {"click": "Save"}, {"fill": "Name", "text": "Ada"} or {"expect": "Saved"}.'


def variable_in(text: str) -> str:
    """NAME, if the text is `{env:NAME}`."""
    found = re.fullmatch(r"\{env:([A-Za-z_]\w*)\}", text, re.ASCII)
    return found[1] if found else ""


def is_secret_label(label: str) -> bool:
    return is_secret_name(re.sub(r"\W+", "_", label))


def without_passwords(command: Command, debug_id: str) -> Command:
    """The command, with a variable for each password that it gives to `browse --fill`, since it is stored."""
    words = list(command.words)
    for at in range(words.index("browse") + 1, len(words)) if "browse" in words else ():
        label, _, text = words[at].partition("=")
        if words[at - 1] == "--fill" and text and is_secret_label(label) and not variable_in(text):
            words[at] = f"{label}={{env:{keep_password(debug_id, text)}}}"
    return replace(command, words=tuple(words))


def step_of_flag(action: str, value: str) -> PageStep:
    """The step that `--click`, `--fill` or the like gives. `--step` has it as JSON."""
    if action == "step":
        return step_of(_parsed(value, "--step"), "--step")
    if action != "fill":
        return step_of({action: value}, f"--{action.replace('_', '-')}")
    label, separator, text = value.partition("=")
    if not separator:
        raise BadInput("usage", "--fill is not LABEL=TEXT.", "Write it as `--fill 'Name=Ada'`.")
    return step_of({"fill": label.strip(), "text": text}, "--fill")


def step_of(given: Any, where: str) -> PageStep:
    def bad(problem: str) -> BadInput:
        return BadInput("bad_steps", f"{where} {problem}.", _EXAMPLE)

    actions = [key for key in given if key in _ACTIONS] if isinstance(given, dict) else []
    if len(actions) != 1:
        raise bad(f"must have exactly one of {', '.join(_ACTIONS)}")
    (action,) = actions
    for key, value in given.items():
        if key != action and key not in _ACTIONS[action]:
            raise bad(f"has {one_line(key, 40)!r}, which `{action}` doesn't take")
        if key in _NUMBERS and not (type(value) is int and value > 0):
            raise bad(f"needs a whole number from 1 for {key!r}")
        if key not in _NUMBERS and not isinstance(value, str):
            raise bad(f"needs text in quotes for {key!r}")
    if "text" in _ACTIONS[action] and "text" not in given:
        raise bad("has no 'text'")
    if not given[action].strip() and (action == "press" or not given.get("role")):
        raise bad(f"has a blank {action!r}")
    if given.get("by", "label") not in _BY:
        raise bad(f"needs one of {', '.join(_BY)} for 'by'")
    if action == "goto" and not re.match(r"/(?![/\\])", given[action]):
        raise bad("needs a path that begins with one /")
    rest = {key: value for key, value in given.items() if key not in (action, "on")}
    if action == "press":
        return PageStep(action, given.get("on", ""), given[action], **rest)
    return PageStep(action, given[action], **rest)


def read_steps(path: Path) -> StepsFile:
    """A steps file: a list of steps, or an object with `steps` and perhaps `login`."""
    given = _parsed(read_text(path), path.name)
    if not isinstance(given, dict):
        return StepsFile(_steps(given, path.name))
    steps, login = _steps(given.get("steps"), path.name), given.get("login")
    if unknown := sorted(set(given) - {"steps", "login"}):
        message = f"{path.name} has {one_line(unknown[0], 40)!r}, where only 'steps' and 'login' belong."
        raise BadInput("bad_steps", message, "Put each step and check in the list `steps`.")
    if login is None:
        return StepsFile(steps)
    fields = login if isinstance(login, dict) else {}
    saved, after = str(fields.get("saved", "")), str(fields.get("path", "/"))
    step_of({"goto": after}, f"The login's path in {path.name}")
    return StepsFile(steps, Login(_steps(fields.get("steps"), f"the login in {path.name}"), saved, after))


def steps_text(file: StepsFile) -> str:
    """The file's text, with a line for each step."""

    def listing(steps: Iterable[PageStep], indent: str) -> str:
        lines = (f"\n{indent}  {json.dumps(_as_json(step), ensure_ascii=False)}" for step in steps)
        return f"[{','.join(lines)}\n{indent}]"

    login = ""
    if file.login:
        facts = json.dumps({"saved": file.login.saved, "path": file.login.path}, ensure_ascii=False)
        login = f'  "login": {facts[:-1]}, "steps": {listing(file.login.steps, "  ")}}},\n'
    return f'{{\n{login}  "steps": {listing(file.steps, "  ")}\n}}\n'


def _as_json(step: PageStep) -> dict[str, Any]:
    is_key = step.action == "press"
    first = {step.action: step.text if is_key else step.target}
    values = {**vars(step), "on": step.target}
    return {**first, **{key: values[key] for key in _ACTIONS[step.action] if values[key] or key == "text"}}


def _steps(given: Any, name: str) -> tuple[PageStep, ...]:
    if not isinstance(given, list):
        raise BadInput("bad_steps", f"There is no list of steps in {name}.", _EXAMPLE)
    return tuple(step_of(one, f"Step {number} of {name}") for number, one in enumerate(given, 1))


def _parsed(text: str, name: str) -> Any:
    def unrepeated(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(dict(pairs)) < len(pairs):
            raise ValueError("an object has one key twice")
        return dict(pairs)

    try:
        return json.loads(text, object_pairs_hook=unrepeated)
    except (ValueError, RecursionError) as error:
        raise BadInput("bad_steps", f"{name} is not valid JSON: {mask(str(error))}.", _EXAMPLE) from error
