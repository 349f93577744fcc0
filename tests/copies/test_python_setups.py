"""Real installs, so these need a package index, and skip without one."""

import os
import subprocess
import sys

import pytest

from inquest.execution.copies import open_copy
from tests.copies.checks import assert_faithful, run_in, shell
from tests.support.projects import Project
from tests.support.tools import need, python

SOURCE = "def main():\n    print('BUG')\n"
CALL = "-c 'import shop; shop.main()'"
METADATA = '[project]\nname = "shop"\nversion = "1"\nscripts = {shop = "shop:main"}\n'
SETUPTOOLS = '[build-system]\nrequires = ["setuptools"]\nbuild-backend = "setuptools.build_meta"\n'
POETRY = '[build-system]\nrequires = ["poetry-core"]\nbuild-backend = "poetry.core.masonry.api"\n'
UV = '[build-system]\nrequires = ["uv_build"]\nbuild-backend = "uv_build"\n'
MAPPED = '[tool.setuptools]\npackages = ["shop"]\npackage-dir = {shop = "lib/code"}\n'
# A `src` layout is installed as a .pth line, and a mapped folder as a finder.
LAYOUTS = {"pth": ("src/shop/__init__.py", ""), "finder": ("lib/code/__init__.py", MAPPED)}


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.delenv("VIRTUAL_ENV", raising=False)
    monkeypatch.setenv("UV_LINK_MODE", "copy")
    return Project(tmp_path / "mon projét")


def package(project, layout="pth", backend=SETUPTOOLS):
    source, settings = LAYOUTS[layout]
    project.commit({source: SOURCE, "pyproject.toml": METADATA + settings + backend, ".gitignore": ".venv"})
    return source


def install(project, line):
    need(line.split()[0])
    done = subprocess.run(["bash", "-c", line], cwd=project.root, capture_output=True, text=True)
    if done.returncode and any(word in done.stderr for word in ("Failed to fetch", "onnection")):
        pytest.skip("no package index is reachable")
    assert done.returncode == 0, done.stdout + done.stderr


def test_flat_layout_with_bytecode_of_the_same_size_and_second(project):
    test = "import shop\ndef test_it():\n    shop.main()\n"
    project.commit({"shop.py": SOURCE, "test_shop.py": test})
    assert_faithful(project, "shop.py", f"python {CALL}", "python -m pytest -qs -p no:hypothesispytest")


def test_bytecode_kept_elsewhere_is_never_stale(project, snapshots, monkeypatch, tmp_path):
    monkeypatch.setenv("PYTHONPYCACHEPREFIX", str(tmp_path / "bytecode"))
    with open_copy(snapshots) as copy:
        for digit in "12131":
            copy.show(snapshots.overlay(snapshots.of_revision(""), {"m.py": f"print({digit})".encode()}))
            assert run_in(copy, project, "python -Sc 'import m'") == f"{digit}\n"


@pytest.mark.parametrize(
    ("layout", "installer"),
    [("pth", "pip --python .venv/bin/python install"), ("finder", "uv pip install")],
)
def test_an_editable_install_inside(project, layout, installer):
    source = package(project, layout)
    install(project, f"uv venv -q && {installer} -qe .")
    lines = [f".venv/bin/python -I {CALL}", ".venv/bin/shop", f"'{project.root}/.venv/bin/shop'"]
    spoil = "for f in .venv/lib/*/site-packages/*.py; do echo >> $f; done"
    assert_faithful(project, source, *lines, f". .venv/bin/activate; {spoil}; shop")


@pytest.mark.parametrize("place", ["inside", "variable", "linked", "active"])
def test_uv_never_repoints_the_users_environment(project, tmp_path, monkeypatch, place):
    source, far = package(project, backend=UV), tmp_path / "far" / "env"
    if place != "inside":
        install(project, f"uv venv -q {far}")
    if place == "linked":
        (project.root / ".venv").symlink_to(far)
    elif place != "inside":
        monkeypatch.setenv("VIRTUAL_ENV" if place == "active" else "UV_PROJECT_ENVIRONMENT", str(far))
    flag = "--active" if place == "active" else ""
    install(project, f"uv sync -q {flag}")
    assert_faithful(
        project, source, f"uv run {flag} shop", f"uv sync -q {flag} && uv run {flag} shop", outside=[far]
    )


def test_an_activated_environment_outside(project, tmp_path, monkeypatch):
    source, far = package(project, "finder"), tmp_path / "env"
    install(project, f"uv venv -q {far} && uv pip install -qp {far} -e .")
    monkeypatch.setenv("PATH", f"{far}/bin{os.pathsep}{os.environ['PATH']}")
    assert_faithful(project, source, "shop", f"python -I {CALL}", f"{far}/bin/shop", outside=[far])


@pytest.mark.parametrize(("layout", "version"), [("pth", "3.9"), ("finder", "newest")])
def test_an_interpreter_that_is_not_copied(tmp_path, monkeypatch, layout, version):
    project, far = Project(tmp_path / "project"), tmp_path / "env"
    source = package(project, layout)
    install(project, f"uv venv -qp {python(version)} {far} && uv pip install -qp {far} -e .")
    monkeypatch.setenv("PYTHONPYCACHEPREFIX", str(tmp_path / "bytecode"))
    assert_faithful(project, source, f"{far}/bin/shop", f"cd / && {far}/bin/python {CALL}", outside=[far])


@pytest.mark.parametrize("inside", ["true", "false"])
def test_poetry(project, tmp_path, monkeypatch, inside):
    monkeypatch.setenv("POETRY_VIRTUALENVS_IN_PROJECT", inside)
    monkeypatch.setenv("POETRY_CACHE_DIR", str(tmp_path / "poetry"))
    source = package(project, backend=POETRY)
    install(project, "poetry install -q")
    assert_faithful(project, source, f"poetry run python -I {CALL}", outside=[tmp_path / "poetry"])


def test_a_path_that_the_program_adds_and_the_users_own_sitecustomize(
    project, snapshots, tmp_path, monkeypatch
):
    Project(tmp_path / "site", repository=False).write({"sitecustomize.py": "print('theirs')"})
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    script = f"import sys; sys.path.insert(0, {str(project.root / 'src')!r}); import shop; shop.main()"
    project.commit({"src/shop.py": SOURCE, "repro.py": script})
    assert_faithful(project, "src/shop.py", f"{sys.executable} repro.py")
    with open_copy(snapshots) as copy:
        copy.show(snapshots.take())
        assert (
            run_in(copy, project, "python repro.py") == shell(project, "python repro.py") == "theirs\nFIX\n"
        )
