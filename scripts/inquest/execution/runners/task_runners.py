"""Turborepo and Nx, which start each package's own runner, and would replay its output from a cache."""

from __future__ import annotations

from inquest.execution.injection import Launch, RunPlugin
from inquest.execution.runners.model import Reader, Runner, suite_if


class Turbo(Reader):
    def prepare(self, launch: Launch) -> Launch:
        """In its strict mode, Turborepo keeps Inquest's variables from the tasks."""
        if not (launch.nearest("turbo.json") or launch.nearest("turbo.jsonc")):
            return launch
        return launch.with_env(TURBO_FORCE="true", TURBO_ENV_MODE="loose")


class Nx(Reader):
    def prepare(self, launch: Launch) -> Launch:
        """Lerna runs its tasks through Nx."""
        if not (launch.nearest("nx.json") or launch.nearest("lerna.json")):
            return launch
        return launch.with_env(
            NX_SKIP_NX_CACHE="true", NX_SKIP_REMOTE_CACHE="true", NX_BAIL="false", NX_DAEMON="false"
        )


TURBO = Runner(
    name="turbo",
    programs="turbo",
    test_words="test",
    runs_scripts=True,
    selecting="--filter= -F= --affected",
    weakening="--dry-run --dry",
    other_flags="--concurrency= --cache-dir= --output-logs= --log-order= --env-mode= --ui=",
    no_such_test=(r"Could not find task `[^`\n]{1,200}` in project",),
    find_suite=suite_if("turbo.json*", "node_modules/.bin/turbo", "npx --no-install turbo run test"),
    reader=Turbo,
    plugin=RunPlugin("turbo"),
)
NX = Runner(
    name="nx",
    programs="nx",
    test_words="test --target=test --targets=test",
    subcommands="run-many",
    selecting="-p= --projects= --exclude=",
    other_flags="-c= --configuration= --output-style= --base= --head=",
    no_such_test=(r"NX +Cannot find (?:project '|configuration for task )",),
    find_suite=suite_if("nx.json", "node_modules/.bin/nx", "npx --no-install nx run-many -t test"),
    reader=Nx,
)
RUNNERS = (TURBO, NX)
