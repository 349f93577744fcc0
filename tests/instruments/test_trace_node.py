"""`trace` on real Node programs."""

import base64
import json
import subprocess

import pytest

from tests.support.tools import NODE_MODULES, need

TOTAL = """\
function total(items, rate) {
  let amount = 0;
  for (const item of items) {
    amount += item.price;
  }
  return amount * rate;
}
"""
EXPORT = {"cjs": "module.exports = { total };\n", "mjs": "export { total };\n"}
IMPORT = {"cjs": 'const { total } = require("./shop.cjs");\n', "mjs": 'import { total } from "./shop.mjs";\n'}


@pytest.fixture(autouse=True)
def _node():
    need("node")


def values(answer, name):
    return [hit["values"].get(name) for hit in answer["hits"]]


@pytest.mark.parametrize("kind", ["cjs", "mjs"])
def test_lines_calls_and_the_crash(project, kind):
    main = IMPORT[kind] + "total([{ price: 3 }, { price: 4 }], 2);\ntotal([{ price: 1 }, null], 2);\n"
    project.commit({f"shop.{kind}": TOTAL + EXPORT[kind], f"main.{kind}": main})
    run = ["--", "node", f"main.{kind}"]
    lines = project.ok("trace", "--at", f"shop.{kind}:4", "--watch", "amount + 1", *run)
    assert values(lines, "amount + 1") == ["1", "4", "1", "2"]
    assert values(lines, "item") == ["{price: 3}", "{price: 4}", "{price: 1}", "null"]
    assert lines["exit_code"] == 1
    crash = project.ok("trace", *run)["hits"][0]
    assert (crash["file"], crash["line"], crash["values"]["item"]) == (f"shop.{kind}", 4, "null")
    calls = [hit["values"] for hit in project.ok("trace", "--calls", *run)["hits"] if hit["kind"] == "call"]
    assert calls[0] == {"items": "[{price: 3}, {price: 4}]", "rate": "2", "return": "14"}
    assert calls[1]["raise"].startswith("TypeError")


def test_typescript_is_traced_through_its_source_map(project):
    need("tsc")
    source = """\
        interface Item {
          price: number;
        }
        function price(item: Item | null, rate: number): number {
          const base = item!.price;
          return base * rate;
        }
        price({ price: 3 }, 2);
        price(null, 5);
    """
    project.write({"src/a.ts": source})
    subprocess.run(["tsc", "--sourceMap", "--outDir", "dist", "src/a.ts"], cwd=project.root, check=True)
    answer = project.ok("trace", "--at", "src/a.ts:6", "--", "node", "dist/a.js")
    assert values(answer, "base") == ["3"]
    assert (answer["crash"][0]["file"], answer["crash"][0]["line"]) == ("src/a.ts", 5)


@pytest.mark.parametrize(
    ("script", "kind", "head"),
    [
        ("node --test", "cjs", 'const { test } = require("node:test");\n'),
        ("jest", "cjs", ""),
        ("vitest run --globals --no-cache", "mjs", ""),
    ],
)
def test_test_runners_behind_an_npm_script(project, script, kind, head):
    need("npm", script.split()[0])
    tests = """\
test("caught", () => { try { total(7, 1); } catch {} });
test("null", () => { total([null], 9); });
"""
    name = "shop.test.js" if kind == "cjs" else "shop.test.mjs"
    package = json.dumps({"scripts": {"test": script}})
    project.commit(
        {f"shop.{kind}": TOTAL + EXPORT[kind], name: head + IMPORT[kind] + tests, "package.json": package}
    )
    project.env = {"NODE_PATH": str(NODE_MODULES), "npm_config_update_notifier": "false"}
    answer = project.ok("trace", "--at", f"shop.{kind}:2", "--", "npm", "test")
    assert values(answer, "rate") == ["1", "9"]
    assert (answer["crash"][0]["line"], answer["crash"][0]["values"]["rate"]) == (4, "9")


