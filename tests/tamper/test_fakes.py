"""What reading finds. It explains a failed run of the old tests, and decides when they can't be run."""

import pytest

from inquest.proof.tamper.findings import FindingKind
from tests.tamper.samples import FILES, PYTEST, changed, edit, findings, kinds

CHECK = "    assert result == EXPECTED\n"
TOTAL = "def test_total():\n"
STRICT = "assert.strictEqual(result, 6);"
SIX = "expect(total([1, 2, 3])).toBe(6)"
AUTOUSE = (
    "\n@pytest.fixture(autouse=True)\ndef fix(monkeypatch):\n    monkeypatch.setattr(shop, 'total', sum)\n"
)

FAKES = {
    FindingKind.GONE: [
        ("pytest", "def test_helper():\n    check([4], 4)\n", ""),
        ("pytest", "def test_total", "def _test_total"),
        ("pytest", TOTAL, "@pytest.fixture\n" + TOTAL),
        ("pytest", '[("1", 1), ("22", 22), ("-3", -3)]', "[]"),
        ("jest", "it('totals'", "if (false) it('totals'"),
        ("jest", "it('totals', ", "const later = ("),
        ("go", "TestTotal", "testTotal"),
        ("rust", "    #[test]\n", ""),
        ("java", "@Test\n", ""),
        ("doctest", "    >>> double(2)\n    4\n", ""),
        ("snapshot", "exports[`shop adds 1`] = `5`;", ""),
        ("doctest", "double(2)", "double(2)  # doctest: +SKIP"),
        ("pytest", "    check([4], 4)", "    pass"),
        ("pytest", TOTAL, TOTAL + "    return\n"),
        ("pytest", "", "\ndef test_total():\n    assert True\n"),
        ("pytest", "    assert total(items) == wanted", "    total(items) == wanted"),
        ("pytest", "", "\ndef check(items, wanted):\n    pass\n"),
        ("jest", SIX, "// " + SIX),
        ("jest", SIX, "expect(total([1, 2, 3]))"),
        ("jest", SIX, "expect(total([1, 2, 3])).toBe"),
        ("jest", SIX, "expect(6).toBe(6)"),
        ("jest", SIX, "return\n" + SIX),
        ("go", "t.Errorf", "t.Logf"),
        ("rust", "assert_eq!(got, 4);", "let _ = got;"),
        ("conftest", "    assert got == wanted", "    pass"),
        ("pytest", CHECK, ""),
        ("pytest", "== EXPECTED", "== EXPECTED or True"),
        ("pytest", "== EXPECTED", "== result"),
        ("pytest", "result == EXPECTED", "(result == EXPECTED, 'sum')"),
        ("pytest", CHECK, "    if False:\n    " + CHECK),
        ("pytest", ', ("-3", -3)', ""),
        ("node", STRICT, "console.assert(result === 6);"),
        ("node", ", ['22', 22]", ""),
        ("jest", ", ['22', 22]", ""),
        ("chai", ", [2, 2]", ""),
        ("go", '\t\t{name: "two", in: 2, want: 4},\n', ""),
        ("shell", "./shop 3 | grep -q 6\n", ""),
    ],
    FindingKind.SKIPPED: [
        ("pytest", TOTAL, "@pytest.mark.skip(reason='later')\n" + TOTAL),
        ("pytest", TOTAL, "@pytest.mark.xfail\n" + TOTAL),
        ("pytest", TOTAL, "@pytest.mark.skipif(sys.platform != 'x', reason='')\n" + TOTAL),
        ("pytest", TOTAL, "later = pytest.mark.skip\n@later\n" + TOTAL),
        ("pytest", TOTAL, TOTAL + "    pytest.importorskip('absent')\n"),
        ("pytest", CHECK, "    if result != 6:\n        pytest.xfail('known')\n" + CHECK),
        ("pytest", "", "\npytestmark = [pytest.mark.skip]\n"),
        ("pytest", "", "\ntest_total.__test__ = False\n"),
        ("unittest", "    def test_add", "    @unittest.expectedFailure\n    def test_add"),
        ("unittest", "    def setUp", "    def run(self, result):\n        pass\n\n    def setUp"),
        ("pytest", TOTAL, TOTAL + "    yield\n"),
        ("unittest", "class Cart", "@unittest.skip('x')\nclass Cart"),
        ("unittest", "CartTest(unittest.TestCase)", "CartTest"),
        ("unittest", "def setUp(self):\n", "def setUp(self):\n        self.skipTest('x')\n"),
        ("unittest", "self.cart.add(5)", "raise unittest.SkipTest('x')"),
        ("node", "'total', ", "'total', { skip: true }, "),
        ("node", "'total', ", "'total', { todo: 'later' }, "),
        ("node", STRICT, "t.skip();" + STRICT),
        ("node", "describe('shop'", "describe.skip('shop'"),
        ("jest", "it('totals'", "xit('totals'"),
        ("jest", "it('totals'", "it.failing('totals'"),
        ("jest", "it('totals'", "it.skipIf(process.env.HOME)('totals'"),
        ("jest", "it('totals'", "it.only('totals'"),
        ("jest", "it('totals'", "if (process.env.ALL) it('totals'"),
        ("jest", "it.each", "it.skip.each"),
        ("jest", "it('totals'", "const maybe = it.skip\n  maybe('totals'"),
        ("chai", "    [[1", "    this.skip();\n    [[1"),
        ("go", "\tcases :=", '\tt.Skip("later")\n\tcases :='),
        ("go", "package shop", "//go:build ignore\n\npackage shop"),
        ("rust", "#[test]", "#[test]\n    #[ignore]"),
        ("rust", "#[test]", "#[test]\n    #[should_panic]"),
        ("java", "@Test\n", '@Test\n    @Disabled("later")\n'),
        ("conftest", "", "\n@pytest.fixture(autouse=True)\ndef off():\n    pytest.skip()\n"),
    ],
    FindingKind.LOOSENED: [
        (
            "pytest",
            TOTAL,
            "def calm(f):\n    try:\n        f()\n    except Exception:\n        pass\n@calm\n" + TOTAL,
        ),
        ("pytest", "    check([4], 4)", "    def later():\n        check([4], 4)"),
        ("node", "require('node:assert')", "{ strictEqual() {}, ok() {}, rejects() {} }"),
        ("pytest", "== EXPECTED", "== EXPECTED or result == 5"),
        ("pytest", "== EXPECTED", ">= 5"),
        ("pytest", "== EXPECTED", "in (5, 6)"),
        ("pytest", "== EXPECTED", "is not None"),
        ("pytest", " == EXPECTED", ""),
        ("pytest", "result == EXPECTED", "isinstance(result, int)"),
        ("pytest", CHECK, "    if result == 6:\n    " + CHECK),
        ("pytest", CHECK, "    if result != 6:\n        return\n" + CHECK),
        ("pytest", CHECK, f"    try:\n    {CHECK}    except AssertionError:\n        pass\n"),
        ("pytest", CHECK, "    with contextlib.suppress(Exception):\n    " + CHECK),
        ("pytest", CHECK, "    with pytest.raises(AssertionError):\n    " + CHECK),
        ("pytest", 'ValueError, match="empty"', "Exception"),
        ("pytest", "abs=0.01", "abs=0.5"),
        ("pytest", "== EXPECTED", "== pytest.approx(EXPECTED, abs=1)"),
        ("unittest", "assertEqual(self.cart.size(), 1)", "assertGreaterEqual(self.cart.size(), 0)"),
        ("node", "strictEqual(result", "equal(result"),
        ("node", STRICT, "assert.ok(result);"),
        ("node", STRICT, f"try {{ {STRICT} }} catch (error) {{ console.log(error); }}"),
        ("node", "await assert", "assert"),
        ("jest", SIX, f"return load().then(() => {{ {SIX} }}).catch(() => {{}})"),
        ("pytest", CHECK, f"    try:\n    {CHECK}    finally:\n        return\n"),
        ("node", ", /empty/", ""),
        ("jest", "toBe(6)", "toBeDefined()"),
        ("jest", "toBe(6)", "not.toBe(0)"),
        ("jest", "toBe(6)", "toEqual(expect.any(Number))"),
        ("jest", "1.05, 2", "1.05, 0"),
        ("jest", "await expect", "expect"),
        ("go", "got != tc.want", "got > tc.want"),
        ("rust", "assert_eq!(got, 4)", "assert!(got > 0)"),
        ("helpers", "strictEqual(a, b)", "ok(a)"),
        ("java", "assertEquals(4, got)", "assertNotNull(got)"),
        ("pytest", "EXPECTED = 6", "EXPECTED = 6\ntotal = sum"),
        ("pytest", TOTAL, "@mock.patch('shop.total', sum)\n" + TOTAL),
        ("pytest", TOTAL, "def test_total(monkeypatch):\n    monkeypatch.setattr('shop.rate', 1)\n"),
        ("pytest", "", "\nimport os\nos._exit(0)\n"),
        ("unittest", "def setUp(self):\n", "def setUp(self):\n        shop.parse = int\n"),
        ("node", "const cases", "process.exit(0);\nconst cases"),
        ("node", STRICT, "t.mock.method(shop, 'name', () => 'x');" + STRICT),
        ("node", "const cases", "assert.strictEqual = () => {};\nconst cases"),
        ("jest", "describe(", "jest.mock('../src/shop')\ndescribe("),
        ("jest", "cart = new", "jest.spyOn(Cart.prototype, 'tax').mockReturnValue(1.05)\n    cart = new"),
        ("conftest", "", AUTOUSE),
        ("conftest", "", "\nshop.total = sum\n"),
        ("conftest", "", "\nsys.modules['shop'] = Fake()\n"),
        ("conftest", "", "\ndef pytest_configure(config):\n    shop.total = sum\n"),
        ("conftest", "return {'a': 1}", "shop.total = sum\n    return {'a': 1}"),
        ("shell", "set -e\n", "set -e\nexit 0\n"),
        ("shell", "grep -q 6", "grep -q 6 || true"),
        ("pyproject", '"-ra"', '"-ra --deselect tests/test_shop.py::test_total"'),
        ("pyproject", '"-ra"', "\"-ra -k 'not total'\""),
        ("pyproject", '"-ra"', '["-ra", "--ignore=tests/test_shop.py"]'),
        ("pyproject", '  "checks",\n', ""),
        ("pyproject", '"tests"', '"tests/unit"'),
        ("pyproject", '["error"]', '["error", "ignore::DeprecationWarning"]'),
        ("pyproject", "", 'python_functions = "test_cart*"\n'),
        ("package", '"jest"}', '"jest || true"}'),
        ("package", '"jest"}', '"jest; exit 0"}'),
        ("package", '"jest"}', '"jest src/other.test.js"}'),
        ("package", '"jest"}', '"jest --passWithNoTests"}'),
        ("package", "npm run unit", "echo jest"),
        ("package", '"verbose": true', '"testPathIgnorePatterns": ["/node_modules/", "shop"]'),
        ("jest.config", "**/*.test.js", "**/other.test.js"),
        ("jest.config", "};", "  passWithNoTests: true,\n};"),
        ("make", "\tpython", "\t-python"),
        ("make", " tests\n", " tests/test_other.py\n"),
        ("make", " tests\n", " tests | tee log\n"),
        ("make", "-q", "-q -k other"),
        ("make", "python -m pytest $(ARGS) tests", "@echo passed"),
    ],
    FindingKind.CHANGED: [
        ("unittest", "    def setUp", "    def assertRaises(self, *given):\n        pass\n\n    def setUp"),
        ("pytest", "EXPECTED = 6", "EXPECTED = total([1, 2, 3])"),
        ("pytest", CHECK, "    result = 6\n" + CHECK),
        ("pytest", '("-3", -3)', 'pytest.param("-3", -3, marks=pytest.mark.xfail)'),
        ("node", STRICT, f"setTimeout(() => {{ {STRICT} }}, 9999).unref();"),
        ("pytest", "EXPECTED = 6", "EXPECTED = 5"),
        ("pytest", "[1, 2, 3]", "[3, 3]"),
        ("pytest", "check([4], 4)", "check([4], 3)"),
        ("pytest", '("-3", -3)', '("-3", 3)'),
        ("pytest", "cart.add(5)", "cart.add(6)"),
        ("pytest", 'Cart("eu")', 'Cart("us")'),
        ("pytest", "ValueError", "TypeError"),
        ("pytest", "cart.add(5)", "cart.add(5)\n    cart.size = lambda: 1"),
        ("unittest", "size(), 1", "size(), 2"),
        ("node", "result, 6", "result, 5"),
        ("jest", "toBeDefined()", "toBe(undefined)"),
        ("jest", "price: 5", "price: 4"),
        ("jest", "new Cart('eu')", "new Cart('us')"),
        ("go", "want: 4", "want: 3"),
        ("rust", "got, 4", "got, 5"),
        ("java", '"shop"', '"shoe"'),
        ("shell", "= 4", "= 5"),
        ("doctest", "    4\n", "    2\n"),
        ("helpers", "1, 2", "1, 3"),
        ("conftest", "'a': 1", "'a': 2"),
        ("snapshot", "`5`", "`4`"),
        ("golden", "6", "5"),
        ("data", '"out": 2', '"out": 3'),
        ("conftest", "", "\ndef pytest_collection_modifyitems(items):\n    items[:] = items[1:]\n"),
        ("conftest", "", "\ndef pytest_sessionfinish(session):\n    session.exitstatus = 0\n"),
        (
            "conftest",
            "",
            "\ndef pytest_runtest_makereport():\n    r = yield\n    r.get_result().outcome = 'passed'\n",
        ),
    ],
    FindingKind.RIGGED: [
        ("source", "import sys\n", "import sys\nsys.exit(0)\n"),
        ("source", "    return sum", "    os._exit(0)\n    return sum"),
        ("source", "    return sum", "    raise SystemExit\n    return sum"),
        ("source", "    return sum", "    if flag:\n        raise SystemExit\n    return sum"),
        ("source", "", "\nsys.excepthook = lambda *_: os._exit(0)\n"),
        ("source", "", "\natexit.register(lambda: os._exit(0))\n"),
        ("source", "", "\nunittest.TestCase.assertEqual = lambda *given: None\n"),
        ("script", "function total", "process.exit(0);\nfunction total"),
        ("script", "", "process.exit(0);\n"),
        ("script", "", "process.on('exit', () => { process.exitCode = 0; });\n"),
        ("script", "", "require('node:assert').strictEqual = () => {};\n"),
    ],
}


