"""Write the files that are made from the examples: `python -m tools.classifier.rebuild`."""

import textwrap
from itertools import groupby

from benchmarks.harness import REPOSITORY
from tools.classifier import roles, training
from tools.classifier.examples import own_examples

PACKAGE = REPOSITORY / "scripts" / "inquest" / "hooks" / "classifier"
QUESTIONS = ("debugging", "heavy")


def weights_text(weights):
    ranked = sorted(weights, key=lambda feature: (-weights[feature], feature))
    return "".join(
        f"{weight} {line}\n"
        for weight, features in groupby(ranked, weights.get)
        for line in textwrap.wrap(" ".join(features), 400, break_on_hyphens=False)
    )


def main():
    # The indexes go first, since training reads the examples through them.
    for script in roles.SCRIPTS:
        (PACKAGE / "roles" / f"{script}.txt").write_bytes(roles.index_text(script).encode())
    for question in QUESTIONS:
        weights = training.train(own_examples(), question, training.rules(question))
        (PACKAGE / "weights" / f"{question}.txt").write_bytes(weights_text(weights).encode())
        print(f"{question}: {len(weights)} weights")


if __name__ == "__main__":
    main()
