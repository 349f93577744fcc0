"""The secrets that are known by value: in the environment, the project's `.env` files and its commands."""

from __future__ import annotations

import os
import re
from collections import deque
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice

from inquest.system.places import head_of
from inquest.system.redaction import patterns
from inquest.system.redaction.names import Secrecy, is_made_of_words, is_secret_name, looks_random, secrecy_of

# The search for `.env` files takes the nearest folders first, and stops after this many names.
_MOST_NAMES = 20_000
_NOT_SEARCHED = frozenset(("node_modules", "__pycache__", "site-packages", "target", "vendor", "venv"))
_ENV_FILE = (
    r"(?!.*\.(?:example|sample|template|dist)\b)(?:\.env(?:rc|[._-].*)?|.*\.env|\.dev\.vars|\.flaskenv)"
)
_SETTING = (
    r"""(?m)^[ \t]*(?:export[ \t]+|-[ \t]+)?['"]?(?P<name>[\w.-]+)['"]?[ \t]*[=:][ \t]*"""
    r"""(?:"(?P<double>(?:\\.|[^"\\])*)"|'(?P<single>[^']*)'|(?P<bare>.*?)(?:[ \t]+#.*)?$)"""
)

_projects: dict[str, str] = {}
_given: set[str] = set()


def add_project(root: str, workdir: str = "") -> None:
    """From now on, mask the secrets in this project's `.env` files. `workdir` is searched first."""
    if root not in _projects:
        _projects[root] = workdir or root
        secret_values.cache_clear()


def add_values(values: Iterable[str]) -> None:
    if new := set(values) - _given:
        _given.update(new)
        secret_values.cache_clear()


@cache
def secret_values() -> tuple[str, ...]:
    """The values to mask wherever they appear, longest first."""
    found = [
        secret
        for name, value in os.environ.items()
        if len(value) >= 8 and (is_secret_name(name) or "://" in value)
        for secret in _secrets_in(name, value, any_random=False)
    ]
    found += [secret for setting in env_settings() for secret in _secrets_in(*setting, any_random=True)]
    return longest_first(spelling for value in (*found, *_given) for spelling in _spellings(value))


def private_values(settings: Iterable[tuple[str, str]]) -> list[str]:
    """Every value of these settings but short ones, plain words, numbers, paths and local addresses."""
    ordinary = r"[A-Za-z_]{1,15}|[\d.]{1,9}|[~.]*/.*|(?:\w+://)?(?:localhost|127\.0\.0\.1|0\.0\.0\.0)\b.*"
    settings = list(settings)
    values = [value for _, value in settings if len(value) >= 8 and not re.fullmatch(ordinary, value)]
    return values + [secret for setting in settings for secret in _secrets_in(*setting, any_random=True)]


def longest_first(values: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted(set(values), key=lambda value: (-len(value), value)))


def is_env_file(name: str) -> bool:
    return re.fullmatch(_ENV_FILE, name) is not None


def env_settings() -> Iterator[tuple[str, str]]:
    for root, workdir in _projects.items():
        for path in _env_files(root, workdir):
            data = head_of(path, 2**18)
            encoding = "utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"
            yield from settings_in(data.decode(encoding, "replace"))


def settings_in(text: str) -> Iterator[tuple[str, str]]:
    """The names and values in `NAME=value` or `name: value` lines."""
    for found in re.finditer(_SETTING, text.replace("\r\n", "\n")):
        yield found["name"], (found["double"] or found["single"] or found["bare"] or "").strip()


@cache
def _env_files(root: str, workdir: str) -> tuple[str, ...]:
    folders = [workdir]
    while len(folders[-1]) > len(root):
        folders.append(os.path.dirname(folders[-1]))
    pending, seen, room, found = deque(folders), set(folders), _MOST_NAMES, []
    while pending and room > 0:
        try:
            with os.scandir(pending.popleft()) as listing:
                entries = list(islice(listing, room))
            room -= len(entries)
            for entry in entries:
                if not entry.is_dir(follow_symlinks=False):
                    if (".env" in entry.name or entry.name[0] == ".") and is_env_file(entry.name):
                        found.append(entry.path)
                elif entry.name[0] != "." and entry.name not in _NOT_SEARCHED and entry.path not in seen:
                    pending.append(entry.path)
        except OSError:
            continue
    return tuple(found)


def _secrets_in(name: str, value: str, *, any_random: bool) -> list[str]:
    """The secret parts of one setting. With `any_random`, a random value counts whatever its name."""
    is_path = re.match(r"[~.]*/[\w.-]+(?:/|$)|[A-Za-z]:\\", value) and not looks_random(
        value.rpartition("/")[2], 24
    )
    if is_path or (value.startswith("$") and re.match(r"\$[{(]|\$[A-Z_]+$", value)):
        return []
    parts = re.findall(r"://[^\s/:@]*:([^\s/]+)@", value)
    if "://" in value or "\n" in value or "\\n" in value:
        runs = re.findall(r"[\w+-]{16,}" if "://" in value else r"[\w+/=-]{16,}", value.replace("\\n", "\n"))
        parts += [run for run in runs if any_random and looks_random(run)]
    elif (secrecy_of(name) is Secrecy.PASSWORD and is_secret_name(name)) or (
        is_secret_name(name) and len(value) >= 8 and not (is_made_of_words(value) and len(value) < 12)
    ):
        parts.append(value)
    elif any_random and looks_random(value, 10):
        parts += [value, *filter(looks_random, re.findall(r"[\w+/=-]{16,}", value))]
    ordinary = patterns.WELL_KNOWN_VALUES | patterns.NOT_VALUES
    return [part for part in parts if len(part) >= 6 and part.lower() not in ordinary]


def _spellings(value: str) -> set[str]:
    """The value as it is, and as a URL or a quoted string would show it."""
    if value.isalnum():
        return {value}
    from urllib.parse import quote, unquote

    escaped = value.replace("\\", "\\\\").replace('"', '\\"')
    return {
        value,
        escaped,
        value.replace('\\"', '"'),
        unquote(value),
        quote(value, safe="", errors="replace"),
    }
