import subprocess
from pathlib import Path

import pytest

from inquest.execution import shell
from inquest.system.commands import Command


@pytest.mark.parametrize(
    ("line", "commands"),
    [
        ("a 'b c' \"d \\\" \\e\" f\\ g ''", [["a", "b c", 'd " \\e', "f g", ""]]),
        ("a&&b|c;(d)\ne &", [["a"], ["b"], ["c"], ["d"], ["e"]]),
        ("a >out 2>&1 <in b &>> log", [["a", "b"]]),
        ("a '>' ';' b#c # it's a comment\nd \\\n e", [["a", ">", ";", "b#c"], ["d", "e"]]),
        ("a; b 'never closed; c", [["a"], ["b"]]),
    ],
)
def test_a_line_is_split_as_a_shell_would(line, commands):
    assert shell.split_line(line) == commands


@pytest.mark.parametrize(
    ("line", "printed"),
    [
        ("V=a printenv V", "o u'r:a"),
        ("V= printenv V", "o u'r"),
        ("V='' printenv V", "o u'r"),
        ('W=1; true && V="$W b" printenv V', "o u'r:1 b"),
        ("V=$(echo a)/b printenv V", "o u'r:a/b"),
        ("export W=1 V=a\nprintenv V", "o u'r:a"),
        ('env -u W "V=a b" printenv V', "o u'r:a b"),
        ("if true; then V=a printenv V; fi", "o u'r:a"),
        ("sh -c 'cd . && V=a printenv V'", "o u'r:a"),
        ('W=1; bash -ec "sh -c \'V=\\"$W b\\" printenv V\'"', "o u'r:1 b"),
        ("eval 'V=a printenv V'", "o u'r:a"),
        ("echo V=a", "V=a"),
        ("MY_V=a printenv MY_V", "a"),
    ],
)
@pytest.mark.parametrize("as_line", [True, False])
def test_a_value_is_put_first_in_every_form_of_assignment(line, printed, as_line):
    command = Command.of_line(line, Path()) if as_line else Command(("sh", "-c", line), Path())
    edited = shell.prepend_to_assignments(command, "V", "o u'r", ":")
    assert subprocess.run(edited.argv, capture_output=True, text=True).stdout == f"{printed}\n"


def test_an_assignment_for_another_machine_is_left_alone():
    command = Command.of_line("docker run -e V=a image env V=b sh -c 'V=c x'", Path())
    assert shell.prepend_to_assignments(command, "V", "ours", ":") == command


@pytest.mark.parametrize(
    ("line", "files"),
    [
        ("cd app && python a.py < ../in.txt", ["in.txt", "app/a.py"]),
        ("pytest app/a.py::test_a", ["app/a.py"]),
        ("python -m unittest app.a", ["app/a.py"]),
        ("make", ["check", "app/a.py"]),
        ("npm --prefix app t", ["app/a.py"]),
    ],
)
def test_files_are_found_through_folders_and_scripts(project, line, files):
    project.write({"app/a.py": "", "in.txt": "", "check": "#!/bin/sh\npython app/a.py"})
    project.write({"Makefile": "all: one\none:\n\t@./check\n"})
    project.write({"app/package.json": '{"scripts": {"test": "python a.py"}}'})
    assert shell.named_files(Command.of_line(line, project.root), project.root) == files
