"""What masking misses, what it masks wrongly, and what it costs.

Secrets: the examples in the rules of Nosey Parker (praetorian-inc/noseyparker at 2e6e7f36, Apache-2.0) whose
category is `secret`, less password hashes. Put that project's `rules` folder at `../shared/data/noseyparker`,
or give it as the argument. An example's secret is what its rule's own pattern captures. Rules that capture
several things, such as a host, a user and a password, don't say which is secret, and are left out. A secret
counts as masked when no 8 characters in a row of it are left, or all of it is gone where it is shorter.

Code: the lines that masking changes in published packages that all handle credentials, tests left out. Every
change counts as wrong, though some are example passwords. Test ids and paths come from the same packages.

Each set has two parts. The rules were written against the first. The second is held out.
"""

import hashlib
import re
import sys
import time
from pathlib import Path

import yaml

from benchmarks.harness import figure, shared_data
from benchmarks.releases import release
from inquest.system.redaction import StrictMasker, mask
from inquest.system.text import plain

PACKAGES = {
    "tuned on": (
        ("pypi", "django", "5.1.4"),
        ("npm", "next-auth", "4.24.11"),
        ("npm", "axios", "1.7.9"),
        ("pypi", "authlib", "1.4.0"),
        ("pypi", "paramiko", "3.5.0"),
        ("npm", "mongodb", "6.12.0"),
        ("npm", "oidc-provider", "8.6.0"),
    ),
    "held out": (
        ("pypi", "hvac", "2.3.0"),
        ("pypi", "pymysql", "1.1.1"),
        ("npm", "mysql2", "3.11.5"),
        ("npm", "@node-oauth/oauth2-server", "5.2.0"),
    ),
}
LOG_LINE = "2025-03-01T10:00:00Z INFO GET /orders/17?page=2 200 in 12 ms, cache key orders:17 passed\n"


def examples(folder):
    """Each example with its secret, by part. A rule file, which is one vendor, is wholly in one part."""
    parts = {"tuned on": [], "held out": []}
    for path in sorted(folder.glob("*.yml")):
        part = parts["held out" if hashlib.sha256(path.name.encode()).digest()[0] % 2 else "tuned on"]
        for rule in yaml.safe_load(path.read_text())["rules"]:
            categories = rule.get("categories", [])
            if "secret" in categories and "hashed" not in categories:
                part += filter(None, (with_secret(rule["pattern"], text) for text in rule["examples"]))
    return parts


def with_secret(pattern, text):
    """None for several groups, and where Python can't read the pattern, which is for another engine."""
    flags = "".join(re.findall(r"\(\?([imsx]+)\)", pattern))
    pattern = re.sub(r"\(\?[imsx]+\)", "", pattern).replace(r"\z", r"\Z")
    try:
        found = re.search(f"(?{flags}){pattern}" if flags else pattern, text)
    except re.error:
        return None
    return (text, found[1]) if found and len(found.groups()) == 1 else None


def is_masked(text, secret, masker=mask):
    left = masker(text)
    return not any(secret[start : start + 8] in left for start in range(max(len(secret) - 7, 1)))


def files(packages):
    for package in packages:
        root = release(*package)
        for path in sorted(root.rglob("*")):
            if path.is_file():
                yield path.relative_to(root).as_posix(), path


def source_texts(packages):
    for name, path in files(packages):
        if path.suffix in (".py", ".js", ".ts", ".tsx") and not re.search(r"test|\.min\.|^dist/", name):
            yield path.read_text(errors="replace")


def changed_lines(text, masker=mask):
    kept = set(masker(text).split("\n"))
    return [line for line in text.split("\n") if line not in kept]


def ids_and_paths(packages):
    """As a test runner and a traceback print them."""
    for name, path in files(packages):
        yield f"{name}:120: in setup"
        if path.name.startswith("test") and path.suffix == ".py":
            owner = ""
            for kind, word in re.findall(r"(?m)^(class|    def) (\w+)", path.read_text(errors="replace")):
                if kind == "class":
                    owner = word
                else:
                    yield f"FAILED {name}::{owner}::{word} - assert 1 == 2"


def cpu_seconds(action, blocks):
    started = time.process_time()
    for block in blocks:
        action(block)
    return time.process_time() - started


def main():
    strict = StrictMasker()
    if folder := Path(sys.argv[1]) if sys.argv[1:] else shared_data("noseyparker"):
        for part, found in examples(folder).items():
            hits = sum(is_masked(*one) for one in found)
            figure(f"secrets masked, {part} ({hits} of {len(found)})", 100 * hits / len(found), unit="%")
            hits = sum(is_masked(*one, strict) for one in found)
            figure(f"secrets masked in a lesson, {part}", 100 * hits / len(found), unit="%")
    for part, packages in PACKAGES.items():
        texts = list(source_texts(packages))
        changed, total = sum(len(changed_lines(text)) for text in texts), sum(t.count("\n") for t in texts)
        figure(f"code lines changed in 10,000, {part} ({changed} of {total})", 1e4 * changed / total)
        changed = sum(len(changed_lines(text, strict)) for text in texts)
        figure(f"code lines changed in 10,000 in a lesson, {part}", 1e4 * changed / total)
        names = list(ids_and_paths(packages))
        figure(f"test ids and paths changed, {part} (of {len(names)})", len(changed_lines("\n".join(names))))
    code = "".join(source_texts(PACKAGES["tuned on"]))[: 2**21]
    for name, text in {"a log": LOG_LINE * (2**21 // len(LOG_LINE)), "source code": code}.items():
        blocks = [text[start : start + 2**16] for start in range(0, len(text), 2**16)]
        masking, stripping = (min(cpu_seconds(one, blocks) for _ in range(5)) for one in (mask, plain))
        figure(f"masking {name}, against stripping its colour codes", masking / stripping, unit="x")
        figure(f"masking {name}, in MB a second of processor time", 2 / masking)


if __name__ == "__main__":
    main()
