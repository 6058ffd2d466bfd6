"""What the readers of all kinds of table share."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import pandas as pd
import pyarrow as pa

from stance_tasks.sources.records import Rejection

TITLE_LINES = 50
CHUNK_ROWS, CHUNK_CHARACTERS = 50_000, 2**25


class Rows(NamedTuple):
    """`cells` is text, indexed by line, with columns named by `column_key`; an empty cell is missing.

    `header` also names the columns that were not kept.
    """

    header: list[str]
    cells: pd.DataFrame
    rejected: list[Rejection]


class Wanted(NamedTuple):
    names: frozenset[str]
    keep_others: bool

    def keeps(self, key: str) -> bool:
        return self.keep_others or key in self.names

    def rate(self, row: Sequence[str], line: int) -> tuple[int, bool, int, int]:
        """How much a row looks like the header: by the names it holds, else by being the first with several cells."""
        named, filled = len(self.names.intersection(row)), sum(map(bool, row))
        return named, filled > 1 and not named, -line, filled


@lru_cache(4096)
def column_key(name: str) -> str:
    """Column names match whatever their case and spacing."""
    return "_".join(name.lower().replace("-", " ").replace("\ufeff", "").split())


def make_cells(lines: Iterable[int], columns: Mapping[str, Sequence[str | None] | pa.Array]) -> pd.DataFrame:
    index = pd.Index(lines, dtype="int64")
    texts = {name: pa.array(values, pa.large_string()).to_pandas().array for name, values in columns.items()}
    return pd.DataFrame(texts, index).replace("", None)


def fit_rows(rows: Iterable[tuple[int, list[str]] | Rejection], header: list[str], wanted: Wanted) -> Iterator[Rows]:
    """Rows of any length under a header. Empty ones, and the headers of files that were joined, are dropped."""
    width, size = len(header), 0
    kept = {name: header.index(name) for name in header if wanted.keeps(name)}
    mark = header[-1].partition("_")[0]  # a quick test for a repeated header
    lines: list[int] = []
    fitting: list[str] = []  # row after row, in one list that the garbage collector passes quickly
    rejected: list[Rejection] = []

    def finish() -> Rows:
        return Rows(header, make_cells(lines, {name: fitting[at::width] for name, at in kept.items()}), rejected)

    for row in rows:
        if isinstance(row, Rejection):
            rejected.append(row)
        elif (text := "".join(cells := row[1])).strip():
            size += len(text) + width
            if len(cells) > width and "".join(cells[width:]).strip():
                reason = f"it has {len(cells)} cells and the header has {width}"
                rejected.append(Rejection(row[0], reason, " | ".join(cells)))
            elif mark not in cells[-1][:40].lower() or width == 1 or list(map(column_key, cells)) != header:
                lines.append(row[0])
                fitting += cells if len(cells) == width else (cells + [""] * width)[:width]
        if len(lines) + len(rejected) >= CHUNK_ROWS or size >= CHUNK_CHARACTERS:
            yield finish()
            lines, fitting, rejected, size = [], [], [], 0
    yield finish()
