"""Works on several files or days at once."""

import importlib
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import TypeVar

from threadpoolctl import threadpool_limits

from stance_tasks.cores import count_threads
from stance_tasks.store.database import Database

Item = TypeVar("Item")
Result = TypeVar("Result")
# Work runs side by side only while this many records are in memory, at about a kilobyte each.
_RECORDS_AT_ONCE = 3_000_000


def import_libraries() -> None:
    """Those that the steps import late. Two threads that import one at once may each get half of it."""
    for library in ("great_expectations", "sklearn.linear_model", "sklearn.feature_extraction.text", "tensorflow"):
        importlib.import_module(library)


def is_large(records: int) -> bool:
    """Whether a day's frames are too large to keep in memory from one step to the next."""
    return records > _RECORDS_AT_ONCE


def count_lanes(jobs: int, days: Sequence[int]) -> int:
    """How many jobs to run at once on days with these numbers of records."""
    return count_threads(min(jobs, _RECORDS_AT_ONCE // max([*days, 1])))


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

    # The cores are taken, and BLAS's own threads would only spin on them.
    with threadpool_limits(1), ThreadPoolExecutor(threads) as pool:
        yield from pool.map(work_connected, items)
