"""What the results that span days are computed from: the published days, and nothing newer."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from typing import Self

import pandas as pd

from stance_tasks.keys import rename
from stance_tasks.pipeline.day import StoredDay
from stance_tasks.pipeline.fingerprints import fingerprint
from stance_tasks.pipeline.planning import fingerprint_recipe, plan_days
from stance_tasks.sources.linking import find_ids
from stance_tasks.store.database import Database
from stance_tasks.study import Study

OPEN_PERIOD_DAYS = 30


@dataclass(kw_only=True)
class PublishedDay(StoredDay):
    """`aliases` gives accounts the names that they have on other days. See `join_accounts`."""

    fingerprint: str
    records: int
    state: str
    aliases: pd.Series = field(default_factory=lambda: pd.Series(dtype="str"), compare=False)

    def frame(self, name: str, columns: list[str] | None = None) -> pd.DataFrame:
        rows = super().frame(name, columns)
        return rows.assign(**{it: rename(rows[it], self.aliases) for it in ("account", "voter") if it in rows})


def find_aliases(days: list[PublishedDay]) -> pd.Series:
    """By `platform:handle`, the `platform:id` of the accounts that some of the days know only by their handle."""
    counts = [day.summaries["assemble"]["accounts"] for day in days]
    if len(days) < 2 or not all(any(it[kind] for it in counts) for kind in ("by_handle", "by_id")):
        return pd.Series(dtype="str")
    accounts = pd.concat(day.frame("accounts", ["account", "platform", "author", "handle"]) for day in days)
    accounts = accounts.drop_duplicates(ignore_index=True)
    found = accounts.assign(id=find_ids(accounts)).dropna(subset="id").drop_duplicates("account").set_index("account")
    return found["platform"] + ":" + found["id"]


def join_accounts(days: list[PublishedDay]) -> list[PublishedDay]:
    """The same days, with one name for an account that has its id on one and only its handle on another."""
    aliases = find_aliases(days)
    return [replace(day, aliases=aliases) for day in days]


def list_published(db: Database, study: Study) -> list[PublishedDay]:
    """The study's published days that have records and were made under its present settings, in order.

    Hold the study's lock while reading their frames.
    """
    [any_day] = plan_days(db, study, [study.start])
    rows = db.rows(
        """
        SELECT day, coverage.fingerprint, posts + reposts AS records, state,
               jsonb_object_agg(step, output) AS outputs, jsonb_object_agg(step, summary - 'checks') AS summaries
        FROM published.coverage JOIN work.outputs USING (study, day)
        WHERE study = %s AND recipe = %s AND day BETWEEN %s AND %s AND posts + reposts > 0 AND published
        GROUP BY 1, 2, 3, 4 ORDER BY day
        """,
        [study.name, fingerprint_recipe(any_day), study.start, study.end or date.max],
    )
    return [
        PublishedDay(
            db, study, it.day, it.outputs, it.summaries, fingerprint=it.fingerprint, records=it.records, state=it.state
        )
        for it in rows
    ]


def select_period(study: Study, days: list[PublishedDay]) -> list[PublishedDay]:
    """The whole study, or the last 30 days if it has no end."""
    return [day for day in days if study.end or day.date > days[-1].date - timedelta(OPEN_PERIOD_DAYS)]


class Settlement:
    def __init__(self, db: Database, study: Study) -> None:
        self.db, self.study = db, study
        self.days = list_published(db, study)
        self._settled = dict(db.rows("SELECT result, fingerprint FROM work.settled WHERE study = %s", [study.name]))
        sealed = db.rows(
            "SELECT day, fingerprint FROM published.coverage"
            " WHERE study = %s AND sealed AND posts + reposts > 0 AND day BETWEEN %s AND %s",
            [study.name, study.start, study.end or date.max],
        )
        self.sealed: dict[date, str] = dict(sealed)
        self._history = sorted([*self.sealed.items(), *((day.date, day.fingerprint) for day in self.days)])

    def through(self, db: Database) -> Self:
        """The same on another connection, for another thread."""
        twin = copy(self)
        twin.db, twin.days = db, [replace(day, db=db) for day in self.days]
        return twin

    def history(self, first: date = date.min, last: date = date.max) -> list[tuple[date, str]]:
        """The days with their fingerprints, sealed ones included. A result filed under it outlasts their sealing."""
        return [(day, made_of) for day, made_of in self._history if first <= day <= last]

    def is_current(self, result: str, days: list[PublishedDay], *settings: object) -> bool:
        return self._settled.get(result) == _fingerprint_result(days, settings)

    @contextmanager
    def renewing(self, result: str, days: list[PublishedDay], *settings: object) -> Iterator[bool]:
        """A transaction in which to rewrite a result. Yields whether it is stale, given the days it is made of."""
        if self.is_current(result, days, *settings):
            yield False
            return
        with self.db.transaction():
            yield True
            self.db.execute(
                "INSERT INTO work.settled VALUES (%s, %s, %s)"
                " ON CONFLICT (study, result) DO UPDATE SET fingerprint = excluded.fingerprint",
                [self.study.name, result, _fingerprint_result(days, settings)],
            )


def _fingerprint_result(days: list[PublishedDay], settings: object) -> str:
    return fingerprint([(day.date, day.fingerprint) for day in days], settings)