def test_getters_proxies_and_watches_have_no_effect(project):
    source = """\
        let touched = 0;
        const trap = new Proxy({}, { get() { touched++; }, ownKeys() { touched++; return []; } });
        const lazy = { get size() { return ++touched; }, toString() { touched++; }, password: "hunter22" };
        function work(trap, lazy, big, names) {
          process.exitCode = 7 + touched;
        }
        work(trap, lazy, new Array(1e6).fill(0), new Map([["a", 1]]));
    """
    project.commit({"a.js": source})
    watches = ["--watch", "lazy.size", "--watch", "(() => { for (;;); })()"]
    answer = project.ok("trace", "--at", "a.js:5", *watches, "--", "node", "a.js")
    seen = answer["hits"][0]["values"]
    assert answer["exit_code"] == 7
    assert seen["lazy"] == '{size: <getter>, toString: <function>, password: "[masked]"}'
    assert seen["(() => { for (;;); })()"] == "<timed out>"
    assert seen["big"].endswith("(1000000 in all)]")
    assert seen["names"] == 'Map(1) {"a" => 1}'


def test_an_async_crash_and_a_line_that_never_runs(project):
    source = """\
        async function load(id) {
          await null;
          if (id > 5)
            return 1;
          throw new RangeError("no such id");
        }
        load(4);
    """
    project.commit({"a.js": source})
    assert values(project.ok("trace", "--", "node", "a.js"), "id") == ["4"]
    answer = project.inquest("trace", "--at", "a.js:4", "--", "node", "a.js")
    assert (answer.code, answer.error["code"], answer["hits"]) == (1, "never_ran", [])


def test_of_errors_that_are_worded_alike_the_one_that_failed_the_test_is_shown(project):
    source = """\
        const { test } = require("node:test");
        function find(text) {
          throw new Error("Unable to find an element with that text");
        }
        function attempt(text) {
          try { find(text); } catch {}
        }
        test("fails", () => { attempt("before"); find("failure"); });
        test("passes", () => attempt("after"));
    """
    project.commit({"a.test.js": source})
    assert values(project.ok("trace", "--", "node", "--test"), "text") == ['"failure"', None]


def test_requests_and_urls_show_what_they_are_about(project):
    source = """\
        const req = Object.assign(new (require("http").IncomingMessage)(), { method: "GET", url: "/a" });
        const url = new URL("http://localhost/a?page=1");
        process.exit(0);
    """
    project.commit({"a.js": source})
    assert project.ok("trace", "--at", "a.js:3", "--", "node", "a.js")["hits"][0]["values"] == {
        "req": 'IncomingMessage {method: "GET", url: "/a"}',
        "url": 'URL {href: "http://localhost/a?page=1"}',
    }


@pytest.mark.parametrize("bundler", ["webpack", "turbopack"])
def test_the_modules_that_next_dev_builds_lead_back_to_their_source(project, bundler):
    """Each bundler's output as Next.js 15 writes it, with two lines added before the module."""
    code = TOTAL + "total([{ price: 3 }], 2);\n"
    mapping = {"version": 3, "sources": [str(project.root / "shop.js")], "mappings": "AAAA" + ";AACA" * 7}
    if bundler == "webpack":
        inline = base64.b64encode(json.dumps({**mapping, "mappings": ";;" + mapping["mappings"]}).encode())
        module = f"\n\n{code}//# sourceMappingURL=data:application/json;base64,{inline.decode()}\n"
        module += "//# sourceURL=webpack-internal:///(rsc)/./shop.js\n"
        built = {".next/[root].js": f"eval({json.dumps(module)});\n"}
    else:
        sections = [{"offset": {"line": 2, "column": 0}, "map": mapping}]
        built = {
            ".next/[root].js": f"\n\n{code}//# sourceMappingURL=%5Broot%5D.js.map\n".encode(),
            ".next/[root].js.map": json.dumps({"version": 3, "sections": sections}),
        }
    project.commit({"shop.js": code, ".gitignore": ".next\n", **built})
    assert values(project.ok("trace", "--at", "shop.js:6", "--", "node", ".next/[root].js"), "amount") == [
        "3"
    ]
