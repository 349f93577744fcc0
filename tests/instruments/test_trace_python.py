"""`trace` on real Python programs."""

import re
import sys

import pytest

from tests.support.limits import with_enough_time
from tests.support.tools import python

SHOP = """\
    def total(prices, rate):
        amount = 0
        for price in prices:
            amount += price
        return amount / rate

    def unused():
        return 1

    if __name__ == "__main__":
        import sys
        print(total([3, 4, 5], int(sys.argv[1])))
"""


@pytest.fixture(params=["3.9", "3.12", "newest"])
def interpreter(request):
    return python(request.param)


def values(answer, name):
    return [hit["values"].get(name) for hit in answer["hits"]]


def test_a_line_shows_its_variables_and_watches_at_each_hit(project, interpreter):
    project.commit({"shop.py": SHOP})
    watches = ["--watch", "[p + price for p in prices]", "--watch", "nothing"]
    answer = project.ok("trace", "--at", "shop.py:4", *watches, "--", interpreter, "shop.py", "2")
    assert values(answer, "amount") == ["0", "3", "7"]
    first = answer["hits"][0]
    assert (first["file"], first["line"], first["function"]) == ("shop.py", 4, "total")
    assert first["values"]["[p + price for p in prices]"] == "[6, 7, 8]"
    assert first["values"]["nothing"].startswith("<NameError")
    assert answer["exit_code"] == 0


def test_with_no_line_it_shows_the_locals_at_the_crash(project, interpreter):
    project.commit({"shop.py": SHOP})
    answer = project.ok("trace", "--", interpreter, "shop.py", "0")
    assert [hit["line"] for hit in answer["hits"]] == [5, 12]
    assert answer["hits"][0]["values"] == {"prices": "[3, 4, 5]", "rate": "0", "amount": "12", "price": "5"}
    assert answer["hits"][0]["error"].startswith("ZeroDivisionError")
    assert answer["exit_code"] == 1


def test_calls_have_their_arguments_and_how_they_ended(project, interpreter):
    source = """\
        import asyncio
        def halves(n):
            yield n / 2
            yield n / 4
        def invert(n, *rest):
            try:
                return 1 / n
            finally:
                n = None
        async def later(n):
            await asyncio.sleep(0)
            return n + 1
        list(halves(8)), invert(4), asyncio.run(later(1))
        try:
            invert(0, 1)
        except ZeroDivisionError:
            pass
    """
    project.commit({"a.py": source})
    answer = project.ok("trace", "--calls", "--", interpreter, "a.py")
    assert [(hit["function"], hit["values"]) for hit in answer["hits"][:3]] == [
        ("halves", {"n": "8", "return": "None"}),
        ("invert", {"n": "4", "rest": "()", "return": "0.25"}),
        ("later", {"n": "1", "return": "2"}),
    ]
    assert answer["hits"][3]["values"]["raise"] == "ZeroDivisionError: division by zero"
    narrowed = project.ok("trace", "--calls", "--at", "a.py:12", "--", interpreter, "a.py")
    assert [(hit["kind"], hit["function"]) for hit in narrowed["hits"]] == [
        ("line", "later"),
        ("call", "later"),
    ]


def test_threads_and_child_processes_are_traced(project, interpreter):
    source = """\
        import multiprocessing, subprocess, sys, threading
        def work(who):
            return who
        if __name__ == "__main__":
            for start in (threading.Thread, multiprocessing.Process):
                task = start(target=work, args=(start.__name__,))
                task.start(), task.join()
            subprocess.run([sys.executable, "-c", "import a; a.work('child')"])
    """
    project.commit({"a.py": source})
    answer = project.ok("trace", "--at", "a.py:3", "--", interpreter, "a.py")
    assert values(answer, "who") == ["'Thread'", "'Process'", "'child'"]


