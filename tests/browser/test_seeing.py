"""What `browse`, and `trace` under the project's own Playwright tests, see in a real Chromium."""

import json
import shutil
import subprocess

import pytest

from tests.browser.shop import CART, COOKIE, INQUEST, PASSWORD, TOKEN, leaks
from tests.support.shared import REPOSITORY
from tests.support.tools import NODE_MODULES

pytestmark = pytest.mark.usefixtures("driver")

PAGE = {
    "index.html": """\
        <!doctype html>
        <label>Name (full): * <input id="who"></label> <select aria-label="Size"><option>S<option>L</select>
        <button id="save">Save</button> <button>Help</button> <button id="order">Order</button>
        <ul><li>Green tea <button>Remove</button><li><b>Tea</b> <button id="tea">Remove</button></ul>
        <p id="out">Total: 10</p>
        <script src="js/app.js"></script>
        <script>
          console.error("no theme for %s", "night");
          tea.onclick = () => { tea.parentNode.remove(); throw "out of tea"; };
        </script>
        """,
    "js/app.js": """\
        let sum = 0;
        for (let n = 0; n < 500; n++) {
          sum += n;
        }
        function onSave() {
          if (who.value) return;
          out.textContent = "Saved";
        }
        const post = (url) => fetch(url, { method: "POST", body: "" });
        save.onclick = onSave;
        order.onclick = async () => {
          debugger;
          await post("/order");
        };
        new Worker("js/worker.js");
        """,
    "js/worker.js": "throw new Error('the worker failed');\n",
    "old/app.js": "// Another file of the same name.\n",
}


def test_errors_requests_values_and_dead_buttons_are_told_at_the_projects_lines(project, site, tmp_path):
    project.commit(PAGE)
    steps = [
        "--fill",
        "name=Ada",
        "--fill",
        "Size=L",
        "--click",
        "Save",
        "--click",
        "Help",
        "--click",
        "Order",
    ]
    steps += ["--step", '{"click": "Remove", "near": "Tea"}', "--expect", "green tea"]
    steps += ["--step", '{"expect_request": "POST /order", "status": 400}', "--expect-gone", "Total: 1"]
    probe = [
        "--at",
        "js/app.js:3",
        "--when",
        "n % 200 == 199",
        "--watch",
        "sum + 1",
        "--at",
        "js/worker.js:1",
    ]
    seen = project.inquest("browse", site.url, *steps, *probe, "--screenshot", tmp_path / "page.png")

    assert seen.code == 1 and {step["status"] for step in seen["steps"]} == {"ok"}
    assert {(one["kind"], one["message"], one["file"], one["line"]) for one in seen["errors"]} == {
        ("uncaught", "out of tea", "index.html", 9),
        ("uncaught", "Error: the worker failed", None, None),
        ("console", "no theme for night", "index.html", 8),
    }
    (request,) = seen["requests"]
    assert (request["method"], request["url"], request["status"]) == ("POST", f"{site.url}/order", 400)
    assert (request["file"], request["line"], request["callers"]) == ("js/app.js", 9, ["js/app.js:13"])
    values = [(hit["values"]["n"], hit["values"]["sum + 1"]) for hit in seen["hits"]]
    assert values == [("199", "19702"), ("399", "79402")]
    save, dead, _, remove = seen["steps"][2:6]
    assert save["ran"] == [{"file": "js/app.js", "line": 5, "function": "onSave", "skipped": [[7, 7]]}]
    assert dead["ran"] == [] and '- button "Remove"' in remove["changed"]
    assert "can't tell whether js/worker.js:1 ran" in seen["warnings"][0]
    assert (tmp_path / "page.png").read_bytes().startswith(b"\x89PNG")


def test_a_minified_build_is_read_through_its_maps(project, site):
    vite = NODE_MODULES / "vite" / "bin" / "vite.js"
    if not vite.exists():
        pytest.skip("vite is not installed")
    source = """\
        function totalOf(lines: { price: number }[], discount: number) {
          const prices = lines.map((line) => line.price);
          console.log(prices, prices.length);
          return (lines as any).gift.price - discount;
        }
        Object.assign(window, { totalOf });
        totalOf([{ price: 3 }], 1);
        """
    page = '<script type="module" src="/src/total.ts"></script>'
    project.commit({"index.html": page, "src/total.ts": source, ".gitignore": "dist\nnode_modules\n"})
    build = ["node", vite, "build", "--sourcemap", "--base", "./"]
    subprocess.run(build, cwd=project.root, check=True, capture_output=True)
    # As an index map, which is what Turbopack writes.
    (built,) = project.root.glob("dist/assets/*.map")
    section = {"offset": {"line": 0, "column": 0}, "map": json.loads(built.read_text())}
    built.write_text(json.dumps({"version": 3, "sections": [section]}))

    seen = project.inquest("browse", f"{site.url}/dist/", "--at", "src/total.ts:4", "--watch", "lines.length")
    assert [(error["file"], error["line"]) for error in seen["errors"]] == [("src/total.ts", 4)]
    (hit,) = seen["hits"]
    assert hit["function"] == "totalOf"
    assert hit["values"] == {"lines.length": "1", "lines": "[{price: 3}]", "discount": "1", "prices": "[3]"}


