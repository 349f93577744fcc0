"""A linear model: each passage is a set of features, and a prompt scores as its best passage."""

from inquest.hooks.meaning.lexicon import data, roles_for, table, tag, words_of
from inquest.hooks.meaning.prose import read

MOST_SENTENCES, MOST_WORDS = 16, 70
_last: "dict[str, list[set[str]]]" = {}


def weights(question: str) -> "dict[str, int]":
    return parse_weights(data("weights/" + question))


def parse_weights(text: str) -> "dict[str, int]":
    """Each line is a weight and the features that have it."""
    found: dict[str, int] = {}
    for line in text.splitlines():
        weight, *features = line.split(" ")
        found.update(dict.fromkeys(features, int(weight)))
    return found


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
    roles = roles_for("".join(sentences))
    found = [_features(sentence, roles) for sentence in sentences] + [{"trace"}] * failed
    frames = [passage.intersection(table("marks")["frame"]) for passage in found]
    size = f"sentences={min(len(found) // 3, 3)}"
    for index, passage in enumerate(found):
        passage.update(["before=" + role for frame in frames[:index] for role in frame])
        passage.update(["after=" + role for frame in frames[index + 1 :] for role in frame])
        passage.update(("bias", size))
    return found


def _features(sentence: str, roles: "dict[str, str]") -> "set[str]":
    """`a` is a role, `^a` opens the sentence, `a$` ends it, `a+b` are close, `a>b` in order, `'a` is text."""
    words = words_of(sentence)
    del words[MOST_WORDS - 20 : -20]
    features = {"'" + word for word in words}
    features.update([f"'{first}_{second}" for first, second in zip(["^", *words], words)])
    features.add(f"words={len(words).bit_length()}")
    if sentence.rstrip().endswith(("?", "？")):
        features.add("question")
    seen: set[str] = set()
    previous, edge = "", -9
    for role, start, end in tag(words, roles):
        if role == "filler":
            edge += (end - start) * (start == edge)
            continue
        if role != "pause":
            features.update([f"{earlier}>{role}" for earlier in seen])
            features.update([role] if seen else [role, "first=" + role])
            seen.add(role)
            if start - edge < 3:
                features.add(f"{previous}+{role}" if previous != "pause" else "^" + role)
            if start == 0:
                features.add("^" + role)
            if end == len(words):
                features.add(role + "$")
        previous, edge = role, end
    return features
