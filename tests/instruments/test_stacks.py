"""Stacks at a time limit or a fatal signal, and a server's errors, from real processes."""

import subprocess
import sys

import pytest

from inquest.execution.workspace import RunSpec, Workspace
from inquest.instruments.stacks import native, run_with_stacks, with_native_stack
from inquest.instruments.stacks.report import brief_stacks
from inquest.system.commands import Command
from inquest.system.processes import Outcome
from inquest.system.stacks import Stack, StackFrame
from tests.support.limits import with_enough_time
from tests.support.tools import need

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="it needs signals")


def innermost(stacks):
    """The innermost line of the project's in each stack."""
    own = ([frame for frame in stack.frames if frame.in_project] for stack in stacks)
    return {f"{frames[0].file}:{frames[0].line}" for frames in own if frames}


def stuck(project, line, *places):
    """The outcome of a shell line that hangs at the places."""

    def attempt(seconds):
        spec = RunSpec(Command.of_line(line, project.root), seconds)
        return run_with_stacks(Workspace(project.root), spec, read_tests=False).outcome

    outcome = with_enough_time(attempt, lambda outcome: innermost(outcome.stacks) >= set(places))
    assert innermost(outcome.stacks) >= set(places), outcome
    assert (outcome.timed_out, outcome.exit_code) == (True, 137)
    return outcome


def test_python_threads_tasks_and_forked_children_show_their_lines(project):
    source = """\
        import asyncio, os, re, threading
        def take(lock):
            lock.acquire()
        async def rows():
            yield await asyncio.Queue().get()
        async def main():
            async for _ in rows(): pass
        if not os.fork():
            re.match("(a+)+$", "a" * 99 + "b")
        lock = threading.Lock()
        lock.acquire()
        threading.Thread(target=take, args=[lock], name="taker").start()
        print("started", flush=True)
        asyncio.run(main())
    """
    project.write({"tâche.py": source})
    outcome = stuck(project, "python3 tâche.py; touch went-on", "tâche.py:3", "tâche.py:5", "tâche.py:9")
    assert "thread taker" in brief_stacks(outcome.stacks)
    assert outcome.output == "started\n"
    assert not (project.root / "went-on").exists()


@on_linux
def test_a_file_that_took_the_dumps_descriptor_is_not_written_into(project):
    source = """\
        import os, time
        os.dup2(os.open("data", os.O_WRONLY | os.O_CREAT), 900)
        print("ready", flush=True)
        time.sleep(999)
    """
    project.write({"job.py": source})

    def attempt(seconds):
        spec = RunSpec(Command((sys.executable, "job.py"), project.root), seconds)
        return run_with_stacks(Workspace(project.root), spec, read_tests=False).outcome

    outcome = with_enough_time(attempt, lambda outcome: outcome.output)
    assert outcome.stacks
    assert project.read("data") == ""


@on_linux
def test_node_shows_a_busy_loop_and_the_timer_that_keeps_a_parent_alive(project):
    need("node")
    parent = 'require("child_process").fork("spin.js");\nsetInterval(function poll() {}, 1e6);\n'
    project.write({"main.js": parent, "spin.js": "function spin() {\n  for (;;) {}\n}\nspin();\n"})
    assert stuck(project, "node main.js", "spin.js:2", "main.js:2").output == ""


@on_linux
def test_go_shows_its_goroutines(project):
    need("go")
    source = 'package main\nimport "time"\nfunc main() {\n\tgo func() { <-make(chan int) }()\n'
    project.write({"main.go": source + "\ttime.Sleep(time.Hour)\n}\n"})
    subprocess.run(["go", "build", "-o", "job", "main.go"], cwd=project.root, check=True)
    assert stuck(project, "./job; touch went-on", "main.go:4", "main.go:5").output == ""
    assert not (project.root / "went-on").exists()


@on_linux
def test_java_shows_its_threads(project):
    need("javac", "jcmd")
    source = "class Job {\n  public static void main(String[] a) throws Exception {\n"
    project.write({"src/Job.java": source + "    Thread.sleep(999999);\n  }\n}\n"})
    subprocess.run(["javac", "-d", "out", "src/Job.java"], cwd=project.root, check=True)
    assert stuck(project, "java -cp out Job", "src/Job.java:3").output == ""


