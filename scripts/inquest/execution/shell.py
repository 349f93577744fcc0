"""The shell parser: splits a command, follows it into scripts, finds the files it names, and edits it.

Nothing is run or expanded, so `$VARIABLE` and globs stay as they were typed.
"""

from __future__ import annotations

import json
import os
import re
import shlex
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from inquest.system.commands import Command
from inquest.system.files import read_or_empty
from inquest.system.folders import relative

SHELLS = ("sh", "bash", "dash", "zsh", "ksh")
PACKAGE_MANAGERS = ("npm", "pnpm", "yarn", "bun")
MAKEFILES = ("GNUmakefile", "makefile", "Makefile")
ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)=(.*)", re.DOTALL)

_SCRIPT_DEPTH = 4
_MOST_LINES = 200
# Words that may stand before a command's program.
_PREFIXES = ("env", "cross-env", "exec", "time", "nice", "nohup", "!", "{", "if", "then", "else", "do")
# Commands that take `NAME=value` as an argument and put it in the environment.
_SETTERS = {"env", "cross-env", "export", "declare", "typeset", "readonly", "local", "make", "gmake"}
# What these run is on another file system, where a path of this machine means nothing.
_REMOTE = {"docker", "docker-compose", "podman", "nerdctl", "kubectl", "ssh", "vagrant"}

_WORD = r"""(?:[^\s'"\\;&|()<>]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")+"""
_TOKEN = re.compile(
    rf"[^\S\n]+|\\\n|#[^\n]*|(?:(?P<redirect>(?:\d?[<>]{{1,3}}[&|]?|&>>?))[ \t]*)?(?P<word>{_WORD})"
    r"|(?P<end>[;&|()\n])|[<>]|\\\Z",
    re.DOTALL,
)
_PART = re.compile(r"""'[^']*'?|"(?:[^"\\]|\\.?)*"?|(?P<bare>(?:[^'"\\]|\\.?)+)""", re.DOTALL)


@dataclass(frozen=True)
class _Word:
    """A word as typed, at `start` in its line. `redirect` is the operator before it, such as `2>`."""

    typed: str
    start: int
    redirect: str

    @property
    def text(self) -> str:
        return "".join(character for character, _, _ in self.characters())

    def characters(self) -> Iterator[tuple[str, int, str]]:
        """Each character without its quoting, the offset after it in the line, and the quote open there."""
        quote, after_backslash = "", False
        for end, character in enumerate(self.typed, self.start + 1):
            if after_backslash:
                after_backslash = False
                if quote and character not in '$`"\\\n':
                    yield "\\", end - 1, quote
                if character != "\n":
                    yield character, end, quote
            elif character == "\\" and quote != "'":
                after_backslash = True
            elif character == quote or (not quote and character in "'\""):
                quote = "" if quote else character
            else:
                yield character, end, quote


def _parse(line: str) -> list[list[_Word]]:
    """The simple commands of a line. Parsing stops at a quote that is never closed."""
    commands: list[list[_Word]] = [[]]
    position = 0
    while token := _TOKEN.match(line, position):
        position = token.end()
        if token["word"]:
            commands[-1].append(_Word(token["word"], token.start("word"), token["redirect"] or ""))
        elif token["end"]:
            commands.append([])
    return [words for words in commands if words]


def split_line(line: str) -> list[list[str]]:
    """The words of each command in a shell line, without quotes, comments and redirections."""
    commands = ([word.text for word in words if not word.redirect] for words in _parse(line))
    return [words for words in commands if words]


def simple_commands(command: Command) -> list[list[str]]:
    """As `split_line`, for a command that may be a shell line or an argument list."""
    return split_line(command.text) if command.shell else [list(command.words)]


def program_name(word: str) -> str:
    """`node_modules/.bin/jest.cmd` is `jest`, and `node_modules/@playwright/test/cli.js` is `playwright`."""
    if package := re.search(r"node_modules/@?([\w-]+)/(?:[\w-]+/)?cli\.[cm]?js$", word):
        return package[1]
    return re.sub(r"\.(?:exe|cmd|[cm]?js)$", "", os.path.basename(word))


