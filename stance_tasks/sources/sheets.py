"""Writes a table for people to fill in. Every cell stays text in a spreadsheet."""

import csv
from pathlib import Path

import pandas as pd

from stance_tasks.text.cells import defuse

_WIDE_COLUMN, _NARROW_COLUMN = 110, 20


def write_sheet(path: Path, table: pd.DataFrame) -> None:
    """An Excel workbook if the name ends in .xlsx, else CSV with the byte-order mark that Excel needs for UTF-8."""
    cells = table.astype("str").fillna("").replace(r"[\x00-\x09\x0b-\x1f\x7f]", " ", regex=True)
    rows = [list(table), *cells.to_numpy().tolist()]
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix.lower() == ".xlsx":
        _write_workbook(path, rows)
    else:
        with path.open("w", encoding="utf-8-sig", newline="") as stream:
            csv.writer(stream).writerows([defuse(cell) for cell in row] for row in rows)


def _write_workbook(path: Path, rows: list[list[str]]) -> None:
    from openpyxl import Workbook
    from openpyxl.styles import Alignment

    workbook = Workbook()
    sheet = workbook.active
    for row in rows:
        sheet.append(row)
    wrapped = Alignment(wrap_text=True, vertical="top")
    for column in sheet.columns:
        is_wide = any(len(cell.value) > _WIDE_COLUMN for cell in column)
        sheet.column_dimensions[column[0].column_letter].width = _WIDE_COLUMN if is_wide else _NARROW_COLUMN
        for cell in column:
            cell.data_type, cell.number_format, cell.alignment = "s", "@", wrapped
    sheet.freeze_panes = "A2"
    workbook.save(path)
