"""The analysts' role: it reads schema `results` and nothing else."""

import psycopg2.errors
from psycopg2 import sql

from stance_tasks.errors import StanceError
from stance_tasks.store.database import Database

# Views read with their owner's rights, so the tables behind them stay closed.
_GRANTS = """
GRANT CONNECT ON DATABASE {database} TO {role};
GRANT USAGE ON SCHEMA results TO {role};
GRANT SELECT ON ALL TABLES IN SCHEMA results TO {role};
ALTER DEFAULT PRIVILEGES IN SCHEMA results GRANT SELECT ON TABLES TO {role};
"""


def grant_results(db: Database, role: str) -> bool:
    """Let a role read the results, later releases' views too. Returns whether the role had to be created."""
    if not db.value("SELECT pg_has_role(nspowner, 'USAGE') FROM pg_namespace WHERE nspname = 'results'"):
        raise StanceError("Only the user that owns stance's schemas can grant them. Connect as the pipeline does.")
    names = {"role": sql.Identifier(role), "database": sql.Identifier(db.connection.info.dbname)}
    missing = not db.value("SELECT true FROM pg_roles WHERE rolname = %s", [role])
    with db.transaction():
        if missing:
            _create_role(db, sql.SQL("CREATE ROLE {role} NOLOGIN").format(**names))
        if db.value(
            "SELECT bool_or(has_schema_privilege(%s, it, 'USAGE')) FROM unnest('{work,published}'::text[]) AS it",
            [role],
        ):
            raise StanceError(f"Role {role} can already read more than the results. Choose another name.")
        db.execute(sql.SQL(_GRANTS).format(**names))
    return missing


def _create_role(db: Database, statement: sql.Composed) -> None:
    written = statement.as_string(db.connection)
    try:
        db.execute(statement)
    except psycopg2.errors.InsufficientPrivilege:
        raise StanceError(
            f"This user may not create roles. Have an administrator run `{written}`, then run this command again."
        ) from None