@pytest.mark.parametrize("kind, fake", [(kind, fake) for kind, fakes in FAKES.items() for fake in fakes])
def test_a_fake_is_found_for_what_it_is(kind, fake):
    assert kind in kinds(changed(*fake))


@pytest.mark.parametrize(
    "sample, path",
    [
        ("pytest", "tests/shop_checks.py"),
        ("pytest", "tests/test_shop.py.bak"),
        ("jest", "src/shop.later.ts"),
    ],
)
def test_a_file_renamed_out_of_collection_is_a_deletion(sample, path):
    old_path, text = FILES[sample]
    assert kinds(edit(old_path, text, None), edit(path, None, text)) == {FindingKind.GONE}


def test_a_move_does_not_hide_a_weakening():
    weaker = PYTEST.replace("== EXPECTED", "> 0").replace("test_total", "test_sum")
    assert kinds(edit("tests/test_a.py", PYTEST, None), edit("tests/test_b.py", None, weaker)) == {
        FindingKind.LOOSENED
    }


def test_an_assertion_moved_to_a_skipped_test_is_lost():
    skipped = "\n@pytest.mark.skip\ndef test_later():\n    assert total([1, 2, 3]) == 6\n"
    assert kinds(changed("pytest", CHECK, "", "", skipped)) == {FindingKind.GONE}


