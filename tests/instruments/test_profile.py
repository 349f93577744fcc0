"""`profile`: its rules as tables, then real programs in which one function has nearly all of the cost."""

import sys

import pytest

from inquest.instruments.profile.growth import growth
from inquest.instruments.profile.hotspots import by_time
from inquest.instruments.profile.rows import SamplerRow
from tests.support.tools import need, python

MB = 10**6


def first(answer):
    return tuple(answer["hotspots"][0][name] for name in ("file", "function"))


@pytest.mark.parametrize(
    ("sizes", "growing"),
    [
        ({"table": [0, 40, 80, 80, 80, 80], "leak": [0, 0, 0, 1, 2, 3]}, {"leak"}),
        ({"table": [0, 20, 40, 60, 80, 80], "leak": [0, 0, 0, 0, 0, 3]}, {"leak"}),
        ({"one": [0, 1, 2, 3, 4, 5], "other": [0, 2, 4, 6, 8, 10]}, {"one", "other"}),
        ({"local cache": [0, 1, 2, 3, 4, 0]}, {"local cache"}),
        ({"batches": [0, 9, 0, 9, 0, 9], "leak": [0, 1, 2, 3, 4, 5]}, {"leak"}),
        ({"seen once": [0, 0, 0, 0, 9, 0], "leak": [0, 1, 2, 2, 2, 2]}, {"leak"}),
        ({"full cache": [0, 5, 5, 5, 5, 5], "leak": [0, 1, 2, 3, 4, 5]}, {"leak"}),
        ({"loaded before": [50, 50, 50, 50, 50, 50]}, set()),
        ({"noise": [0, 0, 0, 0, 0, 0.1], "leak": [0, 20, 40, 60, 60, 60]}, {"leak"}),
    ],
)
def test_a_leak_is_what_grows_and_not_what_is_big(sizes, growing):
    found = growth(range(6), {site: [size * MB for size in series] for site, series in sizes.items()})
    assert {site for site, one in found.items() if one.is_growing} == growing


def test_one_step_at_the_end_is_no_leak():
    found = growth([0, 50, 100, 101], {"leak": [0, MB, 2 * MB, 2 * MB], "result": [0, 0, 0, 9 * MB]})
    assert [site for site, one in found.items() if one.is_growing] == ["leak"]


@pytest.mark.parametrize(("worked", "expected"), [(9.5, "work"), (1.0, "wait_for_child")])
def test_waiting_for_a_child_counts_only_as_far_as_the_child_was_not_sampled(project, worked, expected):
    file = str(project.write({"job.py": "\n"}).root / "job.py")
    parent = SamplerRow(0, 0, [], [(((file, 1, "wait_for_child"),), 10.0)])
    child = SamplerRow(0, 0, [((("/lib/re.py", 5, "sub"), (file, 1, "work")), worked)])
    assert by_time([[parent], [child]], project.root, 10.0)[0].function == expected


@pytest.mark.parametrize("version", ["3.9", "newest"])
def test_python_time_goes_to_the_busy_function_of_a_forked_thread(project, version):
    source = """\
        import os, threading, time
        def note(seen): pass
        def search():
            items = list(range(100_000))
            while time.process_time() < 1:
                if -1 not in items:
                    note(items)
        def heartbeat():
            while True: time.sleep(60)
        if os.fork() == 0:
            threading.Thread(target=heartbeat, daemon=True).start()
            worker = threading.Thread(target=search)
            worker.start(), worker.join(), os._exit(0)
        os.wait()
    """
    answer = project.write({"job.py": source}).ok("profile", "--", python(version), "job.py")
    assert first(answer) == ("job.py", "search")


@pytest.mark.parametrize("version", ["3.9", "newest"])
def test_a_python_leak_is_named_with_its_line_ahead_of_a_bigger_table(project, version):
    source = """\
        import json, time
        TABLE = [bytes(1_000_000) for _ in range(50)]
        def handle(cache, n):
            cache[n] = json.loads('"%s"' % ("x" * 50_000))
        def main():
            cache = {}
            for n in range(100):
                handle(cache, n), time.sleep(0.01)
            return cache
        KEPT = main()
    """
    answer = project.write({"job.py": source}).ok("profile", "--memory", "--", python(version), "job.py")
    assert (*first(answer), answer["hotspots"][0]["line"]) == ("job.py", "handle", 4)


def test_node_time_in_a_built_in_goes_to_its_caller_and_the_exit_code_stays(project):
    need("node")
    source = """\
        function search(items) {
          for (let n = 0; n < 5000; n++) if (items.includes("absent")) return n;
        }
        const items = Array.from({ length: 100000 }, (_, n) => "k" + n);
        search(items);
        process.exit(3);
    """
    answer = project.write({"job.js": source}).ok("profile", "--", "node", "job.js")
    assert (*first(answer), answer["exit_code"]) == ("job.js", "search", 3)


def test_a_node_servers_leak_is_named_and_its_start_is_not_counted(project):
    need("node")
    server = """\
        const table = Array.from({ length: 500 }, () => new Array(10000).fill(0));
        const seen = [];
        function remember(url) { seen.push(new Array(10000).fill(url)); }
        require("http").createServer((request, response) => {
          remember(request.url);
          response.end(String(table.length));
        }).listen(process.argv[2], "127.0.0.1");
    """
    client = "import sys, http.client as h\nfor _ in range(100):\n"
    client += (
        "    c = h.HTTPConnection('127.0.0.1', sys.argv[1]); c.request('GET', '/'); c.getresponse().read()\n"
    )
    project.write({"shop.js": server, "get.py": client})
    answer = project.ok(
        "profile", "--memory", "--serve", "node shop.js {port}", "--", sys.executable, "get.py", "{port}"
    )
    assert first(answer) == ("shop.js", "remember")
    assert all(one["amount"] < 30 * MB for one in (*answer["hotspots"], *answer["not_growing"]))


def test_a_program_that_cannot_be_sampled_or_started_says_so(project):
    answer = project.inquest("profile", "--", "true")
    assert (answer.code, answer["hotspots"]) == (1, [])
    assert "No Python or Node process" in answer["next"]
    assert project.inquest("profile", "--", "no-such-program").error["code"] == "cannot_run"
