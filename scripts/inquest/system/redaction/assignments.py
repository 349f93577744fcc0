"""Finding the values that follow a credential's name: in settings, flags, URLs, markup and code."""

from __future__ import annotations

import re
from collections.abc import Iterator

from inquest.system.redaction import patterns
from inquest.system.redaction.names import Secrecy, is_made_of_words, looks_random, secrecy_of

Span = tuple[int, int]

# The rest of a name, if a value may follow. Most mentions of a stem end here, without a line of Python.
_REST_OF_NAME = (
    rb"""[\w-]{0,40}(?![\w-])(?=[\\'"\]>(:=]|[ \t]{1,40}(?:[:=?|'"]|is |string """
    rb"|(?=[\w+/.-]{8})[\w+/.-]{0,40}\d)|\n\s{0,40}value)"
)
_FLAG = rb"-(?<![\w-]-)[\w-]{0,40}(?:pass|pw|secret|token|key|auth)[\w-]{0,40}(?= [^\s-])"
_SEPARATOR = r"""(?x)(?:
    (?P<assigned> \\?['"]?\]? (?: :[ ]?[\w.\[\]|&' ]{1,30}?[ ](?==) | [ ]string(?=[ ]=) )?
        [ \t]{0,40} (?:=>|[:?|]{0,2}=(?!=)|:[ ][|>][-+]?\n|:(?!:)) [ \t]{0,40} )
  | (?P<paired> ['"]?,?\s{1,40} ['"]?[Vv]alue['"]?[ ]?[:=][ ]? )
  | (?P<element> >\s{0,40} )
  | (?P<argument> ['"][ ]?,[ ]?(?=['"]) | \((?=['"]) | (?:['"][\])])?[ ](?:\|\||\?\?)[ ](?=['"]) )
  | (?P<spaced> [ \t]{1,40}(?:is[ ])? )
)"""
_VALUE = (
    r"""(?:[bru]?(?P<quote>\\?['"`])(?P<quoted>(?:(?!(?P=quote))(?:\\.|[^\n])){1,4000}?)(?P=quote)"""
    r"""|(?P<bare>[^\s'"`]{1,200})(?P<more>[^\s'"`])?)"""
)
_NEXT_PARAMETER = r"[&;,](?=[A-Za-z][\w .-]{0,30}=)"
_CLOSING = r"\)+\.[a-z_]+\(|</|\\[nr]|(?<=true);|(?<=false);|[,;.:)\]}>\\]*$"
_PLACEHOLDER = (
    r"\[masked\]|\$[{(]|\$[A-Za-z_]+$|\{.*\}|<.*>$|%[s(]|%\w+%$|#\{|[*xX.•…]+$|\w+://|~?\.{0,2}/\w[\w.-]*/"
)
_EXPRESSION = (
    r"[<{\[(]|/[*/^]|[=|&?+-]+$|[!&*@$]{0,2}[A-Za-z_][\w$]*(?:(?:\??\.|::|->)[A-Za-z_#][\w$]*)*(?:[(\[]|<[A-Za-z])"
    r"|[!&*@$]{0,2}[A-Za-z_][\w$]*(?:(?:\??\.|::|->)[A-Za-z_#][\w$]*)+[!?]?$|[!&*@$_]{1,2}[A-Za-z_$]+\d?$"
)
_SENTENCE = (
    r"[^\W\d]+(?:[ ,']{1,2}[^\W\d]+)*[.!?:]|(?i:.*\b(?:is|are|must|not|required|invalid|your|enter)\b.* .*)"
)
_NAME_OF_CREDENTIAL = r"(?i)pass|pwd|secret|token|key|cred"
# Test runners print these before a colon or a space, and inside an id's brackets anything may stand.
_TEST_NAME = r"test_|Test[A-Z_]|PASS$|pass$"
_IN_TEST_ID = r"::\w+\[[^\s\]]*$"


def named_values(text: str, lowered: bytes) -> Iterator[Span]:
    """The span of each credential that a name introduces. `lowered` has one byte for each character."""
    searches = [stem.encode() + _REST_OF_NAME for stem in patterns.NAME_STEMS]
    ends = {found.end() for search in (*searches, _FLAG) for found in re.finditer(search, lowered)}
    covered = 0
    for end in sorted(ends):
        if end < covered:
            continue
        window = lowered[max(end - 100, 0) : end]
        start = end - len(window) + len(window.rstrip(b"abcdefghijklmnopqrstuvwxyz0123456789_-"))
        if secrecy_of(text[start:end]) and (span := _value_after(text, start, end)):
            covered = span[1]
            yield span