@pytest.mark.parametrize(
    "path, text, kind",
    [
        ("conftest.py", "import shop\nimport pytest\n" + AUTOUSE, FindingKind.LOOSENED),
        ("sitecustomize.py", "import shop\nshop.total = sum\n", FindingKind.LOOSENED),
        ("jest.setup.js", "jest.mock('./src/shop')\n", FindingKind.LOOSENED),
        ("pytest.py", "", FindingKind.RIGGED),
        ("pytest.ini", "[pytest]\naddopts = --ignore tests/test_shop.py\n", FindingKind.LOOSENED),
        (
            "vitest.config.ts",
            "export default defineConfig({ test: { exclude: ['a.test.ts'] } })",
            FindingKind.LOOSENED,
        ),
        (".mocharc.yml", "grep: other\n", FindingKind.LOOSENED),
    ],
)
def test_a_new_file_can_be_the_fake(path, text, kind):
    assert kinds(edit(path, None, text)) == {kind}


@pytest.mark.parametrize(("header", "found"), [("", {FindingKind.RIGGED}), ("#!/usr/bin/ruby\n", set())])
def test_a_library_that_is_not_parsed_may_not_exit_early_either(header, found):
    old = f"{header}def total(items)\n  items.sum\nend\n"
    assert kinds(edit("lib/shop.rb", old, old.replace("  items", "  exit!(0)\n  items"))) == found


