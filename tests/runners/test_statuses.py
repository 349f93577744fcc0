"""Each way in which a test can end, under the runners that have no file of their own here."""

import pytest

from tests.runners.statuses import errors, statuses
from tests.support.tools import need


def test_rspec(project, run):
    need("rspec")
    spec = """
        RSpec.describe "panier é" do
          it { expect(1).to eq 1 }
          it("raises") { raise KeyError, "\\xff \\"quoted\\"\\n" }
          xit("waits") {}
          it("is known") { pending; raise "no" }
        end
    """
    project.write({"a_spec.rb": spec, "b_spec.rb": "require 'absent'"})
    project.write({"c_spec.rb": "RSpec.describe('c') { it('a') {}; it('b') { exit 0 } }"})
    done = run("rspec a_spec.rb")
    expected = {"example 1": "passed", "raises": "failed", "waits": "skipped", "is known": "xfailed"}
    assert statuses(done) == {f"a_spec.rb > panier é > {name}": one for name, one in expected.items()}
    assert (list(errors(done).values()), done.complete) == (["KeyError"], True)
    assert errors(run("rspec b_spec.rb")) == {"b_spec.rb": "LoadError"}
    assert not run("rspec c_spec.rb").complete
    assert run("rspec absent_spec.rb").missing


def test_minitest(project, run):
    need("ruby")
    spec = """
        require "minitest/autorun"
        describe "cart" do
          it("raises") { {}.fetch(:a) }
          it("waits") { skip }
        end
    """
    project.write({"a.rb": spec})
    done = run("ruby a.rb")
    assert statuses(done) == {"a.rb > cart > raises": "failed", "a.rb > cart > waits": "skipped"}
    assert list(errors(done).values()) == ["KeyError"]
    assert run("ruby a.rb -n absent").missing


def test_test_unit(project, run):
    need("ruby")
    tests = """
        require "test/unit"
        class Cart < Test::Unit::TestCase
          def test_raises = {}.fetch(:a)
          def test_differs = assert_equal(1, 2)
          def test_waits = omit
          data("one" => 1)
          def test_row(_) = notify("a remark")
        end
    """
    project.write({"a.rb": tests})
    done = run("ruby a.rb")
    assert statuses(done) == {
        "a.rb > Cart > test_raises": "failed",
        "a.rb > Cart > test_differs": "failed",
        "a.rb > Cart > test_waits": "skipped",
        "a.rb > Cart > test_row[one]": "passed",
    }
    assert errors(done)["a.rb > Cart > test_raises"] == "KeyError"


def test_phpunit_that_exits_early_is_incomplete(project, run):
    need("phpunit")
    test = "<?php class ATest extends PHPUnit\\Framework\\TestCase { function testA() { exit(0); } }"
    project.write({"ATest.php": test})
    assert not run("phpunit ATest.php").complete
    assert run("phpunit --filter absent ATest.php").missing


def test_ctest(project, run):
    need("ctest")
    tests = """
        add_test([[a name]] true)
        add_test(crashes sh -c "kill -SEGV $$")
        add_test(unbuilt ./absent)
        add_test(off true)
        set_tests_properties(off PROPERTIES DISABLED ON)
    """
    project.write({"CTestTestfile.cmake": tests})
    assert statuses(run("ctest")) == {
        "a name": "passed",
        "crashes": "failed",
        "unbuilt": "error",
        "off": "skipped",
    }
    assert run("ctest -R absent").missing


@pytest.mark.parametrize(
    ("line", "prefix"), [("bun test", ""), ("FORCE_COLOR=1 bun test 2>&1 | sed 's/^/web: /'", "web: ")]
)
def test_bun(project, run, line, prefix):
    need("bun")
    tests = """
        import { describe, test } from "bun:test";
        describe("cart", () => { test("throws", () => null.x); test.skip("waits", () => {}); });
        for (let n = 0; n < 30; n++) test(`${n}`, () => {}); // Enough for a summary that repeats the others.
    """
    project.write({"a.test.js": tests, "b.test.js": "import './absent'"})
    done = run(line)
    assert errors(done) == {f"{prefix}a.test.js > cart > throws": "TypeError", f"{prefix}b.test.js": ""}
    assert (len(done.results), done.complete) == (33, True)


@pytest.mark.parametrize("flags", ["", "--parallel"])
def test_deno(project, run, tmp_path, flags):
    need("deno")
    tests = """
        Deno.test.ignore("waits", () => {});
        Deno.test("cart", async (t) => {
          await t.step("prints", () => console.log("made up ... ok (1ms)"));
          await t.step("throws", () => null.x);
        });
    """
    project.write({"a_test.js": tests, "b_test.js": "throw new Error()"})
    done = run(f"deno test {flags}", env={"DENO_DIR": str(tmp_path), "DENO_NO_UPDATE_CHECK": "1"})
    expected = {"waits": "skipped", "cart": "failed", "cart > prints": "passed", "cart > throws": "failed"}
    assert statuses(done) == {"b_test.js": "error", **{f"a_test.js > {k}": v for k, v in expected.items()}}
    assert (errors(done)["a_test.js > cart > throws"], done.complete) == ("TypeError", True)
