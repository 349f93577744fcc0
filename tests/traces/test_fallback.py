"""`diagnose` on text with no ordinary stack: linters, error trackers, notebooks and other languages."""

import subprocess
import sys

import pytest

from inquest.instruments.diagnose import diagnose

# The origin, words of the error, and a model-written text.
TEXTS = [
    ("cart.py:2", "F401: 'os' imported", "./cart.py:2:1: F401 'os' imported but unused"),
    (
        "cart.py:4",
        "E1101: Instance",
        "***** Module cart\ncart.py:4:8: E1101: Instance has no 'x' (no-member)",
    ),
    (
        "src/cart.js:7",
        "'x' is not defined",
        "/ci/src/cart.js\n  2:1  warning  Unexpected console  no-console\n  7:3  error  'x' is not defined",
    ),
    ("run.sh:3", "tar: command not found", "./run.sh: line 3: tar: command not found"),
    ("run.sh:5", "SC2086", "In run.sh line 5:\necho $a\n     ^-- SC2086 (info): Double quote it."),
    ("cart.pl:9", "division by zero", "Illegal division by zero at cart.pl line 9."),
    (
        "cart.lua:6",
        "attempt to index",
        "lua: cart.lua:6: attempt to index a nil value\nstack traceback:\n\tcart.lua:9: in main chunk",
    ),
    (
        "lib/cart.ex:8",
        "ArithmeticError",
        "** (ArithmeticError) bad argument in arithmetic expression\n"
        "    (elixir 1.16.0) lib/enum.ex:1700: Enum.map/2\n    (shop 0.1.0) lib/cart.ex:8: Cart.total/1",
    ),
    (
        "lib/cart.dart:3",
        "Bad state: No element",
        "Unhandled exception:\nBad state: No element\n#0      List.first (dart:core/array.dart:343:5)\n"
        "#1      total (package:shop/cart.dart:3:9)",
    ),
    (
        "cart.jl:2",
        "DivideError",
        "ERROR: DivideError: integer division error\nStacktrace:\n [1] f()\n   @ Main ~/x/cart.jl:2",
    ),
    ("Cart.swift:4", "Index out of range", "Shop/Cart.swift:4: Fatal error: Index out of range"),
    ("main.tf:3", "Unsupported argument", 'Error: Unsupported argument\n\n  on main.tf line 3, in x "a":'),
    ("Makefile:4", "missing separator", "Makefile:4: *** missing separator.  Stop."),
    ("cart.py:5", "too long", "::error file=cart.py,line=5,col=1::Line too long"),
    (
        "cart.py:7",
        "KeyError: 'id'",
        "KeyError: 'id'\nshop/cart.py in total at line 7\nrun.py in main at line 2",
    ),
    (
        "shop.yml:6",
        "ScannerError",
        'Traceback (most recent call last):\n  File "/x/site-packages/yaml/scanner.py", line 9, in scan\n'
        'yaml.scanner.ScannerError: mapping values are not allowed here\n  in "shop.yml", line 6, column 3',
    ),
    (
        "cart.py:4",
        "ValueError: no price",
        "KeyError: 'id'\n  File \"cart.py\", line 2, in find\n    total: int = 0\n\n"
        "ValueError: no price\n(3 additional frame(s) were not displayed)\n...\n"
        '  File "cart.py", line 9, in main\n  File "cart.py", line 4, in total\n',
    ),
    (
        "src/cart.js:3",
        "TypeError: x is null",
        'TypeError: x is null\n  File "webpack:///./node_modules/a/cart.js", line 1, in draw\n'
        '  File "webpack:///./src/cart.js", line 3, in total\n  File "webpack:///./src/cart.js", line 8',
    ),
    (
        "cart.py:4",
        "KeyError: 2",
        'ValueError: earlier\n  File "cart.py", line 9, in main\n  File "cart.py", line 4, in f\nKeyError: 2',
    ),
]


def with_file(root, name):
    (root / name).parent.mkdir(exist_ok=True)
    (root / name).write_text("\n" * 10)
    return root


@pytest.mark.parametrize(("origin", "said", "text"), TEXTS)
def test_a_text_that_names_a_projects_line_has_an_origin(tmp_path, origin, said, text):
    found = diagnose(text, with_file(tmp_path, origin.partition(":")[0]))
    assert f"{found.origin.file}:{found.origin.line}" == origin
    assert said in str(found.error)


@pytest.mark.parametrize(
    "text",
    [
        "INFO cart.py:3 started",
        "cart.py     12      0   100%",
        "other.py:3:1: F401 unused",
        "/x/site-packages/kit/cart.py:3:1: F401 unused",
        "listening on example.com:8080",
    ],
)
def test_routine_lines_and_other_files_give_none(tmp_path, text):
    assert diagnose(text, with_file(tmp_path, "cart.py")) is None


@pytest.mark.parametrize("style", ["full", "concise", "github"])
def test_ruffs_own_output(project, style):
    project.commit({"cart.py": "def total(prices):\n    return sum(price)\n"})
    words = [sys.executable, "-m", "ruff", "check", "--no-cache", "--select=F", f"--output-format={style}"]
    log = subprocess.run(words, cwd=project.root, capture_output=True, text=True, check=False).stdout
    found = diagnose(log, project.root)
    assert (str(found.origin), found.origin_is_mention) == ("cart.py:2", True)
    assert "Undefined name `price`" in found.error.message


def test_a_notebooks_chained_error_is_placed_in_its_cell(tmp_path):
    stack = f"KeyError{' ' * 34}Traceback (most recent call last)\n{{}}\n----> 1 f()\n\nKeyError: 'store'\n"
    text = "\n".join(
        [
            "[NbConvertApp] Converting notebook report.ipynb to notebook",
            stack.format("File /x/site-packages/pandas/base.py:1, in get()"),
            "The above exception was the direct cause of the following exception:\n",
            stack.format("Cell In[2], line 1"),
        ]
    )
    found = diagnose(text, with_file(tmp_path, "report.ipynb"))
    assert (str(found.error), str(found.origin)) == (
        "KeyError: 'store'",
        "report.ipynb in Cell In[2], line 1",
    )
