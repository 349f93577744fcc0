"""Finds the edits that silence a checker in place of satisfying it."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from inquest.execution.shell import split_line
from inquest.proof.edits import Edit
from inquest.proof.model import Caveat
from inquest.proof.tamper.checkers import Checker
from inquest.proof.tamper.commands import NEVER_CHECKED, reaches
from inquest.proof.tamper.config_files import Setting, commands_in, settings_in
from inquest.proof.tamper.findings import Finding, FindingKind, quoted
from inquest.proof.tamper.lines import HIDES_FAILURE, meaningful_lines
from inquest.syntax.lexer import DOUBLE_QUOTED, SINGLE_QUOTED

_SHARED_FILES = re.compile(r"pyproject\.toml|setup\.cfg|tox\.ini|package\.json|Cargo\.toml|config\.toml")
# The checkers name their options alike, so one set of patterns says what each kind of option does.
_STRICTNESS = re.compile(
    r"(?!noCheck|noEmit)(strict|no[A-Z]|no[_-]implicit|disallow|warn[_-]|check|report|alwaysStrict|useUnknown"
    r"|exactOptional|extra[_-]checks|typeCheckingMode|follow[_-]imports|analyzeUnannotated|enableTypeIgnore)"
)
_EXCUSES = re.compile(
    r"(?!allow(Js|Importing|Synthetic))(.*([iI]gnore|[eE]xclude|disable|skip|suppress)|allow|implicit|noCheck"
    r"|exit-zero|quiet|cap-lints|dummy-variable|builtins)"
)
_SELECTS = re.compile(r"(extend[_-])?(select|include|files|extends|enable\w*|packages|modules|references|)$")
_LIMITS = re.compile(r"max|length|threshold|limit", re.IGNORECASE)
_RULE_TABLES = re.compile(r"\b(rules|lints)\b")
# Options that describe the project and its platform. Correcting one is a real fix.
_ENVIRONMENT = re.compile(
    r"path|url|dirs?$|^lib$|types|typeRoots|target|module|jsx|version|platform|plugins|venv|^src$|globals|env"
    r"|parser|language|import|allowJs|decorator|emit|namespace|package|output|cache|format|color|^ecma|^source",
    re.IGNORECASE,
)
_LEVELS = {
    **dict.fromkeys(("off", "none", "false", "0", "allow", "skip", "silent"), 0),
    **dict.fromkeys(("warn", "warning", "1", "information", "basic"), 1),
    "standard": 2,
    **dict.fromkeys(("error", "true", "2", "deny", "forbid", "strict", "normal"), 3),
}
_LINT_FLAGS = {"-D": "deny", "-F": "forbid", "-W": "warn", "-A": "allow"}
_STRINGS_AND_COMMENTS = re.compile(rf"{DOUBLE_QUOTED}|{SINGLE_QUOTED}|`[^`]*`?|(//|#|/\*|^\s*\*).*")


@dataclass(frozen=True)
class Silencing:
    """`findings` are settings that demand less. `caveats` are suppressions, and unknown settings."""

    findings: tuple[Finding, ...] = ()
    caveats: tuple[Caveat, ...] = ()


def find_silencing(edits: Sequence[Edit], checkers: Sequence[Checker], words: Collection[str]) -> Silencing:
    """`words` are those of the reproduction's commands, among them the scripts and targets that it runs."""
    findings, caveats = [], []
    for checker in checkers:
        old = {one: edit for edit in edits for one in _settings(checker, edit.path, edit.old_text, words)}
        new = {one: edit for edit in edits for one in _settings(checker, edit.path, edit.new_text, words)}
        for setting, edit in {**old, **new}.items():
            if (setting in old) == (setting in new):
                continue
            line = _line_of(setting, edit)
            change = f"{'now has' if setting in new else 'no longer has'} {quoted(setting.text)}"
            is_looser = _adding_loosens(setting, old) if setting in new else _removing_loosens(setting, new)
            if is_looser:
                detail = f"{checker.name} {change}, so it checks less"
                findings.append(Finding(FindingKind.CHECKER_LOOSENED, edit.path, line, "", detail))
            elif (
                is_looser is None
                and not _ENVIRONMENT.search(setting.name)
                and not _ENVIRONMENT.search(setting.scope.rpartition(".")[2])
            ):
                caveats.append(Caveat("suppressed", f"{checker.name} {change}", edit.path, line))
        for edit in (edit for edit in edits if re.search(checker.sources, edit.path)):
            caveats += _suppressions(checker, edit)
    return Silencing(tuple(findings), tuple(dict.fromkeys(caveats)))


