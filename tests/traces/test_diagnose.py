"""`diagnose`: placing a trace in the project, classing it, and the command."""

import io
import tracemalloc

import pytest

from inquest.instruments.diagnose import diagnose, summary
from inquest.readers.traces.excerpts import BLOCK, WHOLE, read_excerpt

CART = "def total(cart):\n    return cart['price']\n"


def traceback(*files, error="KeyError: 'price'"):
    frames = "".join(f'  File "{file}", line 2, in total\n' for file in files)
    return f"Traceback (most recent call last):\n{frames}{error}\n"


@pytest.mark.parametrize(
    "path",
    [
        "/home/runner/work/shop/shop/src/shop/cart.py",
        "/app/shop/cart.py",
        "C:\\Users\\Dev\\Shop\\SRC\\shop\\Cart.py",
        "/venv/lib/python3.12/site-packages/shop/cart.py",
        "./shop/cart.py",
    ],
)
def test_a_foreign_path_is_mapped_to_the_projects_file(project, path):
    commit = project.commit({"src/shop/cart.py": CART, "old/cart.py": CART}, "Add the cart")
    diagnosis = diagnose(traceback(path), project.root)
    assert (diagnosis.origin.file, diagnosis.origin.line) == ("src/shop/cart.py", 2)
    assert diagnosis.source[1].text == "    return cart['price']"
    assert (diagnosis.last_change.commit, diagnosis.last_change.subject) == (commit, "Add the cart")


@pytest.mark.parametrize(
    "inner", ["/usr/lib/python3.12/cart.py", "/x/site-packages/other/cart.py", "/opt/kit/b.py"]
)
def test_a_librarys_file_is_not_taken_for_the_projects(project, inner):
    project.commit({"cart.py": CART, "main.py": CART})
    diagnosis = diagnose(traceback("/app/main.py", inner), project.root)
    assert [frame.in_project for frame in diagnosis.frames] == [False, True]


def test_a_name_that_fits_two_files_is_not_guessed(project):
    project.commit({"a/cart.py": CART, "b/cart.py": CART})
    assert not diagnose(traceback("/app/cart.py"), project.root).origin.found


def test_a_java_class_is_found_by_its_package(project):
    project.commit({f"src/main/java/com/acme/{part}/Row.java": CART for part in ("a", "b")})
    text = "java.lang.Error: no\n\tat net.other.Row.get(Row.java:1)\n\tat com.acme.b.Row.get(Row.java:2)\n"
    assert diagnose(text, project.root).origin.file == "src/main/java/com/acme/b/Row.java"


def test_an_uncommitted_line_and_a_line_past_the_end(project):
    project.commit({"cart.py": CART})
    project.replace("cart.py", "price", "cost")
    assert str(diagnose(traceback("cart.py"), project.root).last_change) == "not committed yet"
    project.write({"cart.py": "pass\n"})
    assert "another version" in project.text("diagnose", stdin=traceback("cart.py")).out


def test_a_file_outside_the_project_is_never_shown(project, tmp_path):
    (tmp_path / "private.py").write_text(CART)
    (project.root / "link.py").symlink_to(tmp_path / "private.py")
    for path in (tmp_path / "private.py", "../private.py", "link.py"):
        assert diagnose(traceback(path), project.root).source == ()


@pytest.mark.parametrize(
    ("error", "category", "specialist"),
    [
        ("AttributeError: 'NoneType' object has no attribute 'x'", "type", "python"),
        ("TypeError: Cannot read properties of undefined (reading 'x')", "type", "typescript"),
        ("java.util.ConcurrentModificationException: x", "concurrency", "jvm"),
        ("fatal error: concurrent map writes", "concurrency", "go"),
        ("ModuleNotFoundError: No module named 'yaml'", "environment", "python"),
        ("KeyError: 'DATABASE_URL'", "environment", "python"),
        ("KeyError: 'price'", "logic", "python"),
        ("AssertionError: expected a deadlock", "logic", "python"),
        ("sqlite3.IntegrityError: UNIQUE constraint failed", "logic", "sql"),
    ],
)
def test_the_class_and_the_specialist(tmp_path, error, category, specialist):
    diagnosis = diagnose(error, tmp_path)
    assert (diagnosis.category.value, diagnosis.specialist_hint) == (category, specialist)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
def test_the_command_reads_a_file_or_a_pipe(project, encoding):
    data = traceback("/app/cart.py").replace("\n", "\r\n").encode(encoding)
    project.commit({"cart.py": CART, "error.log": data})
    answer = project.ok("diagnose", "error.log")
    assert answer.json == project.ok("diagnose", stdin=data).json
    assert answer["error"] == {"type": "KeyError", "message": "'price'"}
    assert answer["frames"] == [answer["origin"]]
    assert (answer["origin"]["file"], answer["origin"]["in_project"]) == ("cart.py", True)


def test_no_error_no_text_and_no_file(project):
    assert project.inquest("diagnose", stdin="All is well.").code == 1
    assert project.inquest("diagnose").code == 2
    assert project.inquest("diagnose", "gone.log").code == 2


def test_output_is_masked_and_short(project):
    project.commit({"cart.py": "\nconnect(password='tr0ub4dor')\n"})
    text = traceback(
        *[f"/app/m{n}.py" for n in range(300)], "/app/cart.py", error="OSError: db://a:hunter22@db"
    )
    for answer in (project.text("diagnose", stdin=text), project.ok("diagnose", stdin=text)):
        assert "tr0ub4dor" not in answer.out
        assert "hunter22" not in answer.out
        assert len(answer.out.splitlines()) <= 40
    assert len(summary(diagnose(text, project.root)).splitlines()) <= 6


@pytest.mark.parametrize("noise", ["INFO retry after error: timeout\n", "x"])
@pytest.mark.parametrize("before", [0, 3 * WHOLE + BLOCK - 40])
def test_a_long_log_is_read_in_bounded_memory(tmp_path, noise, before):
    filler = noise * (12 * WHOLE // len(noise))
    stream = io.BytesIO(f"{filler[:before]}\n{traceback('/app/a.py', '/app/cart.py')}{filler}".encode())
    tracemalloc.start()
    excerpt = read_excerpt(stream)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5 * WHOLE
    assert diagnose(excerpt, tmp_path).origin.file == "/app/cart.py"


def test_a_private_key_beside_the_origin_is_not_shown(project):
    key = "-----BEGIN PRIVATE " + "KEY-----\n" + "Zk3vQ9xLm2Tb7RwYc5Hn8JdPq4Ae6SuV\n" * 9
    project.write({"app.py": f"KEY = '''{key}'''\nload(KEY)\n"})
    trace = 'Traceback (most recent call last):\n  File "app.py", line 12, in <module>\nValueError: bad\n'
    told = project.text("diagnose", stdin=trace).out
    assert "load(KEY)" in told
    assert "Zk3vQ9" not in told
