import subprocess
import sys

import pytest

from tests.support.shared import REPOSITORY

STARTER = """
import sys, threading, pathlib
sys.path.insert(0, sys.argv[1])
from inquest.system import jobs
if sys.argv[3] == "spawned":  # A process with another thread doesn't fork.
    threading.Thread(target=threading.Event().wait, daemon=True).start()
print(jobs.start_or_join(jobs.Job(pathlib.Path(sys.argv[2]), "key", sys.argv[4], 7), None, print))
"""


def start_or_join(folder, how, entry):
    words = [sys.executable, "-c", STARTER, REPOSITORY / "scripts", folder / "job", how, entry]
    return subprocess.run(words, capture_output=True, text=True)


@pytest.mark.parametrize("how", ["forked", "spawned"])
def test_a_worker_hands_over_its_result_or_its_failure(tmp_path, how):
    assert start_or_join(tmp_path, how, "operator:is_not").stdout == "True\n"
    assert "unsupported operand" in start_or_join(tmp_path, how, "operator:add").stderr
