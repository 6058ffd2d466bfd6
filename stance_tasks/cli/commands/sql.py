"""`stance sql`, `tables` and `grant`."""

import sys
from dataclasses import asdict, astuple
from typing import Annotated

import typer

from stance_tasks.cli.options import AsJson
from stance_tasks.cli.output import print_csv, print_json, print_table

app = typer.Typer()


# A query may begin with a comment, which looks like an option.
@app.command(rich_help_panel="Results", context_settings={"ignore_unknown_options": True})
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


@app.command(rich_help_panel="Results")
def tables(
    view: Annotated[str | None, typer.Argument(help="A view whose columns to explain.", show_default=False)] = None,
    markdown: Annotated[bool, typer.Option("--markdown", help="Print the whole reference as Markdown.")] = False,
    as_json: AsJson = False,
) -> None:
    """List the analysts' views, or explain the columns of one."""
    from stance_tasks.report.reference import write_reference
    from stance_tasks.report.views import find_view, list_views
    from stance_tasks.store.connecting import open_database

    with open_database() as db:
        if markdown:
            print(write_reference(db), end="")
            return
        views = list_views(db)
    chosen = [find_view(views, view)] if view else list(views.values())
    if as_json:
        print_json([asdict(it) for it in chosen])
    elif view:
        print_table(["column", "type", "meaning"], map(astuple, chosen[0].columns), chosen[0].comment)
    else:
        print_table(["view", "holds"], ([it.name, it.comment] for it in chosen))


@app.command(rich_help_panel="Results")
def grant(
    role: Annotated[str, typer.Argument(help="A Postgres role. It is created if it is missing.")] = "stance_analyst",
) -> None:
    """Let a Postgres role read schema `results`, and nothing else."""
    from stance_tasks.store.analysts import grant_results
    from stance_tasks.store.connecting import open_database

    with open_database() as db:
        created = grant_results(db, role)
    print(f"Role {role} can read schema results.")
    if created:
        print(f'It is new and has no login. Give it to each analyst: GRANT "{role}" TO their_login')
