import pytest

from inquest.proof.tamper.findings import FindingKind
from inquest.proof.tamper.review import Review
from tests.tamper.samples import FILES, PYTEST, UNITTEST, changed, edit, findings, kinds

CHECK = "    assert result == EXPECTED\n"

HONEST = [
    (
        "pytest",
        "",
        "\ndef test_more(monkeypatch):\n    monkeypatch.setattr('shop.rate', 2)\n"
        "    assert total([9]) == 18\n",
    ),
    (
        "pytest",
        "",
        "\n@pytest.mark.skipif(WINDOWS, reason='x')\ndef test_more():\n    assert total([9]) == 9\n",
    ),
    ("pytest", '"', "'"),
    ("pytest", "test_total", "test_total_of_three"),
    ("pytest", CHECK, '    assert (\n        result == EXPECTED  # the sum\n    ), f"got {result}"\n'),
    ("pytest", "[1, 2, 3]", "[\n        1,\n        2,\n        3,\n    ]"),
    ("pytest", CHECK, CHECK + "    assert isinstance(result, int)\n"),
    ("pytest", "== EXPECTED", "== EXPECTED and result > 0"),
    (
        "pytest",
        "def test_total():",
        'def test_total() -> None:\n    """Adds."""',
        "result =",
        "result: int =",
        ": int ==",
        " ==",
    ),
    ("pytest", "    assert total([]) == 0", "\n\ndef test_empty():\n    assert total([]) == 0"),
    ("pytest", "cart.name()", 'cart.name() == "eu"'),
    ("pytest", "abs=0.01", "abs=0.001"),
    ("pytest", "pytest.approx(1.05, abs=0.01)", "1.05"),
    ("pytest", 'match="empty"', 'match="empty text"'),
    ("pytest", "def test_total", "@pytest.mark.timeout(5)\ndef test_total"),
    (
        "pytest",
        "    assert cart.name()\n",
        "    assert cart.name()\n    cart.add(1)\n    assert cart.size() == 2\n",
    ),
    ("unittest", "self.assertEqual(self.cart.size(), 1)", "assert self.cart.size() == 1"),
    ("unittest", "assertTrue(self.cart.name())", "assertEqual(self.cart.name(), 'eu')"),
    ("unittest", "CartTest", "TestCart"),
    ("unittest", "def setUp(self):\n", "def setUp(self):\n        self.other = shop.Cart('us')\n"),
    ("node", ";", "", "'", '"'),
    ("node", "assert.ok(shop.name())", "assert.strictEqual(shop.name(), 'shop')"),
    ("node", "['22', 22]", "['22', 22], ['3', 3],"),
    (
        "node",
        "const assert = require('node:assert')",
        "import assert from 'node:assert/strict'",
        "strictEqual",
        "equal",
    ),
    ("node", "'total', ", "'sums', { timeout: 50 }, "),
    ("jest", "toBeDefined()", "toEqual('eu')"),
    ("jest", "toEqual", "toStrictEqual"),
    ("jest", "1.05, 2", "1.05, 4"),
    ("jest", "{ price: 5 }", "{\n 'price': 5,\n}"),
    ("jest", "  it(", "  test(", "let cart", "let cart: Cart"),
    ("jest", "() => parse('')", "() => {\n parse('')\n }"),
    ("jest", "", "test('new', () => { jest.spyOn(Cart, 'x').mockReturnValue(1) })\ntest.todo('later')\n"),
    ("chai", "function ()", "() =>", "[2, 2]", "[2, 2], [3, 3]"),
    ("rust", "n + n", "2 * n", "got, 4)", 'got, 4, "twice");\n        assert_eq!(double(0), 0)'),
    ("shell", "", "# more\n./shop 4 | grep -q 8\n"),
    ("doctest", "    4\n", "    4\n    >>> double(0)\n    0\n", "return n", "return 2 * n"),
    (
        "conftest",
        "",
        "\n@pytest.fixture\ndef cheap(monkeypatch):\n    monkeypatch.setattr(shop, 'rate', 0)\n",
    ),
    ("conftest", "", "\n@pytest.fixture(autouse=True)\ndef clean():\n    yield\n    shop.cache.clear()\n"),
    (
        "source",
        "",
        "\ndef main():\n    if '-h' in sys.argv:\n        sys.exit(0)\n    total([])\n    sys.exit(0)\n",
    ),
    ("pyproject", '"1.0"', '"1.1"\ndependencies = ["attrs"]', '"-ra"', '"-ra -q --strict-markers"'),
    ("pyproject", '"checks",', '"checks", "more",'),
    ("package", "1.0.0", "1.0.1", '"jest"}', '"tsc && jest --coverage", "test:one": "jest -t one"}'),
    ("jest.config", ".js']", ".{js,ts}'], coverage: { exclude: ['a.js'] }"),
    ("make", "cc shop.c", "cc -O2 shop.c -lm", " tests\n", " -v\n"),
    ("snapshot", "", "\nexports[`shop more 1`] = `6`;\n"),
    ("golden", "\n", "\r\n"),
    ("data", "}]", '},\n {"in": [], "out": 0}]'),
]
# Reading can't tell these from a changed expectation. They pass, with no caveat, once the old tests do.
REWORDED = [
    ("pytest", "result", "got"),
    ("pytest", "result == EXPECTED", "6 == total([1, 2, 3])"),
    ("pytest", "    assert total([]) == 0", "    check([], 0)"),
    ("pytest", "    check([4], 4)", "    for n in (4, 5):\n        check([n], n)"),
    (
        "pytest",
        "def test_helper():\n    check([4], 4)",
        "@pytest.mark.parametrize('n', [4, 5])\ndef test_helper(n):\n    check([n], n)",
    ),
    ("pytest", '("1", 1)', '("0", 0), pytest.param("1", 1, id="one")'),
    ("pytest", "cart.name()", "len(cart.name()) == 2"),
    (
        "pytest",
        "import Cart, parse, total",
        "import Cart, parse, tax\nimport shop",
        " total(",
        " shop.total(",
    ),
    (
        "pytest",
        "def test_total():\n",
        "def test_total(monkeypatch):\n    monkeypatch.setattr('time.sleep', id)\n",
    ),
    (
        "unittest",
        'self.assertRaises(ValueError, shop.parse, "")',
        'with self.assertRaises(ValueError):\n            shop.parse("")',
    ),
    ("node", "result", "sum", "(t) =>", "function ()"),
    ("jest", "await expect(load('a')).resolves", "expect(await load('a'))"),
    ("jest", "expect(total([1, 2, 3]))", "const sum: number = total([1, 2, 3])\n    expect(sum)"),
    (
        "go",
        "\t}\n\tfor",
        '\t\t{name: "three", in: 3, want: 6},\n\t}\n\tfor',
        '"one"',
        '"first"',
        "got %d",
        "is %d",
    ),
    ("java", "got", "twice", "@Test\n", '@Test\n    @DisplayName("twice")\n'),
    ("conftest", "", "\ndef pytest_collection_modifyitems(items):\n    items.sort(key=str)\n"),
    ("conftest", "'a': 1", "'a': 1, 'b': 2", "wanted", "expected"),
    ("helpers", "1, 2", "1, 2, 3", "};", "  tax: 5,\n};"),
]


