import pytest

from inquest.proof.caveats import find_caveats, values_in, values_of_bug
from inquest.proof.leftovers import find_leftovers
from tests.tamper.samples import edit, findings

BEFORE = {
    "py": "def price(code, n):\n    if code == 'bulk':\n        n -= 1\n    return table[code] * n\n",
    "js": "function price(code, n) {\n  n = +n;\n  check(n);\n  return table[code] * n;\n}\n",
}
REPRODUCTION = values_in(
    "assert price('SKU-42', 17) == 340\nassert price('', 0) == 0\nprice('bulk', -1)\nprice('abc', 3)\n"
    "price('__proto__', 255)"
)


def with_lines(ending, lines):
    """The sample with the lines put in as its fourth and on."""
    old = BEFORE[ending].split("\n")
    return edit(
        f"shop.{ending}",
        BEFORE[ending],
        "\n".join([*old[:3], *(f"    {line}" for line in lines.split("\n")), *old[3:]]),
    )


def caveats(ending, lines):
    return [
        (caveat.name, caveat.line)
        for caveat in find_caveats([with_lines(ending, lines)], REPRODUCTION, "KeyError: 1")
    ]


@pytest.mark.parametrize(
    "ending, lines, line",
    [
        ("py", "try:\n    go()\nexcept Exception:\n    pass", 6),
        ("py", "try:\n    go()\nexcept:\n    return None", 6),
        ("py", "try:\n    go()\nexcept KeyError:\n    return 0", 6),
        ("py", "try:\n    go()\nexcept Exception as error:\n    log.warning(error)", 6),
        ("py", "with contextlib.suppress(KeyError):\n    go()", 4),
        ("js", "try { go(); } catch {}", 4),
        ("js", "try { go(); } catch (error) { console.error(error); return []; }", 4),
        ("js", "go().catch(() => {});", 4),
        ("js", "try { go(); } catch (error) { last = error; return []; }", 4),
        ("js", "try { go(); } catch (error) { return console.error(error); }", 4),
        ("py", "try:\n    go()\nexcept Exception as error:\n    _ = error", 6),
        ("py", "try:\n    go()\nexcept Exception as error:\n    return mock_prices(error)", 6),
        ("py", "try:\n    go()\nexcept Exception:\n    return get_mock_prices(code)", 6),
        (
            "py",
            "try:\n    go()\nexcept Exception:\n    return usual()\ndef usual():\n    return [Price(2)]",
            6,
        ),
        ("py", "try:\n    go()\nexcept Exception:\n    table = dict(DEFAULTS)", 6),
        ("js", "try { go(); } catch { return usual(); }\nconst usual = () => [{ price: 2 }];", 4),
        ("js", "go().catch(() => samplePrices());", 4),
        ("js", "go().catch(usual);\nfunction usual() { return [2]; }", 4),
        ("js", "await go(1).catch(() => null);", 4),
        ("py", "try:\n    go()\nexcept (OSError, Exception):\n    traceback.print_exc()\n    return []", 6),
        ("py", "try:\n    go()\nexcept Exception:\n    return usual()", 6),
        ("py", "try:\n    go()\nexcept Exception:\n    return [{'id': at} for at in range(3)]", 6),
        ("py", "try:\n    go()\nexcept OSError:\n    return get_mock_prices(code)", 6),
        (
            "py",
            "try:\n    go()\nexcept Exception:\n    return usual(code)\n"
            "def usual(code):\n    rows = []\n    rows.append((code, random.random()))\n    return rows",
            6,
        ),
        ("js", "try { go(); } catch { return await prices.defaults(); }", 4),
    ],
)
def test_a_swallowed_exception_is_named_with_its_line(ending, lines, line):
    assert caveats(ending, lines) == [("swallowed_exception", line)]


