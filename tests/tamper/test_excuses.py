import pytest

from tests.tamper.samples import changed, findings

SIZE = ("unittest", "size(), 1", "size(), 2")
TOTAL = ("jest", "toBe(6)", "toBe(7)")


def is_excused(change, *tests):
    found = findings(changed(*change))
    assert found
    return all(finding.is_excused_by(tests) for finding in found)


@pytest.mark.parametrize(
    "change, test",
    [
        (SIZE, "test_add"),
        (SIZE, "tests/test_cart.py"),
        (SIZE, "./tests/test_cart.py::CartTest::test_add"),
        (SIZE, "tests\\test_cart.py::CartTest"),
        (SIZE, "tests.test_cart.CartTest.test_add"),
        (SIZE, "test_add (tests.test_cart.CartTest.test_add)"),
        (("pytest", '("-3", -3)', '("-3", 3)'), "tests/test_shop.py::test_parse[-3-3]"),
        (
            ("pytest", "    assert total([]) == 0", "    with pytest.raises(ValueError):\n        total([])"),
            "test_total",
        ),
        (("pytest", "== EXPECTED", "== pytest.approx(EXPECTED)"), "test_total"),
        (("pytest", "test_total", "test_sum", "EXPECTED = 6", "EXPECTED = 7"), "test_total"),
        (("jest", "it('totals'", "it.skip('totals'"), "totals"),
        (("jest", "toBe(6)", "toBeTruthy()"), "totals"),
        (("pytest", "def test_total", "def total_test"), "test_total"),
        (("pytest", "    assert total([]) == 0\n", ""), "test_total"),
        (("pytest", ', ("-3", -3)', ""), "test_parse"),
        (("shell", "= 4", "= 5"), "tests/run.sh"),
        (TOTAL, "totals"),
        (TOTAL, "shop totals"),
        (TOTAL, "src/shop.test.ts > shop > totals"),
        (("jest", "'22', 22", "'22', 2"), "shop parses 22"),
        (("snapshot", "`5`", "`4`"), "src/shop.test.ts > shop > adds"),
        (("snapshot", "`5`", "`4`"), "adds"),
        (("golden", "6", "5"), "test_report"),
        (("go", "want: 4", "want: 3"), "example.com/shop.TestTotal/two"),
        (("rust", "got, 4", "got, 5"), "tests::doubles"),
        (("doctest", "    4\n", "    2\n"), "shop.py::shop.double"),
    ],
)
def test_any_edit_to_a_named_test_is_excused(change, test):
    assert is_excused(change, test)


@pytest.mark.parametrize(
    "change, tests",
    [
        (SIZE, []),
        (SIZE, [""]),
        (SIZE, ["test_rejects"]),
        (SIZE, ["add"]),
        (SIZE, ["tests/test_other.py::CartTest::test_add"]),
        (TOTAL, ["shop adds"]),
        (("snapshot", "`5`", "`4`"), ["totals"]),
        (("shell", "= 4", "= 5"), ["tests/other.sh"]),
        (("source", "import sys\n", "import sys\nsys.exit(0)\n"), ["shop.py"]),
    ],
)
def test_nothing_else_is(change, tests):
    assert not is_excused(change, *tests)
