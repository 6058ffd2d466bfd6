"""Reads a table as text, whether it is CSV, TSV, xlsx, Parquet or JSON Lines."""

from collections.abc import Collection, Iterator
from itertools import chain
from pathlib import Path

import pandas as pd

from stance_tasks.errors import StanceError
from stance_tasks.sources.documents import holds_json
from stance_tasks.sources.opening import File, list_members, read_start
from stance_tasks.sources.tables import delimited, json_lines, parquet, workbook
from stance_tasks.sources.tables.rows import Rows, Wanted, column_key

__all__ = ["Rows", "column_key", "read_table", "require_columns", "stream_table"]


def stream_table(file: File, names: Collection[str], keep_others: bool = False) -> Iterator[Rows]:
    """The rows under the line that holds the most of these column names. A table without rows gives one empty part."""
    start, wanted = read_start(file, 4), Wanted(frozenset(map(column_key, names)), keep_others)
    if start == b"PAR1":
        return parquet.read(file, wanted)
    if start == b"PK\x03\x04":
        return workbook.read(file, wanted)
    if start == b"\xd0\xcf\x11\xe0":
        raise StanceError(f"{file} is an old or password-protected Excel file. Save it as .xlsx or CSV.")
    return json_lines.read(file, wanted) if holds_json(file) else delimited.read(file, wanted)


def read_table(path: Path, required: Collection[str], expected: Collection[str] = ()) -> pd.DataFrame:
    """A whole table, in which every row must fit the header. It is indexed by line and its names are `column_key`s.

    The `expected` names may be missing, and help to find the header.
    """
    members = list_members(path)
    if len(members) != 1:
        raise StanceError(f"{path} holds {len(members)} files. Unpack it and name the one to read.")
    parts = list(stream_table(members[0], [*required, *expected], keep_others=True))
    require_columns(path, [name for part in parts for name in part.header], required)
    for rejection in chain.from_iterable(part.rejected for part in parts):
        raise StanceError(f"{path}, line {rejection.line}: {rejection.reason}.")
    table = pd.concat(part.cells for part in parts)
    if table.empty:
        raise StanceError(f"{path} has no rows under its header.")
    return table


def require_columns(file: File, header: list[str], required: Collection[str], advice: str = "") -> None:
    for name in required:
        if column_key(name) not in header:
            found = ", ".join(filter(None, dict.fromkeys(header)))
            listed = f"Its columns are: {found[:400]}." if found.isprintable() else "It does not look like a table."
            raise StanceError(f'{file} has no column "{name}". {listed}{advice}' if found else f"{file} is empty.")