def from_program(words: Sequence[str]) -> Sequence[str]:
    """A simple command from its program on, without the assignments and the `env` or `exec` before it."""
    for at, (previous, word) in enumerate(zip(["", *words], words)):
        is_option = word.startswith("-") or previous in ("-u", "-n")
        if not (is_option or os.path.basename(word) in _PREFIXES or ASSIGNMENT.fullmatch(word)):
            return words[at:]
    return ()


def _holds_a_line(words: Sequence[str], at: int) -> bool:
    """Whether a shell will parse the word at `at`, as it does the one after `sh -c`."""
    if at and words[at - 1] == "eval":
        return True
    after_option = at > 0 and re.fullmatch(r"-[a-z]*c", words[at - 1]) is not None
    return after_option and any(program_name(word) in SHELLS for word in words[:at])


@dataclass(frozen=True)
class Call:
    """A simple command, the folder that it runs in, the files on its input, and the script that holds it."""

    words: tuple[str, ...]
    cwd: Path
    inputs: tuple[str, ...] = ()
    script: Path | None = None


def calls(command: Command) -> list[Call]:
    """Every simple command that this one runs: also in `sh -c`, package scripts, make and shell scripts."""
    return list(_calls(command, None, _SCRIPT_DEPTH, set()))


def _calls(command: Command, script: Path | None, depth: int, seen: set[Command]) -> Iterator[Call]:
    if command in seen:
        return
    seen.add(command)
    cwd = command.cwd
    for parsed in _parse(command.text):
        words = tuple(word.text for word in parsed if not word.redirect)
        call = Call(words, cwd, tuple(word.text for word in parsed if word.redirect == "<"), script)
        yield call
        if words[:1] == ("cd",) and os.path.isdir(cwd / words[-1]):
            cwd = cwd / words[-1]
        for inner, source in _commands_behind(call) if depth else ():
            yield from _calls(inner, source, depth - 1, seen)


def _commands_behind(call: Call) -> Iterator[tuple[Command, Path | None]]:
    """The shell lines that a call goes on to run, each with the file that holds it."""
    words, cwd = call.words, call.cwd
    for at, word in enumerate(words):
        name = program_name(word)
        if _holds_a_line(words, at):
            yield Command.of_line(word, cwd), call.script
        elif name in PACKAGE_MANAGERS:
            rest = words[at + 1 :]
            folder = _folder_option(rest, ("--prefix", "--cwd", "--dir", "-C"), cwd)
            for line in _package_scripts(folder / "package.json", rest):
                yield Command.of_line(line, folder), folder / "package.json"
        elif name in ("make", "gmake"):
            rest = words[at + 1 :]
            folder = _folder_option(rest, ("-C",), cwd)
            for file in (folder / makefile for makefile in MAKEFILES):
                yield from ((Command.of_line(line, folder), file) for line in _recipes(file, rest))
    if script := _shell_script(from_program(words), cwd):
        yield Command.of_line("\n".join(read_or_empty(script).split("\n")[:_MOST_LINES]), cwd), script


def _folder_option(words: Sequence[str], options: Sequence[str], cwd: Path) -> Path:
    return next((cwd / value for option, value in zip(words, words[1:]) if option in options), cwd)


def _package_scripts(manifest: Path, arguments: Sequence[str]) -> list[str]:
    with suppress(ValueError, KeyError, TypeError):
        scripts = json.loads(read_or_empty(manifest))["scripts"]
        names = ("test" if word == "t" else word for word in arguments)
        return [str(scripts[name]) for name in names if name in scripts]
    return []


