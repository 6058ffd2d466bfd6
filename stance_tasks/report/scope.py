"""The study and the days that a page is about."""

from dataclasses import dataclass, fields
from datetime import date
from typing import Any

from stance_tasks.errors import StanceError
from stance_tasks.report.views import require_study
from stance_tasks.store.database import Database

COLORS = 8
# Conditions for the queries that `Scope.rows` runs.
STUDY = "study = %(study)s"
DAYS = f"{STUDY} AND day BETWEEN %(first)s AND %(last)s"


@dataclass(frozen=True)
class Scope:
    """`earliest` to `latest` are the days that have run; `first` to `last` are those on show."""

    db: Database
    study: str
    timezone: str
    topics: list[str]
    contest: bool
    min_accounts: int
    min_shift: float
    earliest: date
    latest: date
    first: date
    last: date
    is_chosen: bool

    def rows(self, query: str, **more: object) -> list[Any]:
        """Run a query that may take any of these fields as a parameter."""
        return self.db.rows(query, {field.name: getattr(self, field.name) for field in fields(self)} | more)

    def color(self, topic: str) -> str:
        return f"c{self.topics.index(topic) % COLORS}" if topic in self.topics else "neutral"


def find_scope(db: Database, study: str, first: date | None = None, last: date | None = None) -> Scope:
    require_study(db, study)
    [found] = db.rows(
        """
        SELECT study, timezone, topics, contest, min_accounts, min_shift, earliest, latest
        FROM results.studies, LATERAL (
            SELECT min(day) AS earliest, max(day) AS latest FROM results.coverage
            WHERE study = studies.study AND day BETWEEN starts AND coalesce(ends, 'infinity')
        ) AS run
        WHERE study = %s
        """,
        [study],
    )
    if not found.earliest:
        raise StanceError(f"No day of study {study} has run yet. `stance run` runs them.")
    if first and last and last < first:
        raise StanceError(f"The last day ({last}) is before the first ({first}).")
    is_chosen = bool(first or last)
    first, last = max(first or date.min, found.earliest), min(last or date.max, found.latest)
    if last < first:
        raise StanceError(f"Study {study} has results only from {found.earliest} to {found.latest}.")
    return Scope(db, **found._asdict(), first=first, last=last, is_chosen=is_chosen)
