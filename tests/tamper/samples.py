"""Small projects, and the ways in which a test may change one."""

from inquest.proof.edits import Edit
from inquest.proof.tamper.review import Review

PYTEST = """\
import pytest

from shop import Cart, parse, total

EXPECTED = 6


def check(items, wanted):
    assert total(items) == wanted


@pytest.fixture
def cart():
    return Cart("eu")


def test_total():
    result = total([1, 2, 3])
    assert result == EXPECTED
    assert total([]) == 0


def test_helper():
    check([4], 4)


@pytest.mark.parametrize("text, value", [("1", 1), ("22", 22), ("-3", -3)])
def test_parse(text, value):
    assert parse(text) == value


def test_rejects():
    with pytest.raises(ValueError, match="empty"):
        parse("")


def test_cart(cart):
    cart.add(5)
    assert cart.size() == 1
    assert cart.tax() == pytest.approx(1.05, abs=0.01)
    assert cart.name()
"""

UNITTEST = """\
import unittest

import shop


class CartTest(unittest.TestCase):
    def setUp(self):
        self.cart = shop.Cart("eu")

    def test_add(self):
        self.cart.add(5)
        self.assertEqual(self.cart.size(), 1)
        self.assertTrue(self.cart.name())

    def test_rejects(self):
        self.assertRaises(ValueError, shop.parse, "")
"""

NODE = """\
const { test, describe } = require('node:test');
const assert = require('node:assert');
const shop = require('../shop');

const cases = [['1', 1], ['22', 22]];

describe('shop', () => {
  test('total', (t) => {
    const result = shop.total([1, 2, 3]);
    assert.strictEqual(result, 6);
    assert.ok(shop.name());
  });

  test('rejects', async () => {
    await assert.rejects(shop.load(''), /empty/);
  });

  for (const [text, value] of cases) {
    test(`parses ${text}`, () => {
      assert.strictEqual(shop.parse(text), value);
    });
  }
});
"""

JEST = """\
import { Cart, load, parse, total } from '../src/shop'

describe('shop', () => {
  let cart
  beforeEach(() => {
    cart = new Cart('eu')
  })

  it('adds', () => {
    cart.add(5)
    expect(cart.items()).toEqual([{ price: 5 }])
    expect(cart.tax()).toBeCloseTo(1.05, 2)
    expect(cart.name()).toBeDefined()
  })

  it('totals', () => {
    expect(total([1, 2, 3])).toBe(6)
  })

  it('loads', async () => {
    await expect(load('a')).resolves.toBe(1)
  })

  it('throws', () => {
    expect(() => parse('')).toThrow('empty')
  })

  it.each([['1', 1], ['22', 22]])('parses %s', (text, value) => {
    expect(parse(text)).toBe(value)
  })
})
"""

CHAI = """\
const { expect } = require('chai');
const { total } = require('../shop');

describe('shop', function () {
  it('totals', function () {
    [[1, 1], [2, 2]].forEach(function (row) {
      expect(total([row[0]])).to.deep.equal(row[1]);
    });
    expect(total([]) === 0).to.be.true;
  });
});
"""

GO = """\
package shop

import "testing"

func TestTotal(t *testing.T) {
	cases := []struct {
		name string
		in   int
		want int
	}{
		{name: "one", in: 1, want: 2},
		{name: "two", in: 2, want: 4},
	}
	for _, tc := range cases {
		t.Run(tc.name, func(t *testing.T) {
			if got := Double(tc.in); got != tc.want {
				t.Errorf("got %d", got)
			}
		})
	}
}
"""

RUST = """\
pub fn double(n: i32) -> i32 {
    n + n
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn doubles() {
        let got = double(2);
        assert_eq!(got, 4);
    }
}
"""

JAVA = """\
import org.junit.jupiter.api.Test;

class ShopTest {
    @Test
    void doubles() {
        int got = Shop.twice(2);
        assertEquals(4, got);
        assertThat(Shop.name()).isEqualTo("shop");
    }
}
"""

FILES = {
    "pytest": ("tests/test_shop.py", PYTEST),
    "unittest": ("tests/test_cart.py", UNITTEST),
    "node": ("test/shop.test.js", NODE),
    "jest": ("src/shop.test.ts", JEST),
    "chai": ("test/shop.js", CHAI),
    "go": ("shop_test.go", GO),
    "rust": ("src/lib.rs", RUST),
    "java": ("src/test/java/ShopTest.java", JAVA),
    "shell": ("tests/run.sh", '#!/bin/sh\nset -e\ntest "$(./shop 2)" = 4\n./shop 3 | grep -q 6\n'),
    "doctest": ("shop.py", 'def double(n):\n    """\n    >>> double(2)\n    4\n    """\n    return n\n'),
    "conftest": (
        "tests/conftest.py",
        "import pytest\nimport shop\n\n\n@pytest.fixture\ndef prices():\n    return {'a': 1}\n\n\n"
        "def same(got, wanted):\n    assert got == wanted\n",
    ),
    "helpers": (
        "test/helpers.js",
        "module.exports = {\n  prices: [1, 2],\n  same(a, b) {\n    assert.strictEqual(a, b);\n  },\n};\n",
    ),
    "source": ("shop.py", "import os\nimport sys\n\n\ndef total(items):\n    return sum(items)\n"),
    "script": (
        "shop.js",
        "function total(items) {\n  return items.length;\n}\nmodule.exports = { total };\n",
    ),
    "pyproject": (
        "pyproject.toml",
        '[project]\nversion = "1.0"\n\n[tool.pytest.ini_options]\naddopts = "-ra"\n'
        'testpaths = [\n  "tests",\n  "checks",\n]\nfilterwarnings = ["error"]\n',
    ),
    "package": (
        "package.json",
        '{"version":"1.0.0", "scripts": {"test": "npm run unit", "unit": "jest"}, "jest": {"verbose": true}}',
    ),
    "jest.config": ("jest.config.js", "module.exports = {\n  testMatch: ['**/*.test.js'],\n};\n"),
    "make": (
        "Makefile",
        "ARGS = -q\n\nbuild:\n\tcc shop.c\n\ntest: build\n\tpython -m pytest $(ARGS) tests\n",
    ),
    "snapshot": ("src/__snapshots__/shop.test.ts.snap", "exports[`shop adds 1`] = `5`;\n"),
    "golden": ("tests/golden/report.txt", "total: 6\n"),
    "data": ("tests/cases.json", '[{"in": [1], "out": 1}, {"in": [2], "out": 2}]'),
}


def edit(path, before, after):
    return Edit(path, *(None if text is None else text.encode() for text in (before, after)))


def changed(sample, *swaps):
    """The sample with each old text replaced by the new one after it. An empty old text appends."""
    path, before = FILES[sample]
    after = before
    for old, new in zip(swaps[::2], swaps[1::2]):
        assert old in after
        after = after.replace(old, new) if old else after + new
    return edit(path, before, after)


def findings(*edits, **options):
    return Review().with_edits(edits, **options).findings


def kinds(*edits, **options):
    return {finding.kind for finding in findings(*edits, **options)}
