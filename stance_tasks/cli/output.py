"""Tables, CSV, JSON and progress bars. Users' text stays text in all of them."""

import csv
import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from stance_tasks.text.cells import defuse

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def print_table(columns: Sequence[str], rows: Iterable[Sequence[object]], title: str | None = None) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for column in columns:
        table.add_column(Text(_show(column)), overflow="fold")
    for row in rows:
        table.add_row(*(Text(_show(cell)) for cell in row))
    console = Console(width=None if sys.stdout.isatty() else 200)
    if title:
        console.print(Text(f"\n{title}", style="bold"))
    console.print(table)


def _show(cell: object) -> str:
    if isinstance(cell, list):
        return ", ".join(map(_show, cell))
    text = "" if cell is None else f"{round(cell, 4):.10g}" if isinstance(cell, float) else str(cell)
    return _CONTROL.sub(" ", text)


def percent(fraction: float | None) -> str | None:
    return None if fraction is None else f"{fraction:.1%}"


def print_csv(columns: Sequence[str], rows: Iterable[Sequence[object]], raw: bool = False) -> None:
    """Unless `raw`, text that a spreadsheet would run as a formula gets a leading apostrophe."""
    writer = csv.writer(_UnixLines())
    writer.writerow(columns)
    writer.writerows(rows if raw else (map(defuse, row) for row in rows))


class _UnixLines:
    """With "\\n" as its own line end, the CSV writer would leave a carriage return in a cell unquoted."""

    def write(self, row: str) -> None:
        sys.stdout.write(row.removesuffix("\r\n") + "\n")


def print_json(value: object) -> None:
    print(json.dumps(value, indent=1, default=str, ensure_ascii=False))


@contextmanager
def progress_bar() -> Iterator[Callable[[str, int, int], None]]:
    """Yields a function of an activity, the work done and its total. It draws only on a terminal."""
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()) as bar:
        task = bar.add_task("Starting", total=None)
        yield lambda activity, done, total: bar.update(task, description=activity, completed=done, total=total)
