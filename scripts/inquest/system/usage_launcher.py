"""`python -IS usage_launcher.py FILE PROGRAM ARGUMENT…` runs a program, and writes what it used to the file.

A child's peak memory starts at its parent's, so the parent has to be as small as this.
"""

import os
import sys
import time


def main(report: str, *words: str) -> int:
    if sys.platform == "win32":
        return 126
    signals = __import__("_signal")  # `signal` would import `enum`.
    began = time.perf_counter()
    try:
        pid = os.posix_spawnp(words[0], words, os.environ, setsigdef=(signals.SIGPIPE, signals.SIGXFSZ))
    except OSError as error:
        print(f"{words[0]}: {error.strerror}")
        return 127 if isinstance(error, FileNotFoundError) else 126
    _, status, used = os.wait4(pid, 0)
    seconds, peak = time.perf_counter() - began, used.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    with open(report, "w") as file:
        file.write(f"{seconds} {used.ru_utime + used.ru_stime} {peak}")
    code = os.waitstatus_to_exitcode(status)
    return code if code >= 0 else 128 - code


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
