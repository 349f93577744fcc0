import pytest
from hypothesis import given
from hypothesis import strategies as st

from inquest.execution.shell import named_files
from inquest.proof.own_files import own_files
from inquest.system.commands import Command
from tests.proof.samples import BUG
from tests.support.projects import Project

FILES = {
    "calc.py": BUG,
    "app.py": BUG + "assert add(1, 1) == 2\n",
    "main.py": "import sys, calc\nsys.exit(calc.add(*map(int, sys.argv[1:])))\n",
    "demo.py": "import sys, calc\nsys.exit(0 if calc.add(1, 1) == 2 else 1)\n",
    "demo.js": "if (require('./add')(1, 1) !== 2) process.exit(1);\n",
    "repro_42.py": "import calc\n",
    "new.py": "import calc\n",
    "new.txt": "input\n",
    "test_calc.py": "",
    "build.sh": "python app.py\npython new.py\n",
    "package.json": '{"scripts": {"show": "node demo.js", "loop": "npm run loop"}}',
    "Makefile": "other:\n\tpython demo.py\nshow: other\n\t@python new.py\n",
}


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return Project(tmp_path_factory.mktemp("named"), repository=False).write(FILES).root.resolve()


@pytest.mark.parametrize(
    ("line", "own"),
    [
        ("python app.py", []),
        ("python main.py 1 1", []),
        ("pytest test_calc.py", []),
        ("python demo.py", ["demo.py"]),
        ("python repro_42.py", ["repro_42.py"]),
        ("python -m new", ["new.py"]),
        ("python app.py --input=new.txt", ["new.txt"]),
        ("bash -ec 'true && python ./new.py'", ["new.py"]),
        ("sh build.sh", ["new.py"]),
        ("npm run show", ["demo.js"]),
        ("npm run loop", []),
        ("make show", ["new.py"]),
    ],
)
def test_the_reproductions_files_are_told_from_the_program(root, line, own):
    assert own_files(Command.of_line(line, root), root, lambda path: path.startswith("new")) == own


@given(
    st.lists(st.sampled_from([*FILES, "sh", "-c", "make", "npm", "-m", "'", "&&"]) | st.text(), max_size=6)
)
def test_any_line_names_only_files_that_exist(root, words):
    assert all((root / path).is_file() for path in named_files(Command.of_line(" ".join(words), root), root))
