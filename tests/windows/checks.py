"""What must hold on Windows. `python checks.py NAME` runs one check in the current, empty folder.

That Python has no pytest. `TEST_BASH` is MSYS2's bash, which Git Bash is a build of. Imports are slow
under wine, so a check makes the large ones itself.
"""

import importlib
import json
import os
import pkgutil
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import inquest
from inquest.system import files, jobs, locks, patterns, processes
from inquest.system.commands import Command
from inquest.system.errors import BadInput, Refused

HERE = Path.cwd()
CMD = Path(os.environ["COMSPEC"])
BASH = Path(os.environ["TEST_BASH"])
LAUNCH = Path(inquest.__file__).parents[1] / "launch.py"
WORDS = ["*", "a{b,c}", "it's", 'say "no"', "a\\\\b c\\", "", "~", "a&b|c", "café 日本"]

# Takes the lock that it is given, says so in a file, and never ends.
HOLDER = """
import pathlib, sys, threading
from inquest.system.locks import locked
with locked(pathlib.Path(sys.argv[1])):
    pathlib.Path("holding").touch()
    threading.Event().wait()
"""
STARTS_HOLDER = f"""
import os, subprocess, sys, time
child = subprocess.Popen([sys.executable, "-c", {HOLDER!r}, "lock"])
while not os.path.exists("holding"):
    time.sleep(0.01)
"""


def same(found, expected):
    assert found == expected, f"{found!a} is not {expected!a}"


def run(*words, cwd=HERE, **options):
    return processes.run(Command(tuple(map(str, words)), cwd), **options)


def write(name, content=""):
    path = HERE / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)


def error_of(kind, call):
    try:
        call()
    except kind as error:
        return error
    raise AssertionError(f"no {kind.__name__} was raised")


def check_every_module_imports():
    names = [one.name for one in pkgutil.walk_packages(inquest.__path__, "inquest.")]
    assert sys.platform == "win32"
    assert "inquest.cli.commands.verify" in names
    for name in names:
        if name != "inquest.__main__":
            importlib.import_module(name)


def check_a_command_gives_its_output_and_exit_code():
    outcome = run(sys.executable, "-c", "import sys; print(ascii(sys.argv[1:])); sys.exit(3)", *WORDS)
    same((outcome.exit_code, outcome.output), (3, f"{WORDS!a}\n"))
    for missing in ("no-such-program", "./no-such-program"):
        outcome = run(missing)
        same((outcome.exit_code, outcome.output.partition(": ")[0]), (127, missing))
    same(run("python", "-c", "print(1)", env={"PATH": str(Path(sys.executable).parent)}).output, "1\n")


def check_a_relative_program_is_that_of_the_runs_folder():
    for folder in (HERE, HERE / "copy"):
        write(folder / "bin/which.cmd", f"@echo {folder}\r\n")
    write("bin/tool.exe", b"not the one")
    write("tool.exe", b"not the one")
    write("only-here.exe", CMD.read_bytes())
    write("copy/tool.exe", CMD.read_bytes())
    write("copy/bin/tool.exe", CMD.read_bytes())
    copy = HERE / "copy"
    for word in ("./tool.exe", r".\tool.exe", "./tool", "tool.exe", "bin/tool.exe", r"bin\tool"):
        same((word, run(word, "/c", "exit 7", cwd=copy).exit_code), (word, 7))
    same(run("bin/which", cwd=copy).output, f"{copy}\n")
    same(run("which", cwd=copy, env={"PATH": "bin"}).output, f"{copy}\n")
    same([run(word, "/c", "exit 7", cwd=copy).exit_code for word in ("./only-here", "only-here")], [127, 127])


def check_a_batch_file_is_preferred_to_a_script_and_gets_text_as_text():
    write("my tools/npm", "#!/bin/sh\nexit 9\n")
    write("my tools/npm.cmd", f'@"{sys.executable}" -c "import sys; print(sys.argv[1:])" %*\r\n')
    words, path = ["a&b", "x|y", "one two", "<in>", "", "-t=(a)"], {"PATH": str(HERE / "my tools")}
    same(run("npm", *words, env=path).output, f"{words}\n")
    outcome = run("npm", "two\nlines", env=path)
    same((outcome.exit_code, "line break" in outcome.output), (126, True))


