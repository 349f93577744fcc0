"""Runners with no reader of their own. Their results come from JUnit files, TAP or the exit code."""

from __future__ import annotations

import re
from pathlib import Path

from inquest.execution.runners.model import Runner, Words, suite_if
from inquest.execution.shell import MAKEFILES
from inquest.system.files import read_or_empty


def _maven_suite(folder: Path, root: Path) -> Words:
    wrapper = suite_if("mvnw", "src/test", "./mvnw test")
    return wrapper(folder, root) or suite_if("pom.xml", "**/src/test", "mvn test")(folder, root)


def _gradle_suite(folder: Path, root: Path) -> Words:
    manifest, program = (
        ("gradlew", "./gradlew") if (folder / "gradlew").exists() else ("build.gradle*", "gradle")
    )
    return suite_if(manifest, "**/src/test", f"{program} cleanTest test --continue")(folder, root)


def make_suite(folder: Path, root: Path) -> Words:
    rules = "\n".join(read_or_empty(folder / name) for name in MAKEFILES)
    targets = (name for name in ("test", "tests", "check") if re.search(rf"(?m)^{name} *:(?!=)", rules))
    return next((("make", target) for target in targets), ())


RUNNERS = (
    Runner(
        name="maven",
        programs="mvn mvnw",
        test_words="test",
        subcommands="verify clean install package",
        selecting="-Dtest -pl= -Dgroups",
        weakening="-DskipTests",
        other_flags="-f= -P= -T=",
        no_such_test=(r"No tests (?:were executed|matching pattern)",),
        find_suite=_maven_suite,
    ),
    Runner(
        name="gradle",
        programs="gradle gradlew",
        test_words="test",
        subcommands="check clean cleanTest build",
        selecting="--tests=",
        weakening="--dry-run",
        other_flags="-p= -P=",
        no_such_test=(r"No tests found for given includes",),
        find_suite=_gradle_suite,
    ),
    Runner(name="mix", find_suite=suite_if("mix.exs", "test", "mix test")),
    Runner(name="swift", find_suite=suite_if("Package.swift", "Tests", "swift test")),
    Runner(
        name="dotnet",
        programs="dotnet",
        test_words="test",
        selecting="--filter=",
        other_flags="-c=",
        find_suite=suite_if("*.sln", "*[Tt]est*", "dotnet test"),
    ),
    Runner(name="bats", programs="bats"),
    Runner(name="nox", programs="nox", settings=r"noxfile\.py"),
    Runner(name="nose", programs="nose2", settings=r"\.?nose2?\.cfg|\.noserc"),
    Runner(name="doctest", programs="doctest"),
    Runner(
        name="make",
        programs="make",
        test_words="test",
        runs_scripts=True,
        no_such_test=(
            r"^g?make(?:\[\d+\])?: \*\*\* No rule to make target [`'][^'\n]{1,300}'\.  Stop",
            r"^g?make(?:\[\d+\])?: \*\*\* (?:No targets|\[[^\n]{1,300}\] Error 12[67]$)",
        ),
        find_suite=make_suite,
    ),
)