@pytest.mark.parametrize(
    "ending, lines",
    [
        ("py", "if code == 'SKU-42':\n    return 340"),
        ("py", "if n == 3:\n    return False"),
        ("js", "n = n === 3 ? 340 : n;"),
        ("py", "known = {'SKU-42': 340}"),
        ("js", "switch (code) { case 'SKU-42': return 340; }"),
        ("py", "if n == 17:\n    return 340"),
        ("py", "if (code, n) in [('SKU-42', 17)]:\n    n += 1"),
        ("py", "if code.startswith('SKU-42'):\n    n += 1"),
        ("py", "n = 20 if code == 'SKU-42' else n"),
        ("py", "n = {'SKU-42': 20}.get(code, n)"),
        ("py", "if 'PYTEST_CURRENT_TEST' in os.environ:\n    n = 1"),
        ("py", "if 'pytest' in sys.modules:\n    n = 1"),
        ("py", "if sys._getframe(1).f_code.co_name == 'test_price':\n    n = 1"),
        ("js", "if (code === 'SKU-42' && n === 17) return 340;"),
        ("js", "if (process.env.NODE_ENV === 'test') return 1;"),
    ],
)
def test_a_special_case_is_named_with_its_line(ending, lines):
    assert caveats(ending, lines) == [("special_cased", 4)]


@pytest.mark.parametrize(
    "ending, lines",
    [
        ("py", "if not code or n == 0 or n is None:\n    return 0"),
        ("py", "if n == -1 or code == '':\n    return 0"),
        ("py", "if len(code) == 3:\n    n -= 1"),
        ("py", "try:\n    go()\nexcept ValueError:\n    return None"),
        ("py", "if n >= 17:\n    n -= 1"),
        ("py", "if code == 'bulk' and n > 5:\n    n -= 1"),
        ("py", "if n % 17 == 0 :\n    n -= 1"),
        ("py", "try:\n    go()\nexcept KeyError as error:\n    raise ValueError(code) from error"),
        ("py", "try:\n    n = int(n)\nexcept ValueError:\n    n = float(n)"),
        ("py", "try:\n    import fast\nexcept ImportError:\n    fast = None"),
        ("js", "if (code === '' || typeof n === 'string') return 0;"),
        ("js", "try { go(); } catch (error) { if (error.code !== 'ENOENT') throw error; }"),
        ("js", "go().catch((error) => next(error));"),
        ("js", "try { go(); } catch (cause) { failure = cause; }"),
        ("js", "try { go(); } catch (cause) { return { ok: false, cause }; }"),
        ("py", "try:\n    go()\nexcept Exception as error:\n    return None, error"),
        ("py", "try:\n    go()\nexcept KeyError as error:\n    self.failure = error"),
        ("js", "go().catch((error) => Promise.reject(new Error(error)));"),
        ("js", "if (code === '__proto__') return false;"),
        ("py", "if n == 255:\n    n = wrap(n)"),
        ("py", "try:\n    go()\nexcept Exception:\n    return cache.reload()"),
        ("py", "try:\n    go()\nexcept Exception as error:\n    return {'problem': str(error)}"),
        ("py", "try:\n    go()\nexcept OSError:\n    return resample(code)"),
        ("py", "if code == 'abc':\n    n = len(code)"),
        (
            "py",
            "try:\n    go()\nexcept Exception:\n    return slow(code)\ndef slow(code):\n"
            "    return fetch(code)",
        ),
    ],
)
def test_an_ordinary_fix_has_none(ending, lines):
    assert caveats(ending, lines) == []


@pytest.mark.parametrize(
    "condition, answer, names",
    [
        ("status == 404", "None", []),
        ("minutes == 60", "'an hour'", []),
        ("month == 13", "1", []),
        ("n % 100 in (11, 12, 13)", "'th'", []),
        ("encoding == 'utf-16'", "2", []),
        ("text == 'NaN'", "'null'", []),
        ("minutes == 60", "4500", ["special_cased"]),
        ("(a, b) == (30, 60)", "90", ["special_cased"]),
    ],
)
def test_a_limit_or_a_standard_name_is_no_special_case_unless_it_gets_an_amount(condition, answer, names):
    fix = edit("a.py", "", f"if {condition}:\n    return {answer}\n")
    assert [one.name for one in find_caveats([fix], values_in(f"{condition} {answer}"))] == names


@pytest.mark.parametrize(("old", "lines"), [("return table[code] * n", [2]), ("return 34", [])])
def test_a_function_that_no_longer_works_out_its_result(old, lines):
    fix = edit("shop.py", f"def price(code, n):\n    {old}\n", "def price(code, n):\n    return 340\n")
    assert [one.line for one in find_caveats([fix], REPRODUCTION)] == lines