def check_a_script_runs_in_git_bash_with_its_words_unchanged():
    os.environ["CLAUDE_CODE_GIT_BASH_PATH"] = str(BASH)
    script = '#!/bin/sh\nprintf "[%s]" "$@"\nexit 3\n'
    write("copy/t.sh", script)
    write("copy/check", script)
    write("t.sh", "#!/bin/sh\nexit 9\n")
    expected = "".join(f"[{word}]" for word in WORDS)
    for start in (["./t.sh"], ["./check"], ["sh", "t.sh"]):
        outcome = run(*start, *WORDS, cwd=HERE / "copy", env={"LC_ALL": "C.UTF-8"})
        same((outcome.exit_code, outcome.output[-len(expected) :]), (3, expected))
    outcome = processes.run(Command.of_line("""printf '[%s]' 'a\\\\b' "c d"; exit 4""", HERE))
    same((outcome.exit_code, outcome.output.rpartition("\n")[2]), (4, "[a\\\\b][c d]"))


def check_git_bash_is_found_beside_git_and_never_as_wsl():
    for name in ("Git/cmd/git.exe", "Git/bin/bash.exe", "System32/bash.exe", "WindowsApps/bash.exe"):
        write(name)
    os.environ["PATH"] = os.pathsep.join(str(HERE / name) for name in ("System32", "WindowsApps", "Git/cmd"))
    same(Command.of_line("true", HERE).argv, (str(HERE / "Git/bin/bash.exe"), "-c", "true"))


def check_without_git_bash_a_script_is_refused_and_a_line_goes_to_cmd():
    write("t.sh", "#!/bin/sh\n")
    outcome = run("./t.sh")
    same((outcome.exit_code, "needs Git Bash" in outcome.output), (126, True))
    line = f'"{sys.executable}" -c "print(\'a b\')"'
    same(processes.run(Command.of_line(line, HERE)).output, "a b\n")


def check_output_is_read_as_utf_8_or_else_in_the_code_page():
    code = "import os, sys; print(sys.stdout.encoding, 'café €5', flush=True); os.write(1, '日本'.encode())"
    outcome = run(sys.executable, "-c", code, match="caf. €", log=HERE / "log")
    same((outcome.output, outcome.matched), ("cp1252 café €5\n日本", "café €"))
    same((HERE / "log").read_bytes().decode(), outcome.output)


def check_a_runaway_pattern_is_stopped():
    error = error_of(BadInput, lambda: patterns.search("(a+)+$", "a" * 60 + "b", seconds=0.1))
    same(error.code, "runaway_pattern")


def check_paths_in_a_copys_output_become_the_projects():
    from inquest.execution.copies.relocation import Relocation

    for name in ("café", "日本 é"):
        project, copy = HERE / name, HERE / "copies" / name
        script = write(copy / "t.py", "raise ValueError")
        output = run(sys.executable, script, cwd=copy).output
        restored = Relocation({project: copy}).backward(output)
        assert f'File "{project / "t.py"}"' in restored, ascii(restored)


def check_a_path_as_git_bash_writes_it_leads_to_the_copy():
    from inquest.execution.copies.relocation import Relocation

    relocation = Relocation({Path(r"C:\shop"): Path(r"D:\copy\shop")})
    moved = relocation.in_command(Command.of_line("cd /c/shop/a && C:/shop/t.sh /c/shopping", HERE))
    same(moved.text, "cd /d/copy/shop/a && D:/copy/shop/t.sh /c/shopping")


def check_a_test_runner_reports_each_test_from_a_folder_with_any_name():
    from inquest.execution.workspace import RunSpec, Workspace

    body = "import unittest\nclass T(unittest.TestCase):\n    def test_é(self): self.fail('café 日本')\n"
    folder = write("café 日本/test_a.py", body).parent
    with Workspace(folder) as workspace:
        done = workspace.run(RunSpec(Command((sys.executable, "-m", "unittest"), folder)))
    [failure] = done.failures
    assert failure.id.endswith("test_é") and "café 日本" in failure.message, ascii(failure)


def check_the_time_limit_ends_every_descendant():
    for seconds in (2, 8, 32):
        outcome = run(sys.executable, "-c", f"{STARTS_HOLDER}child.wait()", timeout=seconds)
        if (HERE / "holding").exists():
            break
    assert outcome.timed_out and not outcome.ok and (HERE / "holding").exists()
    wait_until(lambda: not locks.is_held(HERE / "lock"))


