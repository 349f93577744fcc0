"""Words, and the roles such as `broken` or `build` that phrases of every language share."""

_SCRIPTS = (("ru", "а", "я"), ("ko", "가", "힣"), ("ja", "ぁ", "ヿ"), ("zh", "一", "鿿"))
_UNSPACED = "\u2600"  # From here up, each character counts as a word.
_BLANKED = ".!?¿¡`*()[]{}<>/=|-—–…。！？；（）『』【】"
_FOLDED = str.maketrans(
    "áàâãäéèêëíîïóôõöúùûüçñё，、：:;“”「」" + _BLANKED,
    'aaaaaeeeeiiioooouuuucnе,,,,,""""' + " " * len(_BLANKED),
    "'’´",
)


def data(name: str) -> str:
    # Importing `os` for the path would cost as much as everything else here.
    with open(__file__.rpartition("lexicon.")[0] + name + ".txt", "rb") as file:
        return file.read().decode()


def _marks() -> "dict[str, tuple[str, ...]]":
    marks: dict[str, tuple[str, ...]] = {}
    for line in data("marks").splitlines():
        key, _, values = line.replace("⏎", "\n").partition(": ")
        marks[key] = marks.get(key, ()) + tuple(values.split("¦"))
    return marks


MARKS = _marks()


def index_for(text: str) -> "dict[str, str]":
    """The lexicon for the scripts that the text uses: by first letter, a line of ` phrase=role` entries."""
    letters = "" if text.isascii() else set(text)
    scripts = [name for name, low, high in _SCRIPTS if any(low <= letter <= high for letter in letters)]
    if "ja" in scripts and "zh" in scripts:
        scripts.remove("zh")
    return {line[:1]: line for name in ["latin", *scripts] for line in data("roles/" + name).split("\n")}


def words_of(sentence: str) -> "list[str]":
    """Lower-case words, commas and quotation marks, without accents or the paths of files."""
    kept = [w for w in sentence.lower().split() if not ("/" in w and "." in w[:-1] and w.isascii())]
    text = " ".join(kept).translate(_FOLDED).replace(",", " , ").replace('"', ' " ')
    if not text.isascii():
        text = "".join([f" {letter} " if letter >= _UNSPACED else letter for letter in text])
    return text.split()


def tag(words: "list[str]", index: "dict[str, str]") -> "list[tuple[str, int, int]]":
    """The role, start and end of each known phrase, taking the longest from the left."""
    found = []
    start = 0
    while start < len(words):
        line = index.get(words[start][0], "")
        phrase, role, end = " ", "", start + 1
        for stop, word in enumerate(words[start:], end):
            phrase += word
            if phrase not in line:
                break
            if longer := _role(phrase, line):
                role, end = longer, stop
        role = role or _guess(words[start], line)
        if role in MARKS["ill"] and words[:start].count('"') % 2 and '"' in words[end:]:
            role = "quoted"
        if role:
            found.append((role, start, end))
        start = end
    return found


def _role(phrase: str, line: str) -> str:
    return line.partition(phrase + "=")[2].partition(" ")[0]


def _guess(word: str, line: str) -> str:
    """The role of a word that is not listed, from its shape or its stem."""
    if word[0].isdigit():
        return "many" if word.rstrip("+").isdigit() and 1 < len(word) < 4 else "number"
    if word.endswith(("error", "exception")):
        return "thrown"
    if len(word) > 3 and " " + word[:4] in line:
        for size in range(min(len(word), 15), 3, -1):
            if role := _role(f" {word[:size]}*", line):
                return role
    return "pause" if word == "," else ""
