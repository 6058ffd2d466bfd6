"""`stance init`, `run` and `status`."""

import re
import sys
from pathlib import Path
from typing import Annotated

import typer

from stance_tasks.cli.options import AsJson, FirstDay, LastDay, StudyFile
from stance_tasks.cli.output import print_json, progress_bar
from stance_tasks.errors import StanceError

app = typer.Typer()
PANEL = "Studies"


@app.command(rich_help_panel=PANEL)
def init(
    files: Annotated[
        list[str] | None, typer.Argument(help="Archives, folders or patterns.", show_default=False)
    ] = None,
    topic: Annotated[list[str] | None, typer.Option(help="A topic and its keyword. Repeat it for rivals.")] = None,
    out: Annotated[Path, typer.Option(help="The study file to write.")] = Path("study.toml"),
    name: Annotated[str | None, typer.Option(help="The study's name. By default its file's, or its folder's.")] = None,
    timezone: Annotated[str, typer.Option(help="Where days begin and end, such as Europe/London.")] = "UTC",
    column: Annotated[
        list[str] | None,
        typer.Option(metavar="FIELD=NAME", help="A column that has another name. Repeat a field to join."),
    ] = None,
    file_timezone: Annotated[
        str | None, typer.Option(help="The zone of the files' times where they name none. By default UTC.")
    ] = None,
    date_order: Annotated[str | None, typer.Option(metavar="dmy|mdy", help="How to read 03/04/2016.")] = None,
) -> None:
    """Write a commented study file, with dates and language taken from the files."""
    from pydantic import ValidationError

    from stance_tasks.pipeline.inquiries.drafting import draft_study
    from stance_tasks.study.loading import explain_problem

    if out.exists():
        raise StanceError(f"{out} exists. Choose another file with --out.")
    name = name or (out.resolve().parent.name if out.stem == "study" else out.stem)
    name = re.sub(r"[^A-Za-z0-9_.-]+", "_", name).strip("_.-") or "study"
    pairs = [pair.partition("=") for pair in column or []]
    columns = {field: [header for other, _, header in pairs if other == field and header] for field, _, _ in pairs}
    settings = {"columns": columns, "timezone": file_timezone, "date_order": date_order}
    try:
        text, warnings = draft_study(name, out.parent, files or [], topic or [], timezone, settings)
    except ValidationError as error:
        raise StanceError(explain_problem(error.errors()[0])) from None
    for warning in warnings:
        print(f"Warning: {warning}", file=sys.stderr)
    out.parent.mkdir(parents=True, exist_ok=True)
    out.write_text(text, encoding="utf-8")
    print(f"Wrote {out}. Check its topics, then: stance run {out}")


@app.command(rich_help_panel=PANEL)
def run(study_file: StudyFile, first: FirstDay = None, last: LastDay = None, as_json: AsJson = False) -> None:
    """Run the pipeline without a scheduler. Only what is stale is computed."""
    from stance_tasks.cli.summary import print_accounting, print_days, print_headline
    from stance_tasks.pipeline.inquiries.status import account_for_records, describe_days
    from stance_tasks.pipeline.study_run import run_study
    from stance_tasks.store.connecting import open_database
    from stance_tasks.study import load_study

    study = load_study(study_file)
    days = study.days(first, last)
    with open_database() as db:
        with progress_bar() as progress:
            result = run_study(db, study, days, progress)
        records = account_for_records(db, study)
        if as_json:
            print_json({"published": result.published, "failed": list(result.failed), "records": records})
        else:
            current = len(days) - len(result.published) - len(result.failed)
            print(f"Days published: {len(result.published)}. Already up to date: {current}.")
            if changed := [
                day for day in describe_days(db, study) if day["day"] in {*result.published, *result.failed}
            ]:
                print_days(changed)
            print_accounting(records)
            print_headline(db, study)
    if result.failed:
        sys.exit("\n".join(f"Error: {day} was not published. {reason}" for day, reason in result.failed.items()))


@app.command(rich_help_panel=PANEL)
def status(study_file: StudyFile, as_json: AsJson = False) -> None:
    """Show each day's state, counts, checks and gaps."""
    from stance_tasks.cli.summary import print_accounting, print_days, print_headline
    from stance_tasks.pipeline.inquiries.status import account_for_records, describe_days
    from stance_tasks.store.connecting import open_database
    from stance_tasks.study import load_study

    study = load_study(study_file)
    with open_database() as db:
        days, records = describe_days(db, study), account_for_records(db, study)
        if as_json:
            print_json({"days": days, "records": records})
        else:
            print_days(days)
            print_accounting(records)
            print_headline(db, study)