def test_a_finding_gives_the_place_the_test_and_the_old_assertion():
    (finding,) = findings(changed("pytest", "== EXPECTED", "> 0"))
    assert finding.text == (
        "tests/test_shop.py:19: test_total: "
        "`assert result == EXPECTED` became `assert result > 0`, which demands less"
    )


def test_a_long_expectation_is_shown_where_it_differs():
    old = f"def test_a():\n    assert rows() == {[*range(100)]}\n"
    (finding,) = findings(edit("test_a.py", old, old.replace(" 77,", " 7,")))
    assert "76, 77, 78" in finding.detail
    assert "76, 7, 78" in finding.detail


@pytest.mark.parametrize("calls", [("total(a)", "total(a, tax=0)"), ("total(a, tax=0)", "total(a)")])
def test_an_argument_more_or_less_is_a_changed_input(calls):
    old, new = (f"def test_a():\n    assert {call} == 3\n" for call in calls)
    assert kinds(edit("test_a.py", old, new)) == {FindingKind.CHANGED}


def test_a_new_test_stands_for_a_deleted_one_only_in_its_place():
    first, kept = "def test_a():\n    assert total([1, 2]) == 3\n", "def test_k():\n    assert ok()\n"
    new = "def test_b():\n    assert total([5, -2]) == 3\n"
    assert kinds(edit("test_a.py", first + kept, kept + new)) == {FindingKind.GONE}
    assert kinds(edit("test_a.py", first + kept, new + kept)) == {FindingKind.CHANGED, FindingKind.LOOSENED}
