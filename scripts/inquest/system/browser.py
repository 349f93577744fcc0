"""Finding the user's browser, and the Node packages that drive it and read source maps."""

from __future__ import annotations

import json
import os
import re
import shutil
import sys
from contextlib import suppress
from pathlib import Path

from inquest.system.errors import BadInput
from inquest.system.files import read_or_empty
from inquest.system.folders import data_folder, typed_path

PLAYWRIGHT, SOURCE_MAPS = "playwright-core", "@jridgewell/trace-mapping"
# What `setup --browser` installs. The last two are all that the others depend on.
PINS = {
    PLAYWRIGHT: "1.66.1",
    SOURCE_MAPS: "0.3.31",
    "@jridgewell/resolve-uri": "3.1.3",
    "@jridgewell/sourcemap-codec": "1.6.0",
}

_OLDEST = {PLAYWRIGHT: (1, 60), SOURCE_MAPS: (0, 3, 25)}
_PROGRAMS = ("google-chrome", "google-chrome-stable", "chromium", "chromium-browser", "microsoft-edge")
_MAC_APPLICATIONS = ("Google Chrome", "Chromium", "Microsoft Edge")
_WINDOWS_FOLDERS = ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")
_WINDOWS_PROGRAMS = ("Google/Chrome/Application/chrome.exe", "Microsoft/Edge/Application/msedge.exe")


def driver_folder() -> Path:
    return data_folder() / "browser"


def version_of(package: Path) -> str:
    with suppress(ValueError, KeyError, TypeError):
        return str(json.loads(read_or_empty(package / "package.json"))["version"])
    return ""


def find_package(name: str, start: Path) -> Path | None:
    """The copy that `setup` installed, else a recent enough one of the project's, from `start` upwards."""
    for folder in (driver_folder(), start, *start.parents):
        package = folder / "node_modules" / name
        if tuple(map(int, re.findall(r"\d+", version_of(package)))) >= _OLDEST[name]:
            return package
    return None


def require_package(name: str, start: Path) -> Path:
    if not shutil.which("node"):
        message = "`browse` needs Node.js 20 or later, and there is no `node` on the PATH."
        raise BadInput("no_node", message, "Install Node.js, then run `inquest setup --browser`.")
    if package := find_package(name, start):
        return package
    message = f"`browse` needs the browser driver, and {name} isn't installed."
    raise BadInput("no_driver", message, "With the user's consent, run `inquest setup --browser`.")


def find_browser() -> str | None:
    if given := os.environ.get("INQUEST_BROWSER"):
        return shutil.which(str(typed_path(given)))
    places = [
        *_PROGRAMS,
        *(
            f"{folder}/{name}.app/Contents/MacOS/{name}"
            for name in _MAC_APPLICATIONS
            for folder in ("/Applications", typed_path("~/Applications"))
        ),
        *(
            os.path.join(os.environ[folder], program)
            for program in _WINDOWS_PROGRAMS
            for folder in _WINDOWS_FOLDERS
            if folder in os.environ
        ),
    ]
    return next(filter(None, map(shutil.which, places)), None)


def require_browser() -> str:
    if browser := find_browser():
        return browser
    message = "No browser was found: `browse` needs Chrome, Chromium or Edge."
    if given := os.environ.get("INQUEST_BROWSER"):
        message = f"There is no browser at {given}, which INQUEST_BROWSER names."
    raise BadInput("no_browser", message, "Install one, or set INQUEST_BROWSER to its path.")


def has_screen() -> bool:
    if sys.platform in ("darwin", "win32"):
        return not os.environ.get("SSH_CONNECTION")
    return bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))
