"""Part what the user wrote from what they pasted, reading only the two ends of a long prompt."""

from inquest.hooks.meaning.lexicon import table

HEAD, TAIL = 1500, 700
_STOPS = (". ", "! ", "? ", "。", "！", "？", "；")


def typed(prompt: str) -> str:
    """The prompt less the host's own blocks; empty for a command or a notification."""
    marks = table("marks")
    text = prompt.lstrip("\ufeff \t\r\n")
    for _ in range(8):
        name = text[1:40].partition(">")[0]
        if not text.startswith("<") or name not in marks["attachment"]:
            break
        text = text.partition(f"</{name}>")[2].lstrip()
    word = "".join(text[:200].split()[:1])
    command = word.startswith("/") and not any(sign in word[1:] for sign in "/.")
    if command or text.startswith(marks["notification"]):
        return ""
    return text.partition("<system-reminder>")[0]


def read(text: str) -> "tuple[list[str], bool]":
    """The sentences of prose, and whether the output of a failure was pasted among them."""
    marks = table("marks")
    failed = False
    if len(text) > HEAD + TAIL:
        failed = any(mark in text for mark in marks["buried"])
        text = f"{text[:HEAD]}\n{text[-TAIL:]}"
    failures = [mark for mark in marks["failure"] if mark in f"\n{text}\n"]
    sentences = []
    fenced = False
    for line in text.splitlines():
        bare = line.strip()
        fenced ^= bare.count("```") % 2 == 1
        if _is_failure(bare, failures):
            failed = True
        elif bare and not fenced and not _is_pasted(bare):
            for stop in _STOPS:
                bare = bare.replace(stop, stop + "\n")
            sentences += bare.splitlines()
    return sentences, failed


def _is_failure(line: str, failures: "list[str]") -> bool:
    line = f"\n{line}\n"
    return any(mark in line for mark in failures) and not any(m in line for m in table("marks")["harmless"])


def _is_pasted(line: str) -> bool:
    marks = table("marks")
    return line.startswith(marks["opening"]) or (line.isascii() and line.endswith(marks["ending"]))
