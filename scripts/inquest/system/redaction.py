"""Masking credentials before text reaches a disk, a page or a prompt."""

from __future__ import annotations

import os
import re
from functools import cache

MASK = "[masked]"

# Each rule: words, one of which the lowered text must hold (far cheaper than the pattern), and a
# pattern whose group `secret` is masked.
_RULES = (
    (("akia", "asia"), r"\b(?P<secret>A[KS]IA[0-9A-Z]{16})\b"),
    (
        ("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"),
        r"(?P<secret>(?:gh[pousr]|github_pat)_\w{20,})",
    ),
    (("sk-",), r"\b(?P<secret>sk-(?=[\w-]{0,80}[0-9A-Z])[\w-]{20,}|sk-(?:ant|proj)-[\w-]{10,})"),
    (("_live_", "_test_", "whsec_"), r"\b(?P<secret>(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{10,})"),
    (("xox", "xapp-", "glpat-"), r"\b(?P<secret>(?:xox[a-z]|xapp|glpat)-[\w-]{10,})"),
    (("aiza", "ya29.", "gocspx-"), r"\b(?P<secret>(?:AIza|ya29\.|GOCSPX-)[\w-]{20,})"),
    (("npm_", "hf_", "pypi-"), r"\b(?P<secret>(?:npm|hf)_[A-Za-z0-9]{30,}|pypi-AgE[\w-]{20,})"),
    (("sg.",), r"\b(?P<secret>SG\.[\w-]{16,80}\.[\w-]{16,})"),
    (("eyj",), r"(?<![\w-])(?P<secret>eyJ[\w-]{6,}\.[\w-]{6,}\.[\w-]*)"),
    (
        ("/services/", "/webhooks/"),
        r"(?:slack\.com/services|discord\.com/api/webhooks)/(?P<secret>[\w/-]{20,})",
    ),
    (("://",), r"://[^\s/:@]{0,100}:(?P<secret>[^\s/]{1,200})@"),
    (("bearer ",), r"(?i)\bbearer (?P<secret>(?=[a-z]{0,30}[0-9._~+/=-])[\w.~+/=-]{8,}|\w{20,})"),
    (
        ("authorization",),
        r"(?i)authorization\\?['\"]?\s?[:=]\s?\\?['\"]?(?:\w{1,12} )?(?P<secret>[\w.~+/=-]{8,})",
    ),
    (("cookie:",), r"(?i)\bcookie: (?P<secret>[\w.-]{1,80}=[^\r\n'\"]+)"),
    (
        ("--pass", "--token", "-key ", "secret "),
        r"--(?:password|token|api-key|[a-z-]{0,12}secret) (?P<secret>[^\s-]\S{3,})",
    ),
)

_NAMES = (
    r"pass(?:word|wd|phrase)|[_-]pass|[_-]pwd|(?-i:['\"]pwd)|secret(?:[_-]?key(?:[_-]?base)?)?|token|credentials?"
    r"|(?:api|access|private|account|signing|encryption|auth|master|license)[_-]?key"
)
_NAME_HINTS = ("pass", "pwd", "secret", "token", "credential", "key")
_AFTER_HINT = r"[\w-]{0,10}\\?['\"]?[ \t]{0,3}[:=]"
_ASSIGNED = (
    rf"(?i)(?P<name>{_NAMES})\\?['\"]?[ \t]{{0,3}}(?:=>|:=|[:=])(?!=)[ \t]{{0,3}}"
    r"(?:b?(?P<quote>\\?['\"])(?P<quoted>(?:(?!(?P=quote))[^\n]){1,2000})(?P=quote)|(?P<bare>[^\s'\",;&]+))"
)
# What source code and ordinary messages put after such a name.
_NOT_A_VALUE = (
    r"(?i)(?:none|null|nil|undefined|true|false|str|string|bytes|int|bool|required|missing|invalid|expected"
    r"|optional|empty|(?:\w{0,20}_)?(?:password|passwd|token|secret|key))[.:)\]}]*$"
    r"|[A-Za-z_][\w.]{0,80}[(\[]|(?:self|this|os|process|config|settings|args|req|request)\.|[<{\[($]"
)
_KEY_BEGIN = r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----"
_KEY_END = r"-----END [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----"
_KEY_LIMIT = 16_000


class Masker:
    """Masks a stream, block by block. A private key may span blocks; anything else fits in a line."""

    def __init__(self) -> None:
        self._in_key = False

    def __call__(self, text: str) -> str:
        text = self._without_keys(text)
        for value in _secrets_in_environment():
            text = text.replace(value, MASK)
        lowered = text.lower()
        for hints, pattern in _RULES:
            if any(hint in lowered for hint in hints):
                text = re.sub(pattern, lambda found: _with_group_masked(found, "secret"), text)
        if any(hint in lowered and re.search(hint + _AFTER_HINT, lowered) for hint in _NAME_HINTS):
            text = re.sub(_ASSIGNED, _mask_assignment, text)
        return text

    def pass_over(self, text: str) -> None:
        """Read a block that is being discarded, because a private key may begin in it."""
        self._without_keys(text)

    def _without_keys(self, text: str) -> str:
        if not (self._in_key or "PRIVATE KEY" in text):
            return text
        kept: list[str] = []
        position = 0
        while True:
            if self._in_key:
                end = re.compile(_KEY_END).search(text, position, position + _KEY_LIMIT)
                body = re.compile(r"(?:\s|\\n|[A-Za-z0-9+/=]{16,})*").match(text, position)
                position = end.end() if end else body.end() if body else position
                self._in_key = end is None and position == len(text)
            begin = re.compile(_KEY_BEGIN).search(text, position)
            if begin is None:
                return "".join(kept) + text[position:]
            kept.append(text[position : begin.start()] + MASK)
            position, self._in_key = begin.end(), True


def mask(text: str) -> str:
    """The text with each credential replaced by `MASK`."""
    return Masker()(text)


def is_secret_name(name: str) -> bool:
    """Whether a variable or key of this name usually holds a credential."""
    return re.search(rf"(?i)(?:{_NAMES})$", name) is not None


@cache
def _secrets_in_environment() -> tuple[str, ...]:
    values = {value for name, value in os.environ.items() if len(value) >= 8 and is_secret_name(name)}
    return tuple(sorted((value for value in values if not os.path.isabs(value)), key=len, reverse=True))


def _with_group_masked(found: re.Match[str], group: str) -> str:
    return (
        found.string[found.start() : found.start(group)] + MASK + found.string[found.end(group) : found.end()]
    )


def _mask_assignment(found: re.Match[str]) -> str:
    group = "quoted" if found["quoted"] else "bare"
    # Parsers and maps have tokens and keys too, and those are short.
    shortest = 3 if re.search("(?i)pass|pwd|secret", found["name"]) else 8
    if len(found[group]) < shortest or (group == "bare" and re.match(_NOT_A_VALUE, found[group])):
        return found.group()
    return _with_group_masked(found, group)