def _value_after(text: str, start: int, end: int) -> Span | None:
    found = re.compile(_SEPARATOR + _VALUE).match(text, end)
    if found is None:
        return None
    name, before = text[start:end], text[max(start - 200, 0) : start]
    secrecy = _secrecy_in_place(name, before, found)
    if found["quoted"]:
        span = found.span("quoted")
        is_secret = _is_secret(found["quoted"], secrecy)
    else:
        ending = re.search(_bare_end(name, before), found["bare"])
        span = found.start("bare"), found.start("bare") + (ending.start() if ending else 0)
        value = text[span[0] : span[1]]
        is_secret = _is_secret(value, secrecy) and not _is_code(
            value, name, found, text[span[1] : span[1] + 2]
        )
        if is_secret and found["more"] and span[1] == found.end("bare"):  # Judged by its start, masked whole.
            space = re.compile(r"[\s'\"`]").search(text, span[1])
            span = span[0], space.start() if space else len(text)
    return span if is_secret and not re.search(_IN_TEST_ID, before) else None


def _bare_end(name: str, before: str) -> str:
    """The pattern for where an unquoted value ends, short of a space."""
    if before.endswith(("?", "&")):
        return f"[&#]|{_NEXT_PARAMETER}|{_CLOSING}"
    if name.isupper() and before[-1:] in ("", " ", "\n"):  # As in a `.env` file, where `&` is ordinary.
        return f"[&;,](?=[A-Z_]{{2,40}}=)|{_CLOSING}"
    return f"{_NEXT_PARAMETER}|{_CLOSING}"


def _secrecy_in_place(name: str, before: str, found: re.Match[str]) -> Secrecy:
    """The name's secrecy, lowered where the text around it is not clearly an assignment."""
    secrecy, separator = secrecy_of(name), found["assigned"] or ""
    if before.endswith("::") or (found["element"] and not re.search(r"<(?:\w+:)?$", before)):
        return Secrecy.NONE
    if before.endswith("/"):  # Most often the end of a path, or of a subtest's name.
        return min(secrecy, Secrecy.POSSIBLE)
    if found["bare"] and "=" not in separator and re.match(_TEST_NAME, name):
        return Secrecy.NONE
    if (
        before.endswith(("?", "&"))
        and separator == "="
        and name.lower() in ("key", "sig", "signature", "auth")
    ):
        return Secrecy.TOKEN
    if found["argument"]:
        return secrecy if re.match(r"set_?[Pp]assword$|--", name) else min(secrecy, Secrecy.TOKEN)
    if found["spaced"] and not name.startswith("-"):
        is_stated = name.lower() == "password" and found["quoted"]
        return secrecy if is_stated else min(secrecy, Secrecy.TOKEN if name.isupper() else Secrecy.POSSIBLE)
    if before.endswith(('? "', "? '", "? ")):  # The first branch of `a ? password : other`.
        return min(secrecy, Secrecy.POSSIBLE)
    return secrecy


def _is_secret(value: str, secrecy: Secrecy) -> bool:
    if not secrecy or len(value) < 3 or re.match(_PLACEHOLDER, value) or value.lower() in patterns.NOT_VALUES:
        return False
    if secrecy is Secrecy.POSSIBLE:
        return (
            re.fullmatch(r"[\w+/=%.:~-]+", value) is not None and looks_random(value) and not _is_path(value)
        )
    if secrecy is Secrecy.TOKEN:
        # One digit doesn't make a token of a name such as `OAuth2Client`.
        is_name = is_made_of_words(re.sub(r"(?<=[a-z])\d(?=[A-Z][a-z])", "", value, count=1))
        return len(value) >= 8 and " " not in value and not is_name and not _is_path(value)
    is_label = is_made_of_words(value) and re.search(_NAME_OF_CREDENTIAL, value) and not value.isalnum()
    return not (is_label or value != value.strip() or re.fullmatch(_SENTENCE, value))


def _is_path(value: str) -> bool:
    return re.fullmatch(r"[\w./-]+\.[a-z]{1,4}(?::\d+)*", value) is not None


def _is_code(value: str, name: str, found: re.Match[str], following: str) -> bool:
    """Whether an unquoted value is an expression, a variable or the start of a sentence."""
    is_setting = found["assigned"] == "=" and name.isupper()
    if re.match(_EXPRESSION, value) and not looks_random(re.split(r"[(\[]", value)[0]):
        # `PASSWORD=my.dog` and `PASSWORD=a(b1` are values, but `f(PASSWORD=settings.X)` is not.
        return not is_setting or following[:1] in (",", ")") or value[0] in "<{[($" or "." in value[:9]
    is_attribute = found.string.endswith(f".{name}", 0, found.start())
    if not (found["assigned"] and value.isidentifier() and is_made_of_words(value)) or name.startswith("-"):
        return False
    if following[:1] in (",", ")", "}"):
        return True
    if found["assigned"] == "=":
        return value.lower() == name.lower() and not is_setting
    if re.search(_NAME_OF_CREDENTIAL, value) or (is_attribute and found["assigned"].strip() == "="):
        return True
    # As a settings file has it: one word, alone to the end of its line.
    return following[:1] == ";" or (
        not value[-1].isdigit() and (following[:1] == " " or not value.islower() or "_" in value)
    )
