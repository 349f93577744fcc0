"""Separating what the user wrote from what they pasted. Only the two ends of a long prompt are read."""

from inquest.hooks.classifier.lexicon import MARKS

HEAD, TAIL, DEPTH = 1500, 700, 50_000
_STOPS = (". ", "! ", "? ", "。", "！", "？", "；")


def typed(prompt: str) -> str:
    """The prompt less the host's own blocks; empty for a command or a notification."""
    text = prompt.lstrip("\ufeff \t\r\n")
    for _ in range(8):
        name = text[1:40].partition(">")[0]
        if not text.startswith("<") or name not in MARKS["attachment"]:
            break
        text = text.partition(f"</{name}>")[2].lstrip()
    word = "".join(text[:200].split()[:1])
    command = word.startswith("/") and not any(sign in word[1:] for sign in "/.")
    if command or text.startswith(MARKS["notification"]):
        return ""
    return text.partition("<system-reminder>")[0]


def read(text: str) -> "tuple[list[str], bool]":
    """The sentences of prose, and whether the output of a failure was pasted among them."""
    failed = False
    if len(text) > HEAD + TAIL:
        ends = text[:DEPTH] + text[max(DEPTH, len(text) - DEPTH) :]
        failed = any(mark in ends for mark in MARKS["buried"])
        text = f"{text[:HEAD]}\n{text[-TAIL:]}"
        # A fence that opens or closes in the part left out must not hide the question at the end.
        if text.count("```") % 2:
            text = f"{text[:HEAD]}\n```{text[HEAD:]}"
    marks = [mark for mark in MARKS["failure"] if mark.strip() in text]
    lines = text.splitlines()
    hits = [place for place, line in enumerate(lines) if _is_failure(line.strip(), marks)]
    return _sentences(lines, hits), failed or bool(hits)


def _sentences(lines: "list[str]", hits: "list[int]") -> "list[str]":
    output = range(hits[0], hits[-1] + 1) if hits else ()
    prose = ""
    fenced = False
    for place, line in enumerate(lines):
        fenced ^= line.count("```") % 2 == 1
        # Beside a failure, an indented line is the source code that it quotes.
        if not (fenced or place in output or (hits and line[:2].isspace()) or _is_pasted(line.strip())):
            prose += line + "\n"
    for stop in _STOPS:
        prose = prose.replace(stop, stop + "\n")
    return [*filter(str.strip, prose.splitlines())]


def _is_failure(line: str, marks: "list[str]") -> bool:
    edged = f"\n{line}\n"
    starts = [edged.find(mark) for mark in marks if mark in edged]
    if not starts or any(mark in edged for mark in MARKS["harmless"]):
        return _is_frame(line)
    # A mark that follows plain words is part of a sentence: "add a test for KeyError: x".
    return not _opens_with_words(edged[: min(starts)])


def _opens_with_words(text: str) -> bool:
    words = text.replace(",", "").replace("'", "").split()[:3]
    return len(words) == 3 and "".join(words).isalpha()


def _is_frame(line: str) -> bool:
    """Whether this is a place in a stack or a compiler's message, such as `at f (a.js:1:2)`."""
    place, _, number = line.rstrip(")").rpartition(":")
    if not number.isdigit() or "." not in place:
        return False
    has_column = place.rpartition(":")[2].isdigit()
    return line.startswith("at ") or (has_column and " " not in line and "//" not in line)


def _is_pasted(line: str) -> bool:
    timed = line.lstrip("[")[:2].isdigit() and line.count(":", 0, 24) > 1
    code = line.isascii() and line.endswith(MARKS["ending"]) and not _opens_with_words(line)
    return timed or code or line.startswith(MARKS["opening"])
