"""An Excel workbook: the first sheet that has the wanted columns."""

import warnings
import zipfile
from collections.abc import Iterator
from datetime import datetime
from itertools import islice
from typing import Any

from stance_tasks.errors import StanceError
from stance_tasks.sources.compression import refuse_bomb
from stance_tasks.sources.opening import File, explaining_errors, open_seekable
from stance_tasks.sources.tables.rows import TITLE_LINES, Rows, Wanted, column_key, fit_rows


def read(file: File, wanted: Wanted) -> Iterator[Rows]:
    import openpyxl

    with open_seekable(file) as stream, explaining_errors(file, SyntaxError, KeyError, ValueError):
        archive = zipfile.ZipFile(stream)
        if "xl/workbook.xml" not in archive.namelist():
            raise StanceError(f"{file} is packed like a zip but is no .xlsx workbook. Unpack it, or save it as CSV.")
        entries = archive.infolist()
        refuse_bomb(str(file), sum(entry.compress_size for entry in entries), sum(entry.file_size for entry in entries))
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read
            sheets = openpyxl.load_workbook(stream, read_only=True, data_only=True).worksheets
        candidates = [
            (sheet, number, list(map(column_key, cells)) or [""])
            for sheet in sheets
            for number, cells in islice(_list_rows(sheet), TITLE_LINES)
        ]
        if not candidates:
            raise StanceError(f"{file} is empty.")
        sheet, number, header = max(
            candidates, key=lambda it: wanted.rate(it[2], sheets.index(it[0]) * TITLE_LINES + it[1])
        )
        yield from fit_rows(islice(_list_rows(sheet), number, None), header, wanted)


def _list_rows(sheet: Any) -> Iterator[tuple[int, list[str]]]:
    from openpyxl.utils.escape import unescape

    sheet.reset_dimensions()  # many programs store a wrong size
    for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
        yield number, [unescape(value) if isinstance(value, str) else _spell(value) for value in values]


def _spell(value: object) -> str:
    if isinstance(value, datetime):
        return value.isoformat().removesuffix("T00:00:00")
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return str(int(value))
    return "" if value is None else str(value)
