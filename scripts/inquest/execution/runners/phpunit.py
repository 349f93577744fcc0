"""PHPUnit, which `inject/phpunit.php` asks for a JUnit report."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterable
from pathlib import Path

from inquest.execution.injection import Launch
from inquest.execution.runners import junit
from inquest.execution.runners.model import Reader, Report, Runner, Words

_MANIFESTS = ("composer.json", "phpunit.xml", "phpunit.xml.dist", "phpunit.dist.xml")


class PhpUnit(Reader):
    def prepare(self, launch: Launch) -> Launch:
        if not ("phpunit" in launch.command.text or any(map(launch.nearest, _MANIFESTS))):
            return launch
        setting = f"auto_prepend_file='{launch.folder / 'phpunit.php'}'\n"
        (launch.folder / "inquest.ini").write_text(setting, encoding="utf-8")
        # An empty first entry stands for PHP's own folder of settings.
        return launch.with_env(
            PHP_INI_SCAN_DIR=f"{launch.variable('PHP_INI_SCAN_DIR')}{os.pathsep}{launch.folder}"
        )

    def reports(self) -> Iterable[Report]:
        """PHPUnit makes the file at its start, and fills it at its end."""
        for path in sorted(self.launch.folder.glob("phpunit-*.xml")):
            results = tuple(map(junit.result_of, junit.cases(path)))
            ended = path.stat().st_size > 0
            yield Report("phpunit", results, complete=ended, missing=ended and not results)


def _find_suite(folder: Path, root: Path) -> Words:
    if not any(folder.glob("phpunit*.xml*")):
        return ()
    if (folder / "vendor/bin/phpunit").exists():
        return ("vendor/bin/phpunit",)
    return ("phpunit",) if shutil.which("phpunit") else ()


PHPUNIT = Runner(
    name="phpunit",
    programs="phpunit",
    settings=r"phpunit(\.dist)?\.xml(\.dist)?",
    selecting="--filter= --group= --exclude-group= --testsuite=",
    weakening="--list-tests",
    other_flags="-c= --configuration= --bootstrap= -d= --log-junit= --order-by=",
    no_such_test=(
        r'^(?:Cannot open file|Test file) "[^\n]{1,500}"(?:\.| not found)$',
        r"^No tests executed!",
    ),
    find_suite=_find_suite,
    reader=PhpUnit,
)
RUNNERS = (PHPUNIT,)
