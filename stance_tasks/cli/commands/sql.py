"""`stance sql`."""

import sys
from typing import Annotated

import typer

from stance_tasks.cli.options import AsJson
from stance_tasks.cli.output import print_csv, print_json, print_table

app = typer.Typer()


@app.command(rich_help_panel="Results")
def sql(
    query: Annotated[str, typer.Argument(help="The query. The views of schema `results` need no prefix.")],
    as_json: AsJson = False,
    raw: Annotated[bool, typer.Option("--raw", help="In CSV, leave text that looks like a formula as it is.")] = False,
    write: Annotated[bool, typer.Option("--write", help="Allow the query to change the database.")] = False,
) -> None:
    """Run a query: a table on a terminal, CSV with a header in a pipe."""
    from stance_tasks.store.connecting import open_database

    with open_database() as db, db.connection.cursor() as cursor:
        cursor.execute("SET search_path = public, results; SET default_transaction_read_only = %s", [not write])
        cursor.execute(query)
        if cursor.description is None:
            print(cursor.statusmessage)
            return
        columns = [column.name for column in cursor.description]
        if as_json:
            print_json([dict(zip(columns, row, strict=True)) for row in cursor])
        elif sys.stdout.isatty():
            print_table(columns, cursor)
        else:
            print_csv(columns, cursor, raw)
