"""Telling a command that failed because it, or its test, doesn't exist from one that found a bug."""

from __future__ import annotations

import re

from inquest.system.commands import Command
from inquest.system.processes import Outcome

# What launchers say themselves. A program's own "no such file" is a real failure, and isn't here.
_ABSENT = re.compile(
    "|".join(
        (
            r"^\S{0,300}[Pp]y(?:thon|py)[\w.]{0,9}: (?:No module named|can't open file|can't find '__m)",
            r"^\S{0,300}[Pp]y(?:thon|py)[\w.]{0,9}: Error while finding module specification",
            r"^ERROR: (?:file or directory )?not found: ",
            r"^Could not find '",
            r"^node: bad option",
            r"^npm (?:ERR!|error) (?i:missing script|could not determine executable|no workspaces found)",
            r"^npm (?:ERR!|error) (?:enoent Could not read package\.json|npx canceled due to missing)",
            r"ERR_PNPM_NO_SCRIPT|ERR_PNPM_RECURSIVE_EXEC_FIRST_FAIL  Command",
            r'^error:? (?:Command ".{1,200}" not found|Script not found)',
            r"^Usage Error: Couldn't find a script named",
            r"^Error: no test specified",
            r"^(?:Error: )?No test(?:s| files) found",
            r"^g?make(?:\[\d+\])?: \*\*\* No rule to make target [`'][^'\n]{1,300}'\.  Stop",
            r"^g?make(?:\[\d+\])?: \*\*\* (?:No targets|\[[^\n]{1,300}\] Error 12[67]$)",
            r"^error: (?:no (?:test|bin|example) target named|could not find `Cargo\.toml`|no such command)",
            r"^error: (?:Failed to spawn: `|package ID specification)",
            r"^Command not found: ",
            r"^(?:stat .{1,300}: (?:directory not found|no such file)|no Go files in|go: cannot find m)",
            r"^(?:ruby: No such file or directory --|Could not open input file:)",
            r"^Error: Unable to access jarfile|^error: file not found: ",
            r"No tests (?:were executed|found for given includes|matching pattern)",
            r"^(?:\S{0,20}/)?(?:da)?sh: \d+: (?:cannot open|Can't open) ",
        )
    ),
    re.MULTILINE,
)
# Node words a missing script as it does a missing import, but nothing required the script.
_NO_SCRIPT = re.compile(r"^Error: Cannot find module '[^\n]{1,500}'\n(?s:.{0,2000}?)requireStack: \[\]", re.M)
_NO_CLASS = re.compile(r"^Error: Could not find or load main class (\S{1,300})", re.MULTILINE)


def is_absent(command: Command, outcome: Outcome) -> bool:
    if outcome.ok or outcome.timed_out:
        return False
    if outcome.could_not_start:
        return True
    text = outcome.output
    if "Traceback (most recent call last)" in text:
        return False  # The program ran, and it was a child of its own that was missing.
    no_class = _NO_CLASS.search(text)
    return bool(_ABSENT.search(text) or _NO_SCRIPT.search(text) or (no_class and no_class[1] in command.text))
