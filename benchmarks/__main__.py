"""Runs every benchmark, each in a process of its own."""

import pkgutil
import subprocess
import sys

from benchmarks.harness import REPOSITORY

PARTS_OF_OTHERS = ("__main__", "changelogs", "fake_fixes", "harness", "releases")

if __name__ == "__main__":
    failed = []
    for module in pkgutil.iter_modules([str(REPOSITORY / "benchmarks")]):
        if module.name not in PARTS_OF_OTHERS:
            print(f"\n== {module.name}", flush=True)
            done = subprocess.run([sys.executable, "-m", f"benchmarks.{module.name}"], cwd=REPOSITORY)
            failed += [module.name] * bool(done.returncode)
    sys.exit(f"These stopped with an error: {', '.join(failed)}" if failed else 0)
