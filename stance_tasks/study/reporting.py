"""What a study marks on its time line, and whom it alerts."""

import datetime
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, Field, StringConstraints, ValidationInfo

from stance_tasks.study.section import OneOrMany, Section

# Airflow renders these as templates, so they may hold no braces.
Address = Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"^[\w.+'-]+@[\w.-]+$")]
ConnectionId = Annotated[str, StringConstraints(pattern=r"^[\w.-]+$")]


def _locate(path: Path | None, study: ValidationInfo) -> Path | None:
    return path and study.data["folder"] / path.expanduser()


PollsFile = Annotated[Path | None, AfterValidator(_locate)]


class Event(Section):
    day: datetime.date
    time: datetime.time | None = None
    label: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=80)]


class Alerts(Section):
    email: Annotated[tuple[Address, ...], OneOrMany] = ()
    connection: ConnectionId = "smtp_default"
    min_shift: Annotated[float, Field(gt=0, lt=1)] = 0.03
