"""The `stance` command."""

import importlib
import pkgutil
import sys

import typer

from stance_tasks.cli import commands
from stance_tasks.errors import StanceError

app = typer.Typer(
    name="stance",
    help="Where the public stands on a question, day by day. Start with `stance demo` or `stance init`.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for module in pkgutil.iter_modules(commands.__path__):
    app.add_typer(importlib.import_module(f"{commands.__name__}.{module.name}").app)


def main(arguments: list[str] | None = None) -> None:
    try:
        app(arguments, prog_name="stance")
    except (StanceError, OSError) as error:
        sys.exit(f"Error: {error}")
    except Exception as error:
        import psycopg2

        if not isinstance(error, psycopg2.Error):
            raise
        sys.exit(f"Error from Postgres: {error.diag.message_primary or str(error).strip().splitlines()[0]}")