@on_linux
def test_c_shows_where_it_waits_and_where_it_crashed(project):
    need("gcc", "gdb")
    source = "#include <unistd.h>\nint main(int count, char **words) {\n  if (count > 1) *(int *)8 = 1;\n"
    project.write({"job.c": source + '  write(1, "up\\n", 3); for (;;) pause();\n}\n'})
    subprocess.run(["gcc", "-g", "-o", "job", "job.c"], cwd=project.root, check=True)
    line = "ls > /dev/null; ./job 'two words'; exit 1"
    workspace, spec = Workspace(project.root), RunSpec(Command.of_line(line, project.root))
    crashed = with_native_stack(workspace, spec, run_with_stacks(workspace, spec, read_tests=False)).outcome
    assert (innermost(crashed.stacks), crashed.exit_code) == ({"job.c:3"}, 1)

    with subprocess.Popen(["./job"], cwd=project.root, stdout=subprocess.PIPE) as job:
        try:
            job.stdout.readline()
            frames = project.ok("trace", "--pid", job.pid)["stacks"][0]["frames"]
            assert job.poll() is None
        finally:
            job.kill()
    assert {"file": "job.c", "line": 4, "function": "main", "in_project": True} in frames
    assert project.inquest("trace", "--pid", job.pid).error["code"] == "no_process"


def test_a_fatal_signal_gives_the_python_line_and_changes_no_output(project):
    source = (
        "import ctypes, faulthandler\nprint(faulthandler.is_enabled(), flush=True)\nctypes.string_at(8)\n"
    )
    project.commit({"job.py": source})
    project.ok("start", "--title", "It crashes", "--symptom", "Segmentation fault")
    answer = project.ok("repro", "--once", "--", sys.executable, "job.py")
    assert (answer["signature"], answer["output"]) == ("exit 139: False", "False")
    assert [one["line"] for one in answer["stacks"][0]["frames"] if one["in_project"]] == [3]


def test_a_servers_error_is_shown_and_later_commands_use_that_server(project):
    server = """\
        import sys
        from wsgiref.simple_server import make_server
        def app(environ, respond):
            page = environ["PATH_INFO"]
            return {}[page]
        make_server("127.0.0.1", int(sys.argv[1]), app).serve_forever()
    """
    client = "import sys, http.client as h\nc = h.HTTPConnection('127.0.0.1', sys.argv[1])\n"
    client += "c.request('GET', '/cart')\nsys.exit(c.getresponse().reason)\n"
    project.commit({"shop.py": server, "get.py": client})
    project.ok("start", "--title", "The cart fails", "--symptom", "500")
    get = ("--", "python3", "get.py", "{port}")
    answer = project.ok("repro", "--serve", "python3 shop.py {port}", *get)
    assert answer["signature"] == "exit 1: Internal Server Error"
    assert answer["server_diagnosis"]["error"] == {"type": "KeyError", "message": "'/cart'"}
    assert "Origin: shop.py:5 in app" in project.text("run", *get).out
    assert project.ok("trace", "--at", "shop.py:5", *get)["hits"][0]["values"]["page"] == "'/cart'"


def test_stacks_that_look_alike_are_folded():
    frames = (StackFrame("/lib/queue.py", 171, "get"), StackFrame("pool.py", 7, "work", in_project=True))
    stacks = [*(Stack(f"thread {number}", frames) for number in range(5)), Stack("process 9, sleeping")]
    assert brief_stacks(stacks).splitlines() == [
        "thread 0, thread 1, thread 2 and 2 more:",
        "  pool.py:7 in work, inside get",
        "process 9, sleeping: no stack could be read",
    ]


@pytest.mark.parametrize(
    ("code", "output", "expected"),
    [
        (139, "", "SIGSEGV"),
        (2, "make: *** [Makefile:3: run] Aborted", "SIGABRT"),
        (101, "process didn't exit successfully: `job` (signal: 11, SIGSEGV: invalid memory", "SIGSEGV"),
        (1, "Aborted!", ""),
        (2, "[signal SIGSEGV: segmentation violation code=0x1]", ""),
        (0, "bash: line 1: 12 Segmentation fault ./job", ""),
    ],
)
def test_only_a_fatal_signal_earns_a_second_run(code, output, expected):
    assert native.fatal_signal(Outcome(code, output, 0.1)) == expected
