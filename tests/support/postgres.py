"""A throwaway PostgreSQL cluster, which listens only on a socket in its own temporary folder."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest


@contextmanager
def cluster():
    """Yields the variables that lead a client to it."""
    found = [*filter(None, [shutil.which("initdb")]), *Path("/usr/lib/postgresql").glob("*/bin/initdb")]
    if not found:
        pytest.skip("PostgreSQL is not installed")
    programs = Path(found[0]).resolve().parent
    # The server refuses to run as root, and a socket's path must be short.
    user = "nobody" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory(prefix="inquest-postgres-", dir="/tmp") as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *words):
            command = [programs / program, "-D", f"{folder}/data", *words]
            done = subprocess.run(command, cwd=folder, user=user, capture_output=True, text=True)
            assert done.returncode == 0, done.stdout + done.stderr

        run("initdb", "--no-sync", "--auth=trust", "--username=tests", "--locale=C", "--encoding=UTF8")
        options = f"-k {folder} -p 5432 -c listen_addresses='' -c fsync=off"
        try:
            run("pg_ctl", "start", "--wait", "--timeout=600", "-l", f"{folder}/log", "-o", options)
            yield {"PGHOST": folder, "PGPORT": "5432", "PGUSER": "tests"}
        finally:
            if os.path.exists(f"{folder}/data/postmaster.pid"):
                run("pg_ctl", "stop", "--wait", "--mode=immediate")
