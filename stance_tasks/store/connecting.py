"""Finds the database that a command should use, and opens it."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager

import psycopg2

from stance_tasks.errors import StanceError
from stance_tasks.store.database import Database
from stance_tasks.store.failures import explain_failure
from stance_tasks.store.schema import upgrade_schema

URL_VARIABLE = "STANCE_DATABASE_URL"


def configured_url() -> str | None:
    return os.environ.get(URL_VARIABLE) or None


def database_url() -> str:
    """The configured database or else the private one, which is started if need be."""
    from stance_tasks.store.server import PrivateServer

    return configured_url() or PrivateServer().start("stance")


@contextmanager
def open_database(url: str | None = None) -> Iterator[Database]:
    try:
        with closing(Database(url or database_url())) as db:
            upgrade_schema(db)
            yield db
    except psycopg2.Error as error:
        raise StanceError(explain_failure(error)) from None