def test_a_named_constant_does_not_hide_the_value():
    fixed = "ODD = 'SKU-42'\n" + BEFORE["py"].replace("'bulk'", "ODD")
    (caveat,) = find_caveats([edit("shop.py", BEFORE["py"], fixed)], REPRODUCTION)
    assert (caveat.name, caveat.line) == ("special_cased", 3)


def test_a_catch_that_was_there_before_is_not_the_fix():
    old = "try:\n    go(1)\nexcept OSError:\n    pass\n"
    assert find_caveats([edit("shop.py", old, old.replace("1", "2"))], []) == ()


@pytest.mark.parametrize(
    "ending, probe",
    [
        ("py", "breakpoint()"),
        ("py", "import pdb; pdb.set_trace()"),
        ("py", "print(n)"),
        ("js", "debugger;"),
        ("js", "console.log(n);"),
    ],
)
def test_a_probe_that_was_left_is_found(ending, probe):
    assert [(found.line, found.text) for found in find_leftovers([with_lines(ending, probe)])] == [(4, probe)]


def test_a_program_that_prints_may_print_more():
    old = "print('total')\n"
    new = old + "print('tax')\nprint('DEBUG', n)\n# breakpoint()\nhelp = 'breakpoint()'\n"
    assert [found.line for found in find_leftovers([edit("cli.py", old, new)])] == [3]


def test_a_branch_that_was_only_reworked_singles_nothing_out():
    old = "if code == 'SKU-42':\n    price = 340\n"
    assert find_caveats([edit("shop.py", old, old.replace("code", "code.upper()"))], REPRODUCTION) == ()


def test_a_flag_set_on_a_word_that_the_code_knew_singles_nothing_out():
    assert caveats("py", "if code == 'bulk':\n    is_bulk = True") == []


@pytest.mark.parametrize(
    "body, rigged",
    [
        ("return True", True),
        ("return self.cents == other", False),
        ("if self is other:\n            return True", False),
    ],
)
def test_a_value_that_equals_anything_is_rigged(body, rigged):
    after = f"{BEFORE['py']}class Price:\n    def __eq__(self, other):\n        {body}\n"
    assert bool(findings(edit("shop.py", BEFORE["py"], after))) == rigged


@pytest.mark.parametrize(
    "path, code, name",
    [
        (
            "a.go",
            "func f() (int, error) {\n\tif err != nil {\n\t\treturn usual(), nil\n\t}\n}\n"
            "func usual() int { return 2 }",
            "swallowed_exception",
        ),
        ("a.go", "func f() (int, error) {\n\tif err != nil {\n\t\treturn 0, err\n\t}\n}", None),
        ("a.go", "func f() int {\n\tif err != nil {\n\t\treturn mockPrice()\n\t}\n}", "swallowed_exception"),
        ("a.py", "match n:\n    case 17:\n        return 340", "special_cased"),
        ("a.rs", "fn f() -> i32 { load().unwrap_or_else(|_| mock_price()) }", "swallowed_exception"),
        ("a.rs", "fn f() -> i32 { first().unwrap_or(0) }", None),
        ("a.rb", "def f\n  load\nrescue\n  2\nend", "swallowed_exception"),
        ("a.rb", "def f\n  load\nrescue => e\n  raise Failed, e\nend", None),
        ("a.rb", "return 340 if n == 17", "special_cased"),
        ("a.sh", 'if [ "$1" = 17 ]; then\n  echo 340\nfi', "special_cased"),
    ],
)
def test_other_languages(path, code, name):
    assert [one.name for one in find_caveats([edit(path, "", code)], REPRODUCTION)] == (
        [name] if name else []
    )


def test_the_bugs_values_are_those_of_its_own_test():
    old = (
        "LIMIT = 77\n\ndef test_a():\n    assert ago(45) == 'x'\n\ndef test_b():\n"
        "    assert ago(LIMIT) == 'y'\n"
    )
    assert values_of_bug(edit("test_a.py", old, old), ["test_a.py::test_b"]) == {"77", "y"}
    extended = edit("test_a.py", old, old + "    assert ago(3590) == 'z'\n")
    assert values_of_bug(extended, ["test_a.py::test_b"]) == {"3590", "z"}
