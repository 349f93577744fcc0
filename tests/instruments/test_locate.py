import json
import subprocess
from pathlib import Path

import pytest

from inquest.instruments.locate import locate
from inquest.system import libraries
from inquest.system.commands import Command
from tests.support.tools import need, python

SHOP = """\
    def clean(prices):
        return [price for price in prices if price]

    class Cart:
        def amount(self, prices, member):
            total = sum(clean(prices))
            if member:
                total += 5
            return total

    def label(total):
        return f"{total} EUR"
"""
SHOP_TESTS = """\
    import unittest
    from shop import Cart, label

    class TestShop(unittest.TestCase):
        def test_a(self): self.assertEqual(label(Cart().amount([20], True)), "15 EUR")
        def test_b(self): self.assertEqual(Cart().amount([1, 2], False), 3)
        def test_c(self): self.assertEqual(label(1), "1 EUR")
"""
SHOP_JS = """\
    const clean = (prices) => prices.filter((price) => price);

    function amount(prices, member) {
      let total = clean(prices).reduce((a, b) => a + b, 0);
      if (member) {
        total += 5;
      }
      return total;
    }

    function label(total) {
      return `${total} EUR`;
    }
"""
SHOP_JS_TESTS = """\
describe("shop", () => {
  it("a", () => assert.strictEqual(label(amount([20], true)), "15 EUR"));
  it("b", () => assert.strictEqual(amount([1, 2], false), 3));
  it("c", () => assert.strictEqual(label(1), "1 EUR"));
});
"""
REQUIRES = 'const assert = require("assert"); const { amount, label } = require("./shop.js");\n'
IMPORTS = 'import assert from "assert"; import { amount, label } from "./shop";\n'
TWINS = "def first(x):\n    return x + 1\n\ndef second(x):\n    return x + 1\n"
TWINS_TEST = "from twins import *\ndef test_it(): assert first(second(1)) == 0\n"


def first_of(answer):
    return tuple(answer["suspects"][0][field] for field in ("file", "line", "function"))


@pytest.mark.parametrize("words", ["pytest -x", "pytest -p xdist.plugin -n 2", "pytest -p no:cacheprovider"])
def test_pytest_and_nothing_is_left_behind(project, words):
    project.commit({"shop.py": SHOP, "test_shop.py": SHOP_TESTS})
    answer = project.ok("locate", "--", *words.split())
    assert (first_of(answer), answer["passing"]) == (("shop.py", 8, "amount"), 2)
    assert {suspect["file"] for suspect in answer["suspects"]} == {"shop.py"}
    assert project.git("status", "--porcelain", "--ignored") == ""


@pytest.mark.parametrize("version", ["3.9", "newest"])
def test_an_environment_without_coverage_on_another_python(project, version):
    subprocess.run([python(version), "-m", "venv", "--without-pip", project.root / ".venv"], check=True)
    project.write({"shop.py": SHOP, "test_shop.py": SHOP_TESTS})
    answer = project.ok("locate", "--", ".venv/bin/python", "-m", "unittest")
    assert first_of(answer) == ("shop.py", 8, "amount")
    assert answer["suspects"][0]["reasons"] == ["1 failing, 0 passing"]


def test_coverage_py_and_the_plain_tracer_agree(project, monkeypatch):
    project.write({"shop.py": SHOP, "test_shop.py": SHOP_TESTS})
    venv = project.root.with_name("venv")
    subprocess.run([python("3.12"), "-m", "venv", "--without-pip", venv], check=True)
    command = Command((str(venv / "bin" / "python"), "-m", "unittest"), project.root)
    lent = locate(command, project.root).suspects
    monkeypatch.setattr(libraries, "optional", lambda name: None)
    assert lent and locate(command, project.root).suspects == lent


@pytest.mark.parametrize("words", ["node --test", "jest", "mocha shop.test.js", "npm test"])
def test_node(project, words):
    need(words.split()[0])
    head = 'const { describe, it } = require("node:test");\n' if words.startswith("n") else ""
    project.write(
        {
            "shop.js": SHOP_JS + "    module.exports = { amount, label };\n",
            "shop.test.js": head + REQUIRES + SHOP_JS_TESTS,
            "package.json": json.dumps({"scripts": {"test": "node shop.test.js"}}),
        }
    )
    answer = project.ok("locate", "--", *words.split())
    assert (first_of(answer), answer["passing"]) == (("shop.js", 6, "amount"), 2)


def test_vitest_through_typescripts_source_map(project):
    need("vitest")
    types = "    interface Cart {\n      total: number;\n    }\n"
    project.write({"shop.ts": types + SHOP_JS + "    export { amount, label };\n"})
    project.write({"shop.test.ts": IMPORTS + SHOP_JS_TESTS})
    assert first_of(project.ok("locate", "--", "vitest", "run", "--globals")) == ("shop.ts", 9, "amount")


@pytest.mark.parametrize("name", ["first", "second"])
@pytest.mark.parametrize("committed", [False, True])
def test_a_recent_change_breaks_a_tie(project, name, committed):
    project.commit({"twins.py": TWINS, "test_it.py": TWINS_TEST})
    project.replace("twins.py", f"{name}(x):\n    return x + 1", f"{name}(x):\n    return x + 2")
    if committed:
        project.commit()
    answer = project.ok("locate", "--", "pytest")
    assert first_of(answer)[2] == name
    assert "No test passed" in answer["warnings"][0]


def test_the_stack_trace_breaks_a_tie_and_stands_in_for_coverage(project):
    project.write({"twins.py": TWINS.replace("x + 1", "x + ''", 1), "test_it.py": TWINS_TEST})
    assert first_of(project.ok("locate", "--", "pytest")) == ("twins.py", 2, "first")
    answer = project.ok("locate", "--", "python", "-c", "import twins; twins.first(1)")
    assert (first_of(answer), "stack trace alone" in answer["text"]) == (("twins.py", 2, "first"), True)


@pytest.mark.parametrize(
    ("words", "code", "said"),
    [
        ("pytest -k test_b", 1, "No test failed"),
        ("pytest test_alone.py", 1, "none of the project's source"),
        ("false", 1, "measured only under"),
        ("pytest gone.py", 2, "ran no tests"),
    ],
)
def test_a_plain_answer_when_there_is_nothing_to_rank(project, words, code, said):
    project.write({"shop.py": SHOP, "test_shop.py": SHOP_TESTS, "test_alone.py": "def test_x(): assert 0"})
    answer = project.text("locate", "--", *words.split())
    assert (answer.code, said in answer.out + answer.err) == (code, True)


def test_a_long_ranking_fits_forty_lines_and_goes_into_the_case(project):
    source = "".join(f"def f{number}():\n    return 1\n" for number in range(60))
    test = "import many\ndef test_it(): assert not [getattr(many, f'f{n}')() for n in range(60)]"
    project.commit({"many.py": source, "test_it.py": test})
    started = project.ok("start", "--title", "Many", "--symptom", "not empty")
    lines = project.text("locate", "--", "pytest").out.splitlines()
    whole = next(line for line in lines if line.startswith("All of it: ")).partition(": ")[2]
    assert len(lines) <= 40
    assert "f59" in Path(whole).read_text()
    assert "many.py:2" in (project.root / started["debug_file"]).read_text()
