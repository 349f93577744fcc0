import pytest

from inquest.proof.embedded import without_fix
from tests.tamper.samples import RUST, edit

CODE = "def double(n):\n    return n + 2\n"
DOCUMENTED = 'def double(n):\n    """\n    >>> double(3)\n    6\n    """\n    return n + 2\n'
BARE_RUST = RUST.partition("\n#[cfg")[0]

# A file before, and with new tests. The fix is put into the second.
SAMPLES = [
    ("lib.rs", RUST, RUST.replace("got, 4);", "got, 4);\n        assert_eq!(double(3), 6);")),
    ("lib.rs", BARE_RUST, RUST),
    ("lib.rs", BARE_RUST, "/// ```\n/// assert_eq!(shop::double(3), 6);\n/// ```\n" + BARE_RUST),
    ("shop.py", CODE, DOCUMENTED),
    ("shop.py", DOCUMENTED.replace("3", "2").replace("6", "4"), DOCUMENTED),
    ("shop.py", CODE, CODE + "\n@mark\ndef test_double():\n    assert double(3) == 6\n"),
    (
        "shop.ts",
        "const f = (n) => n + 2\n",
        "const f = (n) => n + 2\n\nif (import.meta.vitest) {\n  it('x', g)\n}\n",
    ),
]


@pytest.mark.parametrize("path, before, tested", SAMPLES)
def test_the_fix_goes_and_the_new_tests_stay(path, before, tested):
    assert without_fix(edit(path, before, tested.replace("n + ", "n * "))).decode() == tested


@pytest.mark.parametrize("path, before, tested", SAMPLES)
def test_an_edit_to_the_tests_alone_has_no_fix(path, before, tested):
    assert without_fix(edit(path, before, tested)).decode() == tested


@pytest.mark.parametrize(
    "path, before", [("shop.py", CODE), ("lib.rs", RUST), ("a.c", "n + 1"), ("new.py", None)]
)
def test_without_new_tests_it_is_the_old_file(path, before):
    change = edit(path, before, (before or CODE).replace("n + ", "n * "))
    assert without_fix(change) == change.before
