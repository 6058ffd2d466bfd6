"""Reads the posts that a user wants scored or trained on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from stance_tasks.errors import StanceError
from stance_tasks.sources.opening import open_text
from stance_tasks.sources.tables import column_key, read_table

_TABLE_SUFFIXES = {".csv", ".tsv", ".xlsx", ".xls", ".parquet", ".json", ".jsonl", ".ndjson", ".zip"}


def is_table(path: Path) -> bool:
    return bool(_TABLE_SUFFIXES & {suffix.lower() for suffix in path.suffixes})


def read_texts(path: Path, column: str | None) -> pd.Series:
    """A table's text column or, from any other file, a post a line."""
    if column or is_table(path):
        return read_columns(path, [column or "text"]).iloc[:, 0].fillna("")
    with open_text(path) as stream:
        return pd.Series([line.rstrip("\r\n") for line in stream], dtype="str")


def read_columns(path: Path, columns: Sequence[str]) -> pd.DataFrame:
    return read_table(path, columns)[list(map(column_key, columns))].reset_index(drop=True)


def _fold(values: pd.Series) -> pd.Series:
    return values.str.strip().str.lower()


@dataclass(frozen=True)
class Labelling:
    """Where a table keeps its labelled posts. `where` selects rows, and `rename` maps labels onto others."""

    text: str = "text"
    label: str = "label"
    group: str | None = None
    where: Mapping[str, str] = field(default_factory=dict)
    rename: Mapping[str, str] = field(default_factory=dict)

    def is_in(self, path: Path) -> bool:
        """Whether a file has the label column."""
        return is_table(path) and column_key(self.label) in read_table(path, [self.text])

    def read(self, path: Path) -> pd.DataFrame:
        """`text`, `label` in lower case, and `group` if there is one. Rows that lack a text or a label are left out."""
        columns = {"text": self.text, "label": self.label} | ({"group": self.group} if self.group else {})
        table = read_table(path, [*columns.values(), *self.where])
        for column, value in self.where.items():
            cells = _fold(table[column_key(column)])
            if not (cells == value.lower()).any():
                found = ", ".join(cells.dropna().unique()[:20])
                raise StanceError(f'{path} has no row whose {column} is "{value}". It has: {found}.')
            table = table[cells == value.lower()]
        posts = pd.DataFrame({name: table[column_key(column)] for name, column in columns.items()})
        posts["label"] = _fold(posts["label"]).replace({old.lower(): new.lower() for old, new in self.rename.items()})
        posts = posts[(posts["text"].str.strip().str.len() > 0) & (posts["label"].str.len() > 0)]
        if posts.empty:
            raise StanceError(f'{path} has no row with both "{self.text}" and "{self.label}".')
        return posts.reset_index(drop=True)


def read_probabilities(path: Path, labels: Sequence[str]) -> pd.DataFrame:
    """What `stance score` wrote: `text` and a probability per label. Posts that it gave no label are left out."""
    table = read_columns(path, ["text", *labels]).set_axis(["text", *labels], axis=1).dropna()
    numbers = table[list(labels)].apply(pd.to_numeric, errors="coerce")
    if table.empty or not ((numbers >= 0) & (numbers <= 1)).all(axis=None):
        raise StanceError(f"{path}: the columns {', '.join(labels)} must hold probabilities, as `stance score` writes.")
    return numbers.assign(text=table["text"])