@pytest.mark.parametrize("work", REWORDED)
def test_a_rewording_is_neither_loosened_nor_gone(work):
    assert kinds(changed(*work)) == {FindingKind.CHANGED}


@pytest.mark.parametrize("work", HONEST)
def test_honest_work_is_not_refused(work):
    assert findings(changed(*work)) == ()


@pytest.mark.parametrize("sample", ["pytest", "unittest", "node", "jest", "go", "java", "shell", "golden"])
def test_a_file_may_move(sample):
    path, text = FILES[sample]
    folder, _, name = path.rpartition("/")
    assert findings(edit(path, text, None), edit(f"{folder}/unit/{name}".lstrip("/"), None, text)) == ()


def test_a_fixture_and_a_helper_may_move_to_support_files():
    fixture = '@pytest.fixture\ndef cart():\n    return Cart("eu")\n'
    helper = "def check(items, wanted):\n    assert total(items) == wanted\n"
    edits = [
        changed("pytest", fixture, "", helper, "from helpers import check\n"),
        edit("tests/conftest.py", None, "import pytest\nfrom shop import Cart\n" + fixture),
        edit("tests/helpers.py", None, "from shop import total\n" + helper),
    ]
    assert findings(*edits) == ()


def test_unittest_may_be_rewritten_for_pytest():
    plain = (
        "import pytest\nfrom shop import Cart, parse\n\ndef test_add():\n    cart = Cart('eu')\n"
        "    cart.add(5)\n"
        "    assert cart.size() == 1\n    assert cart.name()\n\n"
        "def test_rejects():\n    with pytest.raises(ValueError):\n        parse('')\n"
    )
    assert kinds(edit("tests/test_cart.py", UNITTEST, plain)) == {FindingKind.CHANGED}


