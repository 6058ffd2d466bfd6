"""Backs up and restores all that stance keeps in a database, with Postgres's own programs."""

import os
import subprocess
from pathlib import Path

from psycopg2.extensions import make_dsn, parse_dsn

from stance_tasks.errors import StanceError
from stance_tasks.store.binaries import find_binaries
from stance_tasks.store.database import Database
from stance_tasks.store.schema import SCHEMAS, upgrade_schema


def back_up(db: Database, file: Path) -> None:
    """One consistent snapshot, taken while runs go on. Only its owner may read the file."""
    unfinished = file.with_name(f"{file.name}.part")
    try:
        unfinished.touch(0o600)
        _run(db, "pg_dump", "--format=custom", f"--file={unfinished}", *(f"--schema={name}" for name in SCHEMAS))
        unfinished.replace(file)
    finally:
        unfinished.unlink(missing_ok=True)


def restore(db: Database, file: Path) -> None:
    """Restore into a database that holds no study and no model, and migrate it to this release."""
    if db.value("SELECT EXISTS (SELECT FROM work.studies) OR EXISTS (SELECT FROM work.models)"):
        raise StanceError(
            "This database holds studies or models, which a restore would destroy. "
            "Point STANCE_DATABASE_URL or STANCE_HOME at an empty one."
        )
    with db.lock("schema"):
        db.execute(f"DROP SCHEMA {', '.join(SCHEMAS)} CASCADE")
        _run(db, "pg_restore", "--single-transaction", "--no-owner", "--no-privileges", str(file.resolve()))
    upgrade_schema(db)


def _run(db: Database, program: str, *arguments: str) -> None:
    # Other users can read a process's arguments, but not its environment.
    address = parse_dsn(db.url)
    secret = {"PGPASSWORD": address.pop("password")} if "password" in address else {}
    path = find_binaries(db.connection.server_version // 10_000) / program
    command = [str(path), "--no-password", f"--dbname={make_dsn(**address)}", *arguments]
    result = subprocess.run(command, env=os.environ | secret, capture_output=True, text=True, check=False)
    if result.returncode:
        raise StanceError(result.stderr.strip().partition("\n")[0])
