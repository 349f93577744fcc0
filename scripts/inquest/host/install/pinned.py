"""Installing the optional libraries and the browser driver, pinned, into Inquest's own folder."""

from __future__ import annotations

import importlib.util
import json
import shutil
import sys
from pathlib import Path

from inquest.host.install.bundle import replacing
from inquest.system import browser, processes
from inquest.system.commands import Command
from inquest.system.errors import BadInput
from inquest.system.libraries import library_folder, optional
from inquest.system.text import last_lines, one_line

PINS = Path(__file__).with_name("libraries.txt")

_MODULES = ("coverage", "yaml", *(["tomli"] if sys.version_info < (3, 11) else []))
_PIP = ("-I", "-m", "pip", "install", "--no-user", "--no-input", "--disable-pip-version-check")


def missing() -> list[str]:
    return [name for name in _MODULES if optional(name) is None]


def is_installed() -> bool:
    receipt = library_folder() / PINS.name
    return receipt.is_file() and receipt.read_bytes() == PINS.read_bytes() and not missing()


def install() -> None:
    """Install the libraries. A failure leaves what was there before."""
    with replacing(library_folder()) as draft:
        words = (*_installer(draft.parent), "--no-deps", "--target", str(draft), "-r", str(PINS))
        _run(words, draft.parent, "Check the network and the package index's settings, then run this again.")
        shutil.copyfile(PINS, draft / PINS.name)


def has_driver() -> bool:
    packages = browser.driver_folder() / "node_modules"
    return all(browser.version_of(packages / name) == version for name, version in browser.PINS.items())


def install_driver() -> None:
    """Install the browser driver's packages, and no browser. A failure leaves what was there before."""
    if not shutil.which("npm"):
        raise BadInput("no_node", "The browser driver needs npm.", "Install Node.js 20 or later.")
    with replacing(browser.driver_folder()) as draft:
        (draft / "package.json").write_text(json.dumps({"private": True, "dependencies": browser.PINS}))
        words = ("npm", "install", "--prefix", str(draft), "--ignore-scripts", "--no-audit", "--no-fund")
        _run(words, draft, "Check the network and npm's registry settings, then run this again.")


def _installer(scratch: Path) -> tuple[str, ...]:
    """This Python's pip, else uv, else a pip that `ensurepip` puts in a throwaway environment."""
    if importlib.util.find_spec("pip"):
        return (sys.executable, *_PIP)
    if uv := shutil.which("uv"):
        return uv, "pip", "install", "--python", sys.executable
    environment = scratch / "environment"
    _run(
        (sys.executable, "-I", "-m", "venv", str(environment)),
        scratch,
        "Install pip or uv, then run this again.",
    )
    return (str(environment / ("Scripts" if sys.platform == "win32" else "bin") / "python"), *_PIP)


def _run(words: tuple[str, ...], cwd: Path, remedy: str) -> None:
    outcome = processes.run(Command(words, cwd), env={"PIP_REQUIRE_VIRTUALENV": "0"})
    if not outcome.ok:
        said = "it timed out" if outcome.timed_out else one_line(last_lines(outcome.output, 4), 500)
        raise BadInput("install_failed", f"The libraries could not be installed: {said}", remedy)