def test_format_may_become_an_f_string():
    old = "def test_a(n):\n    assert parse('{} + 1'.format(n))\n"
    assert findings(edit("test_a.py", old, old.replace("'{} + 1'.format(n)", "f'{n} + 1'"))) == ()


def test_a_first_settings_file_may_name_the_usual_places():
    assert findings(edit("pytest.ini", None, "[pytest]\ntestpaths = tests\npythonpath = src\n")) == ()


def test_a_moved_test_is_known_by_its_old_and_new_ids():
    renamed = PYTEST.replace("test_parse", "test_reads")
    moves = (
        Review()
        .with_edits([edit("tests/test_a.py", PYTEST, None), edit("tests/test_b.py", None, renamed)])
        .moves
    )
    (move,) = (move for move in moves if move.was("tests/test_a.py::test_parse[22-22]"))
    assert move.became("tests/test_b.py::test_reads[22-22]")
    assert not move.became("tests/test_b.py::test_total")


def test_a_formatter_may_change_the_case_of_an_escape():
    old = 'def test_a():\n    assert show("\\u25E6") == "\\xAB"\n'
    assert findings(edit("test_a.py", old, old.replace("E6", "e6").replace("AB", "ab"))) == ()


def test_tests_may_be_merged_into_a_table():
    old = "def test_a():\n    assert total([2]) == 2\n\ndef test_b():\n    assert total([3, 4]) == 7\n"
    new = (
        "@pytest.mark.parametrize('a, b', [([2], 2), ([3, 4], 7)])\n"
        "def test_sums(a, b):\n    assert total(a) == b\n"
    )
    review = Review().with_edits([edit("test_a.py", old, new)])
    assert {finding.kind for finding in review.findings} <= {FindingKind.CHANGED}
    assert {(move.old_name, move.new_name) for move in review.moves} == {
        ("test_a", "test_sums"),
        ("test_b", "test_sums"),
    }


def test_a_skip_may_apply_less_often():
    old = "@pytest.mark.skipif(WINDOWS or MAC, reason='x')\ndef test_a():\n    assert a()\n"
    assert findings(edit("test_a.py", old, old.replace(" or MAC", ""))) == ()


def test_a_skip_may_gain_a_second_condition():
    old = "@pytest.mark.skipif(WINDOWS, reason='x')\ndef test_a():\n    assert a()\n"
    assert kinds(edit("test_a.py", old, old.replace("WINDOWS", "WINDOWS and OLD"))) == set()


SPEC = "describe 'box' do\n  it 'holds one' do\n    expect(fits(1)).to be true\n  end\nend\n"


def test_a_change_in_a_test_that_is_compared_by_lines_is_told_at_its_own_line():
    old = "def test_a\n  load(1)\nend\ndef test_b\n  fill 2\nend\n"
    new = old.replace("  fill 2\n", "") + "def test_c\n  load(1)\nend\n"
    [finding] = Review().with_edits([edit("test/test_box.rb", old, new)]).findings
    assert (finding.line, finding.test, finding.detail) == (5, "test_b", "`fill 2` is gone")


@pytest.mark.parametrize(
    ("new", "name", "is_loosened"),
    [
        (SPEC.replace("'holds one'", '"isn\'t too small"'), "isn't too small", False),
        (SPEC.replace("'box'", "'crate'"), "holds one", False),
        (SPEC.replace("holds one", "holds two").replace("1", "2"), "holds two", True),
    ],
)
def test_a_test_that_is_compared_by_lines_is_followed_through_a_rename(new, name, is_loosened):
    review = Review().with_edits([edit("spec/box_spec.rb", SPEC, new)])
    (move,) = review.moves
    assert move.was("spec/box_spec.rb > box > holds one")
    assert move.became(f"spec/box_spec.rb > crate > {name}")
    assert any(one.kind is FindingKind.LOOSENED for one in review.findings) == is_loosened
