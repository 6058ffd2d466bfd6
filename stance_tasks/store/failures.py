"""Says what a Postgres error means for the user."""

import psycopg2
from psycopg2 import errorcodes

_SAFE = "Nothing that was published is lost."


def explain_failure(error: psycopg2.Error) -> str:
    """One line, without the failed statement, which may hold posts."""
    cause = error.diag.message_primary or str(error).strip().partition("\n")[0]
    if error.pgcode == errorcodes.DISK_FULL or "No space left on device" in str(error):
        return f"The database's disk is full. {_SAFE} Free some space and run this again."
    if "password authentication failed" in cause or "no password supplied" in cause:
        return "Postgres refused the password. Correct it in STANCE_DATABASE_URL or in Airflow's `stance` connection."
    if cause.startswith(("connection to server", "could not translate host")):
        return f"Cannot reach Postgres: {cause.rstrip('.')}. Check that it runs, and its address."
    if isinstance(error, psycopg2.InterfaceError) or error.pgcode in (None, errorcodes.ADMIN_SHUTDOWN):
        return f"The connection to Postgres broke ({cause.rstrip('.')}). {_SAFE} Run this again once it is back."
    return f"Postgres says: {cause}"
