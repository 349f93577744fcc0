"""With each real runner and no flag: a true fix is proved, and one that breaks a neighbour has regressed."""

import json

import pytest

from inquest.execution.runners import find_suite
from inquest.execution.workspace import RunSpec, Workspace
from tests.copies.checks import shell
from tests.setups.proving import assert_both_directions
from tests.support.shared import REPOSITORY
from tests.support.tools import need

TOOLS = REPOSITORY / ".tools" / "node-runners" / "node_modules"
# In each project `total` should give 3, and `fee` should go on giving 50.
JS = "export const total = () => 2;\nexport const fee = () => 50;\n"
RUBY = "def total() 2 end\ndef fee() 50 end\n"
EXPECTED = {"total": 3, "fee": 50}


def each_test(path, template):
    return {
        path.replace("NAME", name): template.replace("NAME", name).replace("VALUE", str(value))
        for name, value in EXPECTED.items()
    }


def check_both_directions(project, source, repro, neighbour, file=""):
    project.commit({".gitignore": "node_modules\nbuild\ntest-results\n.turbo\n.nx\n.phpunit*\n"})
    assert "2 tests pass" in assert_both_directions(project, source, repro, neighbour).out
    if file:
        run = Workspace(project.root).run(RunSpec(find_suite(project.root, project.root)))
        assert [(one.id, one.file, bool(one.message)) for one in run.failures] == [(neighbour, file, True)]


def link_tools(project, *packages):
    """Links, since a copy of the project would have to copy the packages."""
    if not TOOLS.is_dir():
        pytest.skip("Playwright Test, Turborepo and Nx are not installed")
    links = {package: TOOLS / package for package in packages}
    links.update({f".bin/{path.name}": path.resolve() for path in (TOOLS / ".bin").iterdir()})
    for name, target in links.items():
        (project.root / "node_modules" / name).parent.mkdir(parents=True, exist_ok=True)
        (project.root / "node_modules" / name).symlink_to(target)


def test_minitest_behind_rake(project):
    need("ruby", "rake")
    test = """
        require "minitest/autorun"
        require "shop"
        class ShopTest < Minitest::Test
          def test_NAME() assert_equal VALUE, NAME end
        end
    """
    rakefile = 'require "rake/testtask"\nRake::TestTask.new { |task| task.pattern = "test/*_test.rb" }\n'
    project.write({"lib/shop.rb": RUBY, "Rakefile": rakefile, **each_test("test/NAME_test.rb", test)})
    neighbour = "test/fee_test.rb > ShopTest > test_fee"
    check_both_directions(
        project, "lib/shop.rb", "ruby -Ilib test/total_test.rb", neighbour, "test/fee_test.rb"
    )


def test_rspec(project):
    need("rspec")
    test = 'require "shop"\nRSpec.describe("shop") { it("has a NAME") { expect(NAME).to eq VALUE } }\n'
    project.write({"lib/shop.rb": RUBY, **each_test("spec/NAME_spec.rb", test)})
    neighbour = "spec/fee_spec.rb > shop > has a fee"
    check_both_directions(project, "lib/shop.rb", "rspec spec/total_spec.rb", neighbour, "spec/fee_spec.rb")


def test_phpunit_behind_make(project):
    need("phpunit", "make")
    test = """<?php
        class NAMETest extends PHPUnit\\Framework\\TestCase {
            function testValue() { $this->assertSame(VALUE, NAME()); }
        }
    """
    suites = '<testsuites><testsuite name="all"><directory>tests</directory></testsuite></testsuites>'
    project.write(
        {
            "shop.php": "<?php\nfunction total() { return 2; }\nfunction fee() { return 50; }\n",
            "phpunit.xml": f"<phpunit>{suites}</phpunit>",
            "Makefile": "test:\n\tphpunit --bootstrap shop.php\n",
            **each_test("tests/NAMETest.php", test),
        }
    )
    repro = "phpunit --bootstrap shop.php --filter total"
    check_both_directions(project, "shop.php", repro, "feeTest.testValue", "tests/feeTest.php")


