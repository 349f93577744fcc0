"""Both directions where the tests run something that isn't in the tree: a package, a build, a server."""

import json
import os
import subprocess
import sys
import zipfile

from tests.copies.checks import shell
from tests.copies.test_python_setups import install
from tests.proof.samples import check, reproduce, verdict
from tests.setups.proving import assert_both_directions
from tests.support.projects import Project
from tests.support.tools import need

# What `total` and `fee` give in each release of a dependency. The project has 3, and wants 3 and 50.
RELEASES = {"1.0.0": (3, 60), "2.0.0": (3, 50), "3.0.0": (2, 50)}
PINS = (("1.0.0", "regressed"), ("2.0.0", "proved"))
TESTS = """
    import shop, unittest
    class Shop(unittest.TestCase):
        def test_total(self): self.assertEqual(shop.total(), 3)
        def test_fee(self): self.assertEqual(shop.fee(), 50)
"""
SOURCE = "def total(): return {}\ndef fee(): return {}\n"
JS = "exports.total = () => {};\nexports.fee = () => {};\n"


def js_tests(module):
    test = 'require("node:test")("{0}", () => require("node:assert").equal(require("{1}").{0}(), {2}))'
    return {
        f"{name}.test.js": test.format(name, module, value) for name, value in (("total", 3), ("fee", 50))
    }


