"""Logistic regression on a prompt's best passage, in plain Python and with a fixed seed."""

import math
import random
from collections import Counter, defaultdict
from dataclasses import replace
from functools import cache
from pathlib import Path

from inquest.hooks.classifier.model import passages

SCALE = 10  # A stored weight is a whole number of tenths.
EPOCHS = 10
SMALLEST = 2  # Smaller weights change little, and each costs time to load.
DROPOUT = 0.15  # Hiding some features at each step stands in for words that no list has.
RATE = 0.25
ROLE_DECAY = 0.1
TEXT_DECAY = 0.2
# The learned share of a weight. The rest is the rule's, which does not sway with the examples.
TRUST = {"debugging": 0.6, "heavy": 1.0}
# Taken from the learned weights to favour precision, and more so where many sentences each get a chance
# or where no phrase tells of a fault.
MARGINS = {"debugging": {"bias": 1.2, "long": 1.0, "calm": 0.5}, "heavy": {"bias": 0.8, "long": 2.0}}


def rules(question):
    """The weights that were set by reasoning alone."""
    lines = (Path(__file__).parent / "rules" / f"{question}.txt").read_text(encoding="utf-8").splitlines()
    return {feature: int(weight) for weight, *features in map(str.split, lines) for feature in features}


def lengthened(examples, read):
    """Examples set among other requests, so that neither length nor place is evidence."""
    chance = random.Random(0)
    calm = defaultdict(list)
    for example in examples:
        settled = any("solved" in passage or "trace" in passage for passage in read(example.text))
        if not (example.debugging or example.heavy or settled):
            calm[example.language].append(example.text)
    longer = []
    # A long prompt with one doubtful sentence is seldom a report, so fewer reports are lengthened.
    for example in [*examples[::5], *(example for example in examples[1::3] if not example.debugging)]:
        lines = chance.sample(calm[example.language], chance.choice((1, 1, 2, 5)))
        lines.insert(chance.randint(0, len(lines)), example.text)
        longer.append(replace(example, text="\n".join(lines)))
    return longer


@cache
def _readings(examples, read):
    """Each example with its passages, kept because reading takes longer than learning."""
    read = cache(read)
    return [(example, read(example.text)) for example in (*examples, *lengthened(examples, read))]


def train(examples, question, prior, read=passages):
    """Weights for "debugging" or "heavy", which stay near the prior unless the examples disagree."""
    rows = [(found, getattr(example, question)) for example, found in _readings(tuple(examples), read)]
    counts = Counter(feature for found, _ in rows for feature in set().union(*found))
    kept = {feature for feature, count in counts.items() if count > 2} | set(prior)
    rows = [([sorted(passage & kept) for passage in found], label) for found, label in rows if found]
    start = {feature: prior.get(feature, 0) / SCALE for feature in kept}
    pull = {name: (TEXT_DECAY if name[0] == "'" else ROLE_DECAY) * 10 / max(counts[name], 1) for name in kept}
    learned = _descend(rows, start, pull)
    for feature, margin in MARGINS[question].items():
        learned[feature] = learned.get(feature, 0) - margin
    trust = TRUST[question]
    rounded = {
        feature: round(trust * weight * SCALE + (1 - trust) * prior.get(feature, 0))
        for feature, weight in learned.items()
    }
    return {feature: weight for feature, weight in rounded.items() if abs(weight) >= SMALLEST}


def _descend(rows, start, pull):
    chance = random.Random(0)
    weights = dict(start)

    def worth(passage):
        return math.fsum(map(weights.get, passage))

    for epoch in range(EPOCHS):
        rate = RATE / (1 + epoch / 2)
        for found, label in chance.sample(rows, len(rows)):
            best = max(found, key=worth) if found[1:] else found[0]
            best = [feature for feature in best if feature == "bias" or chance.random() > DROPOUT]
            miss = label - 1 / (1 + math.exp(-worth(best)))
            for feature in best:
                weights[feature] += rate * (miss - pull[feature] * (weights[feature] - start[feature]))
    return weights
