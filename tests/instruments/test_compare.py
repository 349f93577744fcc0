import subprocess
import sys

import pytest

from tests.support.tools import need, python

APP = """
    import os, sys, time
    def rate():
        if os.environ.get("REGION") == "eu":
            return 0
        return 5
    print("at", time.strftime("%H:%M:%S"), time.time(), object(), "pid", os.getpid())
    print("total", 10 / rate())
"""


def found(answer, kind):
    return [(entry["good"], entry["bad"]) for entry in answer["differences"] if entry["kind"] == kind]


def test_two_environments(project):
    project.commit({"app.py": APP})
    bad = "export REGION=eu; API_TOKEN=abc python app.py"
    answer = project.ok("compare", "--good-run", "python app.py", "--bad-run", bad)
    assert found(answer, "exit_code") == [("0", "1")]
    assert found(answer, "execution") == [("app.py:6 in rate: return 5", "app.py:5 in rate: return 0")]
    (token, region) = found(answer, "environment")
    assert region == ("", "REGION=eu") and "API_TOKEN" in token[1] and "abc" not in token[1]
    assert found(answer, "output")[0] == ("total 2.0", "Traceback (most recent call last):")
    assert "inquest-copies" not in answer.out


def test_like_runs_have_no_differences(project):
    project.commit(
        {"app.py": APP + "    for name in set('abcdef'):\n        if name < 'c':\n            pass\n"}
    )
    answer = project.text("compare", "--good-run", "python app.py", "--bad-run", "python app.py")
    assert answer.code == 0 and answer.out.startswith("No difference")


def test_a_revision_whose_lines_have_moved(project):
    project.commit({"app.py": APP})
    project.replace("app.py", "def rate", "# Two more\nlines = 2\ndef rate")
    project.replace("app.py", "return 5", "return 5 - 5")
    answer = project.ok("compare", "--good", "HEAD", "--", "python", "app.py")
    assert found(answer, "execution") == [("app.py:6 in rate: return 5", "app.py:8 in rate: return 5 - 5")]
    assert found(answer, "file") == [("app.py", "app.py (changed)")]
    assert found(answer, "environment") == []


def test_python_and_package_versions(project):
    old = python("3.9" if sys.version_info >= (3, 10) else "newest")
    project.commit(
        {"a/shop-1.0.dist-info/METADATA": "", "b/shop-2.0.dist-info/METADATA": "", "app.py": "pass"}
    )
    lines = [
        f"PYTHONPATH={folder}:$PYTHONPATH {program} app.py"
        for folder, program in (("a", old), ("b", "python"))
    ]
    answer = project.ok("compare", "--good-run", lines[0], "--bad-run", lines[1])
    assert found(answer, "tool")[0][1] == f"python {sys.version.split()[0]}"
    assert ("shop 1.0", "shop 2.0") in found(answer, "package")


def test_a_line_that_sets_the_python_path_is_still_followed(project):
    project.commit(
        {"a/lib.py": "N = 1", "b/lib.py": "N = 0", "app.py": "import lib\nif lib.N:\n    x = 1\ny = 2"}
    )
    answer = project.ok(
        "compare", "--good-run", "PYTHONPATH=a python app.py", "--bad-run", "PYTHONPATH=b python app.py"
    )
    assert found(answer, "execution") == [("app.py:3 in <module>: x = 1", "app.py:4 in <module>: y = 2")]
    assert found(answer, "environment") == [("PYTHONPATH=a", "PYTHONPATH=b")]


def test_node_packages(project):
    need("node")
    for folder, version in (("a", "1.0.0"), ("b", "2.0.0")):
        project.write(
            {f"{folder}/node_modules/@x/y/package.json": f'{{"version": "{version}"}}', f"{folder}/m.js": ""}
        )
    answer = project.ok("compare", "--good-run", "node a/m.js", "--bad-run", "MODE=1 node b/m.js")
    assert found(answer, "package") == [("@x/y 1.0.0", "@x/y 2.0.0")]
    assert found(answer, "environment") == [("", "MODE=1")]


def test_any_other_program_and_a_long_answer(project):
    project.write({"old/make": "#!/bin/sh\necho Make 3.81", "new/make": "#!/bin/sh\necho Make 4.4; seq 500"})
    for folder in ("old", "new"):
        (project.root / folder / "make").chmod(0o755)
    words = (
        "compare",
        "--good-run",
        "TZ=UTC old/make; touch left; false",
        "--bad-run",
        "env TZ=CET new/make",
    )
    answer = project.ok(*words)
    assert found(answer, "tool") == [("make 3.81", "make 4.4")]
    assert found(answer, "environment") == [("TZ=UTC", "TZ=CET")]
    assert "fails too" in answer["warnings"][0]
    text = project.text(*words).out
    assert len(text.splitlines()) <= 40 and "All of it: " in text


@pytest.mark.parametrize(
    "words",
    [
        (),
        ("--good-run", "true"),
        ("--good", "HEAD"),
        ("--good", "nowhere", "--", "true"),
        ("--good", "HEAD", "--", "no-such-program"),
        ("--good-run", "true", "--bad-run", "false", "--", "true"),
    ],
)
def test_bad_usage(project, words):
    project.commit()
    answer = project.inquest("compare", *words)
    assert answer.code == 2 and answer.error["next"]


def test_a_launcher_in_the_projects_environment_is_not_taken_for_the_program(project):
    project.commit({"app.py": "x = 1", ".gitignore": ".venv"})
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", project.root / ".venv"], check=True)
    launcher = "import os, sys\nos.environ['TZ'] = 'PST8'\nos.system(sys.executable + ' app.py')"
    project.write({".venv/bin/launch": launcher})
    good, bad = "A=1 TZ=UTC .venv/bin/python app.py", ".venv/bin/python .venv/bin/launch"
    answer = project.ok("compare", "--good-run", good, "--bad-run", bad)
    assert found(answer, "environment")[0] == ("TZ=UTC", "TZ=PST8")
