"""`stance backup`, `restore`, `seal` and `drop`."""

from datetime import date
from pathlib import Path
from typing import Annotated

import typer

from stance_tasks.cli.options import StudyFile, parse_day
from stance_tasks.errors import StanceError

app = typer.Typer()
PANEL = "Upkeep"


@app.command(rich_help_panel=PANEL)
def backup(file: Annotated[Path, typer.Argument(dir_okay=False, help="The file to write.")]) -> None:
    """Write every study's records, results and models to one file."""
    from stance_tasks.store.backups import back_up
    from stance_tasks.store.connecting import open_database

    if file.exists():
        raise StanceError(f"{file} exists. Choose another name.")
    with open_database() as db:
        back_up(db, file)
    print(f"Wrote {file}. It holds posts and accounts' stances: keep it as safe as the database.")


@app.command(rich_help_panel=PANEL)
def restore(file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="A `stance backup`.")]) -> None:
    """Load a backup into an empty database."""
    from stance_tasks.store import backups
    from stance_tasks.store.connecting import open_database

    with open_database() as db:
        backups.restore(db, file)
        print(f"Restored: {db.value('SELECT string_agg(study, %s ORDER BY study) FROM work.studies', [', '])}.")


@app.command(rich_help_panel=PANEL)
def seal(
    study_file: StudyFile,
    through: Annotated[date, typer.Option(parser=parse_day, metavar="DAY", help="The last day to seal.")],
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False,
) -> None:
    """Erase the posts and accounts of the days up to a date, for good. Their figures stay and are final."""
    from stance_tasks.pipeline.planning import find_stale, plan_days
    from stance_tasks.pipeline.retention import seal_day
    from stance_tasks.pipeline.settling.settle import settle
    from stance_tasks.store.connecting import open_database
    from stance_tasks.study import load_study

    study = load_study(study_file)
    days = study.days(last=through)
    if through >= study.today():
        raise StanceError(f"{through} is not over yet.")
    with open_database() as db:
        if stale := find_stale(db, study, plan_days(db, study, days)):
            raise StanceError(f"{stale[0].date} is not published as it stands. Run the study first.")
        if not yes:
            typer.confirm(f"Erase the posts and accounts of {days[0]} to {through}? It cannot be undone", abort=True)
        settle(db, study)
        for day in days:
            seal_day(db, study, day)
    print(f"Sealed {days[0]} to {through}.")


@app.command(rich_help_panel=PANEL)
def drop(
    name: Annotated[str, typer.Argument(help="The study's name.")],
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False,
) -> None:
    """Delete all of a study's records and results from the database. Its files stay."""
    from stance_tasks.store.connecting import open_database
    from stance_tasks.store.studies import drop_study

    with open_database() as db:
        names = [row.study for row in db.rows("SELECT study FROM work.studies ORDER BY study")]
        if name not in names:
            raise StanceError(f'There is no study "{name}". The database has: {", ".join(names) or "none"}.')
        if not yes:
            typer.confirm(f"Delete all that was collected and published for {name}? It cannot be undone", abort=True)
        drop_study(db, name)
    print(f"Dropped {name}.")
