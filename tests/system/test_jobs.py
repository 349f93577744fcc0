from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from threading import Event

import pytest

from inquest.system import jobs
from inquest.system.errors import Refused

WORK = """
import os, pathlib, time

def perform(gate, tell):
    tell("Waiting")
    while not pathlib.Path(gate).exists():
        time.sleep(0.01)
    return os.getpid()
"""


@pytest.fixture
def job(tmp_path, monkeypatch):
    """A job that returns its worker's process id once the file `gate` exists."""
    (tmp_path / "gated.py").write_text(WORK)
    monkeypatch.setattr(jobs, "_WORKER", f"import sys; sys.path.append({str(tmp_path)!r}); {jobs._WORKER}")
    monkeypatch.setattr(jobs, "QUIET_SECONDS", 0)
    yield jobs.Job(tmp_path / "job", "key", "gated:perform", str(tmp_path / "gate"))
    jobs.stop(tmp_path / "job")


def join(pool, job):
    """A caller's future, once that caller is waiting for the job."""
    is_waiting = Event()
    future = pool.submit(jobs.start_or_join, job, None, lambda _: is_waiting.set())
    future.add_done_callback(lambda _: is_waiting.set())
    is_waiting.wait()
    assert not future.done(), future.result()
    return future


def test_a_worker_hands_over_its_result_or_its_failure(tmp_path):
    assert jobs.start_or_join(jobs.Job(tmp_path / "job", "key", "operator:is_not", 7), None, print) is True
    with pytest.raises(RuntimeError, match="unsupported operand"):
        jobs.start_or_join(jobs.Job(tmp_path / "job", "key", "operator:add", 7), None, print)


def test_all_who_wait_get_the_result_and_a_later_call_runs_afresh(job, tmp_path):
    with ThreadPoolExecutor() as pool:
        callers = [join(pool, job) for _ in range(3)]
        (tmp_path / "gate").touch()
        [worker] = {caller.result() for caller in callers}
    assert jobs.start_or_join(job, None, print) not in (None, worker)


def test_a_caller_whose_job_was_replaced_gets_no_other_result(job, tmp_path):
    with ThreadPoolExecutor() as pool:
        first = join(pool, job)
        assert jobs.start_or_join(replace(job, key="other", request=str(tmp_path)), None, print)
        with pytest.raises(Refused, match="took over"):
            first.result()
