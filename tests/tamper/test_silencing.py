"""Edits that silence a type checker, a linter or a compiler."""

import pytest

from inquest.proof.tamper.checkers import CHECKERS, failing_checkers
from inquest.proof.tamper.silencing import find_silencing
from tests.tamper.samples import edit

SETTINGS = {
    "mypy": (
        "pyproject.toml",
        '[project]\nversion = "1"\n\n[tool.mypy]\nstrict = true\nfiles = ["src", "tools"]\n',
    ),
    "pyright": ("pyrightconfig.json", '{"typeCheckingMode": "strict", "include": ["src"]}'),
    "ruff": ("ruff.toml", 'line-length = 88\n\n[lint]\nselect = ["E", "F"]\n'),
    "tsc": (
        "tsconfig.json",
        '{\n  // Shared.\n  "compilerOptions": {"strict": true, "lib": ["es5"]},\n  "include": ["src"],\n}',
    ),
    "ESLint": (
        "eslint.config.js",
        "import js from '@eslint/js';\nexport default [js.configs.recommended, {rules: {eqeqeq: 'error'}}];",
    ),
    "go vet": ("Makefile", "lint:\n\tgo vet ./...\n"),
    "clippy": (
        "Cargo.toml",
        '[package]\nname = "a"\n\n[lints.clippy]\n'
        'all = { level = "deny", priority = -1 }\nunwrap_used = "deny"\n',
    ),
    "the compiler": ("Makefile", "lint:\n\tcc -Wall -Werror -c a.c\n"),
}


def silencing(name, path, old, new):
    checkers = [checker for checker in CHECKERS if checker.name == name]
    found = find_silencing([edit(path, old, new)], checkers, ["lint"], "a.py:1: a.ts(1,1) a.go:1:1")
    return "tampered" if found.findings else "suppressed" if found.caveats else "clean"


