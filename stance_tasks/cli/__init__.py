"""The `stance` command."""

import importlib
import pkgutil
import sys
from typing import Annotated, Any

import typer
import typer.core

from stance_tasks.cli import commands
from stance_tasks.cores import collect_garbage_rarely
from stance_tasks.errors import StanceError

PANELS = ("Trying it out", "Studies", "Results")


class _InOrderOfUse(typer.core.TyperGroup):
    """`--help` shows its panels in the order that a newcomer needs them, and commands of any other panel last."""

    def list_commands(self, ctx: Any) -> list[str]:
        def place(name: str) -> int:
            panel = getattr(self.commands[name], "rich_help_panel", None)
            return PANELS.index(panel) if panel in PANELS else len(PANELS)

        return sorted(self.commands, key=place)


app = typer.Typer(
    name="stance",
    cls=_InOrderOfUse,
    context_settings={"help_option_names": ["-h", "--help"]},
    help="Where the public stands on a question, day by day. Start with `stance demo` or `stance init`.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for module in pkgutil.iter_modules(commands.__path__):
    app.add_typer(importlib.import_module(f"{commands.__name__}.{module.name}").app)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"stance {version('stance-tasks')}")
        raise typer.Exit


@app.callback()
def _take_options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    pass


def main(arguments: list[str] | None = None) -> None:
    collect_garbage_rarely()
    try:
        app(arguments, prog_name="stance")
    except (StanceError, OSError) as error:
        sys.exit(f"Error: {error}")
    except Exception as error:
        import psycopg2

        from stance_tasks.store.failures import explain_failure

        if not isinstance(error, psycopg2.Error):
            raise
        sys.exit(f"Error: {explain_failure(error)}")
