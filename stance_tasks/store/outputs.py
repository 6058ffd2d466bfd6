"""What the steps made of a day: frames and a summary, filed under the fingerprint of what made them."""

import io
import struct
from dataclasses import dataclass, field
from datetime import date
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from psycopg2.extras import Json

from stance_tasks.store.database import Database

_PART_ROWS = 250_000
# Binary COPY spares the hex that doubles a bytea in text. Its framing is in Postgres's manual, under COPY.
_COPY_HEADER, _COPY_TRAILER = b"PGCOPY\n\xff\r\n\0" + bytes(8), b"\xff\xff"


@dataclass(frozen=True)
class Output:
    frames: dict[str, pd.DataFrame] = field(default_factory=dict)
    summary: dict[str, Any] = field(default_factory=dict)


def save_output(db: Database, study: str, day: date, step: str, fingerprint: str, output: Output) -> int:
    """Replace the step's unpublished output. The published one stays until the day is published again."""
    with db.transaction(), db.connection.cursor() as cursor:
        db.delete("work.outputs", study=study, day=day, step=step, published=False)
        number: int = db.value(
            "INSERT INTO work.outputs (study, day, step, fingerprint, summary)"
            " VALUES (%s, %s, %s, %s, %s) RETURNING output",
            [study, day, step, fingerprint, Json(output.summary)],
        )
        for name, frame in output.frames.items():
            table = pa.Table.from_pandas(frame, preserve_index=False)
            for part, start in enumerate(range(0, max(len(frame), 1), _PART_ROWS)):
                parquet = io.BytesIO()
                pq.write_table(table.slice(start, _PART_ROWS), parquet, compression="zstd", compression_level=1)
                fields = [struct.pack("!q", number), name.encode(), struct.pack("!i", part), parquet.getvalue()]
                row = struct.pack("!h", len(fields)) + b"".join(struct.pack("!i", len(data)) + data for data in fields)
                stream = io.BytesIO(_COPY_HEADER + row + _COPY_TRAILER)
                cursor.copy_expert("COPY work.frames FROM STDIN (FORMAT binary)", stream, size=2**20)
    return number


def load_frame(db: Database, outputs: list[int], name: str, columns: list[str] | None = None) -> pd.DataFrame:
    """The frame of this name among one day's outputs."""
    parts = db.rows(
        "SELECT output, name, part, length(parquet) FROM work.frames"
        " WHERE output = ANY(%s) AND name = %s ORDER BY part",
        [outputs, name],
    )
    if not parts:
        raise LookupError(f"No step made a frame called {name}")
    return pa.concat_tables(pq.ParquetFile(_fetch_part(db, part)).read(columns) for part in parts).to_pandas()


def _fetch_part(db: Database, part: Any) -> pa.BufferReader:
    query = "SELECT parquet FROM work.frames WHERE output = %s AND name = %s AND part = %s"
    stream = io.BytesIO()
    with db.connection.cursor() as cursor:
        cursor.copy_expert(b"COPY (%s) TO STDOUT (FORMAT binary)" % cursor.mogrify(query, part[:3]), stream)
    return pa.BufferReader(stream.getbuffer()[: -len(_COPY_TRAILER)][-part.length :])
