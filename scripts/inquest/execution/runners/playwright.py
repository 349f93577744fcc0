"""Playwright Test, to which `inject/playwright.cjs` adds a reporter."""

from __future__ import annotations

from inquest.execution.injection import RunPlugin
from inquest.execution.runners.model import Runner, suite_if

PLAYWRIGHT = Runner(
    name="playwright",
    programs="playwright",
    test_words="test",
    settings=r"playwright([.-][\w-]+){0,2}\.config(\.[\w-]+){1,2}",
    selecting="-g= --grep= --grep-invert= --project= --shard= --last-failed --only-changed",
    weakening="-u --update-snapshots --ignore-snapshots --pass-with-no-tests --list --retries=",
    other_flags="-c= --config= --reporter= -j= --workers= --timeout= --output= --trace= --repeat-each=",
    no_such_test=(r"^Error: No tests found",),
    find_suite=suite_if("playwright.config.*", "package.json", "npx --no-install playwright test"),
    plugin=RunPlugin("playwright"),
)
RUNNERS = (PLAYWRIGHT,)
