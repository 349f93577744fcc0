import subprocess
import sys

from tests.support.shared import REPOSITORY

TESTS = """
import subprocess, pytest

@pytest.fixture
def touched(tmp_path):
    subprocess.run(["touch", __file__ + ".ran"])

def test_by_a_fixture(touched):
    pass

def test_that_hides_it():
    try:
        subprocess.run(["touch", __file__ + ".ran"])
    except BaseException:
        assert False

def test_that_passes():
    pass

def test_that_fails():
    assert False
"""


def test_a_quick_run_starts_no_process_and_still_reports_failures(tmp_path):
    (tmp_path / "test_some.py").write_text(TESTS)
    words = [sys.executable, "-m", "pytest", "-p", "tests.conftest", "--quick", tmp_path / "test_some.py"]
    done = subprocess.run(words, cwd=REPOSITORY, capture_output=True, text=True)
    assert "1 failed, 1 passed, 2 slow" in done.stdout
    assert not list(tmp_path.glob("*.ran"))
