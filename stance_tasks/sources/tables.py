"""Reads a CSV or TSV as people save it: any separator, a title above the header, empty rows."""

import csv
from collections.abc import Collection, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from stance_tasks.errors import StanceError
from stance_tasks.sources.opening import open_text
from stance_tasks.sources.records import Rejection

_SEPARATORS = ",;\t|"
_TITLE_LINES = 20
_CHUNK_ROWS = 50_000


class Rows(NamedTuple):
    """`cells` is text, indexed by line, with columns named by `column_key`; an empty cell is missing."""

    cells: pd.DataFrame
    rejected: list[Rejection]


def column_key(name: str) -> str:
    """Column names match whatever their case and spacing."""
    return "_".join(name.lower().replace("-", " ").split())


def stream_table(path: Path, required: Collection[str]) -> Iterator[Rows]:
    """The rows under the first line that names all the `required` columns."""
    with open_text(path) as stream:
        head = list(islice(stream, _TITLE_LINES))
        start, separator, header = _find_header(path, head, required)
        rows = _number_rows(path, csv.reader(chain(head[start + 1 :], stream), delimiter=separator), start + 1)
        while some := list(islice(rows, _CHUNK_ROWS)):
            yield _fit_rows(some, header, separator)


def read_table(path: Path, required: Collection[str]) -> pd.DataFrame:
    """A whole table, in which every row must fit the header."""
    parts = list(stream_table(path, required))
    for rejection in chain.from_iterable(part.rejected for part in parts):
        raise StanceError(f"{path}, line {rejection.line}: {rejection.reason}.")
    if not parts:
        raise StanceError(f"{path} has no rows under its header.")
    return pd.concat(part.cells for part in parts)


def _find_header(path: Path, head: list[str], required: Collection[str]) -> tuple[int, str, list[str]]:
    wanted = set(map(column_key, required))
    candidates = [
        (number, separator, [column_key(cell) for cell in next(csv.reader([line[:100_000]], delimiter=separator), [])])
        for number, line in enumerate(head)
        for separator in _SEPARATORS
    ]
    if not candidates:
        raise StanceError(f"{path} is empty.")
    number, separator, header = max(candidates, key=lambda c: (len(wanted & {*c[2]}), -c[0], len(c[2])))
    if missing := [name for name in required if column_key(name) not in header]:
        found = ", ".join(header)[:300]
        raise StanceError(f'{path} has no column "{missing[0]}". Its columns are: {found}.')
    return number, separator, header


def _number_rows(path: Path, reader: Any, lines_above: int) -> Iterator[tuple[int, list[str]]]:
    line = lines_above + 1
    try:
        for row in reader:
            if any(map(str.strip, row)):
                yield line, row
            line = lines_above + reader.line_num + 1
    except csv.Error as error:
        raise StanceError(f"{path}, line {line}: {error}. Is a quotation mark left open?") from None


def _fit_rows(rows: list[tuple[int, list[str]]], header: list[str], separator: str) -> Rows:
    width = len(header)
    fitting = {line: (row + [""] * width)[:width] for line, row in rows if not any(row[width:])}
    rejected = [
        Rejection(line, f"it has {len(row)} cells and the header has {width}", separator.join(row))
        for line, row in rows
        if line not in fitting
    ]
    cells = pd.DataFrame(list(fitting.values()), list(fitting), header, dtype="str")
    return Rows(cells.loc[:, ~cells.columns.duplicated()].replace("", None), rejected)
