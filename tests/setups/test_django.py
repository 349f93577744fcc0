"""A migration is proved on a kept test database, which the runs in a copy leave alone."""

import pytest

from tests.proof.samples import check, reproduce, verdict

pytest.importorskip("django")

SETTINGS = """
    import os
    INSTALLED_APPS = ["orders"]
    DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "TEST": {"NAME": os.environ["KEPT"]}}}
"""
MIGRATION = """
from django.db import migrations
class Migration(migrations.Migration):
    dependencies = {after}
    operations = [migrations.RunSQL("{sql}")]
"""
TESTS = """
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
"""
TEST = "python -m django test --keepdb"


@pytest.mark.parametrize(
    ("unique", "outcome"), [("customer, reference", "proved"), ("reference", "regressed")]
)
def test_a_migration_on_a_kept_test_database(project, tmp_path, unique, outcome):
    project.env.update(KEPT=str(tmp_path / "kept.sqlite3"), DJANGO_SETTINGS_MODULE="settings")
    first = MIGRATION.format(after=[], sql="create table orders (customer text, reference text)")
    packages = dict.fromkeys(["orders/__init__.py", "orders/migrations/__init__.py"], "")
    project.commit(
        {**packages, "settings.py": SETTINGS, "orders/tests.py": TESTS, "orders/migrations/a.py": first}
    )
    reproduce(project, *TEST.split(), "orders.tests.Orders.test_retry", flags=["--suite", TEST])
    second = MIGRATION.format(after=[("orders", "a")], sql=f"create unique index once on orders ({unique})")
    answer = project.write({"orders/migrations/b.py": second}).inquest("verify")
    assert (verdict(answer), check(answer, "revert")["status"], answer["caveats"]) == (outcome, "pass", [])
    assert (tmp_path / "kept.sqlite3").exists()
