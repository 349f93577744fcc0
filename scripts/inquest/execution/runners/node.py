"""node:test, Jest, Vitest and Mocha, and the JavaScript runners that are known only by name."""

from __future__ import annotations

import re
from itertools import islice
from pathlib import Path

from inquest.execution.injection import RunPlugin
from inquest.execution.runners.model import Runner, Words, files_in
from inquest.system.files import read_or_empty

_CONFIG = r"([.-][\w-]+){0,2}\.(conf(ig)?|workspace)(\.[\w-]+){1,2}"


def _node_test_files(folder: Path, root: Path) -> Words:
    scripts = files_in(folder, "*.js", "*.mjs", "*.cjs")
    tests = (
        path for path in scripts if re.search(r"(?:^|[/._-])test[/.-]", path.relative_to(folder).as_posix())
    )
    return (
        ("node", "--test") if any("node:test" in read_or_empty(path) for path in islice(tests, 200)) else ()
    )


NODE_TEST = Runner(
    name="node:test",
    programs="node tsx",
    test_words="--test",
    selecting="--test-name-pattern= --test-skip-pattern= --test-only --test-shard=",
    weakening="--test-update-snapshots",
    other_flags="-r= --require= --import= --loader= --test-reporter= --test-reporter-destination= "
    "--test-concurrency= --test-timeout=",
    no_such_test=(
        r"^Could not find '",
        r"^node: bad option",
        # Node words a missing script as it does a missing import, but nothing required the script.
        r"^Error: Cannot find module '[^\n]{1,500}'\n(?s:.{0,2000}?)requireStack: \[\]",
    ),
    find_loose_tests=_node_test_files,
    plugin=RunPlugin("node-test"),
    coverage=True,
)
JEST = Runner(
    name="jest",
    programs="jest",
    settings=f"jest{_CONFIG}",
    selecting="-t= --testNamePattern= --testPathPattern= --testPathPatterns= --testPathIgnorePatterns= -o "
    "--onlyChanged --changedSince= --findRelatedTests --shard= --selectProjects= -f --onlyFailures "
    "--testMatch=",
    weakening="-u --updateSnapshot --passWithNoTests --listTests",
    other_flags="-c= --config= --reporters= --env= --maxWorkers= -w= --rootDir= --outputFile= --testTimeout=",
    no_such_test=(r"^No tests found",),
    plugin=RunPlugin("jest"),
    coverage=True,
)
VITEST = Runner(
    name="vitest",
    programs="vitest",
    subcommands="run watch",
    settings=f"vitest{_CONFIG}",
    selecting="-t= --testNamePattern= --changed --shard= --project= --exclude=",
    weakening="-u --update --retry= --passWithNoTests --dangerouslyIgnoreUnhandledErrors",
    other_flags="-c= --config= -r= --root= --reporter= --environment= --maxWorkers= --dir= --pool= "
    "--outputFile= --testTimeout=",
    no_such_test=(r"^(?:Error: )?No test files found",),
    plugin=RunPlugin("vitest"),
    coverage=True,
)
MOCHA = Runner(
    name="mocha",
    programs="mocha _mocha",
    settings=r"\.mocharc(\.\w+)?|mocha\.opts",
    selecting="-g= --grep= -f= --fgrep= --invert --ignore= --exclude=",
    weakening="--retries= --dry-run",
    demanding="--recursive",
    other_flags="--config= -r= --require= --import= --loader= -R= --reporter= -t= --timeout= -u= --ui= "
    "--extension= --file=",
    no_such_test=(r"^Error: No test(?:s| files) found",),
    plugin=RunPlugin("mocha"),
    coverage=True,
)
UNREAD = Runner(
    name="JavaScript runner",
    programs="ava tap tape uvu jasmine karma",
    settings=rf"(ava|cypress|karma|wdio){_CONFIG}|\.taprc|jasmine\.json",
)
RUNNERS = (NODE_TEST, JEST, VITEST, MOCHA, UNREAD)
