"""The Python API: a study's results as pandas frames."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date

import pandas as pd

from stance_tasks.errors import StanceError
from stance_tasks.report.views import find_view, list_views, read_view, require_study
from stance_tasks.store.connecting import open_database
from stance_tasks.store.database import Database, Parameters

Day = date | str


class Results:
    """One study's published results.

    `url` names a Postgres; by default it is the one that the `stance` command uses. An analyst's login is enough.
    """

    def __init__(self, study: str, url: str | None = None) -> None:
        self.study, self._url = study, url
        with self._reading() as db:
            require_study(db, study)
            self._views = list_views(db)

    def __repr__(self) -> str:
        return f"Results({self.study!r}), with the views {', '.join(self.views)}"

    @property
    def views(self) -> list[str]:
        return list(self._views)

    def view(self, name: str, first: Day | None = None, last: Day | None = None) -> pd.DataFrame:
        """The study's rows of a view, or those from `first` to `last`, inclusive."""
        view = find_view(self._views, name)
        with self._reading() as db:
            frame = read_view(db, view, self.study, _as_date(first), _as_date(last))
        return frame.astype({column.name: "datetime64[s]" for column in view.columns if column.type == "date"})

    def describe(self, name: str) -> pd.DataFrame:
        """The `name`, `type` and `comment` of each of a view's columns."""
        return pd.DataFrame(find_view(self._views, name).columns)

    def between(self, first: Day, last: Day, by: str | None = None) -> pd.DataFrame:
        """The headline for any days, each account counted once. `by` is "platform" or "language"."""
        return self.query(
            "SELECT * FROM stance_between(%s, %s, %s, %s)", [self.study, _as_date(first), _as_date(last), by]
        )

    def query(self, sql: str, parameters: Parameters = None) -> pd.DataFrame:
        """A read-only query over all studies. The views need no prefix."""
        with self._reading() as db, db.connection.cursor() as cursor:
            cursor.execute(sql, parameters)
            columns = [column.name for column in cursor.description or []]
            return pd.DataFrame.from_records(cursor.fetchall(), columns=columns, coerce_float=True)

    @contextmanager
    def _reading(self) -> Iterator[Database]:
        with open_database(self._url) as db:
            db.execute("SET search_path = public, results; SET default_transaction_read_only = on")
            yield db


def _as_date(day: Day | None) -> date | None:
    try:
        return None if day is None else date.fromisoformat(str(day).partition(" ")[0])
    except ValueError:
        raise StanceError(f'"{day}" is not a date such as 2016-11-01.') from None
