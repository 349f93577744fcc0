"""What snapshots and a copy cost, against `git worktree add` of the same repository.

The repository has 20,000 committed files of 4 KB, packed. A round does what a proof does: two snapshots,
one opening of a copy and three trees shown. A first round starts with no store and no
copy, and a second reuses both. Then 20,000 ignored files of 4 KB are put in node_modules, and both rounds
are measured again. Each figure is a ratio of medians from one run, in which the rivals take turns.
TMPDIR chooses the file system.
"""

import os
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from benchmarks.harness import figure, seconds
from inquest.system.copies import discard_copy, open_copy
from inquest.system.git import ask
from inquest.system.snapshots import Snapshots

FILES = 20_000
ROUNDS = 3


def files():
    for number in range(FILES):
        lines = (f"value_{number}_{line} = {number * line:>12}\n" for line in range(140))
        yield f"part{number // 25}/file{number}.py", "".join(lines)


def git(root, *arguments, stdin=""):
    subprocess.run(["git", *arguments], cwd=root, check=True, capture_output=True, input=stdin.encode())


def create(root):
    root.mkdir()
    git(root, "init", "-b", "main")
    contents = [(".gitignore", "node_modules\n"), *((f"src/{path}", text) for path, text in files())]
    commit = "commit refs/heads/main\ncommitter B <b@example.invalid> 0 +0000\ndata 0\n"
    rows = "".join(f"M 100644 inline {path}\ndata {len(text)}\n{text}\n" for path, text in contents)
    git(root, "fast-import", "--depth=0", stdin=commit + rows)
    git(root, "reset", "--hard")


def install_packages(root):
    for path, text in files():
        (root / "node_modules" / path).parent.mkdir(parents=True, exist_ok=True)
        (root / "node_modules" / path).write_text(text)


def one_round(root, home, base):
    snapshots = Snapshots(root, home)
    (root / "src/part0/file0.py").write_text(f"fixed = {os.urandom(4).hex()!r}\n")
    fixed = snapshots.take()
    with open_copy(snapshots, keep="benchmark") as copy:
        for tree in (fixed, base, fixed):
            copy.show(tree)
    snapshots.take()


def ratios(root):
    home, worktree, times = root.with_name("store"), root.with_name("worktree"), []
    base = ask(root, "rev-parse", "HEAD^{tree}")
    for _ in range(ROUNDS):
        rival = seconds(lambda: git(root, "worktree", "add", "--detach", str(worktree)))
        times.append(
            (
                rival,
                seconds(lambda: one_round(root, home, base)),
                seconds(lambda: one_round(root, home, base)),
            )
        )
        git(root, "worktree", "remove", str(worktree))
        discard_copy(root, "benchmark")
        shutil.rmtree(home)
    rival, first, second = map(statistics.median, zip(*times))
    figure("git worktree add", rival, unit=" s")
    return first / rival, second / rival


def main():
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder, "project")
        create(root)
        time.sleep(
            1
        )  # Git rereads every file that is as new as the index, as none is in a repository at rest.
        git(root, "status")
        first, second = ratios(root)
        figure("first round", first, at_most=2, unit="x")
        figure("second round", second, at_most=0.5, unit="x")
        install_packages(root)
        with_first, with_second = ratios(root)
        figure("node_modules adds to a first round", with_first - first, unit="x")
        figure("node_modules adds to a second round", with_second - second, unit="x")


if __name__ == "__main__":
    main()