def test_a_pin_with_uv(project):
    """The reproduction names the environment's Python, which installs nothing by itself."""
    (project.root / "wheels").mkdir()
    for version, values in RELEASES.items():
        with zipfile.ZipFile(project.root / f"wheels/shop-{version}-py3-none-any.whl", "w") as wheel:
            about = f"shop-{version}.dist-info"
            wheel.writestr("shop.py", SOURCE.format(*values) + "#" * int(version[0]))
            wheel.writestr(f"{about}/METADATA", f"Metadata-Version: 2.1\nName: shop\nVersion: {version}\n")
            wheel.writestr(f"{about}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
            wheel.writestr(
                f"{about}/RECORD", "".join(f"{n},,\n" for n in (*wheel.namelist(), f"{about}/RECORD"))
            )
    manifest = '[project]\nname = "app"\nversion = "1"\nrequires-python = ">=3.9"\ndependencies = ["shop"]\n'
    manifest += '[tool.uv]\nno-index = true\nfind-links = ["wheels"]\n'
    project.write({"pyproject.toml": manifest, "test_shop.py": TESTS, ".gitignore": ".venv\n__pycache__\n"})
    install(project, f"uv sync -q --python '{sys.executable}'")
    project.commit()
    reproduce(project, ".venv/bin/python", "-m", "unittest", "test_shop.Shop.test_total")
    for version, outcome in PINS:
        shell(project, f"uv add -q shop=={version}")
        answer = project.inquest("verify")
        assert (verdict(answer), answer["caveats"]) == (outcome, [])


def test_a_pin_with_npm(project, tmp_path):
    need("npm", "tar")
    add = "npm install --offline --no-audit"
    for version, values in RELEASES.items():
        files = {
            "index.js": JS.format(*values),
            "package.json": json.dumps({"name": "shop", "version": version}),
        }
        Project(tmp_path / "package", repository=False).write(files)
        shell(project, f"mkdir -p vendor && tar czf vendor/shop-{version}.tgz -C '{tmp_path}' package")
    manifest = '{"name": "app"}'
    project.write({"package.json": manifest, ".gitignore": "node_modules\n", **js_tests("shop")})
    shell(project, f"{add} ./vendor/shop-3.0.0.tgz")
    project.commit()
    reproduce(project, "node", "total.test.js")
    for version, outcome in PINS:
        shell(project, f"{add} ./vendor/shop-{version}.tgz")
        answer = project.inquest("verify")
        assert (verdict(answer), answer["caveats"]) == (outcome, [])
    assert project.read("node_modules/shop/index.js") == JS.format(*RELEASES["2.0.0"])


def test_a_pin_that_nothing_installs_is_no_clean_proof(project):
    project.commit(
        {"shop.py": SOURCE.format(2, 50), "test_shop.py": TESTS, "requirements.txt": "fees==2.0\n"}
    )
    project.write({"shop.py": SOURCE.format(3, 50), "requirements.txt": "fees==1.0\n"})
    line = "python -m unittest test_shop"
    answer = project.inquest("prove", "--repro", f"{line}.Shop.test_total", "--suite", "python -m unittest")
    assert (verdict(answer), answer["caveats"]) == ("proved", ["suite_weak"])


def test_a_build_that_is_given(project):
    need("node", "make")
    makefile = "out/shop.js: shop.js\n\tmkdir -p out && cp shop.js out\n"
    tests = js_tests("./out/shop")
    project.commit({"shop.js": JS.format(2, 50), "Makefile": makefile, ".gitignore": "out\n", **tests})
    reproduce(project, "node", "total.test.js", flags=["--build", "make"], changes_files=True)
    for fee, outcome in ((60, "regressed"), (50, "proved")):
        answer = project.write({"shop.js": JS.format(3, fee)}).inquest("verify", changes_files=True)
        assert (verdict(answer), answer["caveats"]) == (outcome, [])


SERVER = """
    import http.server, os, shop
    class Shop(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b"%d" % getattr(shop, self.path[1:])())
    server = http.server.HTTPServer(("127.0.0.1", int(os.environ["PORT"])), Shop)
    print(server.server_port, flush=True)
    server.serve_forever()
"""
CLIENT = """
    import http.client, os, unittest
    def get(path):
        connection = http.client.HTTPConnection({address})
        connection.request("GET", path)
        return int(connection.getresponse().read())
    class Shop(unittest.TestCase):
        def test_total(self): self.assertEqual(get("/total"), 3)
        def test_fee(self): self.assertEqual(get("/fee"), 50)
"""


def test_a_suite_that_needs_the_server_of_the_reproduction(project):
    client = CLIENT.format(address="'127.0.0.1', os.environ['PORT']")
    project.commit({"shop.py": SOURCE.format(2, 50), "server.py": SERVER, "test_shop.py": client})
    repro = ("python", "-m", "unittest", "test_shop.Shop.test_total")
    reproduce(project, *repro, flags=["--serve", "python server.py", "--suite", "python -m unittest"])
    for fee, outcome in ((60, "regressed"), (50, "proved")):
        answer = project.write({"shop.py": SOURCE.format(3, fee)}).inquest("verify")
        assert (verdict(answer), answer["caveats"]) == (outcome, [])


def test_a_suite_that_asks_the_users_own_server_is_no_clean_proof(project):
    """The server has the breaking fix on both sides, so the broken test seems to have failed before."""
    project.commit(
        {"shop.py": SOURCE.format(2, 50), "server.py": SERVER, ".gitignore": ".env\n__pycache__\n"}
    )
    project.commit({"test_shop.py": CLIENT.format(address="open('.env').read().split('//')[1]")})
    project.write({"shop.py": SOURCE.format(3, 60)})
    words, env = [sys.executable, "server.py"], {**os.environ, "PORT": "0"}
    with subprocess.Popen(words, cwd=project.root, env=env, stdout=subprocess.PIPE) as server:
        try:
            port = int(server.stdout.readline())
            project.write({".env": f"BASE_URL=http://127.0.0.1:{port}"})
            repro = "python -c 'import shop; assert shop.total() == 3'"
            answer = project.inquest("prove", "--repro", repro, "--suite", "python -m unittest")
        finally:
            server.kill()
    assert (verdict(answer), answer["caveats"]) == ("proved", ["suite_weak"])
    assert f"port {port}" in str(answer["caveat_details"])


def test_tests_that_the_suite_skips_are_run_as_the_reproduction_runs_them(project):
    tests = TESTS.replace("    class", "    @unittest.skipUnless(os.getenv('SLOW'), 'slow')\n    class")
    quick = "import unittest\nclass Quick(unittest.TestCase):\n    def test_it(self): pass\n"
    files = {"test_shop.py": tests.replace("import ", "import os, "), "test_quick.py": quick}
    project.commit({"shop.py": SOURCE.format(2, 50), "Makefile": "test:\n\tpython -m unittest\n", **files})
    assert_both_directions(
        project, "shop.py", "SLOW=1 python -m unittest test_shop.Shop.test_total", "test_fee"
    )


def test_a_worktree_inside_a_checkout_with_its_packages_above(project):
    need("node")
    files = {
        "shop.js": 'require("one");\n' + JS.format(2, 50),
        **js_tests("./shop"),
    }
    project.commit({".gitignore": "node_modules\n.claude\n", **files})
    project.write({"node_modules/one/index.js": ""}).git("worktree", "add", "-q", ".claude/worktrees/fix")
    inner = Project(project.root / ".claude/worktrees/fix", repository=False)
    proof = assert_both_directions(inner, "shop.js", "node total.test.js", "fee.test.js > fee")
    assert "2 tests pass" in check(proof, "suite")["detail"]
