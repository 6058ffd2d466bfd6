"""CSV and TSV as people save them: any separator, a title above the header, stray quotation marks."""

import csv
from collections.abc import Iterator
from itertools import chain, islice

from stance_tasks.sources.opening import File, open_text, read_blocks
from stance_tasks.sources.records import Rejection
from stance_tasks.sources.tables.rows import TITLE_LINES, Rows, Wanted, column_key, fit_rows

_SEPARATORS = ",;\t|"


def read(file: File, wanted: Wanted) -> Iterator[Rows]:
    with open_text(file) as stream:
        lines = chain.from_iterable(read_blocks(file, stream))
        head = list(islice(lines, TITLE_LINES))
        candidates = [
            (number, separator, _split_header(line, separator))
            for number, line in enumerate(head or [""], 1)
            for separator in _SEPARATORS
        ]
        number, separator, header = max(candidates, key=lambda it: wanted.rate(it[2], it[0]))
        # Some tools put a space after each separator.
        spaced = bool(head) and head[number - 1].count(separator + " ") == len(header) - 1 > 0
        rows = _split_rows(chain(head[number:], lines), number, separator, spaced, len(header))
        yield from fit_rows(rows, header, wanted)


def _split_header(line: str, separator: str) -> list[str]:
    cells = next(csv.reader([line[:100_000]], delimiter=separator, skipinitialspace=True), [])
    return list(map(column_key, cells)) or [""]


def _split_rows(
    lines: Iterator[str], above: int, separator: str, spaced: bool, width: int
) -> Iterator[tuple[int, list[str]] | Rejection]:
    """A quotation mark that is left open must not swallow the rows under it, so those are then read one by one."""
    taken: list[str] = []

    def take() -> Iterator[str]:
        for line in lines:
            taken.append(line)
            yield line

    reader = csv.reader(take(), delimiter=separator, skipinitialspace=spaced, strict=True)
    while True:
        try:
            for row in reader:
                yield above + 1, row
                above += len(taken)
                taken.clear()
            return
        except csv.Error:
            yield from (_split_alone(line, number, separator, width) for number, line in enumerate(taken, above + 1))
            above += len(taken)
            taken.clear()


def _split_alone(line: str, number: int, separator: str, width: int) -> tuple[int, list[str]] | Rejection:
    try:
        return number, next(csv.reader([line], delimiter=separator, strict=True), [])
    except csv.Error as error:
        cells = line.rstrip("\r\n").split(separator)
        if "limit" in str(error):
            return Rejection(number, f"a cell is longer than {csv.field_size_limit():,} characters", line)
        # A file that never quotes may still have texts that start with a quotation mark.
        if len(cells) == width and line.endswith(("\n", "\r")):
            return number, cells
        return Rejection(number, "it is cut off, or a quotation mark is out of place", line)
