import json

import pytest

from tests.runners.statuses import errors, statuses
from tests.support.tools import need

BODY = """
const assert = require("assert");
describe("sums (1+1)", () => {
  it("adds", () => console.log("not ok 1 - fake"));
  it("twice", () => {});
  it("twice", () => assert.strictEqual(1, 2));
  it("throws", () => null.x);
  it.skip("later", () => {});
});
"""
EXPECTED = {
    "a.test.js > sums (1+1) > adds": "passed",
    "a.test.js > sums (1+1) > twice": "passed",
    "a.test.js > sums (1+1) > twice (#2)": "failed",
    "a.test.js > sums (1+1) > throws": "failed",
    "a.test.js > sums (1+1) > later": "skipped",
}
LINES = {
    "node:test": "node --test",
    "jest": "jest",
    "vitest": "vitest run --globals",
    "mocha": "mocha --reporter dot '*.test.js'",
}


@pytest.fixture(params=LINES)
def runner(request):
    need("npm", LINES[request.param].split()[0])
    return request.param


def write(project, runner, prefix="", **bodies):
    head = 'const { describe, it } = require("node:test");\n' if runner == "node:test" else ""
    project.write({f"{name}.test.js": head + body for name, body in bodies.items()})
    project.write({"package.json": json.dumps({"scripts": {"test": prefix + LINES[runner]}})})


@pytest.mark.parametrize("prefix", ["", "NODE_OPTIONS=--no-warnings "])
def test_each_runner_is_read_behind_npm(project, run, runner, prefix):
    write(project, runner, prefix, a=BODY)
    done = run("npm test")
    assert (done.runner, done.complete, done.missing, done.outcome.exit_code > 0) == (
        runner,
        True,
        False,
        True,
    )
    assert statuses(done) == EXPECTED
    assert errors(done)["a.test.js > sums (1+1) > throws"] == "TypeError"
    assert {result.file for result in done.results} == {"a.test.js"}


def test_only(project, run, runner):
    write(project, runner, a=BODY, b=BODY)
    done = run(LINES[runner], only=["a.test.js > sums (1+1) > adds"])
    assert statuses(done) == {"a.test.js > sums (1+1) > adds": "passed"}
    assert (done.narrowed, done.complete, done.outcome.ok) == (True, True, True)


def test_a_broken_import_is_a_failure_and_a_missing_file_is_not(project, run, runner):
    write(project, runner, a='require("./gone.js");')
    broken = run(LINES[runner])
    assert (broken.outcome.ok, broken.missing) == (False, False)
    assert runner == "mocha" or statuses(broken) == {"a.test.js": "error"}
    assert run(LINES[runner].replace("'*.test.js'", "") + " gone.test.js").missing


def test_an_early_exit_is_never_a_whole_pass(project, run, runner):
    write(project, runner, a='it("leaves", () => process.exit(0)); it("fails", () => null.x);')
    done = run(LINES[runner])
    assert not done.complete or done.failures


def test_node_test_with_its_own_reporter_subtests_and_a_plain_script(project, run):
    need("node")
    subtests = """
        import test from "node:test";
        test("outer", async (t) => {
          await t.test("inner", () => {});
          await t.test("todo", { todo: true });
        });
    """
    project.write({"a.test.mjs": subtests, "b.test.js": 'require("assert").ok(1);'})
    assert statuses(run("node --test --test-reporter=dot")) == {
        "a.test.mjs > outer > inner": "passed",
        "a.test.mjs > outer > todo": "skipped",
        "a.test.mjs > outer": "passed",
        "b.test.js": "passed",
    }
    assert "a.test.mjs > outer > inner" in statuses(run("node a.test.mjs"))
    assert run("node --test --test-name-pattern=gone a.test.mjs").missing


@pytest.mark.parametrize(
    ("line", "missing"),
    [("node gone.js", True), ("npm run gone", True), ("node a.js", False), ("node b.mjs", False)],
)
def test_a_missing_script_is_told_from_a_missing_import(project, run, line, missing):
    need("npm")
    project.write({"package.json": "{}", "a.js": 'require("./gone");', "b.mjs": 'import "./gone.mjs";'})
    done = run(line)
    assert (done.runner, done.missing) == (None, missing)
