"""A study: one question, its sources and its days."""

from datetime import UTC, date, datetime, time, timedelta
from pathlib import Path
from typing import Annotated, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import Field, PositiveInt, StringConstraints, model_validator

from stance_tasks.errors import StanceError
from stance_tasks.study.evidence import Evidence, EvidenceOfStudy
from stance_tasks.study.gender import Gender
from stance_tasks.study.influence import Weights, WeightsOrPreset
from stance_tasks.study.kinds import Source
from stance_tasks.study.reporting import Alerts, Event, PollsFile
from stance_tasks.study.section import Language, OneOrMany, Section, Terms, Zone

STARTER_MODEL = "starter"


class Topic(Section):
    keywords: Annotated[Terms, Field(min_length=1)]
    exclude: Terms = ()
    favor: Terms = ()
    against: Terms = ()
    opposes_keywords: bool = False
    classifier: str | None = None


class Study(Section):
    name: Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]*$", max_length=100)]
    timezone: Zone = "UTC"
    languages: Annotated[tuple[Language, ...], OneOrMany, Field(alias="language", min_length=1)] = ("en",)
    start: date
    end: date | None = None
    contest: bool = True
    topics: Annotated[dict[str, Topic], Field(min_length=1)]
    sources: Annotated[tuple[Source, ...], Field(min_length=1)]
    models: dict[Language, str] = {}  # noqa: RUF012
    gender: Gender | None = None
    subjectivity: Literal["lexicon", "model"] | None = None
    influence: WeightsOrPreset = Weights()
    min_accounts: PositiveInt = 30
    window_days: Annotated[int, Field(ge=1, le=366)] = 7
    warn_only: Terms = ()
    events: tuple[Event, ...] = ()
    alerts: Alerts = Alerts()
    retention_days: PositiveInt | None = None
    folder: Annotated[Path, Field(exclude=True)] = Path()
    polls: PollsFile = None  # after `folder`, which it reads
    evidence: EvidenceOfStudy = Evidence()  # after `folder`, which it reads

    @model_validator(mode="after")
    def _refuse_contradictions(self) -> Self:
        if self.end and self.end < self.start:
            raise ValueError(f"end ({self.end}) is before start ({self.start})")
        labels = [source.label for source in self.sources]
        if repeated := {label for label in labels if labels.count(label) > 1}:
            raise ValueError(f'two sources are called "{repeated.pop()}"; give one of them a `name`')
        if unused := set(self.models) - set(self.languages):
            raise ValueError(f'[models] names a model for "{unused.pop()}", which `language` does not list')
        return self

    @property
    def is_contest(self) -> bool:
        return self.contest and len(self.topics) > 1

    @property
    def model_names(self) -> dict[str, str]:
        """The sentiment model of each language that has one."""
        return ({"en": STARTER_MODEL} if "en" in self.languages else {}) | self.models

    def today(self) -> date:
        return datetime.now(ZoneInfo(self.timezone)).date()

    def bounds(self, day: date) -> tuple[datetime, datetime]:
        """The half-open interval of a local day, in UTC."""
        start, end = (datetime.combine(day + timedelta(n), time(), ZoneInfo(self.timezone)) for n in (0, 1))
        return start.astimezone(UTC), end.astimezone(UTC)

    def days(self, first: date | None = None, last: date | None = None) -> list[date]:
        """The study's days up to today, or those from `first` to `last`."""
        final = min(self.end or date.max, self.today())
        if final < self.start:
            raise StanceError(f"Study {self.name} starts on {self.start}, so it has no days yet.")
        for day in (first, last):
            if day and not self.start <= day <= final:
                raise StanceError(f"{day} is not a day of study {self.name}: its days are {self.start} to {final}.")
        first, last = first or self.start, last or final
        if last < first:
            raise StanceError(f"The last day ({last}) is before the first ({first}).")
        return [first + timedelta(n) for n in range((last - first).days + 1)]