@pytest.mark.parametrize(
    "start",
    [
        "threading.Thread(target=work, args=(0,)).start()",
        "multiprocessing.Pool(1).map(work, [0])",
        "sys.excepthook = print; work(0)",
        "try: work(0)\n    except Exception: logging.exception('failed')",
    ],
)
def test_a_crash_is_seen_however_it_is_reported(project, start):
    head = "import logging, multiprocessing, sys, threading\ndef work(n):\n    return 1 / n\n"
    project.commit({"a.py": f"{head}if __name__ == '__main__':\n    {start}\n"})
    hit = project.ok("trace", "--", sys.executable, "a.py")["hits"][0]
    assert (hit["function"], hit["values"]) == ("work", {"n": "0"})


@pytest.mark.parametrize("runner", [["pytest", "-W", "error"], ["unittest"]])
def test_under_a_test_runner_the_crash_is_the_failing_tests(project, runner):
    tests = """\
        import unittest
        from shop import total
        class TestShop(unittest.TestCase):
            def test_expected(self):
                self.assertRaises(TypeError, total, None, 1)
            def test_zero(self):
                total([1], 0)
    """
    project.commit({"shop.py": SHOP, "test_shop.py": tests})
    answer = project.ok("trace", "--", sys.executable, "-m", *runner)
    assert [hit["function"] for hit in answer["hits"]] == ["total", "test_zero"]
    assert answer["hits"][0]["values"]["rate"] == "0"
    assert answer["exit_code"] == 1


def test_awkward_values_do_no_harm(project, interpreter):
    source = """\
        import collections, dataclasses, datetime, enum, sys
        touched = []
        class Trap:
            def __init__(self): self.size = 3
            def __repr__(self):
                while True: pass
            def __getattr__(self, name): touched.append(name)
            @property
            def __class__(self): touched.append(1)
        @dataclasses.dataclass
        class Box:
            item: object
        def work(trap, box, loop, big, stream, day, colour, point):
            return next(stream)
        loop = []; loop.append(loop)
        colour, point = enum.Enum("Colour", "RED").RED, collections.namedtuple("P", "x")(1)
        day = datetime.date(2020, 1, 2)
        sys.exit(work(Trap(), Box(Trap()), loop, [0] * 10**6, iter([7]), day, colour, point) + len(touched))
    """
    project.commit({"a.py": source})
    answer = project.ok("trace", "--at", "a.py:14", "--watch", "repr(trap)", "--", interpreter, "a.py")
    seen = answer["hits"][0]["values"]
    assert answer["exit_code"] == 7
    assert (seen["repr(trap)"], seen["box"]) == ("<timed out>", "Box(item=Trap(size=3))")
    assert (seen["day"], seen["colour"], seen["point"]) == (
        "datetime.date(2020, 1, 2)",
        "Colour.RED",
        "P(x=1)",
    )
    assert seen["big"].endswith("(1000000 in all)]")
    assert max(map(len, seen.values())) <= 300


def test_credentials_are_masked_by_name_and_by_content(project):
    source = """\
        def login(password, copy, settings, note, token, api_key):
            raise ValueError(password)
        login("correct horse", "correct horse", {"db_password": "tr0ub4dor"}, "ghp_" + "a1" * 18, "+", None)
    """
    project.commit({"a.py": source})
    answer = project.ok("trace", "--", sys.executable, "a.py")
    assert not any(secret in answer.out for secret in ("horse", "tr0ub4dor", "a1a1"))
    assert (values(answer, "token")[0], values(answer, "api_key")[0]) == ("'+'", "None")


def test_a_hot_line_keeps_its_first_and_last_hits(project, interpreter):
    project.commit({"a.py": "for i in range(5000):\n    x = i\n"})
    answer = project.ok("trace", "--at", "a.py:2", "--", interpreter, "a.py")
    seen = values(answer, "i")
    assert (seen[0], seen[-1], len(seen)) == ("0", "999", 50)
    assert answer["counts"][0]["stopped"]
    chosen = project.ok("trace", "--at", "a.py:2", "--when", "i == 4321", "--", interpreter, "a.py")
    assert values(chosen, "i") == ["4321"]
    assert len(project.text("trace", "--at", "a.py:2", "--", interpreter, "a.py").out.splitlines()) <= 40


