"""Brings a database up to this release's `sql/`."""

import hashlib
from pathlib import Path

from psycopg2.extensions import parse_dsn

from stance_tasks.errors import StanceError
from stance_tasks.paths import shipped
from stance_tasks.store.database import Database

# `stance` holds the history of migrations, because a managed Postgres may keep users out of `public`.
SCHEMAS = ("stance", "work", "published", "results")


def upgrade_schema(db: Database) -> None:
    """Apply the missing migrations and replace the views and functions. Quick when there is nothing to do.

    An analyst, who may not enter schema `work`, gets the database as it stands.
    """
    if db.value("SELECT NOT has_schema_privilege(oid, 'USAGE') FROM pg_namespace WHERE nspname = 'work'"):
        return
    folder = shipped("sql")
    views = [*sorted(folder.glob("results/*.sql")), *sorted(folder.glob("functions/*.sql"))]
    digest = hashlib.sha256(
        b"".join(map(Path.read_bytes, [*sorted(folder.glob("migrations/*.sql")), *views]))
    ).hexdigest()
    if _stored_digest(db) == digest:
        return
    with db.lock("schema"):
        if _stored_digest(db) == digest:
            return
        _migrate(db, folder / "migrations")
        with db.transaction():
            for view in views:
                db.execute(view.read_text(encoding="utf-8"))
            db.execute("DELETE FROM work.schema_digest; INSERT INTO work.schema_digest VALUES (%s)", [digest])


def _stored_digest(db: Database) -> str | None:
    exists = db.value("SELECT to_regclass('work.schema_digest')")
    return db.value("SELECT digest FROM work.schema_digest") if exists else None


def _migrate(db: Database, folder: Path) -> None:
    import yoyo
    from yoyo.backends import PostgresqlBackend
    from yoyo.connections import DatabaseURI

    db.execute("CREATE SCHEMA IF NOT EXISTS stance")
    settings = parse_dsn(db.url) | {"schema": "stance"}
    address = DatabaseURI("postgresql", None, None, None, None, db.connection.info.dbname, settings)
    backend = PostgresqlBackend(address, "migrations")
    try:
        backend.init_database()
        backend.break_lock()  # yoyo's lock is a row that outlives a killed process; the advisory lock is the real one
        migrations = yoyo.read_migrations(str(folder))
        if set(backend.get_applied_migration_hashes()) - {migration.hash for migration in migrations}:
            raise StanceError("This database was written by a newer release of stance. Upgrade stance to open it.")
        backend.apply_migrations(backend.to_apply(migrations))
    finally:
        backend.connection.close()
