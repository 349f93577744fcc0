"""Part what the user wrote from what they pasted, reading only the two ends of a long prompt."""

from inquest.hooks.meaning.lexicon import MARKS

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
    failures = [mark for mark in MARKS["failure"] if mark.strip() in text]
    sentences = []
    fenced = False
    for line in text.splitlines():
        bare = line.strip()
        fenced ^= bare.count("```") % 2 == 1
        if _is_frame(bare):
            failed = True
        elif (lead := _before_failure(bare, failures)) is not None:
            failed = True
            sentences += [lead] * (not fenced and lead.count(" ") > 2)
        elif bare and not fenced and not _is_pasted(bare):
            for stop in _STOPS:
                bare = bare.replace(stop, stop + "\n")
            sentences += bare.splitlines()
    return sentences, failed


def _is_frame(line: str) -> bool:
    """Whether this is a place in a stack or a compiler's message, such as `at f (a.js:1:2)`."""
    place, _, number = line.rstrip(")").rpartition(":")
    if not number.isdigit() or "." not in place:
        return False
    return line.startswith("at ") or (" " not in line and "//" not in line and place.rpartition(":")[2].isdigit())


def _before_failure(line: str, failures: "list[str]") -> "str | None":
    """The words that lead up to a failure's mark, or None in a line that tells of no failure."""
    line = f"\n{line}\n"
    starts = [line.find(mark) for mark in failures if mark in line]
    if not starts or any(mark in line for mark in MARKS["harmless"]):
        return None
    return line[: min(starts)].strip()


def _is_pasted(line: str) -> bool:
    return line.startswith(MARKS["opening"]) or (line.isascii() and line.endswith(MARKS["ending"]))
