"""Inquest's own share of a `verify`, against `git worktree add` of the same repository, and its memory.

The repository has 20,000 committed files of 4 KB, packed. The reproduction and the suite are a `grep` and a
`true`, so the whole of the command's time counts as Inquest's. A first `verify` starts a new case's copy, and
a second, of another fix, reuses it. Then 20,000 ignored files of 4 KB are put in node_modules, and both are
measured again. Each figure is a ratio of medians from one run, in which the rivals take turns, and each
rival starts with nothing left to write to the disk. TMPDIR chooses the file system.

Memory is the largest peak of any one process, over a `repro` that prints 1 GB of lines that look like errors
and credentials, and a `prove` whose run without the fix prints 1 GB with no end of line.

Give `speed` or `memory` to measure only that.
"""

import os
import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.harness import INQUEST, figure, seconds

FILES = 20_000
ROUNDS = 3
FIXED = "src/part0/file0.py"
CHATTER = "worker 7 ok: error count=3 token=abcd1234efgh passed"


def git(root, *arguments, stdin=""):
    subprocess.run(["git", *arguments], cwd=root, check=True, capture_output=True, input=stdin.encode())


def inquest(root, *words):
    """With -E, as `bin/inquest` starts it."""
    python, launch = INQUEST
    done = subprocess.run([python, "-E", launch, *words], cwd=root, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def files():
    for number in range(FILES):
        lines = (f"value_{number}_{line} = {number * line:>12}\n" for line in range(140))
        yield f"part{number // 25}/file{number}.py", "".join(lines)


def create(root, contents):
    root.mkdir()
    git(root, "init", "-b", "main")
    commit = "commit refs/heads/main\ncommitter B <b@example.invalid> 0 +0000\ndata 0\n"
    rows = "".join(f"M 100644 inline {path}\ndata {len(text)}\n{text}\n" for path, text in contents)
    git(root, "fast-import", "--depth=0", stdin=commit + rows)
    git(root, "reset", "--hard")


def install_packages(root):
    for path, text in files():
        (root / "node_modules" / path).parent.mkdir(parents=True, exist_ok=True)
        (root / "node_modules" / path).write_text(text)


def from_rest(action):
    os.sync()
    return seconds(action)


def one_round(root):
    """The seconds of a worktree, a first `verify` and a second.

    What it makes is set aside and not deleted, since ext4 creates files slowly just after deleting many.
    """
    aside = Path(tempfile.mkdtemp(dir=root.parent))
    original = (root / FIXED).read_text()
    inquest(root, "start", "--title", "Speed", "--symptom", "A line is missing")
    inquest(root, "repro", "--suite", "true", "--", "grep", "-q", "mended", FIXED)
    times = [from_rest(lambda: git(root, "worktree", "add", "--detach", aside / "worktree"))]
    for attempt in (1, 2):
        (root / FIXED).write_text(f"{original}mended = {attempt}\n")
        times.append(from_rest(lambda: inquest(root, "verify")))
    (root / FIXED).write_text(original)
    (root / ".inquest").rename(aside / "store")
    return times


def ratios(root, setting):
    worktree, first, second = map(statistics.median, zip(*(one_round(root) for _ in range(ROUNDS))))
    figure(f"git worktree add, {setting}", worktree, unit="s")
    figure(f"first verify / worktree, {setting}", first / worktree, at_most=2, unit="x")
    figure(f"second verify / worktree, {setting}", second / worktree, at_most=0.5, unit="x")
    return first / worktree, second / worktree


def speed(folder):
    root = folder / "large"
    create(root, [(".gitignore", "node_modules\n"), *((f"src/{path}", text) for path, text in files())])
    bare = ratios(root, "no environment")
    install_packages(root)
    for name, before, after in zip(("first", "second"), bare, ratios(root, "large node_modules")):
        figure(f"node_modules adds to a {name} verify", after - before, unit="x")


def loud(shaping):
    return f"grep -q mended state.txt || {{ yes '{CHATTER}' | {shaping} | head -c {10**9}; exit 1; }}"


def memory(folder):
    root = folder / "loud"
    create(root, [("state.txt", "broken\n")])
    inquest(root, "start", "--title", "Memory", "--symptom", "It is loud")
    lines = seconds(lambda: inquest(root, "repro", "--", "sh", "-c", loud("cat")))
    (root / "state.txt").write_text("mended\n")
    endless = seconds(lambda: inquest(root, "prove", "--repro", loud("tr '\\n' ' '")))
    megabyte = 2**20 if sys.platform == "darwin" else 2**10
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / megabyte
    figure("repro that prints 1 GB of lines", lines, unit="s")
    figure("prove that prints 1 GB in one line", endless, unit="s")
    figure("peak memory while a command prints 1 GB", peak, at_most=100, unit="MB")


def main():
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(INQUEST_HOME=str(Path(folder, "home")), TMPDIR=folder)
        # Memory goes first: the peak is over every child so far.
        for measure in (memory, speed):
            if measure.__name__ in (sys.argv[1:] or [measure.__name__]):
                measure(Path(folder))


if __name__ == "__main__":
    main()
