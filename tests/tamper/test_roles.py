import pytest

from inquest.execution.roles import Role, role_of

PATHS = {
    Role.SOURCE: "numpy/testing/utils.py django/test/client.py src/latest.py contest.js spec.py"
    " pyproject.toml"
    " package.json Makefile Cargo.toml spec/openapi.yaml app/fixtures/users.json docs/conf.py"
    " prompts/a.md Latest.java",
    Role.TEST: "test_a.py app/tests.py pkg/a_test.go src/a.spec.tsx test/parse.js"
    " src/__tests__/a.js tests/cli.rs"
    " src/test/java/ShopTest.java spec/a_spec.rb tests\\test_a.py tests/test_snapshots.py",
    Role.SUPPORT: "conftest.py tests/helpers.py test/helpers.js src/__mocks__/db.js"
    " tests/data/a.csv jest.setup.ts"
    " pkg/testdata/in.txt sitecustomize.py ext/_test/table.txt test_files/a.pdf",
    Role.SNAPSHOT: "src/__snapshots__/a.js.snap tests/golden/a.txt tests/data/a.expected.json"
    " testdata/a.golden",
    Role.SETTINGS: "pytest.ini web/jest.config.js vitest.config.mts .mocharc.yml tox.ini",
    Role.DOCS: "README.md CHANGELOG docs/guide.rst",
}


@pytest.mark.parametrize(
    "role, path", [(role, path) for role, paths in PATHS.items() for path in paths.split()]
)
def test_a_path_has_its_role(role, path):
    assert role_of(path) is role
