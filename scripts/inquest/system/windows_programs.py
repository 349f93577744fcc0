"""Finding and starting a program on Windows as a POSIX system would.

CreateProcess looks for a program from the caller's folder, not the child's, and it knows no `npm.cmd` and no
`#!` line. It takes one string, which cmd.exe, Git Bash and other programs each split by their own rules.
"""

from __future__ import annotations

import errno
import os
import re
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

_BATCH = (".bat", ".cmd")
_ENDINGS = (".com", ".exe", *_BATCH)
# A bash.exe in one of these starts WSL, which is another machine.
_WSL_FOLDERS = ("system32", "windowsapps")
_CMD_FLAGS = ("/d", "/s", "/c")


def git_bash() -> Path | None:
    """The bash that Claude Code is told to use, else one on the PATH, else the one that came with git."""
    folders = [folder for folder in _path_folders(os.environ) if folder.is_absolute()]
    beside_git = (
        parent / "bin"
        for folder in folders
        if os.path.isfile(folder / "git.exe")
        for parent in (folder.parent, folder.parent.parent)
    )
    places = [
        Path(os.environ.get("CLAUDE_CODE_GIT_BASH_PATH", "")),
        *(one / "bash.exe" for one in (*folders, *beside_git) if one.name.lower() not in _WSL_FOLDERS),
    ]
    return next(filter(os.path.isfile, places), None)


def shell() -> tuple[str, ...]:
    """The words that go before a shell line."""
    bash = git_bash()
    return (str(bash), "-c") if bash else (_cmd(), *_CMD_FLAGS)


def command_line(argv: Sequence[str], cwd: Path, env: Mapping[str, str]) -> str:
    """The line that runs `argv` in `cwd`. Raises OSError, as starting it would, if it can't run."""
    word, *arguments = argv
    program = _find(word, cwd, env)
    if program.suffix.lower() in _BATCH:
        if any("\n" in one or "\r" in one for one in arguments):
            raise OSError(errno.EINVAL, "a batch file can't take an argument with a line break", word)
        return _through_cmd(" ".join(map(_quoted_for_cmd, (str(program), *arguments))))
    if program.name.lower() == "cmd.exe" and tuple(arguments[:-1]) == _CMD_FLAGS:
        return _through_cmd(arguments[-1])
    if program.suffix.lower() not in _ENDINGS and _is_script(program):
        if not (bash := git_bash()):
            why = "a script needs Git Bash; install Git for Windows, or set CLAUDE_CODE_GIT_BASH_PATH"
            raise OSError(errno.ENOEXEC, why, word)
        # `exec` follows the script's own `#!` line.
        program, arguments = bash, ["-c", 'exec "$0" "$@"', program.as_posix(), *arguments]
    if _is_of_git_bash(program):
        return " ".join([f'"{program}"', *map(_quoted_for_git_bash, arguments)])
    return subprocess.list2cmdline([str(program), *arguments])


def _find(word: str, cwd: Path, env: Mapping[str, str]) -> Path:
    for path in _candidates(word, cwd, env):
        if os.path.isfile(path):
            return Path(os.path.abspath(path))
    raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), word)


def _candidates(word: str, cwd: Path, env: Mapping[str, str]) -> Iterator[Path]:
    """A bare name is looked for on the PATH and then, as cmd.exe allows, in `cwd`."""
    folders = [cwd] if os.path.dirname(word) else [*(cwd / one for one in _path_folders(env)), cwd]
    if word.lower().removesuffix(".exe") in ("sh", "bash") and (bash := git_bash()):
        folders.insert(0, bash.parent)
    # A name with no ending comes last: npm puts a shell script `jest` beside `jest.cmd`.
    for endings in [("",)] if word.lower().endswith(_ENDINGS) else [_ENDINGS, ("",)]:
        yield from (folder / (word + ending) for folder in folders for ending in endings)


def _path_folders(env: Mapping[str, str]) -> list[Path]:
    return [Path(entry.strip('"')) for entry in env.get("PATH", "").split(os.pathsep) if entry]


def _is_script(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(2) == b"#!" or path.suffix.lower() == ".sh"


def _is_of_git_bash(program: Path) -> bool:
    """Whether it uses the MSYS2 runtime. Git's `bin/bash.exe` hands its line to a program that does."""
    return program.stem.lower() in ("sh", "bash") or os.path.isfile(program.with_name("msys-2.0.dll"))


def _quoted_for_git_bash(word: str) -> str:
    """Outside quotes, that runtime expands wildcards and braces, and takes `'` for a quote."""
    return '"' + re.sub(r'(["\\])', r"\\\1", word) + '"'


def _quoted_for_cmd(word: str) -> str:
    if re.fullmatch(r"[\w./:\\@+-]+", word):
        return word
    return '"' + re.sub(r'(\\+)(?="|\Z)', r"\1\1", word).replace('"', '""') + '"'


def _through_cmd(line: str) -> str:
    return f'"{_cmd()}" {" ".join(_CMD_FLAGS)} "{line}"'


def _cmd() -> str:
    return os.environ.get("COMSPEC", "cmd.exe")
