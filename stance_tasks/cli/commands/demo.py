"""`stance demo` and `simulate`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from stance_tasks.cli.output import percent, print_table, progress_bar
from stance_tasks.errors import StanceError

app = typer.Typer()
PANEL = "Trying it out"
DAYS, ACCOUNTS, RECORDS_A_DAY = 7, 6000, 6000


@app.command(rich_help_panel=PANEL)
def simulate(
    folder: Annotated[Path, typer.Argument(help="A new or empty folder.")] = Path("simulated"),
    days: Annotated[int, typer.Option(min=1, max=1000, help="How many days.")] = DAYS,
    accounts: Annotated[int, typer.Option(min=1, help="How many accounts may take part.")] = ACCOUNTS,
    records: Annotated[int, typer.Option(min=1, help="Posts and reposts a day.")] = RECORDS_A_DAY,
    seed: Annotated[int, typer.Option(min=0, help="The random seed.")] = 0,
    lockstep: Annotated[
        float, typer.Option(min=0, max=0.9, help="The part of the records that a ring of 2% of the accounts makes.")
    ] = 0.0,
) -> None:
    """Write a simulated election: archives, a study file and the known truth."""
    from stance_tasks.sources.simulation.election import simulate_election

    if folder.exists() and any(folder.iterdir()):
        raise StanceError(f"{folder} is not empty. Choose another folder.")
    name = f"simulated_{seed}_{days}x{records}_{accounts}" + (f"_{lockstep}" if lockstep else "")
    study_file = simulate_election(folder, name, days, accounts, records, seed, lockstep)
    print(f"Wrote a simulated election. Next: stance run {study_file}")


@app.command(rich_help_panel=PANEL)
def demo() -> None:
    """Run a simulated election week through the Airflow DAG, and print the estimates beside the truth."""
    from stance_tasks.airflow.local import LocalAirflow
    from stance_tasks.paths import home
    from stance_tasks.sources.simulation.election import simulate_election
    from stance_tasks.store.connecting import open_database

    folder, airflow = home() / "demo", LocalAirflow("airflow_demo")
    with airflow.lock, progress_bar() as progress:
        progress("Simulating an election", 0, 3)
        study_file = simulate_election(folder, "simulated_demo", DAYS, ACCOUNTS, RECORDS_A_DAY, seed=0)
        progress("Preparing Postgres and Airflow", 1, 3)
        environment = airflow.environment(folder)
        airflow.migrate(environment)
        progress(f"Running {DAYS} days through the DAG", 2, 3)
        airflow.run(environment, "stance_tasks.airflow.rehearsal", str(study_file))
    truth = json.loads((folder / "truth.json").read_text())
    with open_database() as db:
        rows = db.rows(
            """
            SELECT CASE span WHEN 'day' THEN first_day::text ELSE span END AS span, combined.share,
                combined.share_margin AS margin, combined.contest_accounts AS accounts, combined.basis,
                paper.share AS paper
            FROM results.estimates AS combined
            JOIN results.estimates AS paper USING (study, span, first_day, last_day, platform, language, topic)
            WHERE study = 'simulated_demo' AND topic = 'maple' AND platform = 'all' AND language = 'all'
                AND combined.method = 'combined' AND paper.method = 'paper'
            ORDER BY 1
            """
        )
    print_table(
        ["day", "truth", "combined", "margin", "accounts", "basis", "paper"],
        (
            [
                it.span,
                *map(percent, (truth[it.span]["maple"], it.share, it.margin)),
                it.accounts,
                it.basis,
                percent(it.paper),
            ]
            for it in rows
        ),
        "A simulated election: Maple's share against Cedar",
    )
    print("\nThe posts are made up. They show that the pipeline works, not how accurate it is on real ones.")
    print(f'Next: stance report {study_file}\n      stance sql "SELECT * FROM daily_contest"')
