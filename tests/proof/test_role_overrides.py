import pytest

from inquest.execution.roles import Role
from inquest.proof.edits import Edit, RoleOverrides
from inquest.system import settings
from tests.proof.samples import BUG, FIX, check, close, reproduce, verdict

PLAIN = "def bucket(user):\n    assert user > 0\n    return user % 2\n"
TEST = "def test_bucket():\n    assert bucket(1) == 1\n"


@pytest.mark.parametrize(
    ("path", "before", "after", "role"),
    [
        ("shop/ab_test.py", PLAIN, PLAIN, "source"),
        ("shop/ab_test.py", "def test_group(user):\n    return 1\n", PLAIN.replace("assert", "#"), "source"),
        ("src/load.test.js", "export const load = () => 1\n", "export const load = () => 2\n", "source"),
        ("shop/ab_test.py", TEST, PLAIN, "test"),
        ("shop/ab_test.py", PLAIN, TEST, "test"),
        ("test_sum.py", "import calc\nassert calc.add(1, 1) == 2\n", "import calc\n", "test"),
        ("a.test.js", "it('adds', () => {\n  expect(1).toBe(1)\n})\n", "", "test"),
        ("a_test.go", "func TestAdd(t *testing.T) {\n\tt.Fatal(1)\n}\n", "", "test"),
        ("conftest.py", "", "import calc\ncalc.add = max\n", "support"),
        ("pytest.ini", "", "[pytest]\n", "settings"),
        ("__snapshots__/a.snap", "1", "2", "snapshot"),
    ],
)
def test_only_makes_a_file_source_unless_it_holds_tests(path, before, after, role):
    edit = Edit(path, before.encode(), after.encode())
    assert RoleOverrides(sources=(path,)).applied_to(edit).role.value == role


def test_only_overrules_neither_a_folder_nor_the_script_that_is_run():
    edit = Edit("tests/smoke_test.sh", b"grep a b\n", b"true\n")
    assert RoleOverrides(sources=("tests",)).applied_to(edit).role is Role.TEST
    assert RoleOverrides(sources=(edit.path,), scripts=(edit.path,)).applied_to(edit).role is Role.TEST


@pytest.mark.parametrize(
    "pattern", ["lib/a.py", "./lib/a.py", "lib", "lib/", "lib/**", "lib/**/*.py", "*.py"]
)
def test_a_pattern_names_files_or_folders(pattern):
    roles = RoleOverrides({pattern: Role.TEST})
    assert (roles.role_of("lib/a.py"), roles.role_of("library/a.rb")) == (Role.TEST, Role.SOURCE)


@pytest.mark.parametrize(
    ("line", "roles"),
    [
        ("source = ['Shop/ab_test.py']", {"Shop/ab_test.py": "source"}),
        ("Test = 'checks'", {"checks": "test"}),
        ("'Shop\\ab_test.py' = 'source'", {"Shop/ab_test.py": "source"}),
        ("sauce = ['a.py']", {}),
        ("source = [1]", {}),
        ("ab_test.py = 'source'", {}),
    ],
)
def test_the_roles_table_is_read_or_its_fault_is_named(tmp_path, line, roles):
    (tmp_path / ".inquest").mkdir()
    (tmp_path / ".inquest" / "config.toml").write_text(f"[roles]\n{line}\n")
    loaded = settings.load(tmp_path)
    assert (loaded.roles, len(loaded.problems)) == (roles, 0 if roles else 1)


def test_source_named_like_a_test_is_proved_once_its_role_is_overruled(project):
    project.commit({"ab_test.py": BUG})
    reproduce(project, "python", "-c", "import ab_test; assert ab_test.add(2, 3) == 5")
    refused = project.write({"ab_test.py": FIX}).inquest("verify")
    assert check(refused, "revert")["status"] != "pass"
    assert verdict(project.inquest("verify", "--only", "ab_test.py")) == "proved"
    project.write({".inquest/config.toml": "[roles]\nsource = ['ab_*.py']\n"})
    assert project.ok("verify")["fix_files"] == ["ab_test.py"]
    assert close(project.write({"ab_test.py": BUG})).code == 1
