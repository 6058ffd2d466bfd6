"""The views of schema `results`: what they hold, and their rows as typed tables."""

import difflib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from functools import cache
from json import loads

import pandas as pd
import pyarrow as pa

from stance_tasks.errors import StanceError
from stance_tasks.store.database import Database

_TYPES = {
    "bigint": pa.int64(),
    "integer": pa.int64(),
    "smallint": pa.int64(),
    "double precision": pa.float64(),
    "real": pa.float64(),
    "numeric": pa.float64(),
    "boolean": pa.bool_(),
    "date": pa.date32(),
    "timestamp with time zone": pa.timestamp("us", "UTC"),
    "text[]": pa.list_(pa.string()),
}


@dataclass(frozen=True)
class Column:
    name: str
    type: str
    comment: str | None


@dataclass(frozen=True)
class View:
    name: str
    comment: str | None
    columns: list[Column]

    @property
    def schema(self) -> pa.Schema:
        return pa.schema((column.name, _TYPES.get(column.type, pa.string())) for column in self.columns)

    @property
    def day_columns(self) -> tuple[str, str] | None:
        """The columns that hold a row's first and last day."""
        names = self.schema.names
        return ("day", "day") if "day" in names else ("first_day", "last_day") if "first_day" in names else None


@contextmanager
def snapshot(db: Database) -> Iterator[None]:
    """Every query inside sees the same results, though a run publishes meanwhile."""
    db.execute("SET default_transaction_isolation = 'repeatable read'")
    with db.transaction():
        yield
    db.execute("RESET default_transaction_isolation")


def list_views(db: Database) -> dict[str, View]:
    rows = db.rows(
        """
        SELECT relname, obj_description(pg_class.oid, 'pg_class') AS comment, json_agg(
            json_build_array(attname, format_type(atttypid, NULL), col_description(attrelid, attnum)) ORDER BY attnum
        ) AS columns
        FROM pg_class JOIN pg_attribute ON attrelid = pg_class.oid
        WHERE relnamespace = 'results'::regnamespace AND relkind = 'v'
        GROUP BY pg_class.oid ORDER BY relname
        """
    )
    return {it.relname: View(it.relname, it.comment, [Column(*column) for column in it.columns]) for it in rows}


def find_view(views: dict[str, View], name: str) -> View:
    if name not in views:
        nearest = difflib.get_close_matches(name.lower(), views, n=1)
        hint = f"Did you mean {nearest[0]}?" if nearest else f"The views are {', '.join(views)}."
        raise StanceError(f'There is no view "{name}". {hint}')
    return views[name]


def require_study(db: Database, study: str) -> None:
    known = [row.study for row in db.rows("SELECT study FROM results.studies ORDER BY study")]
    if study not in known:
        others = f" It holds {', '.join(known)}." if known else ""
        raise StanceError(f'This database has no results of a study "{study}".{others} `stance run` makes them.')


def read_view(db: Database, view: View, study: str, first: date | None, last: date | None) -> pd.DataFrame:
    """A study's rows that lie wholly between two days, sorted by their leading columns."""
    arrays = [field.name for field in view.schema if pa.types.is_list(field.type)]
    columns = ", ".join(
        f'to_json("{name}") AS "{name}"' if name in arrays else f'"{name}"' for name in view.schema.names
    )
    query = f"SELECT {columns} FROM results.{view.name} WHERE study = %(study)s"
    if view.day_columns:
        query += " AND {} >= %(first)s AND {} <= %(last)s".format(*view.day_columns)
    flat = pa.schema(field.with_type(pa.string()) if field.name in arrays else field for field in view.schema)
    frame = db.read_frame(query, {"study": study, "first": first or date.min, "last": last or date.max}, flat)
    frame = frame.sort_values(list(frame.columns[1:9]), ignore_index=True)
    return frame.assign(**{name: frame[name].astype(object).map(cache(loads), "ignore") for name in arrays})
