"""A fix that is a migration: on a kept test database, an ignored `dev.db`, and a shared server."""

import sqlite3
from contextlib import closing

import pytest

from tests.copies.checks import shell
from tests.proof.samples import check, reproduce, verdict
from tests.support.postgres import cluster

# The bug is that a retry places a second order. The wide index stops two customers sharing a reference.
RIGHT, TOO_WIDE = (
    f"create unique index once on orders ({key})" for key in ("customer, reference", "reference")
)
TABLE = "create table orders (customer text, reference text)"
MIGRATION = """
from django.db import migrations
class Migration(migrations.Migration):
    dependencies = {after}
    operations = [migrations.RunSQL("{sql}")]
"""
DJANGO = {
    ".gitignore": "__pycache__\n.pytest_cache\n",
    "manage.py": "from django.core import management\nmanagement.execute_from_command_line()\n",
    "orders/__init__.py": "",
    "orders/migrations/__init__.py": "",
    "orders/migrations/a.py": MIGRATION.format(after=[], sql=TABLE),
    "orders/test_orders.py": """
        from django.db import IntegrityError, connection
        from django.test import TestCase
        def place(customer, reference):
            connection.cursor().execute("insert into orders values (%s, %s)", [customer, reference])
        class Orders(TestCase):
            def test_shared_reference(self):
                place("a", "1")
                place("b", "1")
            def test_retry(self):
                place("a", "1")
                self.assertRaises(IntegrityError, place, "a", "1")
    """,
}


@pytest.fixture(scope="module")
def postgres():
    pytest.importorskip("psycopg")
    with cluster() as variables:
        yield variables


def query(variables, database, sql):
    import psycopg

    place = {name[2:].lower(): value for name, value in variables.items()}
    with psycopg.connect(dbname=database, autocommit=True, **place) as connection:
        cursor = connection.execute(sql)
        return cursor.description and cursor.fetchall()


KEEPDB, REUSE_DB = "python manage.py test --keepdb", "python -m pytest"


@pytest.mark.parametrize(
    ("line", "engine", "tries"),
    [
        (KEEPDB, "sqlite3", {TOO_WIDE: "regressed"}),
        (KEEPDB, "postgresql", {RIGHT: "proved"}),
        (REUSE_DB, "sqlite3", {"select 1": "not_fixed", RIGHT: "proved"}),
        (REUSE_DB, "postgresql", {TOO_WIDE: "regressed"}),
    ],
    ids=["keepdb-sqlite", "keepdb-postgresql", "reuse-db-sqlite", "reuse-db-postgresql"],
)
def test_a_kept_test_database(project, tmp_path, request, line, engine, tries):
    pytest.importorskip("pytest_django")
    server = request.getfixturevalue("postgres") if engine == "postgresql" else {}
    kept = f"kept_{line.split()[-1].strip('-')}" if server else str(tmp_path / "kept.sqlite3")
    database = {"ENGINE": f"django.db.backends.{engine}", "NAME": "shop", "TEST": {"NAME": kept}}
    project.env.update(server, DJANGO_SETTINGS_MODULE="settings")
    if "pytest" in line:
        project.write({"pytest.ini": "[pytest]\naddopts = -p pytest_django.plugin --reuse-db\n"})
    settings = f"INSTALLED_APPS = ['orders']\nDATABASES = {{'default': {database}}}\n"
    project.commit({**DJANGO, "settings.py": settings})
    reproduce(project, *line.split(), "-k", "test_retry")

    def state():
        if not server:
            return (tmp_path / "kept.sqlite3").read_bytes()
        names = query(server, "postgres", "select datname from pg_database order by 1")
        return names, query(server, kept, "select name from django_migrations")

    before = state()
    # A second try edits the migration, which a database that had it applied would pass over.
    for sql, outcome in tries.items():
        project.write({"orders/migrations/b.py": MIGRATION.format(after=[("orders", "a")], sql=sql)})
        answer = project.inquest("verify")
        assert (verdict(answer), answer["caveats"]) == (outcome, [])
    assert state() == before

    if line == KEEPDB and server:  # With no migration the kept one is used, but never deleted.
        project.commit({"limit.py": "LIMIT = 2\n"})
        project.write({"limit.py": "LIMIT = 30\n"})
        answer = project.inquest("prove", "--repro", "python -c 'import limit; assert limit.LIMIT > 2'")
        assert (verdict(answer), answer["caveats"], state()) == ("proved", [], before)


