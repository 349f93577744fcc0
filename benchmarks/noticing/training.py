"""Logistic regression on a prompt's best passage, in plain Python and with a fixed seed."""

import math
import random
from collections import Counter
from pathlib import Path

from benchmarks.noticing.examples import Example
from inquest.hooks.meaning.model import parse_weights, passages

SCALE = 10  # A stored weight is a whole number of tenths.
EPOCHS = 30
RATE = 0.25
ROLE_DECAY = 0.02
TEXT_DECAY = 0.15
MARGIN = {"debugging": 0.3, "heavy": 0.0}  # Taken from the bias, to favour precision.


def rules(question):
    """The weights that were set by reasoning alone."""
    return parse_weights((Path(__file__).parent / "rules" / f"{question}.txt").read_text(encoding="utf-8"))


def lengthened(examples):
    """Examples that follow other requests, so that length alone is no evidence."""
    chance = random.Random(0)
    calm = [example for example in examples if not (example.debugging or example.heavy)]
    longer = []
    for example in examples[::3]:
        peers = [other.text for other in calm if other.language == example.language]
        text = "\n".join([*chance.sample(peers, chance.choice((1, 2, 4))), example.text])
        longer.append(Example(text, example.language, example.debugging, example.heavy))
    return longer


def train(examples, question, prior, read=passages):
    """Weights for "debugging" or "heavy", which stay near the prior unless the examples disagree."""
    rows = [(read(example.text), getattr(example, question)) for example in examples + lengthened(examples)]
    counts = Counter(feature for found, _ in rows for feature in set().union(*found))
    kept = {feature for feature, count in counts.items() if count > 2} | set(prior)
    rows = [([sorted(passage & kept) for passage in found], label) for found, label in rows if found]
    start = {feature: prior.get(feature, 0) / SCALE for feature in kept}
    pull = {name: (TEXT_DECAY if name[0] == "'" else ROLE_DECAY) * 10 / max(counts[name], 1) for name in kept}
    learned = _descend(rows, start, pull)
    learned["bias"] -= MARGIN[question]
    return {feature: round(weight * SCALE) for feature, weight in learned.items() if round(weight * SCALE)}


def _descend(rows, start, pull):
    chance = random.Random(0)
    weights = dict(start)
    for epoch in range(EPOCHS):
        rate = RATE / (1 + epoch / 2)
        for found, label in chance.sample(rows, len(rows)):
            total, best = max((math.fsum(map(weights.get, passage)), passage) for passage in found)
            miss = label - 1 / (1 + math.exp(-total))
            for feature in best:
                weights[feature] += rate * (miss - pull[feature] * (weights[feature] - start[feature]))
    return weights