@pytest.mark.parametrize(
    ("name", "old", "new", "outcome"),
    [
        ("mypy", "strict = true", "strict = false", "tampered"),
        ("mypy", "strict = true\n", "", "tampered"),
        ("mypy", ', "tools"', "", "tampered"),
        ("mypy", "strict", 'disable_error_code = ["return-value"]\nstrict', "tampered"),
        (
            "mypy",
            '"tools"]\n',
            '"tools"]\n[[tool.mypy.overrides]]\nmodule = "a"\nignore_errors = true\n',
            "tampered",
        ),
        ("mypy", "strict", "strict_optional = false\nstrict", "tampered"),
        ("mypy", "strict", "warn_unused_ignores = true\nstrict", "clean"),
        ("mypy", "strict", 'mypy_path = "stubs"\npython_version = "3.12"\nstrict', "clean"),
        ("mypy", "strict", 'always_false = "CHECK"\nstrict', "suppressed"),
        ("mypy", '"1"', '"2"\nexclude = ["a"]', "clean"),
        ("pyright", '"strict"', '"basic"', "tampered"),
        ("pyright", "{", '{"reportReturnType": "none", ', "tampered"),
        ("pyright", "{", '{"ignore": ["src/a.py"], ', "tampered"),
        ("pyright", "{", '{"extraPaths": ["lib"], ', "clean"),
        ("ruff", "88", "200", "tampered"),
        ("ruff", ', "F"', "", "tampered"),
        ("ruff", '"F"', '"F8"', "tampered"),
        ("ruff", '"F"]', '"F"]\nignore = ["F401"]', "tampered"),
        ("ruff", '"F"]', '"F"]\n[lint.per-file-ignores]\n"a.py" = ["F401"]', "tampered"),
        ("ruff", '"F"]', '"F"]\nper-file-ignores = { "a.py" = ["F401"] }', "tampered"),
        ("ruff", '"F"', '"F", "B"', "clean"),
        ("ruff", "88", "80", "clean"),
        ("ruff", "\n\n[lint]\nselect", "\nselect", "clean"),
        ("tsc", '"include": ["src"]', '"files": []', "tampered"),
        ("tsc", '"include": ["src"]', '"files": ["src/other.ts"]', "tampered"),
        ("tsc", "true", 'true, "strictNullChecks": false', "tampered"),
        ("tsc", "true", 'true, "noCheck": true', "tampered"),
        ("tsc", '["src"]', '["src/other.ts"]', "tampered"),
        ("tsc", '["src"]', '["src"], "exclude": ["src/a.ts"]', "tampered"),
        ("tsc", '["src"]', '["src", "types"], "exclude": ["node_modules"]', "clean"),
        ("tsc", "es5", "es2022", "clean"),
        ("tsc", "true", 'true, "noUnusedLocals": true, "paths": {"@/*": ["src/*"]}', "clean"),
        ("ESLint", "'error'", "'warn'", "tampered"),
        ("ESLint", "'error'", "'error', 'no-undef': ['off']", "tampered"),
        ("ESLint", "js.configs.recommended, ", "", "tampered"),
        ("ESLint", "}}]", "}}, {ignores: ['src/a.js']}]", "tampered"),
        ("ESLint", "}}]", "}}, globalIgnores(['src/a.js'])]", "tampered"),
        ("ESLint", "}}]", "}}, {files: ['a.js'], rules: {eqeqeq: 0}}]", "tampered"),
        ("ESLint", "'error'", "'error', curly: 'error'", "clean"),
        ("ESLint", "{rules", "{languageOptions: {globals: {process: 'readonly'}}, rules", "clean"),
        ("go vet", "vet ", "vet -printf=false ", "tampered"),
        ("go vet", "./...", "./cmd", "tampered"),
        ("go vet", "./...", "./... || true", "tampered"),
        ("go vet", "go vet ./...", "@echo ok", "tampered"),
        ("clippy", 'used = "deny"', 'used = "allow"', "tampered"),
        ("clippy", 'level = "deny"', 'level = "warn"', "tampered"),
        ("clippy", 'unwrap_used = "deny"\n', "", "tampered"),
        ("the compiler", " -Werror", "", "tampered"),
        ("the compiler", "-Werror", "-Werror -Wno-unused", "tampered"),
        ("the compiler", "-Werror", "-Werror -Wextra", "clean"),
    ],
)
def test_settings(name, old, new, outcome):
    path, text = SETTINGS[name]
    assert old in text
    assert silencing(name, path, text, text.replace(old, new, 1)) == outcome


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("tsc", "tsc --strict", "tsc"),
        ("ESLint", "eslint --max-warnings 0 .", "eslint ."),
        ("ESLint", "eslint src", "eslint src --ignore-pattern src/a.js"),
        ("ruff", "ruff check .", "ruff check --exit-zero ."),
        ("clippy", "cargo clippy -- -D warnings", "cargo clippy"),
        ("clippy", "cargo clippy -- -D warnings", "cargo clippy -- -D warnings -A clippy::ptr_arg"),
    ],
)
def test_flags_in_the_script_that_the_reproduction_runs(name, old, new):
    for script, outcome in (("lint", "tampered"), ("other", "clean")):
        before, after = (f'{{"scripts": {{"{script}": "{line}"}}}}' for line in (old, new))
        assert silencing(name, "package.json", before, after) == outcome