def test_a_broken_condition_shows_its_error(project):
    project.commit({"a.py": "x = 1\n"})
    answer = project.ok("trace", "--at", "a.py:1", "--when", "x >", "--", sys.executable, "a.py")
    assert values(answer, "x >")[0].startswith("<SyntaxError")


def test_hits_survive_a_timeout(project):
    project.commit({"a.py": "import time\nx = 1\ntime.sleep(600)\n"})
    answer = with_enough_time(
        lambda seconds: project.inquest(
            "trace", "--at", "a.py:3", "--timeout", seconds, "--", sys.executable, "a.py"
        ),
        lambda answer: answer.json.get("hits"),
    )
    assert (values(answer, "x"), answer["timed_out"]) == (["1"], True)


@pytest.mark.parametrize(
    "launch", [["env", "PYTHONPATH=lib", "{}", "a.py"], ["sh", "-c", "PYTHONPATH=lib {} a.py"]]
)
def test_the_programs_own_path_and_sitecustomize_still_work(project, launch):
    custom = "import builtins\nbuiltins.greeting = 'hello'\n"
    project.commit({"lib/sitecustomize.py": custom, "a.py": "said = greeting\npass\n"})
    answer = project.ok("trace", "--at", "a.py:2", "--", *(word.format(sys.executable) for word in launch))
    assert values(answer, "said") == ["'hello'"]
    assert project.git("status", "--porcelain") == ""


def test_the_finding_is_recorded_in_the_open_case(project):
    project.commit({"shop.py": SHOP})
    project.ok("start", "--title", "Total", "--symptom", "It crashes")
    project.ok("trace", "--", sys.executable, "shop.py", "0")
    assert "rate = 0" in next(project.root.glob(".inquest/cases/*/journal.jsonl")).read_text()


@pytest.mark.parametrize(
    ("flags", "code", "said"),
    [
        (["--at", "shop.py:8"], 1, "never ran, though"),
        (["--at", "shop.py:6"], 1, "no statement"),
        (["--at", "other.py:1"], 1, "not loaded"),
        (["--at", "main.go:1"], 1, "can't be traced"),
        ([], 1, "didn't crash"),
        (["--at", "shop.py:99"], 2, "no line 99"),
        (["--at", "gone.py:1"], 2, "no file"),
        (["--at", "shop.py"], 2, "FILE:LINE"),
        (["--when", "x"], 2, "needs a line"),
    ],
)
def test_nothing_to_show_is_said_plainly(project, flags, code, said):
    project.commit({"shop.py": SHOP, "other.py": "x = 1\n", "main.go": "package main\n"})
    answer = project.inquest("trace", *flags, "--", sys.executable, "shop.py", "1")
    assert answer.code == code
    assert said in answer.error["message"]


def test_a_command_that_is_missing_or_in_another_language(project):
    assert project.inquest("trace", "--", "no-such-program").code == 2
    answer = project.inquest("trace", "--", "git", "--version")
    assert (answer.code, answer.error["code"]) == (1, "not_traced")


def test_a_credential_is_masked_in_the_output_too_and_pytest_leaves_no_cache(project):
    project.write(
        {"test_a.py": "def test_a():\n    secret = b'hunter2hunter2'\n    print('with', secret.decode())\n"}
    )
    told = project.text("trace", "--at", "test_a.py:3", "--", "pytest", "-qs").out
    assert "with [masked]" in told
    assert [path.name for path in project.root.iterdir() if path.name != ".git"] == ["test_a.py"]


@pytest.mark.parametrize(
    ("point", "source", "said"),
    [
        ("lib.py:1", "subprocess.run([sys.executable, '-I', 'lib.py'])", "without the probe"),
        ("lib.py:1", "subprocess.run([sys.executable, 'lib.py'], env={})", "without the probe"),
        ("page.js:1", "subprocess.run('./chromium page.js', shell=True)", "a browser"),
        ("page.js:1", "", "no Node process"),
    ],
)
def test_a_line_that_may_have_run_with_no_probe_is_not_said_never_to_have_run(project, point, source, said):
    project.commit({"lib.py": "x = 1", "page.js": "f()", "a.py": f"import subprocess, sys\n{source}"})
    answer = project.inquest("trace", "--at", point, "--", sys.executable, "a.py")
    assert (answer.code, answer.error["code"]) == (1, "not_traced")
    assert said in answer.error["message"]


