import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from inquest.system import capture, trust
from inquest.system.commands import Command
from inquest.system.errors import BadInput
from inquest.system.processes import run
from tests.support.limits import with_enough_time
from tests.support.shared import REPOSITORY


def is_alive(pid):
    state = subprocess.run(
        ["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True
    ).stdout.strip()
    return bool(state) and not state.startswith("Z")


def ends(pid):
    for _ in range(2400):
        if not is_alive(pid):
            return True
        time.sleep(0.05)
    return False


def python(code, cwd):
    return Command((sys.executable, "-c", code), cwd)


@pytest.mark.parametrize("ending", ["", "time.sleep(600)"])
def test_no_child_is_left_even_one_that_left_the_group(tmp_path, ending):
    code = """
import subprocess, time
for own in (0, 1):
    print(subprocess.Popen(['sleep', '600'], start_new_session=own).pid, flush=True)
"""
    outcome = with_enough_time(
        lambda seconds: run(python(code + ending, tmp_path), timeout=seconds if ending else 600),
        lambda outcome: len(outcome.output.split()) == 2,
    )
    assert outcome.timed_out == bool(ending)
    assert [ends(pid) for pid in outcome.output.split()] == [True, True]


def test_a_command_ends_when_inquest_is_killed(tmp_path):
    code = """
from inquest.system.processes import *
run(Command.of_line('echo $$; exec sleep 600', Path()),
    on_text=lambda text: print(text, flush=True))
"""
    parent = subprocess.Popen(
        [sys.executable, "-c", code], cwd=REPOSITORY / "scripts", stdout=subprocess.PIPE
    )
    child = int(parent.stdout.readline())
    os.kill(parent.pid, signal.SIGKILL)
    parent.wait()
    assert ends(child)


def test_long_output_keeps_its_head_its_error_and_its_tail_and_all_is_searched(tmp_path):
    code = """
print('first')
print('x\\n' * 50000)
print('KeyError: 7\\n\\x1b[31mnee\\x1b[0mdle')
print('y\\n' * 50000, 'last')
"""
    outcome = run(python(code, tmp_path), match="7\nneedle$", log=tmp_path / "log")
    assert outcome.matched == "7\nneedle"
    assert len(outcome.output) < capture.HEAD + capture.ERROR + capture.TAIL + 100
    assert all(word in outcome.output for word in ("first", "KeyError: 7", "last"))
    assert (tmp_path / "log").stat().st_size > 200_000


def test_a_command_gets_no_input_and_a_signal_reads_as_in_a_shell(tmp_path):
    assert run(Command(("cat",), tmp_path)).ok
    assert run(Command.of_line("kill -9 $$", tmp_path)).exit_code == 137


def test_a_runaway_pattern_is_stopped(tmp_path):
    with pytest.raises(BadInput, match="ran for more than"):
        run(python("print('a' * 60 + '!')", tmp_path), match="(a+)+$")


def test_a_stored_command_survives_a_move_but_not_a_copy(tmp_path):
    def command(root):
        return Command(("cat", str(root / "a")), root / "sub")

    (tmp_path / "old").mkdir()
    key = trust.remember(tmp_path / "old", command(tmp_path / "old"))
    moved = Path(tmp_path / "old").rename(tmp_path / "moved")
    subprocess.run(["cp", "-a", moved, tmp_path / "copied"], check=True)
    assert trust.recall(moved, key) == command(moved)
    assert trust.recall(tmp_path / "copied", key) is None