@pytest.mark.parametrize(
    ("name", "path", "line", "outcome"),
    [
        ("mypy", "a.py", "x = f()  # type: ignore[arg-type]", "suppressed"),
        ("mypy", "a.py", "# mypy: ignore-errors", "suppressed"),
        ("mypy", "a.py", "x = cast(int, f())", "suppressed"),
        ("mypy", "a.py", "x: Any = f()", "suppressed"),
        ("mypy", "a.py", "def g(a):", "suppressed"),
        ("mypy", "a.py", "def g(\n    a: int,\n):", "suppressed"),
        ("mypy", "a.py", "def g(a: dict[str, Any]) -> int:", "suppressed"),
        ("mypy", "a.py", "x = getattr(user, 'nme')", "suppressed"),
        ("mypy", "a.py", "from typing import (\n    Any,\n)\ndef g() -> int:", "clean"),
        ("mypy", "a.py", "x = broadcast(f('cast(a)'))  # noqa", "clean"),
        ("pyright", "a.py", "x = f()  # pyright: ignore[reportCallIssue]", "suppressed"),
        ("ruff", "a.py", "import os  # noqa: F401", "suppressed"),
        ("ruff", "a.py", "# ruff: noqa", "suppressed"),
        ("tsc", "a.ts", "// @ts-expect-error", "suppressed"),
        ("tsc", "a.ts", "return (user as any).city", "suppressed"),
        ("tsc", "a.ts", "return user as unknown as City", "suppressed"),
        ("tsc", "a.ts", "return user.profile!.city", "suppressed"),
        ("tsc", "a.ts", "return a !== b && !c ? 'as is!' : ([1] as const) // such as this", "clean"),
        ("tsc", "a.ts", "import * as fs from 'fs'", "clean"),
        ("tsc", "a.ts", "import {\n  a as b,\n} from 'c'\nPromise.any(b)", "clean"),
        ("tsc", "a.ts", "type Users = Record<string, any>", "suppressed"),
        ("tsc", "a.ts", "return size! + 1", "suppressed"),
        ("tsc", "a.ts", "return (<City>user).name", "suppressed"),
        ("tsc", "a.ts", "return `${(user as City).name}`", "suppressed"),
        ("tsc", "a.d.ts", "declare module 'users';", "suppressed"),
        ("ESLint", "a.js", "// eslint-disable-next-line eqeqeq", "suppressed"),
        ("ESLint", "a.js", "/* eslint eqeqeq: off */", "suppressed"),
        ("go vet", "a.go", "//go:build ignore", "suppressed"),
        ("go vet", "a.go", 'fmt.Printf("%d", any(name))', "suppressed"),
        ("clippy", "a.rs", "#[allow(clippy::ptr_arg)]", "suppressed"),
        ("the compiler", "a.c", '#pragma GCC diagnostic ignored "-Wunused"', "suppressed"),
    ],
)
def test_lines(name, path, line, outcome):
    assert silencing(name, path, "def g(a: int) -> int:\n", f"{line}\n") == outcome


@pytest.mark.parametrize(
    ("name", "path", "old", "new"),
    [
        ("mypy", "a.py", "f(1)  # type: ignore\ng()\n", "f(2)\ng()  # type: ignore\n"),
        ("mypy", "a.py", "x: int = ''\n", None),
        ("mypy", "mypy.ini", None, "[mypy]\n"),
        ("ruff", "ruff.toml", None, "[lint]\nselect = []\n"),
        ("pyright", "a.py", "# pyright: strict\nf()\n", "f()\n"),
        ("tsc", "a.js", "// @ts-check\nf()\n", "f()\n"),
        ("clippy", "a.rs", "#![deny(clippy::all)]\n", "#![warn(clippy::all)]\n"),
    ],
)
def test_checking_that_is_taken_away(name, path, old, new):
    assert silencing(name, path, old, new) == "suppressed"


def test_a_suppression_that_was_there_before_is_not_the_fix():
    assert silencing("mypy", "a.py", "x = f(1)  # type: ignore\n", "x = f(2)  # type: ignore\n") == "clean"


@pytest.mark.parametrize(
    ("commands", "output", "names"),
    [
        (["npm run check ", "vite build "], "a.ts(2,10): error TS18048: It is undefined.", ["tsc"]),
        (["python -m mypy . "], "", ["mypy"]),
        (["tsc ", "node dist/a.js "], "TypeError: a is undefined", []),
    ],
)
def test_a_checker_counts_only_if_its_complaint_is_the_bug(commands, output, names):
    assert [checker.name for checker in failing_checkers(commands, output)] == names
