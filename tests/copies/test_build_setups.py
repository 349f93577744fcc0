import json

import pytest

from tests.copies.checks import assert_faithful, shell
from tests.support.projects import Project
from tests.support.tools import need

C = '#include <stdio.h>\nint main(void) { puts("BUG"); }\n'


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "mon projét")


def manifest(name, **fields):
    return json.dumps({"name": name, "version": "1.0.0", **fields})


def test_npm_workspaces_and_a_clean_install(project):
    need("npm")
    project.commit(
        {
            ".gitignore": "node_modules",
            "package.json": manifest("top", workspaces=["packages/*"]),
            "packages/core/package.json": manifest("core", bin={"core": "index.js"}),
            "packages/core/index.js": "#!/usr/bin/env node\nconsole.log('BUG')",
        }
    )
    shell(project, "npm install --offline --no-audit")
    project.write({"node_modules/plugin/index.js": "require('core')"})
    spoil = "node -e 'require(\"plugin\")' && echo >> node_modules/plugin/index.js"
    spoil = f"[ ! -d node_modules/plugin ] || {{ {spoil}; }}"
    lines = (
        "node_modules/.bin/core",
        f"{spoil} && npm ci --offline --no-audit --silent && node -e 'require(\"core\")'",
    )
    assert_faithful(project, "packages/core/index.js", *lines)


def test_pnpm_workspaces(project):
    need("pnpm")
    project.commit(
        {
            ".gitignore": "node_modules",
            "package.json": manifest("top", dependencies={"core": "workspace:*"}),
            "pnpm-workspace.yaml": "packages: [core]",
            "core/package.json": manifest("core", bin={"core": "index.js"}),
            "core/index.js": "#!/usr/bin/env node\nconsole.log('BUG')",
        }
    )
    shell(project, "pnpm install --offline")
    assert_faithful(project, "core/index.js", "pnpm exec core", "node -e 'require(\"core\")'")


def test_links_through_a_package_store_and_a_global_link(project, tmp_path, monkeypatch):
    need("node")
    project.commit({".gitignore": "node_modules", "core/index.js": "console.log('BUG')"})
    inner = project.root / "node_modules/.pnpm/plugin@1/node_modules"
    project.write({inner / "plugin/index.js": "require('core')"})
    (inner / "core").symlink_to(project.root / "core")
    (project.root / "node_modules/plugin").symlink_to(".pnpm/plugin@1/node_modules/plugin")
    monkeypatch.setenv("NODE_PATH", str(project.root))
    assert_faithful(
        project, "core/index.js", "node -e 'require(\"plugin\")'", "cd /; node -e 'require(\"core\")'"
    )


def test_an_incremental_build_into_an_ignored_folder(project):
    need("tsc", "node")
    options = {"incremental": True, "outDir": "dist", "rootDir": "src", "lib": ["es5"], "types": []}
    source = "declare const console: any; console.log('BUG'); export {}"
    settings = json.dumps({"compilerOptions": {**options, "module": "commonjs"}})
    project.commit({".gitignore": "dist\n*.tsbuildinfo", "tsconfig.json": settings, "src/a.ts": source})
    assert_faithful(project, "src/a.ts", "tsc && node dist/a.js && rm -rf dist/*")


def test_make(project):
    need("make", "cc")
    project.commit({".gitignore": "app\n*.o", "Makefile": "app: app.o\n", "app.c": C})
    assert_faithful(project, "app.c", "! make 2>&1 | grep -i -e future -e skew && ./app")


def test_a_cmake_build_folder_that_names_the_project(project):
    need("cmake", "make", "cc")
    lists = "cmake_minimum_required(VERSION 3.10)\nproject(app C)\nadd_executable(app app.c)\n"
    project.commit({".gitignore": "build", "CMakeLists.txt": lists, "app.c": C})
    shell(project, "cmake -B build")
    assert_faithful(project, "app.c", "make -sC build && build/app")


@pytest.mark.parametrize("target", ["inside", "variable", "setting"])
def test_cargo(project, tmp_path, monkeypatch, target):
    need("cargo")
    far = tmp_path / "far" / "target"
    project.commit(
        {
            ".gitignore": "target",
            "Cargo.toml": '[package]\nname = "app"\nversion = "1.0.0"\nedition = "2021"\n',
            "src/main.rs": 'fn main() { println!("BUG"); }',
            ".cargo/config.toml": f'[build]\ntarget-dir = "{far}"\n' * (target == "setting"),
        }
    )
    if target == "variable":
        monkeypatch.setenv("CARGO_TARGET_DIR", str(far))
    assert_faithful(project, "src/main.rs", "cargo run -q --offline", outside=[far])


def test_go_with_a_module_beside_the_project(project, tmp_path):
    need("go")
    Project(tmp_path / "say", repository=False).write(
        {"go.mod": "module say\n", "say.go": "package say\nfunc It(s string) { print(s) }"}
    )
    module = "module app\ngo 1.20\nrequire say v0.0.0\nreplace say => ../say\n"
    source = 'package main\nimport "say"\nfunc main() { say.It("BUG") }'
    project.commit({".gitignore": "app", "go.mod": module, "main.go": source})
    assert_faithful(project, "main.go", "go build -o app . && ./app 2>&1")


def test_an_ignored_env_file_that_names_the_project(project):
    project.commit({".gitignore": ".env\n*.db", "word": "BUG", ".env": f"ROOT='{project.root}'", "a.db": ""})
    assert_faithful(project, "word", '. ./.env; cat "$ROOT/word"; echo row >> "$ROOT/a.db"')