STORE = """
    import glob, sqlite3
    def connect():
        return {connect}
    def migrate():
        with connect() as database:
            database.execute("create table if not exists applied (name text)")
            done = [name for name, in database.execute("select name from applied")]
            for name in sorted(set(glob.glob("migrations/*.sql")).difference(done)):
                database.execute(open(name).read())
                database.execute(f"insert into applied values ('{{name}}')")
    def accepts(*orders):
        database = connect()
        try:
            for order in orders:
                database.execute(f"insert into orders values {{order}}")
            return True
        except database.IntegrityError:
            return False
        finally:
            database.close()
"""
PLAIN = {
    ".gitignore": "*.db\n__pycache__\n",
    "migrations/1.sql": TABLE,
    "test_orders.py": """
        import store, unittest
        class Orders(unittest.TestCase):
            def test_one(self): assert store.accepts(("a", "1"))
            def test_shared_reference(self): assert store.accepts(("a", "1"), ("b", "1"))
    """,
}
MIGRATE = "python -c 'import store; store.migrate()'"
RETRY = "python -c \"import store; assert not store.accepts(('a', '1'), ('a', '1'))\""
SUITE = ["--suite", "python -m unittest"]


@pytest.fixture
def with_dev_db(project):
    project.commit({**PLAIN, "store.py": STORE.format(connect="sqlite3.connect('dev.db')")})
    shell(project, MIGRATE)
    return project


@pytest.mark.parametrize(
    ("sql", "outcome"), [(RIGHT, "proved"), (TOO_WIDE, "regressed")], ids=["right", "wide"]
)
def test_an_ignored_database_that_only_the_reproduction_migrates(with_dev_db, sql, outcome):
    reproduce(with_dev_db, "sh", "-c", f"{MIGRATE} && {RETRY}", flags=SUITE, changes_files=True)
    answer = with_dev_db.write({"migrations/2.sql": sql}).inquest("verify", changes_files=True)
    assert (verdict(answer), answer["caveats"]) == (outcome, [])


def test_an_ignored_database_that_was_migrated_by_hand(with_dev_db):
    reproduce(with_dev_db, "sh", "-c", RETRY, flags=SUITE)
    shell(with_dev_db.write({"migrations/2.sql": RIGHT}), MIGRATE)
    answer = with_dev_db.inquest("verify")
    assert (verdict(answer), "dev.db" in check(answer, "revert")["detail"]) == ("inconclusive", True)

    assert "--build" in answer.out
    with_dev_db.ok("repro", "--build", MIGRATE, "--", "sh", "-c", RETRY)
    answer = with_dev_db.inquest("verify")
    assert (verdict(answer), answer["caveats"]) == ("proved", [])
    with closing(sqlite3.connect(with_dev_db.root / "dev.db")) as database:
        assert len(database.execute("select * from applied").fetchall()) == 2


def test_a_database_server_that_both_sides_share(project, postgres, monkeypatch):
    query(postgres, "postgres", "create database shared")
    for name, value in postgres.items():
        monkeypatch.setenv(name, value)
    connect = "__import__('psycopg').connect('dbname=shared')"
    project.commit({**PLAIN, "store.py": STORE.format(connect=connect) + "    LIMIT = 2\n"})
    shell(project, MIGRATE)

    # A migration that nothing has applied has not been tested.
    project.write({"migrations/2.sql": TOO_WIDE}).replace("store.py", "LIMIT = 2", "LIMIT = 3")
    answer = project.inquest("prove", *SUITE, "--repro", "python -c 'import store; assert store.LIMIT == 3'")
    assert (verdict(answer), answer["caveats"]) == ("proved", ["suite_weak"])
    assert "migrations/2.sql" in str(answer["caveat_details"])

    # Once applied it stays, so the run without the fix is no baseline.
    answer = project.inquest("prove", *SUITE, "--build", MIGRATE, "--repro", RETRY)
    assert (verdict(answer), "database" in check(answer, "revert")["detail"]) == ("inconclusive", True)
