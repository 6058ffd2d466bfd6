"""Arguments and options that several commands take."""

from datetime import date
from pathlib import Path
from typing import Annotated

import typer


def parse_day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise typer.BadParameter(f'"{text}" is not a date such as 2016-11-01') from None


StudyFile = Annotated[Path, typer.Argument(metavar="STUDY", help="The study file.", show_default=False)]
FirstDay = Annotated[date | None, typer.Option("--from", parser=parse_day, metavar="DAY", help="The first local day.")]
LastDay = Annotated[
    date | None, typer.Option("--to", parser=parse_day, metavar="DAY", help="The last local day, inclusive.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
