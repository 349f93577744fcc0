"""Files that are broken, odd or huge give an answer, and the same one however they are saved."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inquest.proof.caveats import find_caveats
from inquest.proof.edits import Edit
from inquest.proof.embedded import without_fix
from inquest.proof.leftovers import find_leftovers
from inquest.proof.tamper.checkers import CHECKERS
from inquest.proof.tamper.findings import FindingKind
from inquest.proof.tamper.review import old_test_side
from inquest.proof.tamper.silencing import find_silencing
from tests.tamper.samples import FILES, PYTEST, changed, edit, findings, kinds


def examine(change):
    lines = [found.line for found in (*findings(change), *find_caveats([change], ["5"]))]
    lines += [found.line for found in findings(change, scripts=[change.path])]
    lines += [found.line for found in find_leftovers([change])]
    lines += [found.line for found in find_silencing([change], CHECKERS, ["test"]).caveats]
    assert old_test_side([change], ()).keys() <= {change.path}
    assert all(line >= 1 for line in lines)
    assert isinstance(without_fix(change), bytes)


@settings(max_examples=150)
@given(st.sampled_from(sorted(FILES)), st.randoms(use_true_random=False))
def test_scrambled_code_is_still_read(sample, random):
    path, text = FILES[sample]
    pieces = re.findall(r"\w+|\s+|.", text)
    for _ in range(random.randint(1, 12)):
        at = random.randrange(len(pieces))
        pieces[at] = random.choice(["", random.choice(pieces), pieces[at] + random.choice(pieces)])
    examine(edit(path, text, "".join(pieces)))
    examine(edit(path, "".join(pieces), text))


@pytest.mark.parametrize("path", ["test_a.py", "a.test.js", "a_test.go"])
@pytest.mark.parametrize(
    "piece", ["(", "{", '"', "/*", "a => ", "not ", "if a {} else ", "x = [x, x]\n", "x.y(x)\n", "!", "a."]
)
def test_a_long_run_of_one_thing_is_still_read(path, piece):
    examine(edit(path, "assert(a)", piece * 1100))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_another_encoding_and_line_end_change_nothing(encoding):
    resaved = PYTEST.replace("\n", "\r\n").encode(encoding)
    assert findings(Edit("test_a.py", PYTEST.encode(), resaved)) == ()


@pytest.mark.parametrize("odd", ["type Pair[T] = tuple[T, T]\n", "def broken(:)\n", "print 'old'\n"])
def test_syntax_that_this_python_cannot_parse_hides_nothing(odd):
    assert kinds(changed("pytest", "EXPECTED = 6\n", "EXPECTED = 5\n" + odd)) == {FindingKind.CHANGED}
