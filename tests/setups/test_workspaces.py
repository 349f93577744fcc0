"""In each real kind of workspace, a fix in `core` is held to the tests of `shop`, which depends on it."""

import json
import os
import sys

import pytest

from tests.copies.checks import shell
from tests.copies.test_python_setups import UV, install
from tests.proof.samples import check, reproduce, verdict
from tests.setups.proving import assert_both_directions
from tests.support.shared import REPOSITORY
from tests.support.tools import need

JS = "exports.total = () => 2;\nexports.fee = () => 50;\n"
JS_TEST = (
    'require("node:test")("{name}", () => require("assert").equal(require("{module}").{name}(), {value}))'
)
CHECK = "node -e \"require('node:assert').equal(require('./packages/core/src').total(), 3)\""


def node_workspace(project, top, version="*", core=None):
    scripts = {"test": "node a.test.js"}
    manifests = {
        ".": {"name": "top", "private": True, "workspaces": ["packages/*"], **top},
        "packages/core": {"name": "@a/core", "main": "src/index.js", "scripts": scripts, **(core or {})},
        "packages/shop": {"name": "@a/shop", "scripts": scripts, "dependencies": {"@a/core": version}},
    }
    project.write(
        {
            **{
                f"{folder}/package.json": json.dumps({"version": "1.0.0", **fields}, indent=2) + "\n"
                for folder, fields in manifests.items()
            },
            ".gitignore": "node_modules\ndist\n.yarn\n.pnp.*\n",
            "packages/core/src/index.js": JS,
            "packages/core/a.test.js": JS_TEST.format(name="total", module="./src", value=3),
            "packages/shop/a.test.js": JS_TEST.format(name="fee", module="@a/core", value=50),
        }
    )


def use_yarn(monkeypatch, tmp_path, kind):
    folder = REPOSITORY / ".tools" / f"yarn-{kind}" / "node_modules" / ".bin"
    if not folder.is_dir():
        pytest.skip("Yarn is not installed")
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("YARN_ENABLE_TELEMETRY", "0")
    monkeypatch.setenv("YARN_ENABLE_IMMUTABLE_INSTALLS", "false")


@pytest.mark.parametrize(
    ("yarn", "installer", "script", "version"),
    [
        ("", "npm install --offline --no-audit", "npm test --workspaces", "*"),
        ("", "pnpm install --offline", "pnpm -r test", "workspace:*"),
        ("classic", "yarn install --offline", "yarn workspaces run test", "*"),
        ("berry", "yarn install", "yarn workspaces foreach -At run test", "workspace:*"),
    ],
    ids=["npm", "pnpm", "yarn-classic", "yarn-berry"],
)
def test_node(project, monkeypatch, tmp_path, yarn, installer, script, version):
    """But for npm's, these scripts stop at the bug's own failure, before they reach `shop`."""
    if yarn:
        use_yarn(monkeypatch, tmp_path, yarn)
    need("node", installer.split()[0])
    node_workspace(project, {"scripts": {"test": script}}, version)
    if installer.startswith("pnpm"):
        project.write({"pnpm-workspace.yaml": "packages: ['packages/*']\n"})
    shell(project, installer)
    project.commit()
    proof = assert_both_directions(project, "packages/core/src/index.js", CHECK, "shop/a.test.js > fee")
    assert f"`{installer.split()[0]} test`: 2 tests pass" in check(proof, "suite")["detail"]


def test_one_package_whose_suite_shows_nothing_leaves_the_proof_weak(project):
    need("npm")
    node_workspace(project, {"scripts": {"test": "node packages/core/a.test.js"}})
    project.replace("packages/shop/package.json", "node a.test.js", "exit 1")
    project.commit()
    project.replace("packages/core/src/index.js", "2", "3")
    answer = project.inquest("prove", "--repro", CHECK)
    assert (verdict(answer), answer["caveats"]) == ("proved", ["suite_weak"])
    assert "packages/shop" in answer["caveat_details"][0]["detail"]


