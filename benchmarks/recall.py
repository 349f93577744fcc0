"""Does the right lesson come back, and does a symptom with no lesson bring none?

The store is 1,000 entries about fixes from ten packages' changelogs, fetched when this runs. An entry is a
lesson's title and symptom; it has no cause, file or signature, so only words can find it. In `symptoms/`:

- `reworded.jsonl`: 160 entries drawn with `random.Random(7)`, by digest, each retold as a user would tell
  it. The retellings are model-written, by the model that tuned the recall and wrote its word
  lists afterwards, so the held-out half is held out from the fitting but not from that model.
- `unrelated.jsonl`: 80 entries of three other packages, by digest, and 80 model-written everyday bugs.
  Nobody checked that the former have no like in the store.
- `unspaced.jsonl`: 20 Japanese and 20 Chinese lessons with retellings, model-written. Silence is measured by
  asking with the symptom's own lesson taken out of the store.

A row's digest puts it in the half used for tuning or in the held-out half. Figures are for the held-out
half, or with `--tune` for the other. A small store has the wanted lesson and others drawn by seed.
Speed is the median of whole `start` commands, taking turns in projects with no lessons and with 10,000.
"""

import argparse
import json
import random
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from benchmarks.changelogs import digest, fixes
from benchmarks.harness import INQUEST, figure, medians
from inquest.case import store
from inquest.lessons import store as lesson_store
from inquest.lessons.lesson import Lesson, render
from inquest.lessons.recall import recall
from inquest.lessons.similarity import Query

SHELVED = [
    ("npm", "codemirror", "5.65.16"),
    ("npm", "fabric", "4.6.0"),
    ("npm", "ioredis", "4.28.5"),
    ("npm", "knex", "0.95.15"),
    ("npm", "mocha", "8.4.0"),
    ("npm", "pm2", "5.3.0"),
    ("pypi", "click", "8.1.3"),
    ("pypi", "marshmallow", "3.21.2"),
    ("pypi", "sqlparse", "0.5.3"),
    ("pypi", "tomlkit", "0.12.5"),
]
OTHERS = [("npm", "express", "4.18.2"), ("npm", "nodemailer", "6.9.8"), ("pypi", "pyjwt", "2.10.1")]


def rows(name, tune):
    lines = (Path(__file__).parent / "symptoms" / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines if tune in (None, int(digest(line), 16) % 2 == 0)]


def told(row):
    return f"{row['title']}\n{row['symptom']}"


@contextmanager
def project(lessons):
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder).resolve()
        store.prepare(root)
        lesson_store.folder(root).mkdir(exist_ok=True)
        for name, lesson in lessons.items():
            (lesson_store.folder(root) / f"{name}.md").write_text(render(lesson), encoding="utf-8")
        yield root


def answers(lessons, texts, deliberate=False):
    with project(lessons) as root:
        return [[lead.id for lead in recall(root, Query(text, deliberate=deliberate))[0]] for text in texts]


def share(name, outcomes, at_least=90):
    figure(f"{name} (of {len(outcomes)})", 100 * sum(outcomes) / len(outcomes), at_least=at_least, unit="%")


def large_store(lessons, reworded, unrelated):
    for name, deliberate in (("start", False), ("search", True)):
        found = answers(lessons, [*map(told, reworded), *unrelated.values()], deliberate)
        share(f"1,000 lessons, {name}: top three", [row["entry"] in ids for row, ids in zip(reworded, found)])
        silent = dict(zip(unrelated, (not ids for ids in found[len(reworded) :])))
        share(f"1,000 lessons, {name}: silence", list(silent.values()))
        for kind in ("other packages", "everyday"):
            share(f"  {kind}", [quiet for key, quiet in silent.items() if key[0] == kind], None)


def small_stores(lessons, reworded, unrelated, size):
    draw, hits, silences = random.Random(size), [], []
    for start in range(0, len(reworded), size):
        wanted = reworded[start : start + size]
        names = [row["entry"] for row in wanted] + draw.sample(sorted(lessons), size - len(wanted))
        texts = [*map(told, wanted), *draw.sample(list(unrelated.values()), len(wanted))]
        found = answers({name: lessons[name] for name in names}, texts)
        hits += [row["entry"] in ids for row, ids in zip(wanted, found)]
        silences += [not ids for ids in found[len(wanted) :]]
    share(f"stores of {size}: top three", hits)
    share(f"stores of {size}: silence", silences)


def unspaced(tune):
    hits, silences = [], []
    everything = rows("unspaced", None)
    for row in rows("unspaced", tune):
        lessons = {
            digest(told(one)): Lesson(one["lesson_title"], one["lesson_symptom"])
            for one in everything
            if one["language"] == row["language"]
        }
        hits.append(digest(told(row)) in answers(lessons, [told(row)])[0])
        del lessons[digest(told(row))]
        silences.append(not answers(lessons, [told(row)])[0])
    share("Japanese and Chinese: top three", hits)
    share("Japanese and Chinese: silence", silences)


def speed(lessons, row):
    def starter(root):
        subprocess.run(["git", "init", "-q"], cwd=root, check=True)
        command = [*INQUEST, "start", "--title", row["title"], "--symptom", row["symptom"]]
        subprocess.run(command, cwd=root, check=True, capture_output=True)
        return lambda: subprocess.run(command, cwd=root, check=True, capture_output=True)

    many = {f"{name}-{copy}": lesson for name, lesson in lessons.items() for copy in range(10)}
    with project({}) as bare, project(many) as full:
        times = medians({"none": starter(bare), "many": starter(full)}, 7)
    figure("warm start, 10,000 lessons against none", times["many"] / times["none"], at_most=2, unit="x")


def material(tune):
    lessons = {name: Lesson(text, text) for name, text in list(fixes(SHELVED).items())[:1000]}
    others = fixes(OTHERS)
    unrelated = {
        ("other packages" if "entry" in row else "everyday", number): others.get(row.get("entry"))
        or told(row)
        for number, row in enumerate(rows("unrelated", tune))
    }
    return lessons, rows("reworded", tune), unrelated


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--tune", action="store_true", help="measure the half that may be tuned on")
    parser.add_argument("--only", choices=["accuracy", "speed"])
    args = parser.parse_args()
    lessons, reworded, unrelated = material(args.tune)
    if args.only != "speed":
        large_store(lessons, reworded, unrelated)
        for size in (1, 5, 20):
            small_stores(lessons, reworded, unrelated, size)
        unspaced(args.tune)
    if args.only != "accuracy":
        speed(lessons, reworded[0])


if __name__ == "__main__":
    main()
