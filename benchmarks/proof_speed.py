"""A `verify` against the same checks made by hand, and Inquest's memory.

The repository has 2,000 modules and 20 test files, whose 400 tests each import five modules and take 5 ms.
By hand means the failing test with the fix and without it, and the suite. A first `verify` comes once the
copy that `repro` began is ready, as it is when a model has read the code. A second is of another fix in the
same case. Each figure is a ratio of medians from one run, in which the rivals take turns.

Memory is the largest peak of any one process, over a `repro` that prints 1 GB of lines that look like errors
and credentials, and a `prove` whose run without the fix prints 1 GB with no end of line.

Give `speed` or `memory` to measure only that.
"""

import fcntl
import os
import resource
import shlex
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.harness import INQUEST, figure, seconds

MODULES, TEST_FILES, TESTS_A_FILE = 2_000, 20, 20
ROUNDS = 5
FIXED = "shop/part0/module0.py"
PYTEST = (sys.executable, "-m", "pytest", "-q")
FAILING = (*PYTEST, "tests/test_part0.py::test_0")
CHATTER = "worker 7 ok: error count=3 token=abcd1234efgh passed"


def git(root, *arguments, stdin=""):
    subprocess.run(["git", *arguments], cwd=root, check=True, capture_output=True, input=stdin.encode())


def inquest(root, *words):
    """With -E, as `bin/inquest` starts it."""
    python, launch = INQUEST
    done = subprocess.run([python, "-E", launch, *words], cwd=root, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def files():
    yield ".gitignore", "__pycache__/\n"
    for number in range(MODULES):
        lines = (f"value_{line} = {number * line:>12}\n" for line in range(140))
        yield f"shop/part{number // 100}/module{number}.py", "".join(lines) + f"ok = {number > 0}\n"
    for part in range(TEST_FILES):
        tests = "import time\n"
        for test in range(TESTS_A_FILE):
            names = [f"module{100 * part + 5 * test + step}" for step in range(5)]
            tests += f"def test_{test}():\n    from shop.part{part} import {', '.join(names)}\n"
            tests += f"    time.sleep(0.005)\n    assert {names[0]}.ok\n"
        yield f"tests/test_part{part}.py", tests


def create(root, contents):
    root.mkdir()
    git(root, "init", "-b", "main")
    commit = "commit refs/heads/main\ncommitter B <b@example.invalid> 0 +0000\ndata 0\n"
    rows = "".join(f"M 100644 inline {path}\ndata {len(text)}\n{text}\n" for path, text in contents)
    git(root, "fast-import", "--depth=0", stdin=commit + rows)
    git(root, "reset", "--hard")


def by_hand(root, fixed, original):
    for text, command in ((fixed, FAILING), (original, FAILING), (fixed, PYTEST)):
        (root / FIXED).write_text(text)
        done = subprocess.run(command, cwd=root, capture_output=True)
        assert done.returncode == (text == original), done.stdout


def one_round(root):
    """The seconds of the checks by hand, of a first `verify` and of a second."""
    original = (root / FIXED).read_text()
    inquest(root, "start", "--title", "Speed", "--symptom", "A value is wrong")
    inquest(root, "repro", "--suite", shlex.join(PYTEST), "--", *FAILING)
    for lock in root.glob(".inquest/cases/*/preparation/lock"):
        with lock.open() as file:
            fcntl.flock(file, fcntl.LOCK_SH)
    times = [seconds(lambda: by_hand(root, f"{original}ok = True\n", original))]
    for fix in ("ok = 1 == 1", "ok = not False"):
        (root / FIXED).write_text(f"{original}{fix}\n")
        times.append(seconds(lambda: inquest(root, "verify")))
    inquest(root, "abandon", "--why", "Measured")
    (root / FIXED).write_text(original)
    return times


def speed(folder):
    root = folder / "large"
    create(root, files())
    subprocess.run(PYTEST, cwd=root, capture_output=True)  # A project in use has its bytecode.
    hand, first, second = map(statistics.median, zip(*(one_round(root) for _ in range(ROUNDS))))
    figure("the checks by hand", hand, unit="s")
    figure("first verify / by hand", first / hand, at_most=1.2, unit="x")
    figure("second verify / by hand", second / hand, at_most=1.2, unit="x")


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
