"""Gives a run a Django test database of its own, where the one that the user keeps won't do.

The kept one has the schema of whichever tree ran last, so it can't tell the two sides of a proof apart. And
a run without `--keepdb` or `--reuse-db` would delete it, or stop to ask.
"""

from __future__ import annotations

import atexit
import inspect
import os
import sys
import zlib
from contextlib import suppress
from typing import Any

_LONGEST_NAME = 40  # PostgreSQL cuts a name at 63 bytes, and Django adds a number for each parallel worker.


def install(request: dict[str, Any]) -> None:
    creation = sys.modules["django.db.backends.base.creation"].BaseDatabaseCreation
    create, clone, destroy = creation.create_test_db, creation.clone_test_db, creation.destroy_test_db
    suffix = f"_inquest_{zlib.crc32(os.fsencode(request['root'])):08x}"
    made: dict[Any, str] = {}

    def create_own(*arguments: Any, **options: Any) -> Any:
        given = _by_name(create, arguments, options)
        self = given["self"]
        name, settings = str(self._get_test_db_name()), self.connection.settings_dict
        is_sqlite = self.connection.vendor == "sqlite"
        in_memory = is_sqlite and self.is_in_memory_db(name)
        if not in_memory and (
            _changes_schema(request, settings) if given.get("keepdb") else _exists(self, name)
        ):
            file = os.path.join(os.path.dirname(__file__), f"{self.connection.alias}-{os.getpid()}.sqlite3")
            worker = os.environ.get("PYTEST_XDIST_WORKER", "")
            settings["TEST"]["NAME"] = file if is_sqlite else name[:_LONGEST_NAME] + suffix + worker
            made[self] = settings["NAME"]
            given.update(keepdb=False, autoclobber=True)
        return create(**given)

    def clone_own(*arguments: Any, **options: Any) -> Any:
        given = _by_name(clone, arguments, options)
        if given["self"] in made:
            given.update(keepdb=False, autoclobber=True)
        return clone(**given)

    def destroy_own(*arguments: Any, **options: Any) -> Any:
        given = _by_name(destroy, arguments, options)
        if given["self"] in made:
            given.update(keepdb=False)
            if not given.get("suffix"):
                del made[given["self"]]
        return destroy(**given)

    def destroy_rest() -> None:
        """pytest-django doesn't tear down a database that it was told to reuse."""
        for one, name in list(made.items()):
            with suppress(Exception):
                destroy(one, name, verbosity=0)

    creation.create_test_db, creation.clone_test_db, creation.destroy_test_db = (
        create_own,
        clone_own,
        destroy_own,
    )
    atexit.register(destroy_rest)


def _changes_schema(request: dict[str, Any], database: dict[str, Any]) -> bool:
    """With migrations turned off, as by `--nomigrations`, the schema comes straight from the models."""
    changed, settings = request["options"]["django"], sys.modules["django.conf"].settings
    has_no_migrations = settings.MIGRATION_MODULES != {} or database["TEST"].get("MIGRATE") is False
    return bool(changed["migration"] or (changed["models"] and has_no_migrations))


def _exists(creation: Any, name: str) -> bool:
    if creation.connection.vendor == "sqlite":
        return os.path.exists(name)
    with suppress(Exception):
        other = creation.connection.copy()
        other.settings_dict["NAME"] = name
        other.Database.connect(**other.get_connection_params()).close()
        return True
    return False


def _by_name(method: Any, arguments: tuple[Any, ...], options: dict[str, Any]) -> dict[str, Any]:
    """A call's arguments by their names, since Django passes some by position."""
    return dict(inspect.signature(method).bind(*arguments, **options).arguments)