def test_a_package_that_others_load_from_its_build(project):
    need("npm")
    build = "mkdir -p dist && cp src/index.js dist"
    core = {"main": "dist/index.js", "scripts": {"test": "node a.test.js", "build": build}}
    node_workspace(project, {}, core=core)
    shell(project, f"npm install --offline --no-audit && cd packages/core && {build}")
    project.commit()
    assert_both_directions(
        project, "packages/core/src/index.js", "node a.test.js", "shop/a.test.js > fee", cwd="packages/core"
    )
    assert project.read("packages/core/dist/index.js") == JS

    # A reproduction in the other package meets the same old build.
    project.commit({"packages/shop/b.js": JS_TEST.format(name="total", module="@a/core", value=3)})
    project.write({"packages/core/src/index.js": JS})
    [warning] = reproduce(project, "node", "b.js", cwd="packages/shop")["warnings"]
    assert "--build 'cd ../core && npm run build'" in warning
    project.replace("packages/core/src/index.js", "2", "3")
    answer = project.inquest("verify")
    assert (verdict(answer), "packages/core/dist/" in check(answer, "green")["detail"]) == (
        "inconclusive",
        True,
    )


def test_uv(project):
    """From the root, pytest can load only one of the two packages that are named `tests`."""
    metadata = '[project]\nname = "{}"\nversion = "1"\nrequires-python = ">=3.9"\ndependencies = {}\n'
    test = "import core\ndef test_{0}():\n    assert core.{0}() == {1}\n"
    workspace = (
        '[tool.uv.workspace]\nmembers = ["packages/*"]\n[tool.uv.sources]\ncore = { workspace = true }\n'
    )
    project.write(
        {
            ".gitignore": ".venv\n__pycache__\n.pytest_cache\n",
            "pyproject.toml": metadata.format("top", ["core", "pytest"]) + workspace,
            "packages/core/pyproject.toml": metadata.format("core", []) + UV,
            "packages/core/src/core/__init__.py": "def total(): return 2\ndef fee(): return 50\n",
            "packages/core/tests/__init__.py": "",
            "packages/core/tests/test_total.py": test.format("total", 3),
            "packages/shop/pyproject.toml": metadata.format("shop", ["core"]),
            "packages/shop/tests/__init__.py": "",
            "packages/shop/tests/test_fee.py": test.format("fee", 50),
        }
    )
    install(project, f"uv sync -q --all-packages --python '{sys.executable}'")
    project.commit()
    repro = "uv run python -c 'import core; assert core.total() == 3'"
    assert_both_directions(project, "packages/core/src/core/__init__.py", repro, "test_fee")


def test_cargo(project):
    need("cargo")
    package = '[package]\nname = "{}"\nversion = "1.0.0"\nedition = "2021"\n[lib]\ndoctest = false\n'
    project.write(
        {
            ".gitignore": "target",
            "Cargo.toml": '[workspace]\nmembers = ["base", "shop"]\nresolver = "2"\n'
            '[workspace.dependencies]\nbase = { path = "base" }\n',
            "base/Cargo.toml": package.format("base"),
            "base/src/sums.rs": "pub fn total() -> u8 { 2 }\npub fn fee() -> u8 { 50 }\n",
            "base/src/lib.rs": "pub mod sums;\n#[test]\nfn total() { assert_eq!(sums::total(), 3); }\n",
            "shop/Cargo.toml": package.format("shop") + "[dependencies]\nbase.workspace = true\n",
            "shop/src/lib.rs": "#[test]\nfn fee() { assert_eq!(base::sums::fee(), 50); }\n",
        }
    )
    shell(project, "cargo generate-lockfile --offline")
    project.commit()
    assert_both_directions(project, "base/src/sums.rs", "cargo test -p base total", "shop > fee", cwd="base")


def test_go_modules(project):
    """Under `go.work` a module needs no `require` line for its neighbour."""
    need("go")
    test = 'package {0}\nimport ("testing"; "example.com/core")\n'
    test += "func Test{1}(t *testing.T) {{ if core.{1}() != {2} {{ t.Fail() }} }}\n"
    project.commit(
        {
            "go.work": "go 1.20\nuse (\n./core\n./shop\n)\n",
            "core/go.mod": "module example.com/core\ngo 1.20\n",
            "core/core.go": "package core\nfunc Total() int { return 2 }\nfunc Fee() int { return 50 }\n",
            "core/core_test.go": test.format("core_test", "Total", 3),
            "shop/go.mod": "module example.com/shop\ngo 1.20\n",
            "shop/shop_test.go": test.format("shop", "Fee", 50),
        }
    )
    assert_both_directions(project, "core/core.go", "go test ./core", "example.com/shop > TestFee")
