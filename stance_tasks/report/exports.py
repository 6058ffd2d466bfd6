"""Writes a study's views as CSV or Parquet files."""

import codecs
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet

from stance_tasks.report.views import View, read_view
from stance_tasks.store.database import Database
from stance_tasks.text.cells import FORMULA


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A file to write, which takes the place of `path` only once it is whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.part")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def export_view(db: Database, view: View, study: str, first: date | None, last: date | None, path: Path) -> int:
    """Write CSV or Parquet, as the path's suffix says, and return the number of rows."""
    rows, as_csv = 0, path.suffix == ".csv"
    with replacing(path) as draft, draft.open("wb") as stream:
        if as_csv:
            stream.write(codecs.BOM_UTF8)  # without it Excel reads UTF-8 as a local code page
            writer = pyarrow.csv.CSVWriter(stream, _for_spreadsheet(view.schema.empty_table()).schema)
        else:
            writer = pyarrow.parquet.ParquetWriter(stream, view.schema, compression="zstd")
        with writer:
            for days in _split_days(db, view, study, first, last):
                frame = read_view(db, view, study, *days)
                if len(frame):
                    table = pa.Table.from_pandas(frame, view.schema, preserve_index=False)
                    writer.write_table(_for_spreadsheet(table) if as_csv else table)
                    rows += len(table)
    return rows


def _split_days(
    db: Database, view: View, study: str, first: date | None, last: date | None
) -> list[tuple[date | None, date | None]]:
    """The posts are read a day at a time, so that memory does not grow with the study."""
    if view.name != "posts":
        return [(first, last)]
    return db.rows(
        "SELECT day, day AS last_day FROM results.coverage WHERE study = %s AND day BETWEEN %s AND %s ORDER BY 1",
        [study, first or date.min, last or date.max],
    )


def _for_spreadsheet(table: pa.Table) -> pa.Table:
    def flatten(column: pa.ChunkedArray) -> pa.ChunkedArray:
        if pa.types.is_list(column.type):
            column = pc.binary_join(column, ", ")
        return pc.replace_substring_regex(column, FORMULA, r"'\0") if pa.types.is_string(column.type) else column

    return pa.table(list(map(flatten, table.columns)), table.column_names)
