"""The plain CSV: `id, author, time, text` and the optional fields, or other names through `columns`."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import get_args

import pandas as pd

from stance_tasks.errors import StanceError
from stance_tasks.sources.records import Chunk, Rejection, make_chunk
from stance_tasks.sources.tables import Rows, column_key, stream_table
from stance_tasks.sources.times import find_ambiguous_date, list_date_orders, parse_times
from stance_tasks.study.sources import Field, FileSource

_REQUIRED = ("id", "author", "time", "text")
_COUNTS = ("likes", "shares", "comments", "followers")
_YES, _NO = ("true", "t", "yes", "y", "1"), ("false", "f", "no", "n", "0")


def read(path: Path, source: FileSource) -> Iterator[Chunk]:
    names = {field: source.columns.get(field, field) for field in get_args(Field)}
    required = [names[field] for field in dict.fromkeys([*_REQUIRED, *source.columns])]
    date_order: str | None = source.date_order
    for rows in stream_table(path, required):
        fields = pd.DataFrame({field: rows.cells.get(column_key(name)) for field, name in names.items()}, dtype="str")
        if date_order is None and (example := find_ambiguous_date(fields["time"])):
            date_order = _find_date_order(path, required, column_key(names["time"]), example)
        yield _to_chunk(fields, rows, source, date_order)


def _find_date_order(path: Path, required: list[str], column: str, example: str) -> str:
    orders = set[str]().union(*(list_date_orders(rows.cells[column]) for rows in stream_table(path, required)))
    if len(orders) != 1:
        raise StanceError(
            f'{path}: its dates do not settle whether "{example}" starts with the day or the month. '
            'Set `date_order = "dmy"` or `"mdy"` for this source.'
        )
    return orders.pop()


def _to_chunk(fields: pd.DataFrame, rows: Rows, source: FileSource, date_order: str | None) -> Chunk:
    times = parse_times(fields["time"], source.timezone, date_order)
    unreadable = fields[times.isna() & fields["time"].notna()]
    rejected = [
        Rejection(line, f'its time "{row.time[:50]}" is unreadable', f"id {row.id}: {row.text}")
        for line, row in zip(unreadable.index, unreadable.itertuples(), strict=True)
    ]
    for name in ("id", "author", "handle", "repost_of", "quote_of", "reply_to"):
        fields[name] = fields[name].str.strip().replace("", None)
    for name in _COUNTS:
        digits = (
            fields[name].str.replace(r"^\s*(\d+)\.0\s*$", r"\1", regex=True).str.replace(r"[\s\xa0,.']", "", regex=True)
        )
        fields[name] = digits.where(digits.str.fullmatch(r"\d{1,18}")).astype("Int64")
    own = fields.assign(
        line=fields.index,
        platform=source.platform,
        context=False,
        time=times,
        seen_at=times,
        author=fields["author"].str.removeprefix("@").str.lower(),
        handle=fields["handle"].fillna(fields["author"]).str.removeprefix("@"),
        verified=fields["verified"].str.strip().str.lower().map(dict.fromkeys(_YES, True) | dict.fromkeys(_NO, False)),
    ).drop(unreadable.index)
    records = pd.concat([own, _embedded_originals(own)], ignore_index=True)
    return make_chunk(records, len(rows.cells) + len(rows.rejected), rows.rejected + rejected, Counter())


def _embedded_originals(own: pd.DataFrame) -> pd.DataFrame:
    """A repost's row holds its original's text, which may be all that is known of it."""
    reposts = own[own["repost_of"].notna() & own["id"].notna()]
    return reposts[["line", "platform", "seen_at", "language"]].assign(
        context=True, id=reposts["repost_of"], text=reposts["text"].str.replace(r"^RT @\w+: ", "", regex=True)
    )