def _recipes(makefile: Path, arguments: Sequence[str]) -> list[str]:
    """The lines of the named targets. A target with none, or no target, stands for what it leads to."""
    found = re.findall(
        r"(?m)^(\w[\w.-]*) *:(?!=)(.*)((?:\n\t.*)*)", read_or_empty(makefile).replace("\\\n", " ")
    )
    wanted = {name for name, _, _ in found if name in arguments} or {name for name, _, _ in found[:1]}
    wanted |= {need for name, needs, lines in found if name in wanted and not lines for need in needs.split()}
    lines = [line for name, _, recipe in found if name in wanted for line in recipe.split("\n")]
    return [line.lstrip("\t@+-") for line in lines[:_MOST_LINES]]


def _shell_script(words: Sequence[str], cwd: Path) -> Path | None:
    """The shell script that a command runs, given its words from the program on."""
    if not words:
        return None
    if program_name(words[0]) in (*SHELLS, ".", "source"):
        return next((cwd / word for word in words[1:] if not word.startswith("-")), None)
    has_shebang = "/" in words[0] and re.match(r"#!.*\b(?:ba|da|z|k)?sh\b", read_or_empty(cwd / words[0]))
    return cwd / words[0] if has_shebang or words[0].endswith(".sh") else None


def named_files(command: Command, root: Path) -> list[str]:
    """The existing files that a command or its scripts name: from `root`, or whole when outside it."""
    found = []
    for call in calls(command):
        for name in _possible_paths(call):
            for folder in {call.cwd: None, command.cwd: None}:  # A `cd` may have been in a subshell.
                with suppress(OSError, ValueError):
                    path = Path(os.path.abspath(folder / os.path.expanduser(name)))
                    if path.is_file():
                        found.append(relative(path.parent.resolve() / path.name, root))
                        break
    return list(dict.fromkeys(found))


def _possible_paths(call: Call) -> Iterator[str]:
    yield from call.inputs
    for previous, word in zip(["", *call.words], call.words):
        if previous in ("-m", "unittest") and not word.endswith(".py"):
            yield word.replace(".", "/") + ".py"
        else:
            is_option = word.startswith("-") or ASSIGNMENT.fullmatch(word)
            yield (word.rpartition("=")[2] if is_option else word).partition("::")[0]


def prepend_to_assignments(command: Command, name: str, value: str, separator: str) -> Command:
    """Put `value` first wherever the command assigns the variable `name`, at any depth of quoting."""

    def in_words(words: Sequence[str]) -> Iterator[tuple[int, int, str]]:
        """For each insertion: the word's index, the offset in its text, and the text to insert."""
        for at, word in enumerate(words):
            before = {program_name(earlier) for earlier in words[:at]}
            if before & _REMOTE:
                return
            if _holds_a_line(words, at):
                yield from ((at, offset, text) for offset, text in in_line(word))
            elif word.startswith(f"{name}=") and (before & _SETTERS or not from_program(words[:at])):
                yield at, len(name) + 1, value if word == f"{name}=" else value + separator

    def in_line(line: str) -> Iterator[tuple[int, str]]:
        for parsed in _parse(line):
            words = [word for word in parsed if not word.redirect]
            for at, offset, text in in_words([word.text for word in words]):
                _, end, quote = list(words[at].characters())[offset - 1]
                yield end, quote + shlex.quote(text) + quote

    if name not in command.text:
        return command
    words = list(command.words)
    found = [(0, *insertion) for insertion in in_line(words[0])] if command.shell else list(in_words(words))
    for at, offset, text in reversed(found):
        words[at] = words[at][:offset] + text + words[at][offset:]
    return replace(command, words=tuple(words))


def rewritten(command: Command, rewrite: Callable[[str, bool], str]) -> Command:
    """The command after `rewrite`, which gets each part and whether a shell will read it outside quotes."""
    words = (
        _PART.sub(lambda part: rewrite(part.group(), bool(part["bare"])), word)
        if command.shell or _holds_a_line(command.words, at)
        else rewrite(word, False)
        for at, word in enumerate(command.words)
    )
    return replace(command, words=tuple(words))


def escaped(path: str) -> str:
    """A path as it is typed outside quotes. A leading `~` or `$HOME` is left for the shell to expand."""
    return path if os.name == "nt" else re.sub(r"([^\w/.:+@,=~${}-])", r"\\\1", path)
