"""How well, and how fast, prompts are understood.

Every outside prompt was seen in tuning: its errors guided the word lists, the examples and the margins.
These figures therefore run high. They catch a step back, and do not predict the score on new prompts.
No outside text is trained on, though some examples were written to teach the same kind of sentence, and a
prompt that is by chance also one of the project's examples is left out. All labels are model-labelled.

The shipped model is set beside three rivals: a keyword rule, the word lists under weights set by reasoning
alone, and a model of word and character n-grams trained on the same examples with no word lists.

Speed is what both questions add to `python -I -S`, from import on, as a share of a bare Python's start.
"""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from functools import cache, partial
from pathlib import Path

from benchmarks.harness import REPOSITORY, figure, medians, shared_data
from inquest.hooks.classifier import is_debugging, is_heavy
from inquest.hooks.classifier.model import passages, score
from inquest.hooks.classifier.prose import typed
from tools.classifier import training
from tools.classifier.examples import Example, own_examples

TARGETS = {"real": (0.95, 0.90), "written": (0.90, 0.75)}
HEAVY_TARGETS = (0.90, 0.75)
KEYWORDS = re.compile("bug|error|doesn't work|failed|バグ|エラー|動かない|失敗|错误|报错|不工作|失败", re.I)
PROMPTS = {
    "an ordinary prompt": "'add a search box to the navbar, and make it filter the list as I type'",
    "a 1 MB paste": "'12:00:01 worker 3 served /orders in 12 ms\\n' * 24_000",
}


@cache
def ngrams(text):
    """Each passage's words and pairs of words, with the words' runs of four letters, and no roles."""
    found = []
    for passage in passages(typed(text)):
        words = {feature for feature in passage if feature[0] == "'"}
        runs = {f"'#{word[at : at + 4]}" for word in words if "_" not in word for at in range(len(word) - 3)}
        found.append(words | runs | (passage & {"bias", "trace", "question"}))
    return found


def rivals(question, examples):
    rules = training.rules(question)
    learned = training.train(examples, question, {}, ngrams)
    return {
        "rules alone": lambda text: score(passages(typed(text)), rules) > 0,
        "n-grams alone": lambda text: score(ngrams(text), learned) > 0,
    }


def outside(name, examples):
    path = shared_data(f"prompts/{name}.jsonl")
    rows = map(json.loads, path.read_text(encoding="utf-8").splitlines()) if path else ()
    own = {example.text.lower() for example in examples}
    return [
        Example(r["text"], r["lang"], r["debug"], r["heavy"]) for r in rows if r["text"].lower() not in own
    ]


def counts(decide, prompts, question):
    """How many were rightly noticed, were noticed, and should have been."""
    pairs = [(bool(decide(prompt.text)), getattr(prompt, question)) for prompt in prompts]
    return sum(map(all, pairs)), sum(said for said, _ in pairs), sum(label for _, label in pairs)


def report(title, prompts, question, targets, shipped, others):
    print(f"\n{title}: {question}, {len(prompts)} prompts")
    right, noticed, wanted = counts(shipped, prompts, question)
    figure(f"precision ({right}/{noticed})", right / max(noticed, 1), at_least=targets[0])
    figure(f"recall ({right}/{wanted})", right / max(wanted, 1), at_least=targets[1])
    rows = {name: counts(decide, prompts, question) for name, decide in others.items()}
    for language in sorted({prompt.language for prompt in prompts}):
        rows[language] = counts(shipped, [each for each in prompts if each.language == language], question)
    for name, (right, noticed, wanted) in rows.items():
        print(f"  {name:<14} precision {right:>3}/{noticed:<3}  recall {right:>3}/{wanted}")


def accuracy():
    examples = own_examples()
    sets = {name: outside(name, examples) for name in TARGETS}
    if not all(sets.values()):
        return
    debugging = {"keyword rule": KEYWORDS.search, **rivals("debugging", examples)}
    for name, prompts in sets.items():
        report(f"{name}, seen in tuning", prompts, "debugging", TARGETS[name], is_debugging, debugging)
    # Neither set has enough heavy prompts to be scored alone.
    both = [prompt for prompts in sets.values() for prompt in prompts]
    report("both sets, seen in tuning", both, "heavy", HEAVY_TARGETS, is_heavy, rivals("heavy", examples))


def start(*arguments):
    subprocess.run([sys.executable, *arguments], check=True)


def added_time(folder, prompt):
    setup = f"import sys; sys.path.insert(0, {str(folder)!r}); import inquest.hooks; text = {prompt}"
    ask = "from inquest.hooks.classifier import *; is_debugging(text); is_heavy(text)"
    starts = {
        "bare": partial(start, "-c", "pass"),
        "without": partial(start, "-ISB", "-c", setup),
        "with": partial(start, "-ISB", "-c", f"{setup}; {ask}"),
    }
    times = medians(starts, rounds=41)
    return (times["with"] - times["without"]) / times["bare"]


def speed():
    with tempfile.TemporaryDirectory() as folder:
        package = Path(folder, "inquest")
        shutil.copytree(REPOSITORY / "scripts/inquest", package, ignore=shutil.ignore_patterns("__pycache__"))
        for name, prompt in PROMPTS.items():
            figure(f"added on {name}, no bytecode", added_time(folder, prompt), unit="x")
        start("-m", "compileall", "-q", str(package / "hooks"))
        for name, prompt in PROMPTS.items():
            figure(f"added on {name}, with bytecode", added_time(folder, prompt), unit="x")


def main():
    speed()
    accuracy()


if __name__ == "__main__":
    main()
