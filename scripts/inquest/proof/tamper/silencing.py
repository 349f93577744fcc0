"""Finds the edits that silence a checker in place of satisfying it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from inquest.execution.shell import split_line
from inquest.proof.edits import Edit
from inquest.proof.model import Caveat
from inquest.proof.tamper.checkers import Checker
from inquest.proof.tamper.commands import NEVER_CHECKED, reaches
from inquest.proof.tamper.config_files import Setting, commands_in, settings_in
from inquest.proof.tamper.findings import Finding, FindingKind, quoted
from inquest.proof.tamper.lines import HIDES_FAILURE, meaningful_lines
from inquest.syntax import lexer
from inquest.syntax.languages import python
from inquest.syntax.lexer import DOUBLE_QUOTED, SINGLE_QUOTED
from inquest.syntax.tokens import find, split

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
_STRINGS_AND_COMMENTS = re.compile(rf"{DOUBLE_QUOTED}|{SINGLE_QUOTED}|`[^`]*`?|(//|#(?!\w)|/\*|^\s*\*).*")
_INTERPOLATION = re.compile(r"\$\{([^{}]*)\}")
_IMPORTED_NAMES = re.compile(
    r"^[ \t]*(?:(?:import|export) (?:type |\w+, )?(?:\{[^{}]*\}|\* as \w+)"
    r"|(?:from \S+ )?import (?:\([^()#]*\)|[\w., ]+))",
    re.MULTILINE,
)
_SIGNATURE = re.compile(r"\bdef (?P<name>\w+)\((?P<parameters>[\s\S]{0,2000}?)\) *(?P<end>->|:)")
_EMPTY_SELECTION = re.compile(r"\b(select|include|files|enable)\"? *[=:] *\[\s*\]")
# A checker's main table has one name in its own file, and another in a shared one.
_MAIN_TABLE = re.compile(r"(tool\.)?(mypy|ruff|pyright)|(tool\.ruff\.)?lint")


@dataclass(frozen=True)
class Silencing:
    """`findings` are settings that demand less. `caveats` are suppressions, and unknown settings."""

    findings: tuple[Finding, ...] = ()
    caveats: tuple[Caveat, ...] = ()


def find_silencing(
    edits: Sequence[Edit], checkers: Sequence[Checker], words: Collection[str], complaint: str = ""
) -> Silencing:
    """`words` are those of the reproduction's commands, among them the scripts and targets that it runs.

    `complaint` is what it printed without the fix.
    """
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
        caveats += _out_of_sight(checker, edits, complaint)
    return Silencing(tuple(findings), tuple(dict.fromkeys(caveats)))


def _out_of_sight(checker: Checker, edits: Sequence[Edit], complaint: str) -> Iterator[Caveat]:
    """The files that it complained of and no longer sees, and empty settings that hide the project's own."""
    # Go passes over a file whose name starts with an underscore.
    added = [PurePosixPath(one.path) for one in edits if one.before is None]
    endings = {path.suffix for path in added if not re.fullmatch(r"[_.].*\.go", path.name)}
    for edit in edits:
        path = PurePosixPath(edit.path)
        is_new_settings = edit.before is None and re.fullmatch(checker.files, path.name)
        if edit.after is None and re.search(checker.sources, edit.path):
            if edit.path in complaint and path.suffix not in endings:
                yield _suppressed(f"{checker.name} complained of this file, and no longer sees it", edit, 1)
        elif is_new_settings and not any(_settings(checker, edit.path, edit.new_text, ())):
            yield _suppressed(f"this empty file takes the place of {checker.name}'s settings", edit, 1)


def _settings(checker: Checker, path: str, text: str, words: Collection[str]) -> Iterator[Setting]:
    name = path.rpartition("/")[2]
    found = []
    if re.fullmatch(checker.files, name):
        if name.endswith("ignore"):
            yield from (Setting("", "ignore", line) for line in meaningful_lines(text).values())
        found = settings_in(path, _EMPTY_SELECTION.sub(_with_nothing, text))
    elif checker.sections and _SHARED_FILES.fullmatch(name):
        shared = settings_in(path, _EMPTY_SELECTION.sub(_with_nothing, text))
        found = [one for one in shared if re.match(checker.sections, one.scope or one.name)]
    yield from (replace(one, scope="") if _MAIN_TABLE.fullmatch(one.scope) else one for one in found)
    commands = commands_in(path, text)
    if any(word.removeprefix("./") == path for word in words) and name.endswith(".sh"):
        commands = {path: list(meaningful_lines(text).values())}
    for target in (target for target in commands if target in words or target == path):
        for line in commands[target]:
            yield from _flags(checker, line)


def _with_nothing(empty_list: re.Match[str]) -> str:
    return f'{empty_list.group()[:-1].rstrip()}"(nothing)"]'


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
    names = ("include", "files") if removed.name in ("include", "files") else (removed.name,)
    values = [one.value for one in new if one.name in names]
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
    """The added lines that switch checking off, unless they only rework lines that did so before."""
    old, new = (_without_imports(text) for text in (edit.old_text, edit.new_text))
    had, has = (Counter(one for line in lines for one in _marks(checker, line)) for lines in (old, new))
    was_checked = {line.strip() for line in old} - {""}
    for number, line in edit.added_lines().items():
        if any(
            has[one] > had[one] or line.partition(one)[0].strip() in was_checked
            for one in _marks(checker, new[number - 1])
        ):
            yield _suppressed(f"{quoted(line)} keeps {checker.name} from checking", edit, number)
    for demand in re.finditer(checker.demands, edit.old_text) if checker.demands and edit.after else ():
        if demand.group() not in edit.new_text:
            yield _suppressed(f"{quoted(demand.group())} is gone, so {checker.name} checks less", edit, 1)
    before = {(name, counts) for name, counts, _ in _annotations(edit.old_text)} if checker.casts else set()
    for name, (typed, untyped), number in _annotations(edit.new_text):
        former = [counts for other, counts in before if other == name]
        if (typed, untyped) not in former and any(typed < was and untyped > bare for was, bare in former):
            detail = f"`{name}` lost annotations, which keeps {checker.name} from checking it"
            yield _suppressed(detail, edit, number)


def _suppressed(detail: str, edit: Edit, line: int) -> Caveat:
    return Caveat("suppressed", detail, edit.path, line)


def _without_imports(text: str) -> list[str]:
    """The lines of a file, less the names that it imports, where `as` and `Any` switch nothing off."""
    return _IMPORTED_NAMES.sub(lambda found: "\n" * found.group().count("\n"), text).split("\n")


def _marks(checker: Checker, line: str) -> list[str]:
    """The line's suppressing comment, or else its casts."""
    if comment := checker.comments and re.search(checker.comments, line[:2000]):
        return [line[comment.start() :].strip()]
    code = _STRINGS_AND_COMMENTS.sub(lambda text: " ".join(_INTERPOLATION.findall(text.group())), line[:2000])
    return [cast.group().strip() for cast in re.finditer(checker.casts, code)] if checker.casts else []


def _annotations(text: str) -> Iterator[tuple[str, tuple[int, int], int]]:
    """Each Python function's name, its counts of typed and untyped places, and its line."""
    for found in _SIGNATURE.finditer(text):
        parameters = split(lexer.read(found["parameters"], python.DIALECT))
        typed = sum(find(one, (":",)) > 0 for one in parameters) + (found["end"] == "->")
        yield found["name"], (typed, len(parameters) + 1 - typed), text.count("\n", 0, found.start()) + 1
