import json

import pytest

from tests.copies.checks import shell
from tests.setups.proving import assert_both_directions, assert_proved
from tests.support.tools import need

SOURCE = "exports.total = (prices) => prices.slice(1).reduce((a, b) => a + b, 0)\n"
TESTS = """
const assert = require("node:assert")
const {{ test }} = require("node:test")
const {{ total }} = require("{module}")

test("none", () => assert.equal(total([]), 0))
test("two", () => assert.equal(total([1, 2]), 3))
"""


def manifest(name, **fields):
    return json.dumps({"name": name, "version": "1.0.0", **fields})


def test_a_fix_in_one_workspace_for_a_test_in_another(project):
    need("npm")
    project.write(
        {
            ".gitignore": "node_modules",
            "package.json": manifest("top", workspaces=["packages/*"]),
            "packages/core/package.json": manifest("core"),
            "packages/core/index.js": SOURCE,
            "packages/app/package.json": manifest("app", scripts={"test": "node --test"}),
            "packages/app/total.test.js": TESTS.format(module="core"),
        }
    )
    shell(project, "npm install --offline --no-audit")
    project.commit()
    assert_proved(
        project,
        "node --test total.test.js",
        lambda: project.replace("packages/core/index.js", ".slice(1)", ""),
        files=["packages/core/index.js"],
        suite="2 tests pass",
        cwd="packages/app",
    )


@pytest.mark.parametrize("tool", ["npm@10.0.0", "pnpm@9.15.9", "bun@1.0.0"])
def test_a_script_that_would_watch_is_run_once(project, tool):
    need("vitest", tool.partition("@")[0])
    test = 'import * as shop from "./shop.js"\ntest("fee", () => expect(shop.fee).toBe(50))\n'
    project.commit(
        {
            ".gitignore": "node_modules",
            "package.json": manifest(
                "shop", type="module", packageManager=tool, scripts={"test": "vitest --globals"}
            ),
            "shop.js": "export const total = 2, fee = 50\n",
            "shop.test.js": test,
        }
    )
    repro = """node -e 'import("./shop.js").then((shop) => assert.equal(shop.total, 3))'"""
    assert_both_directions(project, "shop.js", repro, "shop.test.js > fee")


def test_a_typescript_build_into_an_ignored_folder(project):
    need("npm", "tsc")
    options = {"outDir": "dist", "rootDir": "src", "lib": ["es5"], "types": [], "module": "commonjs"}
    source = "export const total = (prices: number[]) => prices.slice(1).reduce((a, b) => a + b, 0)\n"
    project.commit(
        {
            ".gitignore": "dist",
            "package.json": manifest("shop", scripts={"pretest": "tsc", "test": "node --test test/*.js"}),
            "tsconfig.json": json.dumps({"compilerOptions": options}),
            "src/shop.ts": source,
            "test/shop.js": TESTS.format(module="../dist/shop"),
        }
    )
    assert_proved(
        project,
        "tsc && node test/shop.js",
        lambda: project.replace("src/shop.ts", ".slice(1)", ""),
        files=["src/shop.ts"],
        suite="2 tests pass",
    )