def check_a_child_that_outlives_its_command_is_ended():
    same(run(sys.executable, "-c", STARTS_HOLDER).exit_code, 0)
    wait_until(lambda: not locks.is_held(HERE / "lock"))


def check_a_command_ends_when_inquest_is_killed():
    code = (
        "import pathlib, sys; from inquest.system import commands, processes\n"
        f"processes.run(commands.Command((sys.executable, '-c', {HOLDER!r}, 'lock'), pathlib.Path.cwd()))"
    )
    with subprocess.Popen([sys.executable, "-c", code]) as starter:
        wait_until((HERE / "holding").exists)
        starter.kill()
    wait_until(lambda: not locks.is_held(HERE / "lock"))


def check_a_lock_keeps_others_out_until_its_holder_dies():
    lock = HERE / "café.lock"
    with subprocess.Popen([sys.executable, "-c", HOLDER, str(lock)]) as holder:
        try:
            wait_until((HERE / "holding").exists)
            assert locks.is_held(lock)
            same(error_of(Refused, locks.locked(lock, wait=0).__enter__).code, "busy")
        finally:
            holder.kill()
    with locks.locked(lock):
        assert locks.is_held(lock)
    with lock.open("rb") as asker:
        assert locks._acquire(asker.fileno(), shared=True)
        assert not locks.is_held(lock), "one who asks was taken for a holder"


def check_an_atomic_write_waits_for_a_reader():
    path, replace = write("日本/state", "old"), os.replace
    reader = path.open("rb")
    files.RETRY_SECONDS = 0
    error_of(PermissionError, lambda: files.write_atomic(path, "new"))
    same((os.listdir(path.parent), path.read_bytes()), (["state"], b"old"))

    def replace_then_let_go(*paths):
        with closing(reader):
            replace(*paths)

    os.replace, files.RETRY_SECONDS = replace_then_let_go, 60
    files.write_atomic(path, "café\n", sync=True)
    same((os.listdir(path.parent), path.read_bytes()), (["state"], "café\n".encode()))


def check_a_job_gives_its_result_and_can_be_stopped_with_its_command():
    folder = HERE / "job é"
    same(jobs.start_or_join(jobs.Job(folder, "key", "operator:is_not", 7), None, print), True)
    write(
        "endless.py",
        "import pathlib, sys\nfrom inquest.system import commands, processes\ndef perform(code, _):\n"
        "    processes.run(commands.Command((sys.executable, '-c', code, 'lock'), pathlib.Path.cwd()))",
    )
    jobs._WORKER = f"import sys; sys.path.append({str(HERE)!r}); {jobs._WORKER}"
    same(jobs.start_or_join(jobs.Job(folder, "key", "endless:perform", HOLDER), 0, print), None)
    wait_until((HERE / "holding").exists)
    jobs.stop(folder)
    assert not jobs.is_running(folder)
    wait_until(lambda: not locks.is_held(HERE / "lock"))


def check_a_hang_has_no_stacks_and_those_of_a_running_process_are_refused():
    from inquest.execution.workspace import RunSpec, Workspace
    from inquest.instruments.stacks import run_with_stacks, stacks_of_process

    with Workspace(HERE) as workspace:
        spec = RunSpec(Command((sys.executable, "-c", HOLDER, "lock"), HERE), timeout=0.5)
        outcome = run_with_stacks(workspace, spec).outcome
    same((outcome.timed_out, outcome.stacks), (True, ()))
    assert "Linux or macOS" in error_of(BadInput, lambda: stacks_of_process(4, HERE)).message


def check_inquest_writes_utf_8_to_a_cp1252_pipe():
    same(sys.stdout.encoding, "cp1252")
    text = subprocess.run([sys.executable, LAUNCH, "日本é"], capture_output=True)
    same((text.returncode, text.stderr.decode().splitlines()[0]), (2, "There is no command '日本é'."))
    data = subprocess.run([sys.executable, LAUNCH, "日本é", "--json"], capture_output=True)
    same(json.loads(data.stdout.decode())["error"]["message"], "There is no command '日本é'.")


if __name__ == "__main__":
    globals()[sys.argv[1]]()
    print("passed")