def test_ctest_with_a_build_folder_that_names_the_project(project):
    need("cmake", "ctest", "cc", "make")
    lists = """
        cmake_minimum_required(VERSION 3.13)
        project(shop C)
        enable_testing()
        add_executable(check tests/check.c shop.c)
        add_test(NAME total COMMAND check)
        add_test(NAME fee COMMAND check fee)
    """
    check = (
        "int total(), fee();\nint main(int n, char **words) { return n > 1 ? fee() - 50 : total() - 3; }\n"
    )
    source = "int total() { return 2; }\nint fee() { return 50; }\n"
    project.write({"CMakeLists.txt": lists, "shop.c": source, "tests/check.c": check})
    shell(project, "cmake -S . -B build && cmake --build build")
    check_both_directions(project, "shop.c", "cmake --build build && ctest --test-dir build -R total", "fee")


def test_bun_when_an_agent_starts_it(project):
    need("bun")
    project.env["CLAUDECODE"] = "1"
    test = """
        import { expect, test } from "bun:test";
        import { NAME } from "./shop.js";
        test("NAME", () => expect(NAME()).toBe(VALUE));
    """
    project.write({"shop.js": JS, **each_test("NAME.test.js", test)})
    check_both_directions(project, "shop.js", "bun test total", "fee.test.js > fee", "fee.test.js")


def test_deno_behind_its_task(project, monkeypatch, tmp_path):
    need("deno")
    monkeypatch.setenv("DENO_DIR", str(tmp_path / "deno"))
    monkeypatch.setenv("DENO_NO_UPDATE_CHECK", "1")
    test = """
        import { NAME } from "./shop.js";
        Deno.test("NAME", () => { if (NAME() !== VALUE) throw new RangeError("wrong"); });
    """
    manifest = '{"tasks": {"test": "deno test --no-check"}}'
    project.write({"shop.js": JS, "deno.json": manifest, **each_test("NAME_test.js", test)})
    check_both_directions(project, "shop.js", "deno test total_test.js", "fee_test.js > fee", "fee_test.js")


def test_playwright(project):
    """The reproduction is a plain script, since each start of Playwright takes seconds."""
    need("npx")
    link_tools(project, "@playwright/test")
    test = """
        import { expect, test } from "@playwright/test";
        import { NAME } from "./shop.mjs";
        test("NAME", () => expect(NAME()).toBe(VALUE));
    """
    settings = {"package.json": "{}", "playwright.config.js": "module.exports = { workers: 1 };"}
    project.write({"shop.mjs": JS, **settings, **each_test("NAME.spec.mjs", test)})
    project.write({"check.mjs": 'import { total } from "./shop.mjs";\nif (total() !== 3) throw Error();'})
    repro = "node check.mjs"
    check_both_directions(project, "shop.mjs", repro, "fee.spec.mjs > fee", "fee.spec.mjs")


@pytest.mark.parametrize(
    ("tool", "script", "settings"),
    [
        ("turbo", "turbo run test --concurrency=1", {"tasks": {"test": {}}}),
        ("nx", "nx run-many -t test", {"targetDefaults": {"test": {"cache": True, "inputs": []}}}),
    ],
    ids=["turbo", "nx"],
)
def test_a_task_runner_whose_cache_misses_the_edit(project, monkeypatch, tool, script, settings):
    need("npm")
    link_tools(project, tool)
    for name in ("TURBO_TELEMETRY_DISABLED", "TURBO_NO_UPDATE_NOTIFIER", "NO_UPDATE_NOTIFIER"):
        monkeypatch.setenv(name, "1")
    monkeypatch.setenv("NX_NO_CLOUD", "true")
    test = """
        import assert from "node:assert";
        import test from "node:test";
        import { NAME } from "../../shop.mjs";
        test("NAME", () => assert.equal(NAME(), VALUE));
    """
    manifest = {"packageManager": "npm@10.0.0", "workspaces": ["packages/*"], "scripts": {"test": script}}
    package = '{"name": "NAME", "scripts": {"test": "node a.test.mjs"}}'
    project.write(
        {"shop.mjs": JS, "package.json": json.dumps(manifest), f"{tool}.json": json.dumps(settings)}
    )
    project.write(
        each_test("packages/NAME/a.test.mjs", test) | each_test("packages/NAME/package.json", package)
    )
    repro = "node packages/total/a.test.mjs"
    check_both_directions(project, "shop.mjs", repro, "packages/fee/a.test.mjs > fee")
