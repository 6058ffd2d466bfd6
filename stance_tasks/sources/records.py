"""The one shape that every source's records take."""

import hashlib
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

TIME = pa.timestamp("us", "UTC")
RECORD = pa.schema(
    {
        "platform": pa.large_string(),
        "id": pa.large_string(),
        # An original that a repost or quote embeds is context, seen at that record's time.
        "context": pa.bool_(),
        "seen_at": TIME,
        "time": TIME,
        "author": pa.large_string(),
        "handle": pa.large_string(),
        "text": pa.large_string(),
        "language": pa.large_string(),
        "url": pa.large_string(),
        "repost_of": pa.large_string(),
        "quote_of": pa.large_string(),
        "reply_to": pa.large_string(),
        "likes": pa.int64(),
        "shares": pa.int64(),
        "comments": pa.int64(),
        "followers": pa.int64(),
        "verified": pa.bool_(),
    }
)
COUNTS = ("likes", "shares", "comments", "followers")
_DTYPES = {pa.large_string(): "str", pa.int64(): "Int64", pa.bool_(): "boolean", TIME: "datetime64[us, UTC]"}
_EXCERPT = 2000


class Rejection(NamedTuple):
    line: int
    reason: str
    record: str


@dataclass
class Chunk:
    """Part of a batch. `read` = the records that are not context + `rejected` + `skipped`.

    `records` has the columns of `RECORD`, and `line`. `deleted` holds the platform and id of each post that a notice
    withdraws or an edit supersedes. `warnings` are sentences about the whole file; chunks may repeat them.
    """

    records: pd.DataFrame
    read: int
    rejected: list[Rejection] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)
    deleted: list[tuple[str, str]] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def make_chunk(fields: pd.DataFrame, read: int, rejected: list[Rejection], skipped: Counter[str]) -> Chunk:
    """Complete a reader's columns, and reject the records that lack an id or a time, with what they embed."""
    records = fields.reindex(columns=["line", *RECORD.names]).astype({f.name: _DTYPES[f.type] for f in RECORD})
    for name in (column.name for column in RECORD if column.type == pa.large_string()):
        if _may_hold_nul(records[name]):
            records[name] = records[name].str.replace("\0", "")
    # An account whose id is unknown goes by its handle.
    records["author"] = records["author"].fillna(records["handle"].str.lower())
    own = ~records["context"]
    for column, reason in (("id", "it has no id"), ("seen_at", "its time is missing or unreadable")):
        bad = records[column].isna()
        rejected = rejected + [
            Rejection(row.line, reason, f"id {row.id}: {row.text}") for row in records[bad & own].itertuples()
        ]
        records, own = records[~bad], own[~bad]
    # A repost says nothing of its own: its text is its original's.
    records.loc[records["repost_of"].notna(), ["text", "quote_of", "reply_to", "likes", "shares", "comments"]] = None
    clean = [Rejection(line, reason, record[:_EXCERPT].replace("\0", "")) for line, reason, record in sorted(rejected)]
    return Chunk(records, read, clean, skipped)


def _may_hold_nul(texts: pd.Series) -> bool:
    """Postgres refuses it. One look at the bytes of all the texts is far quicker than one at each."""
    parts = pa.chunked_array(pa.array(texts)).chunks
    return any(b"\0" in bytes(part.buffers()[-1] or b"") for part in parts)


def make_id(*parts: object) -> str:
    """An id for a post that has none, which is the same wherever the post turns up."""
    return "~" + hashlib.blake2b("\n".join(map(str, parts)).encode(), digest_size=10).hexdigest()


def find_best(records: pd.DataFrame, key: list[str]) -> np.ndarray:
    """Mark one record per key, whatever the order they came in.

    An own record beats context. Then the one with an author wins, then the longest text, then the highest counts.
    """
    numbers = records.groupby(key, sort=False, dropna=False).ngroup().to_numpy()
    own = ~records["context"].to_numpy(bool)
    best = own | (np.bincount(numbers, own)[numbers] == 0)
    tied = np.flatnonzero(best & (np.bincount(numbers, best)[numbers] > 1))
    rivals = records.iloc[tied]
    merits = {"signed": rivals["author"].notna(), "length": rivals["text"].str.len()}
    # Arrow compares a column only where those before it tie. `seen_at` ends most ties.
    order = [*merits, "shares", "likes", "comments", "followers", *sorted(records, key=lambda name: name != "seen_at")]
    table = pa.Table.from_pandas(rivals.assign(**merits), preserve_index=False)
    best_first = tied[pc.sort_indices(table, [(name, "descending") for name in dict.fromkeys(order)]).to_numpy()]
    best[best_first] = ~pd.Index(numbers[best_first]).duplicated()
    return best
