"""Works on several files or days at once."""

import importlib
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import TypeVar

from stance_tasks.store.database import Database

Item = TypeVar("Item")
Result = TypeVar("Result")


def import_libraries() -> None:
    """Those that the steps import late. Two threads that import one at once may each get half of it."""
    for library in ("great_expectations", "sklearn.linear_model", "sklearn.feature_extraction.text", "tensorflow"):
        importlib.import_module(library)


def map_in_threads(
    db: Database, work: Callable[[Database, Item], Result], items: Sequence[Item], threads: int
) -> Iterator[Result]:
    """The results in order. Each item gets a connection of its own, and an error drops those not yet begun."""
    if threads == 1:
        yield from (work(db, item) for item in items)
        return

    def work_connected(item: Item) -> Result:
        with closing(Database(db.url)) as own:
            return work(own, item)

    with ThreadPoolExecutor(threads) as pool:
        yield from pool.map(work_connected, items)