@pytest.mark.parametrize("start", ["work()", "threading.Thread(target=work).start()"])
def test_a_watch_sees_its_threads_own_state_and_is_ended_if_it_spins(project, start):
    source = f"""\
        import threading
        state = threading.local()
        def spin():
            while True: pass
        def work():
            state.rows = [1]
            print("went on")
        {start}
    """
    project.commit({"a.py": source})
    watches = ["--watch", "len(state.rows)", "--watch", "spin()"]
    told = project.text("trace", "--at", "a.py:7", *watches, "--", sys.executable, "a.py").out
    assert "len(state.rows)=1, spin()=<timed out>" in told
    assert "went on" in told


def test_a_watch_that_waits_is_ended_on_the_main_thread_and_reported_on_another(project):
    source = """\
        import sys, threading
        held = threading.Lock()
        def work():
            with held:
                pass
        threading.Thread(target=work).start() if sys.argv[1:] else work()
    """
    project.commit({"a.py": source})
    flags, run = ["trace", "--at", "a.py:5", "--watch", "held.acquire()"], ["--", sys.executable, "a.py"]
    answer = project.ok(*flags, *run)
    assert (values(answer, "held.acquire()"), answer["exit_code"]) == (["<timed out>"], 0)
    answer = with_enough_time(
        lambda seconds: project.inquest(*flags, "--timeout", seconds, *run, "thread"),
        lambda answer: answer.json.get("warnings"),
    )
    assert "`held.acquire()` blocked the thread" in answer["warnings"][0]


def test_a_request_is_shown_briefly_and_big_values_leave_room_for_small_ones(project):
    pytest.importorskip("starlette")
    source = """\
        from starlette.requests import Request
        def handle(request, first, second, page):
            return page
        scope = {"type": "http", "headers": [], "method": "GET", "path": "/a", "query_string": b"p=1"}
        for page in range(30):
            handle(Request(scope), str(page) * 300, str(page) * 300, page)
    """
    project.commit({"a.py": source})
    told = project.text("trace", "--at", "a.py:3", "--", sys.executable, "a.py").out
    assert "request=Request(method='GET', path='/a', query=b'p=1')" in told
    assert re.search(r"#30 page=29, first='2929.*…, second='2929", told)


def test_tables_and_arrays_show_their_shape_and_first_values(project):
    pytest.importorskip("pandas")
    source = "import pandas\ntable = pandas.DataFrame({'a': [1, None]})\narray = table.to_numpy()\n1 / 0\n"
    project.commit({"a.py": source})
    assert project.ok("trace", "--", sys.executable, "a.py")["hits"][0]["values"] == {
        "table": "DataFrame(shape=(2, 1), columns={'a': float64}, missing={'a': 1}, "
        "head=[{'a': 1.0}, {'a': nan}])",
        "array": "ndarray(shape=(2, 1), dtype=float64, nan=1, values=[[1.0], [nan]])",
    }


def test_models_and_query_sets_are_shown_without_a_query(project):
    pytest.importorskip("django")
    source = """\
        import django.conf, django.db.models
        django.conf.settings.configure(), django.setup()  # With no database, any query is an error.
        class Order(django.db.models.Model):
            total = django.db.models.IntegerField()
            class Meta: app_label = "shop"
        order, big = Order(total=3), Order.objects.filter(total__gt=2)
        1 / 0
    """
    project.commit({"a.py": source})
    assert project.ok("trace", "--", sys.executable, "a.py")["hits"][0]["values"] == {
        "order": "Order(id=None, total=3)",
        "big": "QuerySet(model=Order, where=(total gt 2), rows=<not fetched>)",
    }
