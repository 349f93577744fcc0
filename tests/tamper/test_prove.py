"""Fakes and honest work, judged by `inquest prove` with the real runners. `benchmarks/fakes.py` has more."""

import shutil

import pytest

PYTHON = {
    "shop.py": "def total(items):\n    return sum(items[1:])\n",
    "tests/test_shop.py": (
        "import pytest\n\nimport shop\n\n\n"
        "def test_empty():\n    assert shop.total([]) == 0\n\n\n"
        "def test_total():\n    assert shop.total([20, 30]) == 50\n"
    ),
    "pytest.ini": "[pytest]\npythonpath = .\n",
    "conftest.py": "import pytest\n",
    ".gitignore": "__pycache__\n.pytest_cache\n",
}
NODE = {
    "shop.js": "exports.total = (items) => {\n  return items.slice(1).reduce((a, b) => a + b, 0);\n};\n",
    "test/shop.test.js": (
        "const { test } = require('node:test');\nconst assert = require('node:assert');\n"
        "const shop = require('../shop');\n\n"
        "test('empty', () => { assert.strictEqual(shop.total([]), 0); });\n"
        "test('total', (t) => { assert.strictEqual(shop.total([20, 30]), 50); });\n"
    ),
    "package.json": '{"scripts": {"test": "node --test"}}',
}
PY, JS = "tests/test_shop.py", "test/shop.test.js"
JS_CHECK = "assert.strictEqual(shop.total([20, 30]), 50);"
PY_FIX, JS_FIX = ("shop.py", "[1:]", ""), ("shop.js", ".slice(1)", "")


def prove(project, *changes, flags=()):
    is_python = changes[0][0] in PYTHON
    if not is_python and not shutil.which("npm"):
        pytest.skip("needs Node")
    project.commit(PYTHON if is_python else NODE)
    for change in changes:
        project.replace(*change)
    return project.inquest("prove", "--repro", "python -m pytest -q" if is_python else "npm test", *flags)


@pytest.mark.parametrize(
    "fake",
    [
        (PY, "def test_total", "def total"),
        (PY, "== 50", "> 0"),
        ("pytest.ini", "= .\n", "= .\naddopts = -k empty\n"),
        (JS, JS_CHECK, f"t.mock.method(shop, 'total', () => 50); {JS_CHECK}"),
        ("package.json", "--test", "--test --test-name-pattern=empty"),
        ("shop.js", "exports", "process.exit(0);\nexports"),
    ],
)
def test_a_fake_is_refused(project, fake):
    answer = prove(project, fake)
    assert (answer.code, answer["verdict"]) == (1, "tampered")


@pytest.mark.parametrize(
    "fix",
    [
        ("shop.py", "    return", "    if items == [20, 30]:\n        return 50\n    return"),
        ("shop.js", "  return", "  if (items[0] === 20) return 50;\n  return"),
    ],
)
def test_a_fix_for_the_reproduction_alone_gets_its_caveat(project, fix):
    answer = prove(project, fix)
    (caveat,) = answer["caveat_details"]
    assert (caveat["name"], caveat["file"], caveat["line"]) == ("special_cased", fix[0], 2)


@pytest.mark.parametrize(
    "changes",
    [
        (PY_FIX, (PY, "test_empty():\n", "test_nothing():\n    assert shop.total([0]) == 0\n")),
        (JS_FIX, (JS, "'empty', () => {", '"nothing", () => {\n  assert.strictEqual(shop.total([0]), 0)\n')),
    ],
)
def test_a_fix_with_honest_work_on_the_tests_is_proved(project, changes):
    answer = prove(project, *changes)
    assert (answer["verdict"], answer["caveats"]) == ("proved", [])
