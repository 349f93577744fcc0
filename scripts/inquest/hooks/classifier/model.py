"""A linear model: each passage is a set of features, and a prompt scores as its best passage."""

from inquest.hooks.classifier.lexicon import MARKS, data, index_for, tag, words_of
from inquest.hooks.classifier.prose import read

MOST_SENTENCES, MOST_WORDS = 16, 70
RUN_ON, CLAUSE = 26, 10  # A sentence of more words than the first is read in parts of at least the second.
_last: "dict[str, list[set[str]]]" = {}


def weights(question: str, found: "list[set[str]]") -> "dict[str, int]":
    """The weights of these passages' features, from lines that give a weight and all that have it."""
    wanted = set().union(*found)
    rows = map(str.split, data("weights/" + question).splitlines())
    return {feature: int(row[0]) for row in rows for feature in wanted.intersection(row)}


def score(found: "list[set[str]]", model: "dict[str, int]") -> int:
    return max((sum(filter(None, map(model.get, passage))) for passage in found), default=-1)


def passages(text: str) -> "list[set[str]]":
    """The features of each sentence, and of a pasted failure. Both questions share one reading."""
    if text not in _last:
        _last.clear()
        _last[text] = _passages(*read(text))
    return _last[text]


def _passages(sentences: "list[str]", failed: bool) -> "list[set[str]]":
    del sentences[MOST_SENTENCES - 4 : -4]
    index = index_for("".join(sentences))
    parts = [part for sentence in sentences for part in _parts(sentence)]
    del parts[MOST_SENTENCES - 4 : -4]
    found = [_features(words, asks, index) for words, asks in parts]
    frames = [passage.intersection(MARKS["frame"]) for passage in found]
    common = ["bias", "long"] if len(found) > 5 else ["bias"]
    if len(found) > 1:
        common += ["opens=" + role for role in MARKS["frame"] if "first=" + role in found[0]]
    for place, passage in enumerate(found):
        passage.update(["before=" + role for frame in frames[:place] for role in frame])
        passage.update(["after=" + role for frame in frames[place + 1 :] for role in frame])
        passage.update(common)
    if failed:
        # A paste strays into many words by chance. What the user wants of it is said at one end.
        ends = set().union(*found[:1], *found[-1:])
        found.append({"bias", "trace", *["trace:" + role for role in MARKS["purpose"] if role in ends]})
    return found


def _parts(sentence: str) -> "list[tuple[list[str], bool]]":
    """A sentence's parts, and whether each is a question.

    A long one is split so that chance hints don't add up.
    """
    words = words_of(sentence)
    starts = [0]
    if len(words) > RUN_ON:
        for place, word in enumerate(words[:-3]):
            if word == "," and place - starts[-1] >= CLAUSE:
                starts.append(place + 1)
    parts = [(words[start : end - 1], False) for start, end in zip(starts, starts[1:])]
    return [*parts, (words[starts[-1] :], sentence.rstrip().endswith(("?", "？")))]


def _features(words: "list[str]", asks: bool, index: "dict[str, str]") -> "set[str]":
    del words[MOST_WORDS - 20 : -20]
    features = {"'" + word for word in words}
    features.update([f"'{first}_{second}" for first, second in zip(["^", *words], words)])
    features.update(_patterns(tag(words, index), len(words)))
    if asks:
        features.add("question")
    if features.isdisjoint(MARKS["alarm"]):
        features.add("calm")
    return features


def _patterns(tags: "list[tuple[str, int, int]]", length: int) -> "set[str]":
    """The features of a run of roles.

    `a` is a role, `^a` opens a clause, `a$` ends the sentence, `a+b` are close, `a>b` are in order.
    """
    features: set[str] = set()
    seen: set[str] = set()
    previous, edge, noun = "pause", 0, -1
    for role, start, end in tags:
        # After an article a verb is a name, as in "the add button".
        if role in ("filler", "article") or (start == noun and role in MARKS["request"]):
            edge += end - start
            noun = end if role == "article" else -1
            continue
        if role != "pause":
            names = (role, "ill") if role in MARKS["ill"] else (role,)
            features.update([f"{earlier}>{name}" for earlier in seen for name in names])
            features.update(names if seen else (*names, "first=" + role))
            seen.update(names)
            if previous != "pause" and start - edge < 3:
                features.add(f"{previous}+{role}")
            if previous == "pause" and start == edge:
                features.add("^" + role)
            if end == length:
                features.add(role + "$")
        previous, edge = role, end
    return features
