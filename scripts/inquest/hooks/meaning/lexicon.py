"""The word lists, which give phrases of every language one set of roles, such as `broken` or `build`."""

import os

_SCRIPTS = (("ru", "а", "я"), ("ja", "ぁ", "ヿ"), ("zh", "一", "鿿"), ("ko", "가", "힣"))
_FOLDED = str.maketrans("áàâãäéèêëíîïóôõöúùûüçñё，、：:;“”「」", 'aaaaaeeeeiiioooouuuucnе,,,,,""""', "'’´")
_FOLDED.update(dict.fromkeys(map(ord, '.!?¿¡`*()[]{}<>/=|-—–…。！？；（）『』【】'), 32))
_tables: "dict[str, dict[str, tuple[str, ...]]]" = {}


def data(name: str) -> str:
    with open(os.path.join(os.path.dirname(__file__), name + ".txt"), "rb") as file:
        return file.read().decode().replace("\r", "")


def table(name: str) -> "dict[str, tuple[str, ...]]":
    """A file of `key: one¦two` lines, in which ⏎ is the edge of a line."""
    if name not in _tables:
        rows = _tables[name] = {}
        for line in data(name).split("\n"):
            key, _, values = line.replace("⏎", "\n").partition(": ")
            rows[key] = rows.get(key, ()) + tuple(values.strip("¦").split("¦"))
    return _tables[name]


def roles_for(text: str) -> "dict[str, str]":
    """Each phrase, less its spaces, with its role, in the languages that the text's scripts allow."""
    letters = "" if text.isascii() else set(text)
    languages = [name for name, low, high in _SCRIPTS if any(low <= letter <= high for letter in letters)]
    if "ja" in languages and "zh" in languages:
        languages.remove("zh")
    roles: dict[str, str] = {}
    for language in [*(languages or ("es", "pt", "de", "fr")), "typos", "en"]:
        for line in data("words/" + language).replace(" ", "").split("\n"):
            role, _, phrases = line.partition(":")
            roles.update(dict.fromkeys(phrases.split(","), role))
    return roles


def words_of(sentence: str) -> "list[str]":
    """Lower-case words and commas. In Chinese, Japanese and Korean each character is a word."""
    text = " ".join([word for word in sentence.lower().split() if not _is_path(word)])
    text = text.translate(_FOLDED).replace(",", " , ").replace('"', ' " ')
    if not text.isascii():
        text = "".join([f" {letter} " if letter >= "\u2600" else letter for letter in text])
    return text.split()


def _is_path(word: str) -> bool:
    return "/" in word and "." in word[:-1] and word.isascii()


def tag(words: "list[str]", roles: "dict[str, str]") -> "list[tuple[str, int, int]]":
    """The role, start and end of each known phrase, taking the longest from the left."""
    ills = table("marks")["ill"]
    found = []
    start = 0
    while start < len(words):
        phrase, role, end = "", None, start + 1
        for stop, word in enumerate(words[start : start + (9 if words[start] > "\u2600" else 5)], end):
            phrase += word
            if phrase in roles:
                role, end = roles[phrase], stop
        role = role or _guess(words[start], roles)
        if role in ills and words[:start].count('"') % 2 and '"' in words[end:]:
            role = "quoted"
        if role:
            found.append((role, start, end))
        start = end
    return found


def _guess(word: str, roles: "dict[str, str]") -> "str | None":
    if word[0].isdigit():
        return "many" if word.rstrip("+").isdigit() and 1 < len(word) < 4 else "number"
    if word.endswith(("error", "exception")):
        return "thrown"
    for size in range(min(len(word), 12), 3, -1):
        if word[:size] + "*" in roles:
            return roles[word[:size] + "*"]
    return "pause" if word == "," else None
