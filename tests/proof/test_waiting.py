"""Proofs that outlast their command, and proofs that are cut short."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest

from inquest.workflow import freshness, selection, verify
from tests.proof.samples import BUG, FIX, PLAIN_LINE, TESTS, close, reproduce, verdict
from tests.support.projects import LAUNCH


class Gate:
    """A suite that notes its process id, and waits until it is let through."""

    def __init__(self, folder):
        self._opened, self._pids = folder / "opened", folder / "pids"
        self._pids.touch()
        self.flags = ("--suite", f"echo $$ >> {self._pids}; until [ -e {self._opened} ]; do sleep 0.05; done")

    @property
    def pids(self):
        return [int(pid) for pid in self._pids.read_text().split()]

    def open(self):
        self._opened.touch()


def until(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_gone(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout
    return state.strip()[:1] in ("", "Z")


@pytest.fixture
def gate(tmp_path):
    gate = Gate(tmp_path)
    yield gate
    gate.open()


@pytest.fixture
def fixed(project):
    project.commit({"calc.py": BUG})
    reproduce(project)
    return project.write({"calc.py": FIX})


@pytest.mark.parametrize("command", [("verify",), ("prove", "--repro", PLAIN_LINE)])
def test_the_same_command_joins_a_running_proof(fixed, gate, command):
    assert verdict(fixed.inquest(*command, *gate.flags, "--wait", "0")) == "running"
    until(lambda: gate.pids)
    in_suite = fixed.inquest(*command, *gate.flags, "--wait", "0.1")
    assert verdict(in_suite) == "running" and "--suite CMD" in in_suite["next"]
    gate.open()
    assert verdict(fixed.inquest(*command, *gate.flags)) == "proved"
    assert len(gate.pids) == 1
    fixed.ok(*command, *gate.flags)
    assert len(gate.pids) == 2, "a result is handed out once"


def test_a_proof_that_nobody_waits_for_records_itself(fixed, gate):
    fixed.inquest("verify", *gate.flags, "--wait", "0")
    open_case = selection.find(fixed.root)
    assert verify.is_running(open_case)
    gate.open()
    until(lambda: not verify.is_running(open_case))
    assert close(fixed)["proved"]


@pytest.mark.parametrize(("first", "then", "expected"), [("on", "off", "not_fixed"), ("off", "on", "proved")])
def test_an_uncollected_result_is_dropped_when_a_new_data_file_changes(project, first, then, expected):
    project.commit({"calc.py": BUG})
    project.ok("start", "--title", "Unset", "--symptom", "The switch is missing")
    project.ok("repro", "--", "sh", "-c", "cat *.ini | grep -x on")
    flags = ("--no-suite", "there is none")
    assert (
        verdict(project.write({"switch.ini": f"{first}\n"}).inquest("verify", *flags, "--wait", "0"))
        == "running"
    )
    open_case = selection.find(project.root)
    until(lambda: not verify.is_running(open_case))
    assert verdict(project.write({"switch.ini": f"{then}\n"}).inquest("verify", *flags)) == expected


def test_a_changed_tree_starts_afresh(fixed, gate):
    fixed.inquest("verify", *gate.flags, "--wait", "0")
    until(lambda: gate.pids)
    assert verdict(fixed.write({"calc.py": BUG + "\n"}).inquest("verify", *gate.flags)) == "not_fixed"
    assert is_gone(gate.pids[0])


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_an_ended_proof_leaves_no_process_and_no_copy(fixed, gate, ending):
    words = [sys.executable, LAUNCH, "prove", "--repro", PLAIN_LINE, *gate.flags]
    with subprocess.Popen(
        words, cwd=fixed.root, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as process:
        until(lambda: gate.pids)
        process.send_signal(ending)
    until(lambda: is_gone(gate.pids[0]))
    until(lambda: not any("calc.py" in files for _, _, files in os.walk(Path(tempfile.gettempdir()))))


def test_what_counts_as_an_unproved_edit(project):
    def unproved():
        return freshness.unproved_edits(selection.find(project.root))

    project.commit({"calc.py": BUG, "test_calc.py": TESTS})
    reproduce(project)
    assert unproved() == ()
    project.write({"calc.py": FIX, "README.md": "Notes\n"})
    assert unproved() == ("calc.py",)
    project.ok("verify", "--no-suite", "not the point")
    assert unproved() == ()
    project.replace("test_calc.py", "== 8", "> 0")
    assert unproved() == ("test_calc.py",)
