"""Paths as traces spell them."""

from __future__ import annotations

import re
from urllib.parse import unquote

# Bundlers' schemes, with the namespace and layer that they put before the source's own path.
_BUNDLER = r"^(?:webpack-internal:///|webpack://[^/]*/|rsc://React/\w+/|turbopack:///)+(?:\([\w-]+\)/)?"


def path_of(location: str) -> str:
    """The file that a path or URL names. A web address keeps its host, which tells a CDN from the site."""
    if "://" in location or location.startswith("file:"):
        location = unquote(re.split(r"[?#]", location)[0])
        location = re.sub(_BUNDLER, "", location)
        location = re.sub(r"^file:(?://)?(?:/(?=[A-Za-z]:))?", "", location)
    return location.removeprefix("[project]/")


def slashed(path: str) -> str:
    return path.replace("\\", "/")


def number(digits: str | None) -> int | None:
    return int(digits) if digits else None