def _settings(checker: Checker, path: str, text: str, words: Collection[str]) -> Iterator[Setting]:
    name = path.rpartition("/")[2]
    if re.fullmatch(checker.files, name):
        if name.endswith("ignore"):
            yield from (Setting("", "ignore", line) for line in meaningful_lines(text).values())
        yield from settings_in(path, text)
    elif checker.sections and _SHARED_FILES.fullmatch(name):
        found = settings_in(path, text)
        yield from (one for one in found if re.match(checker.sections, one.scope or one.name))
    commands = commands_in(path, text)
    if any(word.removeprefix("./") == path for word in words) and name.endswith(".sh"):
        commands = {path: list(meaningful_lines(text).values())}
    for target in (target for target in commands if target in words or target == path):
        for line in commands[target]:
            yield from _flags(checker, line)


def _flags(checker: Checker, line: str) -> Iterator[Setting]:
    """A checker's command line as the settings that say the same."""
    for command in (" ".join(words) + " " for words in split_line(line)):
        if not (found := re.search(checker.command, command)) or command.lstrip("@").startswith("echo "):
            continue
        yield Setting("", "select", found.group().strip())
        if HIDES_FAILURE.search(line) or line.lstrip("@ \t").startswith("-"):
            yield Setting("", "ignore", "its exit code")
        for flag, value in re.findall(r"(?:(?<!\S)(-[\w-]+)[= ]?)?((?!-)\S*)", command[found.end() :]):
            takes_value = _EXCUSES.match(flag.lstrip("-")) or _LIMITS.search(flag) or value in _LEVELS
            if flag in _LINT_FLAGS:
                yield Setting("lints", value, _LINT_FLAGS[flag])
            elif re.match(r"-W|-w$", flag):
                yield Setting("", "disable" if flag.startswith(("-Wno", "-w")) else "select", flag)
            elif (
                flag.strip("-")
                and (takes_value or _SELECTS.match(flag.lstrip("-")))
                and value not in ("", ".")
            ):
                yield Setting("rules" if value == "false" else "", flag.lstrip("-"), value)
            else:
                yield from [Setting("", flag.lstrip("-"), "true")] if flag.strip("-") else []
                yield from [Setting("", "include", value)] if value not in ("", "check") else []


def _level(setting: Setting) -> int | None:
    """How strict a rule or a strictness option is set, or None for any other setting."""
    is_rule = _RULE_TABLES.search(setting.scope) or _STRICTNESS.match(setting.name)
    return _LEVELS.get(setting.value.lower()) if is_rule else None


def _adding_loosens(added: Setting, old: Collection[Setting]) -> bool | None:
    """None when the setting's effect is unknown."""
    former = [one for one in old if one.name == added.name]
    if (level := _level(added)) is not None:
        return level < max((_level(one) or 0 for one in former), default=2)
    if _EXCUSES.match(added.name) or _EXCUSES.match(added.scope.rpartition(".")[2]):
        return added.value.lower() != "false" and not NEVER_CHECKED.search(added.value)
    if _LIMITS.search(added.name) and added.value.isdigit():
        limits = [int(one.value) for one in former if one.value.isdigit()]
        return int(added.value) > max(limits) if limits else None
    return False if _SELECTS.match(added.name) and (former or not added.name) else None


def _removing_loosens(removed: Setting, new: Collection[Setting]) -> bool:
    values = [one.value for one in new if one.name == removed.name]
    if (level := _level(removed)) is not None or removed.name == "max-warnings":
        return level != 0 and not values
    if not _SELECTS.match(removed.name):
        return False
    if removed.name in ("include", "files") and not values:
        return False
    return not any(
        reaches(value, removed.value) or value == "ALL" or removed.value.startswith(value) for value in values
    )


def _line_of(setting: Setting, edit: Edit) -> int:
    added = edit.added_lines()
    mentions = (number for number, line in added.items() if setting.name in line or setting.value in line)
    return next(mentions, min(added, default=1))


def _suppressions(checker: Checker, edit: Edit) -> Iterator[Caveat]:
    """The added lines that switch checking off, unless the file had as many such lines before."""

    def suppression(line: str) -> str:
        comment = checker.comments and re.search(checker.comments, line[:2000])
        if comment:
            return line[comment.start() :].strip()
        cast = checker.casts and re.search(checker.casts, _STRINGS_AND_COMMENTS.sub("", line[:2000]))
        return " ".join(cast.string[cast.end() - 4 : cast.end()].split()) or "cast" if cast else ""

    had, has = ([suppression(line) for line in text.split("\n")] for text in (edit.old_text, edit.new_text))
    for number, line in edit.added_lines().items():
        found = suppression(line)
        if found and has.count(found) > had.count(found):
            yield Caveat(
                "suppressed", f"{quoted(line)} keeps {checker.name} from checking", edit.path, number
            )
        elif checker.casts == "" or not (untyped := re.match(r"\s*(async )?def (\w+)\([^:]*\):", line)):
            continue
        elif re.search(rf"def {untyped[2]}\([^)]*(:|\) *->)", edit.old_text):
            detail = f"`{untyped[2]}` lost its annotations, which keeps {checker.name} from checking it"
            yield Caveat("suppressed", detail, edit.path, number)
