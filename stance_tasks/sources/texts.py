"""Reads the posts that a user wants scored or trained on."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from stance_tasks.sources.opening import open_text
from stance_tasks.sources.tables import column_key, read_table

_TABLE_SUFFIXES = {".csv", ".tsv"}


def read_texts(path: Path, column: str | None) -> pd.Series:
    """A table's text column or, from any other file, a post a line."""
    if column or _TABLE_SUFFIXES & {suffix.lower() for suffix in path.suffixes}:
        return read_columns(path, [column or "text"]).iloc[:, 0].fillna("")
    with open_text(path) as stream:
        return pd.Series([line.rstrip("\r\n") for line in stream], dtype="str")


def read_columns(path: Path, columns: Sequence[str]) -> pd.DataFrame:
    return read_table(path, columns)[list(map(column_key, columns))].reset_index(drop=True)
