"""Small programs that really fail. The line marked HERE is the origin that `diagnose` should find."""

import os
import subprocess
import sys
import textwrap
from dataclasses import dataclass


@dataclass(frozen=True)
class Program:
    tools: str
    files: dict
    line: str
    language: str
    error_type: str

    @property
    def origin(self):
        marked = ((name, text.splitlines()) for name, text in self.files.items())
        return next(
            (name, at) for name, lines in marked for at, line in enumerate(lines, 1) if "HERE" in line
        )

    def run(self, root, python=sys.executable):
        for name, text in self.files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(textwrap.dedent(text))
        options = {"cwd": root, "env": {**os.environ, "PYTHON": python}, "stdin": subprocess.DEVNULL}
        done = subprocess.run(["sh", "-c", f"({self.line}) 2>&1"], stdout=subprocess.PIPE, **options)
        return done.stdout.decode(errors="replace")


def _python(source, error_type):
    return Program("", {"app/main.py": source}, '"$PYTHON" app/main.py', "python", error_type)


def _pytest(flags):
    files = {
        "shop.py": "import json\ndef load(text):\n    return json.loads(text)  # HERE\n",
        "test_shop.py": "from shop import load\ndef test_load():\n    load('{')\ndef test_b(): assert 0\n",
    }
    return Program("pytest", files, f"pytest {flags}", "python", "json.decoder.JSONDecodeError")


def _node(name, source, error_type, line="node {}"):
    files = {name: source, "package.json": "{}"}
    language = "typescript" if name.endswith(".ts") else "javascript"
    return Program(line.split()[0], files, line.format(name), language, error_type)


def _go(source, error_type, line="go run .", name="main.go"):
    return Program("go", {name: source, "go.mod": "module shop\ngo 1.20\n"}, line, "go", error_type)


def _rust(source, error_type, run="./main"):
    return Program("rustc", {"src/main.rs": source}, f"rustc -g src/main.rs && {run}", "rust", error_type)


def _c(source, error_type, flags="", run="./a.out", tools="gcc"):
    name, language = ("main.cpp", "cpp") if tools.startswith("g++") else ("main.c", "c")
    return Program(
        tools, {name: source}, f"{tools.split()[0]} -g {flags} {name} && {run}", language, error_type
    )


def _script(tool, name, source, error_type):
    return Program(tool.split()[0], {name: source}, f"{tool} {name}", tool.split()[0], error_type)


_FREED = "#include <stdlib.h>\nint main(void) {\n int *p = malloc(4);\n free(p);\n return *p; // HERE\n}\n"
_NULL = "#include <string.h>\nint f(char *s) {\n return strlen(s); // HERE\n}\nint main() { return f(0); }\n"
_JS_TEST = (
    "function f(a) {\n  return a.b.c; // HERE\n}\nit('one', () => { f({}); });\nit('two', () => { f(); });\n"
)
_UNWRAP = "fn main() {\n    let v: Option<u8> = None;\n    v.unwrap(); // HERE\n}\n"
_PHP = "php -d display_errors=1 -d log_errors=0"
_GDB = "gdb -q -nx -batch -iex 'set debuginfod enabled off' -ex run -ex bt ./a.out"

