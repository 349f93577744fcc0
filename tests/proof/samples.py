"""A small project with a bug, and ways to read a proof's answer."""

BUG = "def add(a, b):\n    return a - b\n\n\ndef double(a):\n    return a * 2\n"
FIX = BUG.replace("a - b", "a + b")
TESTS = """\
from calc import add, double


def test_add():
    assert add(2, 3) == 5


def test_double():
    assert double(4) == 8
"""
PYTEST = "python -m pytest -q test_calc.py::test_add"
# Starts far sooner than pytest does.
PLAIN = ("python", "-c", "import calc; assert calc.add(2, 3) == 5")
PLAIN_LINE = "python -c 'import calc; assert calc.add(2, 3) == 5'"


def start(project, *flags, **options):
    return project.ok("start", "--title", "Sums are wrong", "--symptom", "2 + 3 is -1", *flags, **options)


def reproduce(project, *command, flags=(), **options):
    start(project)
    return project.ok("repro", *flags, "--", *(command or PLAIN), **options)


def close(project, *flags):
    place = ("--root-cause-file", "calc.py", "--root-cause-line", "2")
    return project.inquest("close", *place, "--fix", "Add instead of subtracting", *flags)


def check(answer, name):
    return next(check for check in answer["checks"] if check["name"] == name)


def statuses(answer):
    return {check["name"]: check["status"] for check in answer["checks"]}


def verdict(answer):
    """The verdict, once the answer is seen to keep to the contract."""
    assert list(statuses(answer)) == ["red", "green", "revert", "suite", "tamper", "leftovers"], answer.out
    assert answer.code == (0 if answer["verdict"] in ("proved", "test_corrected") else 1)
    print(answer.out)
    return answer["verdict"]
