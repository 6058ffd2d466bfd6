"""`stance up`, `down` and `backfill`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from stance_tasks.cli.options import FirstDay, LastDay, StudyFile
from stance_tasks.cli.output import print_table, progress_bar
from stance_tasks.errors import StanceError

app = typer.Typer()
PANEL = "Airflow"


@app.command(rich_help_panel=PANEL)
def up(
    folder: Annotated[
        Path | None,
        typer.Argument(
            exists=True, file_okay=False, help="The study files' folder. By default ./studies, or else this."
        ),
    ] = None,
    port: Annotated[int, typer.Option(min=1, max=65535, help="The port of Airflow's pages, on 127.0.0.1.")] = 8080,
) -> None:
    """Start Airflow on this machine, with a DAG for each study file in a folder."""
    from stance_tasks.airflow.local import LocalAirflow
    from stance_tasks.airflow.naming import find_studies

    airflow = LocalAirflow()
    folder = folder or (Path("studies") if Path("studies").is_dir() and not find_studies(Path()) else Path())
    with progress_bar() as progress:
        progress("Starting Airflow", 0, 1)
        airflow.start(folder.resolve(), port)
    print(f"Airflow runs at http://127.0.0.1:{port} with the studies in {folder.resolve()}.")
    print(f"Log in as admin. The password is in {airflow.password_file}.")


@app.command(rich_help_panel=PANEL)
def down() -> None:
    """Stop Airflow and the private Postgres. Their data stays."""
    from stance_tasks.airflow.local import LocalAirflow
    from stance_tasks.store.server import PrivateServer

    stopped = [name for name, service in (("Airflow", LocalAirflow()), ("Postgres", PrivateServer())) if service.stop()]
    print(f"Stopped {' and '.join(stopped)}." if stopped else "Nothing was running.")


@app.command(rich_help_panel=PANEL)
def backfill(
    study_file: StudyFile,
    first: FirstDay = None,
    last: LastDay = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show each source's reach and cost.")] = False,
) -> None:
    """Run local days through Airflow, side by side."""
    from stance_tasks.airflow.backfill import run_backfill
    from stance_tasks.pipeline.collecting.reach import check_cost, describe_reach
    from stance_tasks.store.connecting import open_database
    from stance_tasks.study import load_study

    study = load_study(study_file)
    days = [day for day in study.days(first, last) if day < study.today()]
    if not days:
        raise StanceError("Airflow backfills only days that are over. `stance run` takes today too.")
    if dry_run:
        reaches = [describe_reach(study, source, days) for source in study.sources]
        print_table(
            ["source", "days in reach", "out of reach", "cost at most", "note"],
            ([it.source, len(it.reachable), len(it.out_of_reach), f"${it.cost:,.2f}", it.note] for it in reaches),
            f"{days[0]} to {days[-1]} in {study.timezone}",
        )
        return
    with open_database() as db:
        for source in study.sources:
            check_cost(db, study, source, days)
    with progress_bar() as progress:
        failed = run_backfill(study, study_file, days, progress)
    print(f"Ran {len(days) - len(failed)} of {len(days)} days through Airflow.")
    if failed:
        sys.exit(f"Error: {', '.join(map(str, failed))} failed. `stance status {study_file}` says why.")