PYTHON = {
    "library": _python("import json\njson.loads('{')  # HERE\n", "json.decoder.JSONDecodeError"),
    "chain": _python(
        "try:\n    {}[1]\nexcept KeyError as e:\n    raise OSError('a\\nb') from e  # HERE\n", "OSError"
    ),
    "own-class": _python("class Nope(Exception): pass\nx: int = 1\nraise Nope  # HERE\n", "Nope"),
    "syntax": _python("x = 1\ndef f(:  # HERE\n", "SyntaxError"),
    "recursion": _python("def f():\n    f()  # HERE\nf()\n", "RecursionError"),
    "asyncio": _python("import asyncio\nasync def f():\n    [][0]  # HERE\nasyncio.run(f())\n", "IndexError"),
    "faulthandler": _python(
        "import ctypes, faulthandler\nfaulthandler.enable()\nctypes.string_at(0)  # HERE\n",
        "Fatal Python error",
    ),
    "unittest": _python(
        "import unittest\nclass T(unittest.TestCase):\n    def test_a(self):\n"
        "        self.assertEqual([1], [2])  # HERE\n    def test_b(self): self.fail()\nunittest.main()\n",
        "AssertionError",
    ),
}
OTHERS = {
    "python-group": _python(
        "def f():\n    try: 1 / 0\n    except Exception as e: return e\n"
        "raise ExceptionGroup('both', [f(), ValueError(2)])  # HERE\n",
        "ExceptionGroup",
    ),
    **{f"pytest-{style}": _pytest(f"--tb={style}") for style in ("auto", "long", "short", "native")},
    "pytest-colour": _pytest("--color=yes --showlocals"),
    "pytest-line": Program(
        "pytest",
        {"test_a.py": "def test_a():\n    assert 1 == 2  # HERE\n"},
        "pytest --tb=line",
        "python",
        "AssertionError",
    ),
    "pytest-collection": Program(
        "pytest",
        {"test_a.py": "import a\n", "a.py": "\ndef f(:  # HERE\n"},
        "pytest",
        "python",
        "SyntaxError",
    ),
    "node": _node("a.js", "\nrequire('fs').readFileSync('gone'); // HERE\n", "Error"),
    "node-esm": _node("a.mjs", "await 1;\nJSON.parse('{'); // HERE\n", "SyntaxError"),
    "node-syntax": _node("a.js", "\nlet x = ; // HERE\n", "SyntaxError"),
    "node-cause": _node(
        "a.js",
        "const cause = new RangeError('a');\nthrow new TypeError('b', { cause }); // HERE\n",
        "TypeError",
    ),
    "node-tap": _node(
        "a.js", "const { it } = require('node:test'); " + _JS_TEST, "TypeError", "node --test {}"
    ),
    "node-spec": _node(
        "a.js",
        "const { it } = require('node:test'); " + _JS_TEST,
        "TypeError",
        "node --test --test-reporter=spec {}",
    ),
    "jest": _node("a.test.js", _JS_TEST, "TypeError", "jest --colors"),
    "jest-expect": _node(
        "a.test.js",
        "it('a', () => {\n  console.log(1);\n  expect(1).toBe(2); // HERE\n});\n",
        "AssertionError",
        "jest",
    ),
    "vitest": _node("a.test.ts", _JS_TEST, "TypeError", "vitest run --globals"),
    "mocha": _node("a.js", _JS_TEST, "TypeError", "mocha {}"),
    "tsc": _node("a.ts", "\nconst n: number = 'a'; // HERE\n", "TS2322", "tsc --noEmit {}"),
    "tsc-pretty": _node("a.ts", "\nconst n: number = 'a'; // HERE\n", "TS2322", "tsc --pretty --noEmit {}"),
    "java": Program(
        "javac",
        {
            "com/shop/Main.java": "package com.shop;\n"
            "public class Main { public static void main(String[] a) {\n"
            'try { Integer.parseInt("x"); }\n'
            "catch (Exception e) { throw new IllegalStateException(e); } // HERE\n}}\n"
        },
        "javac com/shop/Main.java && java com.shop.Main",
        "java",
        "java.lang.IllegalStateException",
    ),
    "javac": Program(
        "javac", {"A.java": 'class A {\nint x = ""; // HERE\n}\n'}, "javac A.java", "java", "error"
    ),
    "go": _go(
        'package main\nimport "strings"\nfunc main() {\n strings.Repeat("a", -1) // HERE\n}\n', "panic"
    ),
    "go-deadlock": _go("package main\nfunc main() {\n <-make(chan int) // HERE\n}\n", "fatal error"),
    "go-build": _go("package main\nfunc main() {\n missing() // HERE\n}\n", "error"),
    "go-test": _go(
        'package shop\nimport "testing"\nfunc TestA(t *testing.T) { t.Log("fine") }\n'
        'func TestB(t *testing.T) {\n t.Error("wrong") // HERE\n}\n',
        "AssertionError",
        "go test -vet=off -v",
        "a_test.go",
    ),
    "go-test-panic": _go(
        'package shop\nimport "testing"\nfunc TestB(t *testing.T) {\n var p *int\n *p = 1 // HERE\n}\n',
        "panic",
        "go test -vet=off -json",
        "a_test.go",
    ),
    "rust": _rust(_UNWRAP, "panic", "RUST_BACKTRACE=0 ./main"),
    "rust-backtrace": _rust(_UNWRAP, "panic", "RUST_BACKTRACE=full ./main"),
    "rustc": _rust('fn main() {\n    let n: u8 = "a"; // HERE\n}\n', "E0308"),
    "gcc": _c("int main(void) {\n int unused;\n return x; // HERE\n}\n", "error", "-Wall"),
    "g++": _c(
        "#include <algorithm>\nstruct A {} a[2];\nint main() {\n std::sort(a, a + 2); // HERE\n}\n",
        "error",
        tools="g++",
    ),
    "linker": _c("int f(void);\nint main(void) {\n return f(); // HERE\n}\n", "error"),
    "assert": _c("#include <assert.h>\nint main(void) {\n assert(0); // HERE\n}\n", "AssertionError"),
    "asan": _c(_FREED, "heap-use-after-free", "-fsanitize=address"),
    "ubsan": _c(
        "int main(int n, char **a) {\n return n + 2147483647; // HERE\n}\n",
        "runtime error",
        "-fsanitize=undefined",
    ),
    "valgrind": _c(_FREED, "Invalid read", run="valgrind ./a.out", tools="gcc valgrind"),
    "gdb": _c(_NULL, "SIGSEGV", run=_GDB, tools="gcc gdb"),
    "ruby": _script(
        "ruby", "a.rb", "def f(a)\n  a.sise # HERE\nend\n[[1]].each { f(_1) }\n", "NoMethodError"
    ),
    "ruby-cause": _script(
        "ruby", "a.rb", 'begin\n  1 / 0\nrescue\n  raise IOError, "a\\nb" # HERE\nend\n', "IOError"
    ),
    "ruby-library": _script("ruby", "a.rb", "require 'json'\nJSON.parse('{') # HERE\n", "JSON::ParserError"),
    "php": _script(
        _PHP,
        "a.php",
        "<?php\nfunction f() {\n  return intdiv(1, 0); // HERE\n}\nf();\n",
        "DivisionByZeroError",
    ),
    "php-chain": _script(
        _PHP,
        "a.php",
        "<?php\n$e = new Exception('a');\nthrow new LogicException('b', 0, $e); // HERE\n",
        "LogicException",
    ),
    "php-parse": _script(_PHP, "a.php", "<?php\n$x = ; // HERE\n", "Parse error"),
}