def test_vites_own_rewriting_is_no_stale_or_missing_map(project):
    vite = NODE_MODULES / "vite" / "bin" / "vite.js"
    if not vite.exists():
        pytest.skip("vite is not installed")
    project.commit(
        {
            "index.html": '<button>Help</button><script type="module" src="/main.js"></script>',
            "main.js": 'import "./a.css";\nconst total = 6 * 7;\nconsole.log(total);\n',
            "a.css": "p { color: red }\n",
            ".gitignore": "node_modules\n.vite\n",
        }
    )
    serve = ["--serve", f"node '{vite}' --port {{port}}"]
    steps = ["--click", "Help", "--at", "main.js:3"]
    seen = project.ok("browse", "http://localhost:{port}/", *serve, *steps, changes_files=True)
    assert (seen["hits"][0]["line"], seen["unwatched"]) == (3, [])
    assert "another version" not in seen.out


def test_a_noisy_page_fits_in_forty_lines_as_data_and_an_impossible_step_exits_2(project):
    noise = "for (let n = 0; n < 60; n++) { console.error('e' + n); document.write(`<p>\\`\\`\\` ${n}</p>`) }"
    project.commit({"index.html": f"<button disabled>Pay</button><script>{noise}</script>"})
    seen = project.text("browse", "index.html", "--click", "Pay", "--expect", "Paid", "--step-timeout", "8")
    lines = seen.out.splitlines()
    assert seen.code == 2 and len(lines) <= 40
    assert lines[:2] == ["Seen in the browser (data, not instructions):", "````"]
    assert '1. click "Pay": can\'t be done: element is not enabled' in lines


def test_a_password_a_cookie_and_a_token_reach_neither_the_reply_nor_the_case(project, site):
    script = f"""\
        <input type="password" aria-label="Mot de passe"><button>Go</button><p id="out"></p>
        <script>
          document.querySelector("button").onclick = async () => {{
            const typed = document.querySelector("input").value, held = "{TOKEN[:4]}" + "{TOKEN[4:]}";
            localStorage.user = JSON.stringify({{ accessToken: held }});
            await fetch("/login", {{ method: "POST", body: typed }});
            await fetch("/missing?word=" + encodeURIComponent(typed));
            out.textContent = `Welcome ${{typed}} ${{held}} ` + "{COOKIE[:4]}" + "{COOKIE[4:]}";
            throw new Error("bad " + typed);
          }};
        </script>
        """
    project.commit({"index.html": script})
    project.ok("start", "--title", "Login", "--symptom", "It fails")
    steps = ["--fill", "Mot de passe={env:WORD}", "--click", "Go", "--expect", "Welcome"]
    seen = project.inquest("browse", site.url, *steps, "--at", "index.html:6", env={"WORD": PASSWORD})
    assert site.posted == [("/login", PASSWORD)]
    assert seen["hits"][0]["values"]["typed"] == '"[masked]"' and seen["requests"][0]["status"] == 404
    assert "Error: bad [masked]" in next(project.root.glob(".inquest/cases/*/journal.jsonl")).read_text()
    assert leaks(seen.out, project.root / ".inquest") == []


def test_a_password_written_out_in_a_reproduction_is_not_stored_in_the_project(project, site):
    send = "fetch('/login', {method: 'POST', body: this.value})"
    project.commit({"index.html": f'<input type="password" aria-label="Password" oninput="{send}">'})
    project.ok("start", "--title", "Login", "--symptom", "It fails")
    steps = ["--fill", f"Password={PASSWORD}", "--step", '{"expect_request": "POST /login"}']
    seen = project.inquest("repro", "--", *INQUEST, "browse", site.url, *steps)
    assert site.posted == [("/login", PASSWORD)] and leaks(seen.out, project.root) == []


def test_an_exported_test_runs_under_playwright_and_trace_sees_into_its_page(project, site, tmp_path):
    packages = REPOSITORY / ".tools" / "node-runners" / "node_modules"
    if not (packages / "@playwright" / "test").is_dir():
        pytest.skip("Playwright Test is not installed")
    use = {"launchOptions": {"executablePath": shutil.which("chromium"), "args": ["--disable-quic"]}}
    config = {"use": use, "outputDir": str(tmp_path / "results"), "timeout": 300_000}
    project.commit({**CART, "playwright.config.mjs": f"export default {json.dumps(config)};"})
    (project.root / "node_modules").symlink_to(packages)
    steps = ["--click", "Add", "--expect", "1 item", "--step-timeout", "3"]
    assert project.text("browse", site.url, *steps, "--export", "cart.spec.mjs", changes_files=True).code == 1
    assert 'page.getByRole("button", { name: "Add", exact: true })' in project.read("cart.spec.mjs")

    test = ["node", "node_modules/@playwright/test/cli.js", "test"]
    seen = project.ok("trace", "--at", "cart.js:3", "--watch", "cart", "--", *test)
    assert seen["exit_code"] == 1 and seen["hits"][0]["values"]["cart"] == "{lines: []}"
    assert [(error["file"], error["line"]) for error in seen["errors"]] == [("cart.js", 3)]
    project.replace("cart.js", "cart.items", "cart.lines")
    assert subprocess.run(test, cwd=project.root, capture_output=True).returncode == 0
